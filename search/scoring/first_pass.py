"""The first pass: a cheap score for every page that matches, from counts alone.

It works in single precision, which halves its time.
"""

from functools import reduce
from typing import NamedTuple

import numpy as np

from crawler.base.arrays import Array, renumbered
from indexer.format.fields import VOTES
from indexer.read.index import Index
from indexer.read.postings import Postings
from search.scoring.model import Scoring
from search.weights import PRIOR_HALF

_SPARSE = 8  # with this many times more cells than postings, give columns to the matching pages only
_VOTES = VOTES.astype(np.float32)


class Frequencies(NamedTuple):
    """Weighted term frequencies, by term and page."""

    pages: Array | None  # of the columns, in order; None if every page has one
    text_tf: Array
    anchor_tf: Array


class Matches(NamedTuple):
    pages: Array  # in order
    scores: Array
    coverage: Array  # see `Model.coverage`


class FirstPass:
    def __init__(self, index: Index) -> None:
        self._size, self._prior = index.size, index.ranks.prior

    def frequencies(self, postings: Postings, scoring: Scoring) -> Frequencies:
        pages, column, width = None, postings.page, self._size
        if len(column) * _SPARSE < len(scoring.terms) * width:
            pages, column = renumbered(column)
            width = len(pages)
        cell = postings.spread([span.term * width for span in postings.spans], np.int64)
        cell += column
        text_tf, anchor_tf = np.zeros((2, len(scoring.terms), width), np.float32)
        occurrence, vote = scoring.model.occurrence_weights(postings, scoring)
        np.add.at(text_tf.ravel(), cell, occurrence * postings.counts.astype(np.float32))
        if scoring.anchors:
            voted = (postings.votes > 0).nonzero()[0]
            # The best form rather than their sum, or varied wording would multiply a farm's one vote.
            votes = _VOTES.take(postings.votes.take(voted)) * vote.take(voted)
            np.maximum.at(anchor_tf.ravel(), cell.take(voted), votes)
        return Frequencies(pages, text_tf, anchor_tf)

    def scores(self, table: Frequencies, scoring: Scoring, allowed: Array | None = None) -> Matches:
        by_term = scoring.model.term_scores(table.text_tf, table.anchor_tf, scoring)
        text = reduce(np.add, by_term, np.zeros(table.text_tf.shape[1], np.float32))
        if scoring.anchors:
            agreed, earned = scoring.model.consensus(table.anchor_tf, scoring)
            text[agreed] += earned
        matches = text > 0
        if allowed is not None:
            matches &= allowed if table.pages is None else allowed.take(table.pages)
        columns = matches.nonzero()[0]
        pages = columns if table.pages is None else table.pages.take(columns)
        scores = text.take(columns) / scoring.model.norms(pages, scoring) + self.link_scores(pages, scoring)
        coverage = scoring.model.coverage(table.text_tf, table.anchor_tf, scoring).take(columns)
        return Matches(pages, scores * coverage, coverage)

    def link_scores(self, pages: Array, scoring: Scoring) -> Array:
        prior: Array = self._prior.take(pages)
        return prior / (prior + PRIOR_HALF) * link_bound(scoring)


def link_bound(scoring: Scoring) -> float:
    return scoring.model.link_weight(scoring) if scoring.pagerank else 0.0
