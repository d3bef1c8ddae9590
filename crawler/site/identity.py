"""Settles which records are one page: redirects lead to it, and its copies are merged."""

from collections import defaultdict

import numpy as np

from crawler.base.arrays import Array, offsets, stable_order
from crawler.site.resolve import OUTSIDE, Resolved
from crawler.store.catalog import Catalog
from crawler.store.records import Kind

_REDIRECT_DOUBLINGS = 6  # follows chains of 64 redirects


def stands_for(catalog: Catalog, kinds: Array, links: Resolved) -> Array:
    """For each record the one that it is an alias of: itself, another, or `OUTSIDE` for a dead redirect."""
    final = _follow_redirects(kinds, links.pointer)
    original = np.arange(len(kinds) + 1)
    original[-1] = OUTSIDE
    groups = _same_text(catalog, kinds)
    if groups:
        signatures = _LinkSignatures(catalog, links, final)
        canonical = np.append(final, OUTSIDE)[np.maximum(links.pointer, OUTSIDE)]
        linked = np.bincount(links.target[links.target >= 0], minlength=len(kinds))
        for group in groups:
            for copies in _true_copies(group, signatures, canonical):
                named = set(canonical[copies].tolist())
                ranks = {
                    copy: (copy not in named, *_oddness(catalog.ids[copy], linked[copy])) for copy in copies
                }
                original[copies] = min(copies, key=ranks.__getitem__)
    return original[final]


def _follow_redirects(kinds: Array, pointer: Array) -> Array:
    redirects = kinds == Kind.REDIRECT
    # The extra last place is where OUTSIDE (-1) leads: to itself.
    final = np.append(np.where(redirects, np.maximum(pointer, OUTSIDE), np.arange(len(kinds))), OUTSIDE)
    for _ in range(_REDIRECT_DOUBLINGS):
        final = final[final]
    return np.where(np.append(redirects, False)[final], OUTSIDE, final)[:-1]  # still a redirect: a loop


def _same_text(catalog: Catalog, kinds: Array) -> list[list[int]]:
    """Groups of pages with equal text. Documents must have equal bytes, since scans have no text."""
    content = np.where(
        kinds == Kind.PAGE, catalog.numbers("content", np.uint64), catalog.numbers("checksum", np.uint64)
    )
    readable = np.flatnonzero(kinds <= Kind.DOCUMENT)
    _, group, sizes = np.unique(content[readable], return_inverse=True, return_counts=True)
    members, bounds = readable[stable_order(group)], offsets(sizes)
    return [members[bounds[number] : bounds[number + 1]].tolist() for number in np.flatnonzero(sizes > 1)]


class _LinkSignatures:
    """Two fingerprints of a record. Pages of equal text that share either are copies."""

    def __init__(self, catalog: Catalog, links: Resolved, final: Array) -> None:
        self.bytes = catalog.numbers("checksum", np.uint64)
        # Equal text alone is not enough: a frameset or a gallery is told apart only by where it leads.
        target = np.where(links.target >= 0, final[links.target], OUTSIDE).astype(np.int64).view(np.uint64)
        mixed = (target + np.uint64(2)) * (links.label_digests[links.label] | np.uint64(1))
        self.destinations = np.zeros(len(catalog), np.uint64)
        np.add.at(self.destinations, links.source, mixed)


def _true_copies(group: list[int], signatures: _LinkSignatures, canonical: Array) -> list[list[int]]:
    """Split pages of equal text into the sets that their bytes, links or rel=canonical tie together."""
    leader = {record: record for record in group}

    def lead(record: int) -> int:
        while leader[record] != record:
            leader[record] = leader[leader[record]]
            record = leader[record]
        return record

    first_with: dict[tuple[str, int], int] = {}
    for record in group:
        marks = [("bytes", int(signatures.bytes[record])), ("links", int(signatures.destinations[record]))]
        ties = [first_with.setdefault(mark, record) for mark in marks]
        for other in [*ties, int(canonical[record])]:
            if other in leader:
                leader[lead(record)] = lead(other)
    sets = defaultdict(list)
    for record in group:
        sets[lead(record)].append(record)
    return [copies for copies in sets.values() if len(copies) > 1]


def _oddness(page_id: str, links: int) -> tuple[bool, bool, int, int, str]:
    """Of a page's addresses, prefer one without a query, a secure one, the most linked, the shortest."""
    return "?" in page_id or "@" in page_id, page_id.startswith("http://"), -links, len(page_id), page_id
