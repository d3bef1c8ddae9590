"""Ranking by meaning: the pages that it brings, what it adds to their scores, and the passage that answers.

*Nearness* is the cosine of the query and a passage, rescaled so that unrelated texts have 0 under any model.
"""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from crawler.base.arrays import Array, best, containing, find, ranges
from indexer.format.vectors import Vectors
from indexer.read.index import Index
from search.query.sense import Sense
from search.scoring.context import link_credit
from search.scoring.model import Scoring
from search.scoring.signals import Signal
from search.weights import (
    CHANCE,
    CHANCE_GROWTH,
    FAINT,
    LEAST_WORDED,
    NEAR_ENOUGH,
    VOUCHING_FADE,
    VOUCHING_PASSAGES,
)

_UNREAD = -np.inf  # the nearness of a page that has no passages


class _Vouchers(NamedTuple):
    """The links in the nearest passages."""

    source: Array
    target: Array
    strength: Array


def cosines(vectors: Vectors, query: Array) -> Array:
    """By a scan of them all, which is exact, and as fast as memory can be read."""
    import numkong

    rounded = Vectors.of(np.zeros(1), query[None])
    found: Array = np.asarray(
        numkong.cdist(rounded.matrix, vectors.matrix, metric="dot", out_dtype="float32")
    )[0]
    found *= vectors.scale
    found *= rounded.scale[0]
    return found


class Meaning:
    """How near one query is to every passage and page."""

    def __init__(self, index: Index, sense: Sense) -> None:
        assert index.embedded and index.manifest.model
        vectors, self._passages, pairing = index.embedded
        self._index, self.sense, self._stand_in = index, sense, pairing.stand_in
        self._bounds = self._passages.page_passages.astype(np.int64)
        self._read = np.flatnonzero(np.diff(self._bounds))
        self._baseline = index.manifest.model.baseline
        self._cosines = cosines(vectors, sense.vector).take(pairing.vector)
        own = np.full(index.size, _UNREAD)
        own[self._read] = self._rescaled(np.maximum.reduceat(self._cosines, self._bounds.take(self._read)))
        self.nearness = own.take(self._stand_in)  # that of each page's best passage
        self.chance = CHANCE + CHANCE_GROWTH * math.log(len(vectors.scale))  # the nearest to nonsense

    def near_pages(self, allowed: Array | None) -> Array:
        """The allowed pages that are nearer than by chance, and not far behind the nearest."""
        near = self.nearness if allowed is None else np.where(allowed, self.nearness, _UNREAD)
        pages = np.flatnonzero(near >= max(self.chance, NEAR_ENOUGH * near.max()))
        stand_in = self._stand_in.take(pages)  # an old edition comes only if the current one is ruled out
        return pages.compress((stand_in == pages) | (near.take(stand_in) == _UNREAD))

    def parts(self, pages: Array, scores: Array, link_name: Array, scoring: Scoring) -> dict[Signal, Array]:
        """For these pages, which are in order, and have these `scores` and this `link_name` by words."""
        is_read = self.nearness.take(pages) > _UNREAD
        if not is_read.any():
            return {}
        weights, read = scoring.weights, self._stand_in.take(pages.compress(is_read))
        opening = self._rescaled(self._cosines.take(self._bounds.take(read)))
        parts = np.zeros((4, len(pages)))
        parts[0, is_read] = weights.meaning * np.maximum(self.nearness.take(read) - FAINT, 0)
        parts[1, is_read] = weights.meaning_opening * np.maximum(opening, 0)
        if scoring.anchors:
            parts[2] = weights.meaning_context * self._vouched(pages) * is_read
            # Or a page that repeats a name would beat the wordless one that everyone calls by it.
            own = parts[0] + parts[1]
            parts[3] = link_name * (own.max() - own) * is_read
        # Words say less about a question than about a name, and least if the site lacks some of them.
        parts *= weights.meaning_brief + (1 - weights.meaning_brief) * scoring.question
        parts /= max(self.sense.worded, LEAST_WORDED) ** 2
        signals = Signal.MEANING, Signal.MEANING_OPENING, Signal.MEANING_CONTEXT, Signal.MEANING_NAME
        keeping = _keeping_places(scores, scores + parts.sum(axis=0), is_read)
        return {**dict(zip(signals, parts, strict=True)), Signal.UNREAD: keeping}

    def answer(self, page: int) -> range:
        """The positions of the page's nearest passage; none if it has no text of its own that was read."""
        first, stop = self._bounds[page : page + 2].tolist()
        if first == stop:
            return range(0)
        passage = first + int(self._cosines[first:stop].argmax())
        start = int(self._index.positions.page_starts[page]) + int(self._passages.start[passage])
        return range(start, start + int(self._passages.size[passage]))

    def best_voucher(self, page: int) -> int | None:
        """The page with the passage whose link to this one counts most."""
        source, target, strength = self._vouchers
        own = np.flatnonzero(target == page)
        return int(source[own[strength[own].argmax()]]) if len(own) else None

    def _rescaled(self, found: Array) -> Array:
        return (found.astype(np.float64) - self._baseline) / (1 - self._baseline)

    def _vouched(self, pages: Array) -> Array:
        places = find(pages, self._vouchers.target)
        received = np.bincount(places[places >= 0], self._vouchers.strength[places >= 0], len(pages))
        return received / (received + 1)

    @cached_property
    def _vouchers(self) -> _Vouchers:
        # The nearest passages lie in as many pages at most.
        pages = self._read.take(best(self.nearness.take(self._read), VOUCHING_PASSAGES))
        passages = ranges(self._bounds.take(pages), self._bounds.take(pages + 1) - self._bounds.take(pages))
        passages = passages.take(best(self._cosines.take(passages), VOUCHING_PASSAGES))
        source, near = containing(self._bounds, passages), self._rescaled(self._cosines.take(passages))
        firsts = self._passages.passage_links.take(passages).astype(np.int64)
        counts = self._passages.passage_links.take(passages + 1) - firsts
        strength = np.exp((near - near[0]) / VOUCHING_FADE) * link_credit(self._index, source)
        strength /= np.sqrt(np.maximum(counts, 1))
        target = self._passages.link_target.take(ranges(firsts, counts))
        return _Vouchers(source.repeat(counts), target, strength.repeat(counts))


def _keeping_places(before: Array, after: Array, is_read: Array) -> Array:
    """What each unread page needs in order to have as many read ones ahead of it as it had by words."""
    old, new = np.sort(before[is_read]), np.sort(after[is_read])
    return np.asarray(np.interp(before, old, new - old) * ~is_read)
