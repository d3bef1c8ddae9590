"""Skips the postings that cannot change the best pages: MaxScore over tiers of impact, on arrays.

Tiers are read until few pages could still be among the best, even with all that the unread ones may give
them. Only those pages are looked up in the rest. This needs scores that never fall when a frequency rises.
"""

import math
from bisect import bisect_right
from typing import NamedTuple

import numpy as np

from crawler.base.arrays import Array, best
from indexer.format.terms import has_tiers
from indexer.read.index import Index
from indexer.read.postings import PostingReader, Span, size_of
from search.scoring.bm25f import BM25F
from search.scoring.first_pass import FirstPass, Matches
from search.scoring.model import Scoring
from search.scoring.tiers import ReadingOrder

# With fewer postings, or fewer pages that are allowed, it is quicker to score them all.
MIN_POSTINGS = 30_000
MIN_ALLOWED = 10_000
FIRST_READ = 10_000  # postings that are read to find some good pages
MOST_READ = 0.4  # of them all
_GROWTH = 10  # of what is read, from one round to the next, at most
_MARGIN = 0.9  # of the floor. If unseen pages only just miss it, nearly all others stay in the running
_SEEDS = 2  # pages are scored in full, for each that is wanted, to find a floor
_LOOK_UP = 6  # postings can be read in the time that it takes to score one page in full
_SLACK = 1.0001  # for rounding in single precision


def may_skip(index: Index, spans: list[Span], scoring: Scoring, allowed: Array | None) -> bool:
    return (
        has_tiers(index.size)
        and isinstance(scoring.model, BM25F)
        and size_of(spans) >= MIN_POSTINGS
        and (allowed is None or int(np.count_nonzero(allowed)) >= MIN_ALLOWED)
    )


class Contenders(NamedTuple):
    pages: Array  # some of them twice
    floor: float  # no other page's promise reaches it


class Skipper:
    """For one query. A page's *promise* is its score times its `factors`; its *hope* is a bound on that."""

    def __init__(
        self,
        index: Index,
        reader: PostingReader,
        first_pass: FirstPass,
        spans: list[Span],
        scoring: Scoring,
        allowed: Array | None,
        factors: list[Array],
    ) -> None:
        self._prior, self._reader, self._first_pass = index.ranks.prior, reader, first_pass
        self._spans, self._scoring, self._allowed, self._factors = spans, scoring, allowed, factors
        self._order = ReadingOrder(index, reader, spans, scoring)
        self._read = max(bisect_right(self._order.sizes, FIRST_READ) - 1, 0)  # tiers
        # By how many tiers have been read, a page in none of them has at most (text + its links) × scale.
        self._text, coverage = first_pass.by_text(self._order.unread.earnings(scoring), scoring)
        self._scale = coverage * math.prod(float(factor.max()) for factor in factors)
        self._linked, self._links = first_pass.best_linked(scoring)

    def contenders(self, count: int) -> Contenders | None:
        """Some pages, among them the best `count`; None if finding those would save little."""
        floor, sizes = 0.0, self._order.sizes
        unseen, most = (self._text + self._links.min()) * self._scale, MOST_READ * sizes[-1]
        while sizes[read := self._read] < most:
            pages, hopes = self._hopes()
            seeds = np.sort(pages.take(best(hopes * self._is_reached(pages), _SEEDS * count)))
            floor = max(floor, self.floor(self._scores(seeds), count) / _SLACK)
            # A little at a time, since what is read may raise the floor and spare the rest.
            enough = max(int((unseen >= _MARGIN * floor).sum()), bisect_right(sizes, 2 * sizes[read]))
            further = max(min(enough, bisect_right(sizes, _GROWTH * sizes[read]) - 1), read + 1)
            if unseen[read] < floor:
                by_links = (self._text[read] + self._links) * self._scale[read]
                pages = np.append(pages.compress(hopes >= floor), self._linked.compress(by_links >= floor))
                if len(pages) * _LOOK_UP < sizes[further] + FIRST_READ or sizes[further] >= most:
                    return Contenders(pages, floor)
            self._read = further
        return None

    def floor(self, matches: Matches, count: int) -> float:
        """The promise that `count` of these pages have, even if only those that trust reaches are counted."""
        promise = self._promise(matches) * self._is_reached(matches.pages)
        return float(np.partition(promise, -count)[-count]) if len(promise) >= count else 0.0

    def _hopes(self) -> tuple[Array, Array]:
        """The allowed pages in the tiers that have been read, and the hope of each."""
        (postings, rest), unread = self._order.fetch(self._read), self._order.unread
        if self._allowed is not None:
            postings = postings.of_pages(self._allowed)
        # A page is in a list only once, so the rest of a list that it was met in can give it nothing.
        less = postings.spread([each / _SLACK for each in rest], np.float32)
        table = self._first_pass.frequencies(postings, self._scoring, less)
        np.add(table.text_tf, unread.text_tf[:, self._read, None], out=table.text_tf)
        np.maximum(table.anchor_tf, unread.anchor_tf[:, self._read, None], out=table.anchor_tf)
        hopes = self._first_pass.scores(table.earnings(self._scoring), self._scoring, self._allowed)
        return hopes.pages, self._promise(hopes)

    def _scores(self, pages: Array) -> Matches:
        table = self._first_pass.frequencies(self._reader.fetch_among(self._spans, pages), self._scoring)
        return self._first_pass.scores(table.earnings(self._scoring), self._scoring)

    def _promise(self, matches: Matches) -> Array:
        return math.prod((factor.take(matches.pages) for factor in self._factors), start=matches.scores)

    def _is_reached(self, pages: Array) -> Array | bool:
        return self._prior.take(pages) > 0 if self._scoring.heeds_reach else True
