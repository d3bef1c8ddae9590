"""Skips the postings of common words that cannot change the best pages: MaxScore, on arrays.

A word's postings in one field are a *list*, and the index bounds what a long list can give any page.
Lists are read from the shortest up, until a page that is in none of them could not be among the best
even with the bounds of all the others. The rest are only asked about pages that are still in the running.
"""

from typing import NamedTuple

import numpy as np

from crawler.base.arrays import Array, best, find
from indexer.format.fields import VOTES, Field
from indexer.read.index import Index
from indexer.read.postings import PostingReader, Postings, Span
from search.scoring.first_pass import Frequencies, PageScorer, consensus, link_bound, term_scores
from search.scoring.models import Scoring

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
    own: Array
    called: Array


class Skipper:
    def __init__(self, index: Index, reader: PostingReader, scorer: PageScorer) -> None:
        self._reader, self._scorer = reader, scorer
        self._starts, self._counts, self._lengths, self._votes = (
            index[f"bound.{name}"] for name in ("posting", "count", "length", "votes")
        )

    def contenders(self, spans: list[Span], scoring: Scoring, count: int) -> Postings | None:
        """All the postings of some pages among which are the best `count`; None if that saves little."""
        total = sum(span.stop - span.start for span in spans)
        if self._reader.size < MIN_PAGES or total < MIN_POSTINGS:
            return None
        if scoring.is_cosine or not all(span.in_order for span in spans):
            return None
        lists = self._lists(spans, scoring)
        sizes = np.cumsum([span.stop - span.start for span in lists.spans])
        unseen = np.add.reduce(term_scores(lists.own, lists.called, scoring)) + link_bound(scoring)
        columns, earned = consensus(lists.called, scoring)
        unseen[columns] += earned

        read, floor = max(int(sizes.searchsorted(FIRST_READ)), lists.unbounded, 1), 0.0
        while read < len(sizes) and 2 * sizes[read - 1] < total:
            table = self._scorer.frequencies(self._reader.fetch(lists.spans[:read]), scoring)
            pages, scores = self._scorer.scores(table, scoring)
            floor = max(floor, self._floor(spans, np.sort(pages[best(scores, 2 * count)]), scoring, count))
            needed = int(np.count_nonzero(unseen * _SLACK >= floor))
            if needed <= read:
                hopes = Frequencies(
                    table.pages,
                    table.own + lists.own[:, read, None],
                    np.maximum(table.called, lists.called[:, read, None]),
                )
                pages, most = self._scorer.scores(hopes, scoring)
                return self._look_up(spans, pages[most * _SLACK >= floor])
            # A little at a time, since what is read may raise the floor and spare the rest.
            read = min(needed, max(read + 1, int(sizes.searchsorted(4 * sizes[read - 1]))))
        return None

    def _lists(self, spans: list[Span], scoring: Scoring) -> _Lists:
        found = [each for span in spans for each in self._reader.by_field(span)]
        found.sort(key=lambda each: each[1].stop - each[1].start)
        field = np.array([field for field, _ in found])
        lists = [span for _, span in found]
        bound = find(self._starts, np.array([span.start for span in lists], self._starts.dtype))
        short = int(np.count_nonzero(bound < 0))
        own, called = np.zeros((2, len(scoring.terms), len(lists) + 1), np.float32)
        cells = [span.term for span in lists[short:]], np.arange(short, len(lists))
        bound, weight = bound[short:], np.array([span.weight for span in lists[short:]])
        factors = self._scorer.length_factors(field[short:], self._lengths.take(bound), scoring.weights)
        own[cells] = weight * factors * self._counts.take(bound)
        called[cells] = (
            weight * VOTES.take(self._votes.take(bound)) * scoring.weights.anchor * scoring.anchors
        )
        return _Lists(
            lists,
            short,
            own[:, ::-1].cumsum(axis=1)[:, ::-1],
            np.maximum.accumulate(called[:, ::-1], axis=1)[:, ::-1],
        )

    def _floor(self, spans: list[Span], pages: Array, scoring: Scoring, count: int) -> float:
        """A score that `count` of these pages are known to reach."""
        scores = self._scorer.scores(self._scorer.frequencies(self._look_up(spans, pages), scoring), scoring)[
            1
        ]
        return float(np.sort(scores)[-count]) if len(scores) >= count else 0.0

    def _look_up(self, spans: list[Span], pages: Array) -> Postings:
        """The postings of these pages, in the order in which a full reading would add them up."""
        slots = self._reader.slots
        wanted = (
            (np.arange(len(Field))[:, None] << self._reader.page_bits | pages).ravel().astype(slots.dtype)
        )
        places = [find(slots[span.start : span.stop], wanted) for span in spans]
        return self._reader.fetch_at(
            spans, [place[place >= 0] + span.start for span, place in zip(spans, places, strict=True)]
        )
