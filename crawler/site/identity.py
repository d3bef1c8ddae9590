"""Settles which records are one page: redirects lead to it, and its copies are merged."""

from collections import Counter

import numpy as np

from crawler.base.arrays import Array, Numbering, distinct
from crawler.editions import edition_of
from crawler.site.resolve import OUTSIDE, Resolved, look_through
from crawler.site.ties import equal_pairs, tied_sets
from crawler.store.catalog import Catalog
from crawler.store.records import Kind

_REDIRECT_DOUBLINGS = 6  # follows chains of 64 redirects


class Identity:
    def __init__(self, catalog: Catalog, kinds: Array, links: Resolved) -> None:
        self.final = _follow_redirects(kinds, links.pointer)  # of each record; `OUTSIDE` for a dead redirect
        self._ids, self._canonical = catalog.ids, look_through(self.final, links.pointer, OUTSIDE)
        self._linked = np.bincount(links.target[links.target >= 0], minlength=len(kinds)).tolist()
        self.copies = _copies(catalog, kinds, links, self.final, self._canonical)
        self._languages = catalog.strings("language", np.arange(len(kinds))) if self.copies else []

    def stands_for(self, trust: Array) -> Array:
        """For each record the one that it is an alias of: itself, another, or `OUTSIDE`."""
        original = np.arange(len(self.final), dtype=np.int32)
        for copies in self.copies:
            original[copies] = self._original(copies, trust)
        return look_through(original, self.final, OUTSIDE)

    def _original(self, copies: list[int], trust: Array) -> int:
        """The copy that the site vouches for most, or the one that this calls canonical.

        What any other copy claims counts for nothing: anyone can copy a page and name it canonical.
        """
        ids, worth = self._ids, Counter[str]()
        for copy in copies:
            worth[_bare(ids[copy])] += trust[copy]
        best = min(
            copies,
            key=lambda copy: (
                self._is_untranslated(copy),
                -worth[_bare(ids[copy])],
                *_oddness(ids[copy], self._linked[copy]),
            ),
        )
        return int(self._canonical[best]) if self._canonical[best] in copies else best

    def _is_untranslated(self, record: int) -> bool:
        meant = edition_of(self._ids[record]).language
        return bool(meant) and meant != (self._languages[record] or "en")


def _follow_redirects(kinds: Array, pointer: Array) -> Array:
    redirects = kinds == Kind.REDIRECT
    final = np.where(redirects, pointer, np.arange(len(kinds), dtype=np.int32))
    for _ in range(_REDIRECT_DOUBLINGS):
        final = look_through(final, final, OUTSIDE)
    in_a_loop = look_through(redirects, final, False)
    return np.where(in_a_loop, OUTSIDE, final)


def _copies(
    catalog: Catalog, kinds: Array, links: Resolved, final: Array, canonical: Array
) -> list[list[int]]:
    """The sets of pages with equal text that their bytes, their links or rel=canonical tie together.

    Equal text alone is not enough: a frameset or a gallery is told apart only by where it leads.
    Documents must have equal bytes, since scans have no text.
    """
    checksum = catalog.numbers("checksum", np.uint64)
    content = np.where(kinds == Kind.PAGE, catalog.numbers("content", np.uint64), checksum)
    readable = kinds <= Kind.DOCUMENT
    records = np.flatnonzero(readable)
    if len(distinct(content[records])) == len(records):
        return []
    naming = records[look_through(readable, canonical[records], False)]
    naming = naming[content[naming] == content[canonical[naming]]]
    edition = _editions(catalog, records, content[records])
    ties = [
        equal_pairs(records, content[records], edition, checksum[records]),
        equal_pairs(records, content[records], edition, _destinations(links, final)[records]),
        (naming, canonical[naming]),
    ]
    return tied_sets(
        tie for first, second in ties for tie in zip(first.tolist(), second.tolist(), strict=True)
    )


def _editions(catalog: Catalog, records: Array, content: Array) -> Array:
    """A number for the version that the address of each record with a twin shows.

    A page that has not changed between versions stays a page in each, and search folds them.
    """
    numbers = np.zeros(len(records), np.int32)
    twins = distinct(np.concatenate(equal_pairs(np.arange(len(records)), content)))
    editions = [edition_of(catalog.ids[record]) for record in records[twins].tolist()]
    versions = [edition.version if edition.is_sure_version else "" for edition in editions]
    numbers[twins] = Numbering()(versions)
    return numbers


def _destinations(links: Resolved, final: Array) -> Array:
    """For each record, a fingerprint of its links' labels and of where they lead."""
    target = look_through(final, links.target, OUTSIDE)
    nonzero_target = np.where(target >= 0, target, len(final)).astype(np.uint64) + np.uint64(1)
    fingerprints = np.zeros(len(final), np.uint64)
    np.add.at(fingerprints, links.source, nonzero_target * (links.label_digests[links.label] | np.uint64(1)))
    return fingerprints


def _oddness(page_id: str, links: int) -> tuple[bool, bool, int, int, str]:
    """Of a page's addresses, prefer one without a query, a secure one, the most linked, the shortest."""
    return "?" in page_id or "@" in page_id, page_id.startswith("http://"), -links, len(page_id), page_id


def _bare(page_id: str) -> str:
    """Without scheme or query. The forms of one address share their trust."""
    return page_id.rpartition("://")[2].partition("?")[0].partition("@")[0]
