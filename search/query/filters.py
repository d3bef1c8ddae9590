"""Filters choose pages by something other than their words, as `site:example.org` does.

A filter is a method of `Filters`, from its value to a flag for each page, and a line in `FILTERS`.
It raises `InlinkError` for a value that it cannot read.
"""

import re
from collections.abc import Callable
from functools import cached_property

import numpy as np

from crawler.base.arrayfile import string_list
from crawler.base.arrays import Array, holders
from indexer.read.index import Index
from search.query.sources import SourceNames


class Filters:
    def __init__(self, index: Index) -> None:
        self._index, self._sources = index, SourceNames(index)

    def site(self, value: str) -> Array:
        """A host with its subdomains, and perhaps a path from its top."""
        name, _, path = _address(value).partition("/")
        name = "." + name.lstrip("*.").removeprefix("www.")
        pages = self._index.pages
        hosts = np.array(
            [f".{host}".endswith(name) or f".{host}".partition(":")[0].endswith(name) for host in pages.hosts]
        )
        on_host: Array = hosts.take(pages.host)
        return on_host & self.path(f"/{path}") if path else on_host

    def path(self, value: str) -> Array:
        """A run of folders anywhere in the id; after a "/", only at the top of the id, source or host."""
        path = _address(value)
        if not path.startswith(("/", "./")):
            return self._ids.containing(f"/{path}")
        top = "\0/" + path.removeprefix(".").lstrip("/")
        flags: Array = self._ids.containing(top) | self._own_paths.containing(top)
        return flags

    def source(self, value: str) -> Array:
        """A source, by its name or a word of it."""
        return self._sources.pages_of(self._sources.called(value))

    @cached_property
    def _ids(self) -> "_Paths":
        return _Paths(self._index.ids.all())

    @cached_property
    def _own_paths(self) -> "_Paths":
        """Every id without the name of its source and its host."""
        index, paths = self._index, []
        hosts = [host.partition(":")[0] for host in index.pages.hosts]
        for page, (page_id, host) in enumerate(zip(index.ids.all(), index.pages.host.tolist(), strict=True)):
            path = page_id.removeprefix(index.source(page).prefix).split("://", 1)[-1]
            top, slash, rest = path.partition("/")
            paths.append(rest if slash and hosts[host] and hosts[host] in top.lower() else path)
        return _Paths(paths)


FILTERS: dict[str, Callable[[Filters, str], Array]] = {
    "site": Filters.site,
    "path": Filters.path,
    "in": Filters.source,
}


class _Paths:
    """A path for each page, as one text to search: in lower case, and each after a zero and a "/"."""

    def __init__(self, paths: list[str]) -> None:
        data = string_list(["", *(f"/{path.lower()}" for path in paths)])
        self._text, self._starts = data.tobytes(), np.flatnonzero(data == 0)[:-1]

    def containing(self, part: str) -> Array:
        wanted = re.escape(part.encode(errors="replace"))
        found = np.array([match.start() for match in re.finditer(wanted, self._text)], np.int64)
        flags = np.zeros(len(self._starts), np.bool_)
        flags[holders(self._starts, found)] = True
        return flags


def _address(value: str) -> str:
    return value.lower().rpartition("://")[2].rstrip("*")
