"""The textbook cosine: lnc.ltc in the notation of Manning, Raghavan and Schütze, chapter 6."""

import math

import numpy as np

from crawler.base.arrays import Array
from indexer.format.fields import TFIDF_WEIGHTS, Field, log_tf
from indexer.read.postings import Postings
from search.query.terms import Term
from search.scoring.model import Model, Scoring
from search.weights import Weights

_TEXT_WEIGHTS = np.where(np.arange(len(Field)) == Field.ANCHOR, 0, TFIDF_WEIGHTS).astype(np.float32)


class TfIdf(Model):
    formula = "(1 + ln tf) / page length × weight × ln((N + 1) / df) / query length"

    def shares(self, terms: list[Term], weights: Weights, question: float) -> Array:
        """ln((N + 1) / df), as a vector of length 1."""
        rarity = self._rarity(terms)
        return np.asarray(np.divide(rarity, math.hypot(*rarity)))

    def _rarity(self, terms: list[Term]) -> list[float]:
        return [term.weight * math.log((self._index.size + 1) / term.pages) for term in terms]

    def occurrence_weights(self, postings: Postings, scoring: Scoring) -> tuple[Array, Array]:
        vote = np.full(len(postings.slot), TFIDF_WEIGHTS[Field.ANCHOR], np.float32)
        return _TEXT_WEIGHTS.take(self._index.slots.field(postings.slot)), vote

    def term_scores(self, text_tf: Array, anchor_tf: Array | float, weights: Weights) -> Array:
        return log_tf(text_tf + anchor_tf)

    def norms(self, pages: Array, scoring: Scoring) -> Array:
        return np.asarray(self._index.lengths.norms[pages, int(scoring.anchors)])

    def link_weight(self, scoring: Scoring) -> float:
        return scoring.weights.tfidf_link

    def worked(self, number: int, counts: Array, tf: float, page: int, scoring: Scoring) -> str:
        term, lengths = (
            scoring.terms[number],
            (self.norms(np.array([page]), scoring)[0], math.hypot(*self._rarity(scoring.terms))),
        )
        figures = f"tf {tf:.6g}, df {term.pages}, N {self._index.size}, weight {term.weight:g}"
        below_one = "; below 1, tf stands for 1 + ln tf" if tf < 1 else ""
        return f"{figures}, page length {lengths[0]:.6g}, query length {lengths[1]:.6g}{below_one}"
