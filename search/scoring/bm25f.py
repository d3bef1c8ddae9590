"""The default model: BM25F (Robertson, Zaragoza and Taylor, 2004), with anchor text as votes."""

import math
from functools import reduce

import numpy as np

from crawler.base.arrays import Array
from indexer.format.fields import Field
from indexer.read.index import Index
from indexer.read.postings import Postings
from search.query.terms import Term
from search.scoring.model import Model, Scoring
from search.weights import CONSENSUS_HALF, COVERAGE_FADE, MISSING_WORD, RARITY_GROWTH, TEXT_CEILING, Weights

_TABLE_GAIN = 4  # slots' length factors can be worked out together in the time of one posting's


class BM25F(Model):
    has_second_pass = True

    def __init__(self, index: Index, pages: Array | None = None) -> None:
        super().__init__(index)
        lengths = index.lengths
        means = lengths.field_words / index.size if pages is None else lengths.words[pages].mean(axis=0)
        self._mean_lengths = np.maximum(means, 1)
        self._table: tuple[Weights, Array] | None = None
        self._asked = 0  # postings, since the table was made

    def within(self, pages: Array) -> "BM25F":
        return BM25F(self._index, pages)

    def shares(self, terms: list[Term], weights: Weights, question: float) -> Array:
        """They add up to 1, which gives a fixed scale to all that is added to this score."""
        pages = self._index.size + 1  # or a word that every page has would match none of them
        power = weights.rarity_power + RARITY_GROWTH * question
        rarity = [term.weight * math.log(pages / (term.pages + 0.5)) ** power for term in terms]
        total = sum(rarity)
        return np.array([each / total for each in rarity])

    def occurrence_weights(self, postings: Postings, scoring: Scoring) -> tuple[Array, Array]:
        """A table of every slot's factor is made once going without has cost as much."""
        form, weights, table = postings.weight, scoring.weights, self._table
        if not table or table[0] != weights:
            self._asked += len(form)
            if self._asked * _TABLE_GAIN < self._index.slots.count:
                return self._slot_factors(postings.slot, weights) * form, form * weights.anchor
            table = self._table = weights, self._all_slot_factors(weights)
            self._asked = 0
        return table[1].take(postings.slot) * form, form * weights.anchor

    def _all_slot_factors(self, weights: Weights) -> Array:
        index, fields = self._index, np.arange(len(Field))[:, None]
        table = np.zeros(index.slots.count, np.float32).reshape(len(Field), -1)
        table[:, : index.size] = self.length_factors(fields, index.lengths.words.T.copy(), weights)
        return table.ravel()

    def _slot_factors(self, slot: Array, weights: Weights) -> Array:
        field, page = self._index.slots.field(slot), self._index.slots.page(slot)
        return self.length_factors(field, self._index.lengths.words_in(page, field), weights)

    def length_factors(self, field: Array, lengths: Array, weights: Weights) -> Array:
        """field weight / (1 - b + b × length / mean length)"""
        b = np.full(len(Field), weights.b)
        weight, base, slope = np.array([weights.of_own_fields, 1 - b, b / self._mean_lengths], np.float32)
        words = np.maximum(lengths, 1, dtype=np.float32)
        return np.asarray(weight.take(field) / (base.take(field) + slope.take(field) * words))

    def term_scores(self, text_tf: Array, anchor_tf: Array | float, weights: Weights) -> Array:
        """tf    = text_tf × ceiling / (text_tf + ceiling) + anchor_tf
        score = tf / (tf + k1)

        In place, since these arrays are the largest of a search.
        """
        tf: Array = text_tf * TEXT_CEILING
        tf /= text_tf + TEXT_CEILING
        tf += anchor_tf
        tf /= tf + weights.k1
        return tf

    def coverage(self, earned: Array, scoring: Scoring) -> Array:
        """Whoever types a name wants all its words. A question has many that its answer lacks."""
        if len(scoring.terms) < 2:
            return super().coverage(earned, scoring)
        shares = scoring.shares_among([term.is_word for term in scoring.terms])
        shares *= MISSING_WORD * (1 - scoring.question) ** COVERAGE_FADE
        had = 1 - shares.astype(np.float32).dot((earned == 0).astype(np.float32))
        return np.asarray(had * had * had)

    def link_weight(self, scoring: Scoring) -> float:
        """Of the pages that have a name, the popular one is meant. That says little of an answer."""
        return scoring.weights.link * (1 - scoring.question) ** 2

    def consensus(self, anchor_tf: Array, scoring: Scoring) -> tuple[Array, Array]:
        """By the least attested word. It starts slowly, so that a farm's one weak vote earns little."""
        weights = scoring.weights
        terms = zip(anchor_tf, scoring.terms, strict=True)
        words = [row for row, term in terms if term.is_word]
        if not words:
            return super().consensus(anchor_tf, scoring)
        least = reduce(np.minimum, words)
        columns = (least > 0).nonzero()[0]
        votes = least.take(columns) / ((weights.anchor or 1) * CONSENSUS_HALF)
        agreed = np.square(votes * votes)
        return columns, weights.consensus * agreed / (agreed + 1)
