"""What a search returns. The JSON output is these objects, field for field."""

from dataclasses import asdict, dataclass, field
from typing import Any

from crawler.base.wording import some_of

MAX_OTHERS = 100  # a robot can fill one thread with thousands of messages
_OTHERS_NAMED = 5
_PREPOSITIONS = {"page": "on", "copy": "at"}


@dataclass(slots=True)
class Part:
    """One of the terms that a score is the sum of."""

    name: str
    score: float
    detail: str = ""  # the evidence for it, or the figures that go into its formula
    meaning: str = ""  # its definition, or that formula
    kind: str = "text"  # what it rests on: "text", "anchors" or "pagerank"


@dataclass(slots=True)
class AnchorEvidence:
    """An anchor of the page that has words of the query."""

    text: str
    fragment: str
    votes: float
    source_count: int
    sources: list[str]  # the ids of the most trusted few


@dataclass(slots=True)
class ContextEvidence:
    """The words around a link to the page, among which are some of the query's."""

    sentence: str
    source: str  # the id of the page that it is on


@dataclass(slots=True)
class Explanation:
    parts: list[Part]
    anchors: list[AnchorEvidence]
    contexts: list[ContextEvidence]


@dataclass(slots=True)
class Other:
    """A matching page that a hit stands for."""

    id: str
    url: str
    label: str  # "2.1", "Deutsch", or a message's date
    relation: str  # "version", "translation", "thread", "page" or "copy"


@dataclass(slots=True)
class Hit:
    rank: int
    id: str
    url: str  # opens the page at its best section
    title: str
    snippet: str  # plain text
    score: float
    source: str  # its name
    section: str = ""  # the best section's heading; empty for the top of the page
    highlights: list[tuple[int, int]] = field(
        default_factory=list
    )  # (start, stop) in the snippet's characters
    explanation: Explanation | None = None
    date: str | None = None  # ISO 8601: a day, or only a month
    language: str | None = None
    others: list[Other] = field(default_factory=list)  # the first `MAX_OTHERS`
    other_count: int = 0

    @property
    def also(self) -> str:
        """The others in a few words, as "also in 2.0, 1.9"."""
        if not self.others:
            return ""
        if (relation := self.others[0].relation) == "thread":
            return f"{self.other_count:,} more in this thread"
        labels = some_of([other.label for other in self.others], _OTHERS_NAMED, self.other_count)
        return f"also {_PREPOSITIONS.get(relation, 'in')} {labels}"

    @property
    def reference(self) -> str:
        """What `search.read` takes to give the hit's section."""
        return self.id + "".join(self.url.partition("#")[1:])


@dataclass(slots=True)
class Results:
    query: str
    corrected: str | None  # what was searched for instead, with typos mended and beginnings completed
    total: int
    hits: list[Hit]
    total_is_estimate: bool = False
    truncated: bool = False  # the query was too long, and its end was left out
    unmatched_filters: list[str] = field(default_factory=list)  # those that no page passes, as "path:/x"
    warning: str | None = None  # why meaning could not take part, in an index that should have it

    def to_json(self) -> dict[str, Any]:
        return asdict(self)
