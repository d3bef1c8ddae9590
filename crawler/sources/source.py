"""What every source of pages has in common."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from crawler.extract.selection import Selection
from crawler.store.reading import Reading
from crawler.store.shards import StoredRecord

if TYPE_CHECKING:  # a search loads this module, and needs no process pool
    from crawler.base.workers import Workers

EXCLUDED = "excluded"
WARC_NAME = re.compile(r"\.(?:warc(?:\.gz)?|wacz)$", re.IGNORECASE)
ZIM_NAME = re.compile(r"\.zim$", re.IGNORECASE)


@dataclass(frozen=True)
class CrawlOptions:
    """What to take from one source, and what to make of it. An index remembers these for each."""

    base_url: str | None = None
    include: list[str] = field(default_factory=list)
    exclude: list[str] = field(default_factory=list)
    max_pages: int | None = None
    max_depth: int | None = None
    delay: float | None = None
    language: str | None = None  # of the pages that declare none; by default it is detected
    trust: list[str] = field(default_factory=list)  # pages to trust in place of the source's entry pages
    content: list[str] = field(default_factory=list)  # CSS selectors
    ignore: list[str] = field(default_factory=list)

    @property
    def selection(self) -> Selection:
        return Selection(tuple(self.content), tuple(self.ignore))

    def allows(self, path: str) -> bool:
        """Whether the globs let this path, relative to its folder or host, through."""
        return not self.excludes(path) and (not self.include or matches(path, self.include))

    def excludes(self, path: str) -> bool:
        return bool(self.exclude) and matches(path, self.exclude)

    def extracts_as(self, other: "CrawlOptions") -> bool:
        """Whether a page gives the same record under both, so that a stored one still holds."""
        return (self.base_url, self.selection) == (other.base_url, other.selection)


def matches(path: str, globs: Sequence[str]) -> bool:
    """As in .gitignore: a glob may name a file or a folder, at any depth unless it starts with "/"."""
    path = "/" + path.lstrip("/")
    for glob in globs:
        glob = glob.removeprefix(".") if glob.startswith("./") else glob
        pattern = (glob if glob.startswith("/") else f"*/{glob.removeprefix('**/')}").rstrip("/")
        forms = (pattern, pattern.replace("/**/", "/"))
        if any(fnmatchcase(path, form) or fnmatchcase(path, f"{form}/*") for form in forms):
            return True
    return False


@dataclass
class CrawlJob:
    """What a source is given to work with."""

    options: CrawlOptions
    workers: "Workers"
    scratch: Path  # for new shards and anything else; emptied when the build ends, however it ends
    index: Path  # never to be read as a source
    journal: Path  # a folder that outlives an interrupted build, and is removed after a finished one
    headers: Mapping[str, str] = field(default_factory=dict)  # secrets: never stored


class Originals(StrEnum):
    """Where a reader is sent to see one of a source's pages."""

    FILES = "files"  # inlink serves them, out of the source
    WEB = "web"  # at their URLs
    TEXT = "text"  # nowhere but the stored text


@dataclass(frozen=True)
class Source(ABC):
    """Reads one kind of source, and says what it is like. `crawler.sources.kinds` lists them."""

    location: str  # an absolute path or a URL
    options: CrawlOptions = field(default_factory=CrawlOptions, hash=False)

    originals: ClassVar[Originals] = Originals.TEXT
    ids_are_paths: ClassVar[bool] = False  # rather than URLs; two sources may have the same path
    own_options: ClassVar[frozenset[str]] = frozenset()  # those that mean nothing to other kinds

    @property
    def address(self) -> str:
        """The URL that its pages' paths are relative to."""
        return ""

    @abstractmethod
    def read(self, job: CrawlJob, previous: Mapping[str, StoredRecord]) -> Reading:
        """Read what is there now. `previous` is this source's last reading, empty the first time."""

    def read_documents(self, job: CrawlJob, reading: Reading, wanted: Collection[str]) -> None:
        """Look inside these records, which it left `Kind.UNREAD`, now that links are known to lead there."""
        raise NotImplementedError
