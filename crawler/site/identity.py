"""Settles which records are one page: redirects lead to it, and its copies are merged."""

from functools import cache

import numpy as np

from crawler.base.arrays import Array, Numbering, distinct
from crawler.editions import edition_of
from crawler.site.resolve import OUTSIDE, Resolved, look_through
from crawler.site.ties import equal_pairs, tied_sets
from crawler.store.catalog import Catalog
from crawler.store.records import Kind

_REDIRECT_DOUBLINGS = 6  # follows chains of 64 redirects


def stands_for(catalog: Catalog, kinds: Array, links: Resolved) -> Array:
    """For each record the one that it is an alias of: itself, another, or `OUTSIDE` for a dead redirect."""
    final = _follow_redirects(kinds, links.pointer)
    original = np.arange(len(kinds))
    canonical = look_through(final, links.pointer, OUTSIDE)
    linked = np.bincount(links.target[links.target >= 0], minlength=len(kinds))
    languages = cache(lambda: catalog.strings("language", np.arange(len(kinds))))

    def is_untranslated(record: int) -> bool:
        meant = edition_of(catalog.ids[record]).language
        return bool(meant) and meant != (languages()[record] or "en")

    for copies in _copies(catalog, kinds, links, final, canonical):
        named = set(canonical[copies].tolist())
        ranks = {
            copy: (copy not in named, is_untranslated(copy), *_oddness(catalog.ids[copy], linked[copy]))
            for copy in copies
        }
        original[copies] = min(copies, key=ranks.__getitem__)
    return look_through(original, final, OUTSIDE)


def _follow_redirects(kinds: Array, pointer: Array) -> Array:
    redirects = kinds == Kind.REDIRECT
    final = np.where(redirects, pointer, np.arange(len(kinds)))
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
    return tied_sets(len(kinds), ties)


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
