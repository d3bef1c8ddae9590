"""What every source of pages has in common."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Protocol

from crawler.base.workers import Workers
from crawler.store.reading import Reading
from crawler.store.shards import StoredRecord

EXCLUDED = "excluded"
WARC_NAME = re.compile(r"\.warc(?:\.gz)?$", re.IGNORECASE)


@dataclass(frozen=True)
class CrawlOptions:
    """What to take from the sources. An index remembers these for its next refresh."""

    base_url: str | None = None
    include: list[str] = field(default_factory=list)
    exclude: list[str] = field(default_factory=list)
    max_pages: int | None = None
    max_depth: int | None = None
    delay: float | None = None

    def allows(self, path: str) -> bool:
        """Whether the globs let this path, relative to its folder or host, through."""
        return not self.excludes(path) and (not self.include or _matches(path, self.include))

    def excludes(self, path: str) -> bool:
        return bool(self.exclude) and _matches(path, self.exclude)


def _matches(path: str, globs: Sequence[str]) -> bool:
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
    workers: Workers
    scratch: Path  # for new shards and anything else; emptied when the build ends, however it ends
    index: Path  # never to be read as a source
    journal: Path  # a folder that outlives an interrupted build, and is removed after a finished one
    headers: Mapping[str, str] = field(default_factory=dict)  # secrets: never stored


class Source(Protocol):
    @property
    def location(self) -> str:
        """An absolute path or a URL, as the index records it."""

    def read(self, job: CrawlJob, previous: Mapping[str, StoredRecord]) -> Reading:
        """Read what is there now. `previous` is this source's last reading, empty the first time."""
