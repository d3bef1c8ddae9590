"""Skips the postings of common words that cannot change the best pages: MaxScore, on arrays.

A word's postings in one field are a *list*, and the index bounds what a long list can give any page.
Lists are read from the shortest up, until a page that is in none of them could not be among the best
even with the bounds of all the others. The rest are only asked about pages that are still in the running.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from crawler.base.arrays import Array, best, find
from indexer.format.fields import VOTES, Field
from indexer.read.index import Index
from indexer.read.postings import PostingReader, Postings, Span
from search.scoring.bm25f import BM25F
from search.scoring.first_pass import FirstPass, Frequencies, link_bound
from search.scoring.model import Scoring

# With fewer pages or postings than this, scoring them all is quick, and gives an exact total.
MIN_PAGES = 100_000
MIN_POSTINGS = 30_000
FIRST_READ = 4_000  # postings that are read to find some good pages
_SLACK = 1.0001  # for rounding in single precision


class _Lists(NamedTuple):
    """From the shortest to the longest."""

    spans: list[Span]
    unbounded: int  # how many of them are too short to have a bound
    # By term, and by how many lists have been read: the most frequency that the rest can give a page.
    text_tf: Array
    anchor_tf: Array


class Skipper:
    def __init__(self, index: Index, reader: PostingReader, scorer: FirstPass) -> None:
        self._index, self._reader, self._scorer = index, reader, scorer

    def contenders(
        self, spans: list[Span], scoring: Scoring, count: int, factors: Iterable[Array], also: Array
    ) -> Postings | None:
        """All the postings of some pages, among them the best `count` and `also`; None if that saves little.

        That holds even when each page's score is then multiplied by its `factors`.
        """
        total = sum(span.stop - span.start for span in spans)
        if self._index.size < MIN_PAGES or total < MIN_POSTINGS:
            return None
        model = scoring.model
        if not isinstance(model, BM25F) or not all(span.in_order for span in spans):
            return None
        lists = self._lists(spans, model, scoring)
        sizes = np.cumsum([span.stop - span.start for span in lists.spans])
        unseen = np.add.reduce(model.term_scores(lists.text_tf, lists.anchor_tf, scoring)) + link_bound(
            scoring
        )
        columns, earned = model.consensus(lists.anchor_tf, scoring)
        unseen[columns] += earned

        read, floor = max(int(sizes.searchsorted(FIRST_READ)), lists.unbounded, 1), 0.0
        margin = math.prod(float(factor.min() / factor.max()) for factor in factors)
        while read < len(sizes) and 2 * sizes[read - 1] < total:
            table = self._scorer.frequencies(self._reader.fetch(lists.spans[:read]), scoring)
            pages, scores, _ = self._scorer.scores(table, scoring)
            if scoring.heeds_reach:  # the best of those that trust reaches are wanted too
                reached = self._index.ranks.prior.take(pages).nonzero()[0]
                pages, scores = pages.take(reached), scores.take(reached)
            floor = max(
                floor, margin * self._floor(spans, np.sort(pages[best(scores, 2 * count)]), scoring, count)
            )
            needed = int(np.count_nonzero(unseen * _SLACK >= floor))
            if needed <= read:
                hopes = Frequencies(
                    table.pages,
                    table.text_tf + lists.text_tf[:, read, None],
                    np.maximum(table.anchor_tf, lists.anchor_tf[:, read, None]),
                )
                pages, most, _ = self._scorer.scores(hopes, scoring)
                return self._look_up(spans, np.union1d(pages[most * _SLACK >= floor], also))
            # A little at a time, since what is read may raise the floor and spare the rest.
            read = min(needed, max(read + 1, int(sizes.searchsorted(4 * sizes[read - 1]))))
        return None

    def _lists(self, spans: list[Span], model: BM25F, scoring: Scoring) -> _Lists:
        found = list(self._reader.lists(spans))
        found.sort(key=lambda each: each[1].stop - each[1].start)
        field = np.array([field for field, _ in found])
        lists = [span for _, span in found]
        bounds = self._index.list_bounds
        bound = find(
            bounds.first_posting, np.array([span.start for span in lists], bounds.first_posting.dtype)
        )
        short = int(np.count_nonzero(bound < 0))
        text_tf, anchor_tf = np.zeros((2, len(scoring.terms), len(lists) + 1), np.float32)
        cells = [span.term for span in lists[short:]], np.arange(short, len(lists))
        bound, weight = bound[short:], np.array([span.weight for span in lists[short:]])
        factors = model.length_factors(field[short:], bounds.length.take(bound), scoring.weights)
        text_tf[cells] = weight * factors * bounds.count.take(bound)
        anchor_tf[cells] = (
            weight * VOTES.take(bounds.votes.take(bound)) * scoring.weights.anchor * scoring.anchors
        )
        return _Lists(
            lists,
            short,
            text_tf[:, ::-1].cumsum(axis=1)[:, ::-1],
            np.maximum.accumulate(anchor_tf[:, ::-1], axis=1)[:, ::-1],
        )

    def _floor(self, spans: list[Span], pages: Array, scoring: Scoring, count: int) -> float:
        """A score that `count` of these pages are known to reach."""
        _, scores, _ = self._scorer.scores(
            self._scorer.frequencies(self._look_up(spans, pages), scoring), scoring
        )
        return float(np.sort(scores)[-count]) if len(scores) >= count else 0.0

    def _look_up(self, spans: list[Span], pages: Array) -> Postings:
        """The postings of these pages, in the order in which a full reading would add them up."""
        slots = self._index.postings.slot
        wanted = self._index.slots.of(np.arange(len(Field))[:, None], pages).ravel()
        wanted = wanted[wanted <= np.iinfo(slots.dtype).max].astype(slots.dtype)
        places = [find(slots[span.start : span.stop], wanted) for span in spans]
        return self._reader.fetch_at(
            spans, [place[place >= 0] + span.start for span, place in zip(spans, places, strict=True)]
        )
