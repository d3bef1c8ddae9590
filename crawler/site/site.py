"""The crawl's result: numbered pages, and the links between them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from crawler.base.arrays import Array, Numbering, place_in, starts_run
from crawler.site.identity import Identity
from crawler.site.resolve import MISSING, OUTSIDE, Resolved, look_through
from crawler.store.catalog import Catalog
from crawler.store.layout import read_label
from crawler.store.records import (
    ERROR_PAGE,
    GONE,
    NOFOLLOW,
    NOINDEX,
    NOWHERE,
    SAME_PAGE,
    UNLINKED,
    Kind,
    Skip,
)
from crawler.store.shards import Shard

_REASONS = {
    Kind.DOCUMENT: UNLINKED,
    Kind.UNREAD: UNLINKED,
    Kind.FILE: UNLINKED,
    Kind.REDIRECT: "redirect that leads nowhere in the crawl",
    Kind.NOINDEX: NOINDEX,
}
_LABELS_AT_ONCE = 2**16


@dataclass
class Links:
    """The followed links from one page to another."""

    source: Array  # a page; the page count stands for any page that is not listed (noindex)
    target: Array
    label: Array  # its text and fragment, as a number for `Site.labels` and `Resolved.label_digests`
    flags: Array
    offset: Array  # in its source's text, or `NOWHERE`


class Site:
    """Pages are numbered in the order of their ids."""

    def __init__(self, catalog: Catalog, resolved: Resolved, trust: Array | None = None) -> None:
        """`trust` says how well each record is vouched for, once that is known."""
        self.catalog, self.resolved = catalog, resolved
        self._kinds = kinds = catalog.numbers("kind", np.uint8)
        self.identity = Identity(catalog, kinds, resolved)
        trust = np.zeros(len(catalog)) if trust is None else trust
        self._alias = alias = self.identity.stands_for(trust)
        source = alias[resolved.source]
        self._target = target = look_through(alias, resolved.target, resolved.target)
        followed = (resolved.flags & NOFOLLOW == 0) & (target >= 0) & (target != source)
        # A copy that nobody vouches for must not lend its links to a page that is vouched for.
        followed &= ~((trust == 0) & (look_through(trust, alias, 0) > 0))[resolved.source]
        reasons = catalog.strings("reason", np.arange(len(catalog)))
        wanted = (kinds == Kind.PAGE) & np.fromiter(map(ERROR_PAGE.__ne__, reasons), np.bool_)
        wanted[target[followed]] = True
        for reading in catalog.readings:  # a crawl may start at a PDF
            wanted[[record for record in self.records_of(reading.entries) if record >= 0]] = True
        self.records = np.flatnonzero(wanted & (kinds <= Kind.FILE) & (alias == np.arange(len(alias))))
        self.kinds = kinds[self.records]
        self.ids = [catalog.ids[record] for record in self.records.tolist()]
        self._page = np.full(len(catalog), len(self), np.int32)
        self._page[self.records] = np.arange(len(self))
        kept = np.flatnonzero(followed & (self._pages_of(target) < len(self)))
        kept = _without_repeats(kept, source, target, resolved)
        self.links = Links(
            self._pages_of(source[kept]),
            self._page[target[kept]],
            resolved.label[kept],
            resolved.flags[kept],
            np.where(source[kept] == resolved.source[kept], resolved.offset[kept], NOWHERE),  # not a copy's
        )
        self.nofollow_count = int(np.count_nonzero(resolved.flags & NOFOLLOW))

    def __len__(self) -> int:
        return len(self.records)

    def _pages_of(self, records: Array) -> Array:
        """Each record's page, or the page count if it is none."""
        return look_through(self._page, records, len(self))

    def records_of(self, ids: list[str]) -> list[int]:
        """The records that these ids stand for, with `OUTSIDE` for an id that leads nowhere."""
        places = [place_in(self.catalog.ids, page_id) for page_id in ids]
        return [OUTSIDE if place is None else int(self._alias[place]) for place in places]

    def pages_at(self, ids: list[str]) -> list[int]:
        """The pages that these ids lead to. One that is not listed hands over to those that it links to."""
        pages: list[int] = []
        for record in self.records_of(ids):
            if record == OUTSIDE:
                continue
            if self._kinds[record] == Kind.NOINDEX:
                links = (self.resolved.source == record) & (self.resolved.flags & NOFOLLOW == 0)
                pages += self._pages_of(self._target[links]).tolist()
            else:
                pages.append(int(self._page[record]))
        return sorted(set(pages) - {len(self)})

    @cached_property
    def hosts(self) -> tuple[list[str], Array]:
        """The hosts' names, and each page's host. Pages of a bare folder have the empty host."""
        numbering = Numbering()
        numbers = numbering(self.catalog.strings("host", self.records))
        return numbering.strings, numbers

    @cached_property
    def canonical(self) -> Array:
        """The page that each names as its canonical form, or the page count."""
        return self._pages_of(look_through(self._alias, self.resolved.pointer[self.records], OUTSIDE))

    def by_shard(self) -> Iterator[tuple[Shard, Array, Array]]:
        """Each shard that has pages, with their numbers and their rows."""
        for shard, records, rows in self.catalog.by_shard():
            pages = self._page[records]
            if (listed := pages < len(self)).any():
                yield shard, pages[listed], rows[listed]

    def stored(self, page: int) -> tuple[Shard, int]:
        """The shard and row of a page."""
        record = self.records[page]
        return self.catalog.shards[int(self.catalog.shard[record])], int(self.catalog.row[record])

    def aliases(self) -> list[tuple[str, int]]:
        """The other ids by which pages are known."""
        pages = self._pages_of(self._alias)
        merged = np.flatnonzero((pages < len(self)) & (self._alias != np.arange(len(self._alias))))
        return [(self.catalog.ids[record], int(pages[record])) for record in merged.tolist()]

    def skips(self) -> list[Skip]:
        """The records that are neither a page nor an alias of one."""
        left = np.flatnonzero(self._pages_of(self._alias) == len(self))
        reasons = self.catalog.strings("reason", left)
        return [
            Skip(self.catalog.ids[record], reason or _REASONS[kind])
            for record, kind, reason in zip(left.tolist(), self._kinds[left].tolist(), reasons, strict=True)
        ]

    def broken_links(self) -> list[tuple[int, str, str]]:
        """(page, key, label) for each link to something that should be in the crawl and is not."""
        skipped, is_gone = np.flatnonzero(self._kinds == Kind.SKIPPED), np.zeros(len(self._kinds), np.bool_)
        is_gone[skipped] = [reason in GONE for reason in self.catalog.strings("reason", skipped)]
        is_broken = (self._target == MISSING) | look_through(is_gone, self._target, False)
        links, pages, labels = self._on_pages(is_broken)
        targets = "".join(self._strings("targets", self.resolved.address[links])).split("\0")[:-1]
        return sorted(set(zip(pages, [keys.partition("\n")[0] for keys in targets], labels, strict=True)))

    def unfollowed_links(self) -> list[tuple[int, int, str]]:
        """(page, target, label) for each link to a #fragment that is not among `links`."""
        flags, source = self.resolved.flags, self._alias[self.resolved.source]
        is_unfollowed = (flags & (NOFOLLOW | SAME_PAGE) > 0) | (self._target == source)
        links = np.flatnonzero(is_unfollowed)
        target = self._pages_of(np.where(flags[links] & SAME_PAGE, source[links], self._target[links]))
        is_unfollowed[links[target == len(self)]] = False
        kept, pages, labels = self._on_pages(is_unfollowed)
        found = zip(pages, target[links.searchsorted(kept)].tolist(), labels, strict=True)
        return sorted({link for link in found if read_label(link[2])[1]})

    def _on_pages(self, wanted: Array) -> tuple[Array, list[int], list[str]]:
        """Those of the flagged links that stand on a listed page: their numbers, pages and labels."""
        links = np.flatnonzero(wanted)
        pages = self._pages_of(self._alias[self.resolved.source[links]])
        links, pages = links[pages < len(self)], pages[pages < len(self)]
        return links, pages.tolist(), "".join(self.labels(self.resolved.label[links])).split("\0")[:-1]

    def labels(self, numbers: Array) -> Iterator[str]:
        """The labels with these numbers, each ended by a zero, many to a piece."""
        return self._strings("labels", numbers)

    def _strings(self, column: str, numbers: Array) -> Iterator[str]:
        if not len(numbers):
            return
        data = b"".join([shard[column].data for shard in self.resolved.shards])
        starts = np.append(0, np.flatnonzero(np.frombuffer(data, np.uint8) == 0) + 1)
        for first in range(0, len(numbers), _LABELS_AT_ONCE):
            some = numbers[first : first + _LABELS_AT_ONCE]
            bounds = zip(starts[some].tolist(), starts[some + 1].tolist(), strict=True)
            yield b"".join([data[start:stop] for start, stop in bounds]).decode()


def _without_repeats(links: Array, source: Array, target: Array, resolved: Resolved) -> Array:
    """A merged copy adds to its page only the links that the page lacks, as in another folder it may."""
    copied = source[links] != resolved.source[links]
    if not copied.any():
        return links
    shared = np.flatnonzero(np.isin(source[links], source[links[copied]], kind="table"))
    shared = shared[copied[shared].argsort(kind="stable")]  # the page's own first
    these = links[shared]
    columns = (
        source[these],
        target[these],
        resolved.label_digests[resolved.label[these]],
        resolved.flags[these],
    )
    order = np.lexsort(columns)
    repeats = shared[order[~np.logical_or.reduce([starts_run(column[order]) for column in columns])]]
    return np.delete(links, repeats[copied[repeats]])
