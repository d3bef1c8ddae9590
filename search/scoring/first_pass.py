"""Step one: a cheap score for every page that matches, from counts alone.

It works in single precision, which halves its time.
"""

from functools import reduce
from typing import NamedTuple

import numpy as np

from crawler.base.arrays import Array, renumbered
from indexer.format.fields import FIRST_PROSE_FIELD, TFIDF_WEIGHTS, VOTES, Field, log_tf
from indexer.read.index import Index
from indexer.read.postings import PostingReader, Postings
from search.query.terms import Role
from search.scoring.models import Scoring
from search.scoring.weights import Weights

PRESENT = 0.1  # the frequency that earns half the reward for presence: more than a template's line gives
_TABLE_PAGES = 2**17  # up to here, each slot's length factor is worked out once and kept
_SPARSE = 8  # with this many times more cells than postings, give columns to the matching pages only

_VOTES = VOTES.astype(np.float32)
_OWN_TFIDF_WEIGHTS = np.where(np.arange(len(Field)) == Field.ANCHOR, 0, TFIDF_WEIGHTS).astype(np.float32)


class Frequencies(NamedTuple):
    """Weighted term frequencies, by term and page."""

    pages: Array | None  # of the columns, in order; None if every page has one
    own: Array  # in the page's own text
    called: Array  # in its anchors


class PageScorer:
    def __init__(self, index: Index, reader: PostingReader) -> None:
        self._size, self._bits = index.size, reader.page_bits
        self._lengths = index["page.lengths"]
        self._mean_lengths = np.maximum(index["field.words"] / index.size, 1)
        self._norms, self._standing = index["page.norms"].reshape(-1, 2), index["page.standing"]
        self._table: tuple[Weights, Array] | None = None

    def frequencies(self, postings: Postings, scoring: Scoring) -> Frequencies:
        pages, column, width = None, postings.page, self._size
        if len(column) * _SPARSE < len(scoring.terms) * width:
            pages, column = renumbered(column)
            width = len(pages)
        cell = postings.spread([span.term * width for span in postings.spans], np.int64)
        cell += column
        own, called = np.zeros((2, len(scoring.terms), width), np.float32)
        form = np.ones(len(cell), np.float32) if scoring.is_cosine else postings.weight
        np.add.at(
            own.ravel(), cell, self._factors(postings, scoring) * form * postings.counts.astype(np.float32)
        )
        if scoring.anchors:
            voted = (postings.votes > 0).nonzero()[0]
            weight = float(TFIDF_WEIGHTS[Field.ANCHOR] if scoring.is_cosine else scoring.weights.anchor)
            # The best form rather than their sum, or varied wording would multiply a farm's one vote.
            votes = _VOTES.take(postings.votes.take(voted)) * form.take(voted) * weight
            np.maximum.at(called.ravel(), cell.take(voted), votes)
        return Frequencies(pages, own, called)

    def scores(
        self, table: Frequencies, scoring: Scoring, allowed: Array | None = None
    ) -> tuple[Array, Array]:
        """The pages that match, in order, and their scores."""
        text = reduce(
            np.add, term_scores(table.own, table.called, scoring), np.zeros(table.own.shape[1], np.float32)
        )
        if scoring.anchors:
            agreed, earned = consensus(table.called, scoring)
            text[agreed] += earned
        matches = text > 0
        if allowed is not None:
            matches &= allowed if table.pages is None else allowed.take(table.pages)
        columns = matches.nonzero()[0]
        pages = columns if table.pages is None else table.pages.take(columns)
        return pages, text.take(columns) / self.norms(pages, scoring) + self.link_scores(pages, scoring)

    def norms(self, pages: Array, scoring: Scoring) -> Array | float:
        """What turns a page's sum of term scores into a cosine, under the model that wants one."""
        return np.asarray(self._norms[pages, int(scoring.anchors)]) if scoring.is_cosine else 1.0

    def link_scores(self, pages: Array, scoring: Scoring) -> Array:
        standing: Array = self._standing.take(pages)
        standing /= standing + scoring.weights.link_standing
        standing *= link_bound(scoring)
        return standing

    def _factors(self, postings: Postings, scoring: Scoring) -> Array:
        """What one occurrence counts for, in each posting's field and page."""
        weights = scoring.weights
        if scoring.is_cosine:
            return _OWN_TFIDF_WEIGHTS.take(postings.slot >> self._bits)
        if self._size > _TABLE_PAGES:
            return self._slot_factors(postings.slot, weights)
        table = self._table
        if not table or table[0] != weights:
            table = self._table = weights, self._slot_factors(np.arange(len(Field) << self._bits), weights)
        return table[1].take(postings.slot)

    def _slot_factors(self, slots: Array, weights: Weights) -> Array:
        field, page = slots >> self._bits, slots & ((1 << self._bits) - 1)
        return self.length_factors(field, self._lengths.take(page * len(Field) + field, mode="clip"), weights)

    def length_factors(self, field: Array, lengths: Array, weights: Weights) -> Array:
        """A field's weight, divided by how much longer than usual it is on a page."""
        b = np.where(np.arange(len(Field)) < FIRST_PROSE_FIELD, weights.name_b, weights.body_b)
        weight, base, slope = np.array([weights.of_own_fields, 1 - b, b / self._mean_lengths], np.float32)
        words = np.maximum(lengths, 1, dtype=np.float32)
        return np.asarray(weight.take(field) / (base.take(field) + slope.take(field) * words))


def term_scores(own: Array, called: Array | float, scoring: Scoring) -> Array:
    """From frequencies by term and page to scores."""
    shares, weights = scoring.shares.astype(np.float32)[:, None], scoring.weights
    if scoring.is_cosine:
        return log_tf(own + called) * shares
    frequency: Array = own * weights.text_ceiling
    frequency /= own + weights.text_ceiling
    frequency += called
    scores: Array = 1 / (frequency + weights.k1)
    scores += weights.presence / (frequency + PRESENT)
    scores *= frequency
    scores *= shares
    return scores


def consensus(called: Array, scoring: Scoring) -> tuple[Array, Array]:
    """The columns that are called by all the query's words, and what the least attested word earns them.

    It starts slowly, so that the one weak vote of a link farm earns next to nothing.
    """
    weights = scoring.weights
    words = [
        row for row, term in zip(called, scoring.terms, strict=True) if term.role in (Role.WORD, Role.PREFIX)
    ]
    least = reduce(np.minimum, words) if words and not scoring.is_cosine else np.zeros(0, np.float32)
    columns = (least > 0).nonzero()[0]
    votes = least.take(columns) / (weights.anchor * weights.consensus_votes)
    agreed = np.square(votes * votes)
    return columns, weights.consensus * agreed / (agreed + 1)


def link_bound(scoring: Scoring) -> float:
    return scoring.pagerank * (scoring.weights.tfidf_link if scoring.is_cosine else scoring.weights.link)
