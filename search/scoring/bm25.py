"""The textbook BM25 (Robertson and Zaragoza, 2009), with Lucene's idf, which is never negative.

A page is one bag of words: all that it shows and, with anchors, each distinct text that links to it.
"""

import math

import numpy as np

from crawler.base.arrays import Array
from indexer.format.fields import Field
from indexer.read.index import Index
from indexer.read.postings import Postings
from search.query.terms import Role, Term
from search.scoring.model import Model, Scoring
from search.weights import Weights

K1, B = 1.2, 0.75

_SHOWN = [Field.TITLE, Field.HEADING, Field.BODY, Field.LISTING, Field.TEMPLATE]


class BM25(Model):
    formula = (
        "ln(1 + (N − df + 0.5) / (df + 0.5)) × tf × (k1 + 1) / (tf + k1 × (1 − b + b × length / mean length))"
    )

    def __init__(self, index: Index) -> None:
        super().__init__(index)
        self._bags = {
            anchors: np.isin(range(len(Field)), _SHOWN + [Field.ANCHOR] * anchors)
            for anchors in (False, True)
        }

    def counted_fields(self, anchors: bool) -> Array:
        return self._bags[anchors]

    def terms(self, terms: list[Term]) -> list[Term]:
        """Only those that were typed, and all alike. Their pages are to be counted afresh."""
        return [
            term._replace(weight=1.0, pages=0)
            for term in terms
            if term.role in (Role.WORD, Role.STOP, Role.PREFIX)
        ]

    def shares(self, terms: list[Term], weights: Weights, question: float) -> Array:
        size = self._index.size
        return np.array([math.log(1 + (size - term.pages + 0.5) / (term.pages + 0.5)) for term in terms])

    def occurrence_weights(self, postings: Postings, scoring: Scoring) -> tuple[Array, Array]:
        """Dividing tf by the length factor is the formula's fraction with both its sides so divided."""
        lengths, mean = self._lengths(postings.page, scoring)
        counted = self._bags[scoring.anchors].take(self._index.slots.field(postings.slot))
        return (counted / (1 - B + B * lengths / mean)).astype(np.float32), np.zeros(len(counted), np.float32)

    def term_scores(self, text_tf: Array, anchor_tf: Array | float, weights: Weights) -> Array:
        return np.asarray(text_tf * (K1 + 1) / (text_tf + K1))

    def worked(self, number: int, counts: Array, tf: float, page: int, scoring: Scoring) -> str:
        count, df = counts[self._bags[scoring.anchors]].sum(), scoring.terms[number].pages
        (length,), mean = self._lengths(np.array([page]), scoring)
        figures = f"tf {count:.0f}, df {df}, N {self._index.size}, length {length}, mean length {mean:.6g}"
        return f"{figures}, k1 {K1}, b {B}"

    def _lengths(self, pages: Array, scoring: Scoring) -> tuple[Array, float]:
        bag, lengths = self._bags[scoring.anchors], self._index.lengths
        mean = float(lengths.field_words[bag].sum()) / self._index.size
        return lengths.words.take(pages, axis=0)[:, bag].sum(axis=1), mean or 1.0
