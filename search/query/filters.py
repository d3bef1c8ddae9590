"""Filters choose pages by something other than their words, as `site:example.org` does.

A filter is a method of `Filters`, from its value to a flag for each page, and a line in `FILTERS`.
It raises `InlinkError` for a value that it cannot read.
"""

import re
from collections.abc import Callable
from functools import cached_property

import numpy as np

from crawler.base.arrayfile import string_list
from crawler.base.arrays import Array, containing, starts_run
from crawler.base.kinship import LANGUAGE_NAMES
from indexer.read.index import Index
from search.query.dates import first_day
from search.query.sources import SourceNames


class Filters:
    def __init__(self, index: Index) -> None:
        self._index, self._sources = index, SourceNames(index)

    def site(self, value: str) -> Array:
        """A host with its subdomains, and perhaps a path from its top."""
        name, _, path = _address(value).partition("/")
        name = "." + name.lstrip("*.").removeprefix("www.")
        whole, without_port, run_host, run_size = self._hosts
        hosts = np.strings.endswith(whole, name) | np.strings.endswith(without_port, name)
        on_host: Array = hosts.take(run_host).repeat(run_size)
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

    def language(self, value: str) -> Array:
        """By its code, with or without a region, or by what it calls itself."""
        name = value.lower()
        code = next(
            (code for code, own in LANGUAGE_NAMES.items() if own.lower() == name), re.split("[-_]", name)[0]
        )
        pages = self._index.pages
        return np.array([each == code for each in pages.languages]).take(pages.language)

    def after(self, value: str) -> Array:
        """From the first day of a year, a month or a day on."""
        return np.asarray(self._dates >= first_day(value))

    def before(self, value: str) -> Array:
        """Up to that day. A page without a date passes neither."""
        return np.asarray((self._dates > 0) & (self._dates < first_day(value)))

    @cached_property
    def _hosts(self) -> tuple[Array, Array, Array, Array]:
        """Their names after a dot, with and without ports; and the host and size of each run of pages."""
        pages = self._index.pages
        names, starts = [f".{host}" for host in pages.hosts], starts_run(pages.host).nonzero()[0]
        whole, without_port = np.array([names, [name.partition(":")[0] for name in names]])
        return whole, without_port, pages.host.take(starts), np.diff(starts, append=len(pages.host))

    @cached_property
    def _dates(self) -> Array:
        """A page of which only the month is known counts as of its first day."""
        dates = self._index.pages.date.astype(np.int32)
        return np.asarray(dates + ((dates > 0) & (dates % 100 == 0)))

    @cached_property
    def _named_pages(self) -> tuple[list[str], Array]:
        """Every id with its page, and so every other id that leads to a page, as through a symlink."""
        index = self._index
        pages = np.append(np.arange(index.size), index.leftovers.alias_pages.astype(np.int64))
        return index.ids.all() + index.leftovers.alias_ids, pages

    @cached_property
    def _ids(self) -> "_Paths":
        return _Paths(*self._named_pages, self._index.size)

    @cached_property
    def _own_paths(self) -> "_Paths":
        """Every id without the name of its source and its host."""
        index, paths = self._index, []
        hosts = [host.partition(":")[0] for host in index.pages.hosts]
        ids, pages = self._named_pages
        for page_id, page, host in zip(
            ids, pages.tolist(), index.pages.host.take(pages).tolist(), strict=True
        ):
            path = page_id.removeprefix(index.source(page).prefix).split("://", 1)[-1]
            top, slash, rest = path.partition("/")
            paths.append(rest if slash and hosts[host] and hosts[host] in top.lower() else path)
        return _Paths(paths, pages, index.size)


FILTERS: dict[str, Callable[[Filters, str], Array]] = {
    "site": Filters.site,
    "path": Filters.path,
    "in": Filters.source,
    "lang": Filters.language,
    "after": Filters.after,
    "before": Filters.before,
}


class _Paths:
    """Paths of pages, as one text to search: in lower case, and each after a zero and a "/"."""

    def __init__(self, paths: list[str], pages: Array, size: int) -> None:
        self._pages, self._size = pages, size
        data = string_list(["", *(f"/{path.lower()}" for path in paths)])
        self._text, self._starts = data.tobytes(), np.flatnonzero(data == 0)[:-1]

    def containing(self, part: str) -> Array:
        wanted = re.escape(part.encode(errors="replace"))
        found = np.array([match.start() for match in re.finditer(wanted, self._text)], np.int64)
        flags = np.zeros(self._size, np.bool_)
        flags[self._pages.take(containing(self._starts, found))] = True
        return flags


def _address(value: str) -> str:
    return value.lower().rpartition("://")[2].rstrip("*")
