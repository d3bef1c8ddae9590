"""The API's OpenAPI description, made from the parameters and result classes that the API itself uses."""

from dataclasses import dataclass, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, TypeAlias, get_args, get_origin, get_type_hints

from crawler.base.version import __version__
from search.comparison import Comparison
from search.inventory import Inventory
from search.links.broken import BrokenLinks
from search.results import Results
from search.web import parameters as given
from search.web.instant import Instant
from search.web.profiles import Profile

_SIMPLE_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", NoneType: "null"}


@dataclass
class Suggestions:
    query: str
    suggestions: list[str]


@dataclass
class Error:
    error: str


_RANKING = given.QUERY, given.LIMIT, given.PAGERANK, given.SEMANTIC, given.MODEL, given.CORRECT
_Operations: TypeAlias = dict[str, tuple[str, type, tuple[given.Parameter[Any], ...]]]
_SEARCH: _Operations = {
    "search": (
        "Search, as `inlink search --json` does",
        Results,
        (*_RANKING, given.OFFSET, given.ANCHORS, given.ALL, given.SORT, given.EXPLAIN),
    ),
    "suggest": ("Ways to finish a query", Suggestions, (given.QUERY, given.LIMIT)),
    "instant": (
        "What a search box shows",
        Instant,
        (given.QUERY, given.LIMIT, given.SEMANTIC, given.CORRECT),
    ),
}
_ANALYSIS: _Operations = {
    "compare": ("The rankings with and without one kind of evidence", Comparison, (*_RANKING, given.WITHOUT)),
    "sources": ("The sources, as `inlink sources --json` lists them", Inventory, ()),
    "broken": (
        "The broken links, as `inlink graph --broken --json` lists them",
        BrokenLinks,
        (given.LIMIT, given.PLACE),
    ),
    "page": (
        "One page's text, link scores, anchors and neighbours",
        Profile,
        (given.PAGE_ID, given.SECTION, given.LIMIT),
    ),
}


@cache
def description(base_path: str, public: bool) -> dict[str, Any]:
    classes: dict[str, Any] = {}

    def answer(meaning: str, result: type) -> dict[str, Any]:
        return {"description": meaning, "content": {"application/json": {"schema": _schema(result, classes)}}}

    paths = {
        f"/api/{name}": {
            "get": {
                "operationId": name,
                "summary": summary,
                "parameters": [
                    _parameter(each) for each in parameters if not (public and each is given.EXPLAIN)
                ],
                "responses": {"200": answer(summary, result), "4XX": answer("A mistake", Error)},
            }
        }
        for name, (summary, result, parameters) in (_SEARCH if public else _SEARCH | _ANALYSIS).items()
    }
    info = {"title": "inlink", "version": __version__}
    return {
        "openapi": "3.1.0",
        "info": info,
        "servers": [{"url": base_path or "/"}],
        "paths": paths,
        "components": {"schemas": classes},
    }


def _parameter(parameter: given.Parameter[Any]) -> dict[str, Any]:
    required = parameter.default is None
    return {
        "name": parameter.name,
        "in": "query",
        "description": parameter.description,
        "required": required,
        "schema": parameter.schema() | ({} if required else {"default": parameter.default}),
    }


def _schema(hint: Any, classes: dict[str, Any]) -> dict[str, Any]:
    """The JSON schema of a type. Those of the dataclasses within it are added to `classes`."""
    if isinstance(hint, type) and is_dataclass(hint):
        fields = {name: _schema(field, classes) for name, field in get_type_hints(hint).items()}
        classes[hint.__name__] = {"type": "object", "properties": fields, "required": list(fields)}
        return {"$ref": f"#/components/schemas/{hint.__name__}"}
    if get_origin(hint) is dict:
        return {"type": "object"}
    parts = [_schema(part, classes) for part in get_args(hint)]
    if get_origin(hint) is UnionType:
        return {"anyOf": parts}
    return {"type": "array", "items": parts[0]} if parts else {"type": _SIMPLE_TYPES[hint]}
