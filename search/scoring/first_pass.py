"""The first pass: a cheap score for every page that matches, from counts alone.

It works in single precision, which halves its time.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from crawler.base.arrays import Array, renumbered
from indexer.format.fields import VOTES
from indexer.read.index import Index
from indexer.read.postings import Postings
from search.scoring.model import Scoring
from search.weights import PRIOR_HALF

# With this many times more cells than postings, give columns to the matching pages only.
_SPARSE, _SPARSE_CALLS = 3, 4000  # the calls that it takes cost as much as so many more postings
_SORTED = 16  # with this many times more pages than postings, find those by sorting
_FEW = 128  # one page in so many is among the best linked
_VOTES = VOTES.astype(np.float32)


class Earnings(NamedTuple):
    """What `Frequencies` are worth, whatever else the query has."""

    pages: Array | None
    earned: Array  # see `Model.term_scores`
    anchor_tf: Array


class Frequencies(NamedTuple):
    """Weighted term frequencies, by term and page."""

    pages: Array | None  # of the columns, in order; None if every page has one
    text_tf: Array
    anchor_tf: Array

    def earnings(self, scoring: Scoring) -> Earnings:
        earned = scoring.model.term_scores(self.text_tf, self.anchor_tf, scoring.weights)
        return Earnings(self.pages, earned, self.anchor_tf)


class Matches(NamedTuple):
    pages: Array  # in order
    scores: Array
    coverage: Array  # see `Model.coverage`


class FirstPass:
    def __init__(self, index: Index) -> None:
        self._size, self._prior = index.size, index.ranks.prior

    def frequencies(
        self, postings: Postings, scoring: Scoring, less: Array | None = None, everywhere: bool = False
    ) -> Frequencies:
        """`less` is taken off what each posting adds to the text's. `everywhere` gives all pages columns."""
        pages, column = (
            (None, postings.page) if everywhere else self._columns(postings.page, len(scoring.terms))
        )
        width = self._size if pages is None else len(pages)
        cell = postings.spread([span.term * width for span in postings.spans], np.int64)
        cell += column
        text_tf, anchor_tf = np.zeros((2, len(scoring.terms), width), np.float32)
        occurrence, vote = scoring.model.occurrence_weights(postings, scoring)
        added = postings.counts.astype(np.float32)
        added *= occurrence
        np.add.at(text_tf.ravel(), cell, added if less is None else added - less)
        if scoring.anchors:
            voted = (postings.votes > 0).nonzero()[0]
            # The best form rather than their sum, or varied wording would multiply a farm's one vote.
            votes = _VOTES.take(postings.votes.take(voted)) * vote.take(voted)
            np.maximum.at(anchor_tf.ravel(), cell.take(voted), votes)
        return Frequencies(pages, text_tf, anchor_tf)

    def scores(self, table: Earnings, scoring: Scoring, allowed: Array | None = None) -> Matches:
        text, coverage = self.by_text(table, scoring)
        matches = text > 0
        if allowed is not None:
            matches &= allowed if table.pages is None else allowed.take(table.pages)
        columns = matches.nonzero()[0]
        pages = columns if table.pages is None else table.pages.take(columns)
        scores = text.take(columns) / scoring.model.norms(pages, scoring) + self.link_scores(pages, scoring)
        coverage = coverage.take(columns)
        return Matches(pages, scores * coverage, coverage)

    def by_text(self, table: Earnings, scoring: Scoring) -> tuple[Array, Array]:
        """Each column's score without its page's norm and links, and its coverage."""
        text = np.zeros(table.earned.shape[1], np.float32)
        for earned, share in zip(table.earned, scoring.shares.tolist(), strict=True):
            text += earned * share
        if scoring.anchors:
            agreed, earned = scoring.model.consensus(table.anchor_tf, scoring)
            text[agreed] += earned
        return text, scoring.model.coverage(table.earned, scoring)

    def link_scores(self, pages: Array, scoring: Scoring) -> Array:
        return self._linked.take(pages) * _link_weight(scoring)

    def best_linked(self, scoring: Scoring) -> tuple[Array, Array]:
        """The few pages that get most from links, and what."""
        pages, shares = self._best_linked
        return pages, shares * _link_weight(scoring)

    @cached_property
    def _best_linked(self) -> tuple[Array, Array]:
        cut = self._size - self._size // _FEW - 1
        pages = self._prior.argpartition(cut)[cut:].copy()
        return pages, self._linked.take(pages)

    @cached_property
    def _linked(self) -> Array:
        return self._prior / (self._prior + PRIOR_HALF)

    def _columns(self, page: Array, terms: int) -> tuple[Array | None, Array]:
        """The pages that get a column, or None for all; and the column of each posting."""
        if (len(page) + _SPARSE_CALLS) * _SPARSE >= terms * self._size:
            return None, page
        if len(page) * _SORTED < self._size:
            return renumbered(page)
        flags, column = np.zeros(self._size, np.bool_), np.empty(self._size, np.int32)
        flags[page] = True
        pages = flags.nonzero()[0]
        column[pages] = np.arange(len(pages), dtype=np.int32)
        return pages, column.take(page)


def _link_weight(scoring: Scoring) -> float:
    return scoring.model.link_weight(scoring) if scoring.pagerank else 0.0
