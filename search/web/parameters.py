"""The parameters that a request may carry. Each reads and bounds itself, and describes itself to OpenAPI."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from aiohttp import web

from crawler.base.errors import InlinkError
from search.comparison import CONTRASTS
from search.engine import SORTS
from search.scoring.models import DEFAULT_MODEL, MODELS

T = TypeVar("T")

_ANY = 10**9 - 1  # as large as a number can be written
_SWITCHES = {"true": True, "1": True, "false": False, "0": False}


@dataclass(frozen=True)
class Parameter(Generic[T]):
    name: str
    description: str
    default: T | None  # None: it must be given

    def __call__(self, request: web.Request) -> T:
        # The last one counts, so that a form's checkbox can overrule the hidden field before it.
        if given := request.query.getall(self.name, ()):
            return self.parse(given[-1])
        if self.default is None:
            raise InlinkError(f"the parameter {self.name} is missing; add ?{self.name}=...")
        return self.default

    def parse(self, text: str) -> T:
        raise NotImplementedError

    def schema(self) -> dict[str, Any]:
        raise NotImplementedError


@dataclass(frozen=True)
class Text(Parameter[str]):
    longest: int = 8192

    def parse(self, text: str) -> str:
        if len(text) > self.longest:
            raise InlinkError(f"{self.name} is too long; keep it within {self.longest:,} characters")
        return text.encode(errors="replace").decode()

    def schema(self) -> dict[str, Any]:
        return {"type": "string", "maxLength": self.longest}


@dataclass(frozen=True)
class Number(Parameter[int]):
    least: int
    most: int

    def parse(self, text: str) -> int:
        if not (text.isdecimal() and len(text) < 10 and self.least <= int(text) <= self.most):
            raise InlinkError(f"{self.name} must be a whole number from {self.least} to {self.most}")
        return int(text)

    def schema(self) -> dict[str, Any]:
        return {"type": "integer", "minimum": self.least, "maximum": self.most}


@dataclass(frozen=True)
class Switch(Parameter[bool]):
    def parse(self, text: str) -> bool:
        if text.lower() not in _SWITCHES:
            raise InlinkError(f"{self.name} must be true or false")
        return _SWITCHES[text.lower()]

    def schema(self) -> dict[str, Any]:
        return {"type": "boolean"}


@dataclass(frozen=True)
class Choice(Parameter[str]):
    choices: tuple[str, ...]

    def parse(self, text: str) -> str:
        if text.lower() not in self.choices:
            raise InlinkError(f"{self.name} must be one of {', '.join(self.choices)}")
        return text.lower()

    def schema(self) -> dict[str, Any]:
        return {"type": "string", "enum": self.choices}


QUERY = Text("q", "The query, as `inlink search` takes it.", None)
PAGE_ID = Text("id", "A page's id, or that of a copy which was merged into it.", None)
SECTION = Text("section", "A fragment. The text is then only that section and those below it.", "")
LIMIT = Number("limit", "How many to list.", 10, 0, 100)
OFFSET = Number("offset", "How many hits to pass over.", 0, 0, 10_000)
PLACE = Number("offset", "How many to pass over.", 0, 0, _ANY)
ANCHORS = Switch("anchors", "Whether anchor text counts.", True)
PAGERANK = Switch("pagerank", "Whether the link score counts.", True)
SEMANTIC = Switch("semantic", "Whether meaning counts, if the index has vectors.", True)
EXPLAIN = Switch("explain", "Whether each hit says what its score is made of.", False)
CORRECT = Switch("correct", "Whether unknown words are completed or corrected.", True)
MODEL = Choice("model", "The text score.", DEFAULT_MODEL, tuple(MODELS))
ALL = Switch("all", "Whether versions, translations and messages are listed apart.", False)
SORT = Choice("sort", "The order: the best first, or the newest.", SORTS[0], SORTS)
WITHOUT = Choice("without", "What the first ranking lacks.", "anchors", tuple(CONTRASTS))

# The pages also open without these.
TYPED = Text("q", "What is in the search box.", "")
PAGE_NUMBER = Number("page", "Which page of the list.", 1, 0, _ANY)
LIST = Choice(
    "list", "One list of the Links page.", "", tuple("pagerank authorities hubs broken from to names".split())
)
LINK_TEXT = Text("text", "Only the links in these words.", "")
TARGET = Text("to", "Only the broken links to this target.", "")

ASKING = TYPED, CORRECT, SEMANTIC
LISTING = ALL, SORT
COMPARING = PAGERANK, WITHOUT


def repeated(request: web.Request, parameters: Iterable[Parameter[Any]]) -> dict[str, Any]:
    """The values that a link must repeat to mean the same: those that are valid, and not the default."""
    values = {}
    for parameter in parameters:
        with suppress(InlinkError):  # the page that reports the mistake has links too
            if (value := parameter(request)) != parameter.default:
                values[parameter.name] = int(value) if isinstance(value, bool) else value
    return values
