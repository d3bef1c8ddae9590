"""Turns data into JSON and HTML responses, with the headers that keep them to this origin."""

import json
from typing import Any
from urllib.parse import unquote

from aiohttp import web
from jinja2 import Environment, PackageLoader, StrictUndefined

from crawler.base.wording import and_more, counted
from search.web import drawing
from search.web import parameters as given
from search.web.addresses import Addresses

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_JSON_HEADERS = {**_HEADERS, "Content-Type": "application/json"}

TEMPLATES = web.AppKey("templates", Environment)


def templates_for(addresses: Addresses, public: bool) -> Environment:
    templates = Environment(
        loader=PackageLoader("search.web"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.globals.update(
        address=addresses.at,
        page_address=addresses.of_page,
        hit_address=addresses.of_hit,
        public=public,
        drawing=drawing,
        and_more=and_more,
    )
    templates.filters.update(counted=counted, grouped="{:,}".format, percent=drawing.percent, unquote=unquote)
    return templates


def _fields(result: Any) -> dict[str, Any]:
    """What `to_json` gives, without its deep copy, which would be the largest cost after the search."""
    return {name: getattr(result, name) for name in result.__dataclass_fields__}


_encode = json.JSONEncoder(default=_fields, separators=(",", ":"), check_circular=False).encode


def json_response(content: Any, status: int = 200) -> web.Response:
    return web.Response(body=_encode(content).encode(), status=status, headers=_JSON_HEADERS)


def html_response(request: web.Request, template: str, status: int = 200, **values: Any) -> web.Response:
    """Every page has the search box with its `query`. Links pass on what was `asked`, and how to compare."""
    asked, comparing = (given.repeated(request, parameters) for parameters in (given.ASKING, given.COMPARING))
    values |= {"query": asked.get(given.TYPED.name, ""), "asked": asked, "comparing": comparing}
    text = request.app[TEMPLATES].get_template(template).render(values)
    return web.Response(text=text, status=status, content_type="text/html", headers=_HEADERS)
