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
    def shares(self, terms: list[Term], weights: Weights) -> Array:
        """ln((N + 1) / df), as a vector of length 1."""
        rarity = [term.weight * math.log((self._index.size + 1) / term.pages) for term in terms]
        return np.asarray(np.divide(rarity, math.hypot(*rarity)))

    def occurrence_weights(self, postings: Postings, weights: Weights) -> tuple[Array, Array]:
        vote = np.full(len(postings.slot), TFIDF_WEIGHTS[Field.ANCHOR], np.float32)
        return _TEXT_WEIGHTS.take(self._index.slots.field(postings.slot)), vote

    def term_scores(self, text_tf: Array, anchor_tf: Array | float, scoring: Scoring) -> Array:
        """share × (1 + ln tf)"""
        return log_tf(text_tf + anchor_tf) * scoring.shares.astype(np.float32)[:, None]

    def norms(self, pages: Array, scoring: Scoring) -> Array:
        return np.asarray(self._index.lengths.norms[pages, int(scoring.anchors)])

    def link_weight(self, weights: Weights) -> float:
        return weights.tfidf_link
