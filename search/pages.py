"""Step one: a cheap score for every page that matches, from counts alone."""

import math
from functools import reduce
from typing import NamedTuple

import numpy as np

from crawler.arrays import Array, distinct
from indexer.fields import FIRST_PROSE_FIELD, TFIDF_WEIGHTS, VOTES, Field, log_tf
from indexer.reader import Index
from search.postings import PostingReader, Postings
from search.terms import Role, Term
from search.weights import Weights

MODELS = ("bm25f", "tfidf")
_TABLE_PAGES = 2**17  # up to here, each slot's length factor is worked out once and kept
_PRESENT = 0.1  # the frequency that earns half the reward for presence: more than a menu gives
_SPARSE = 24  # with this many times more cells than postings, number the matching pages afresh


class Ranking(NamedTuple):
    """How to score."""

    model: str
    weights: Weights
    anchors: bool
    pagerank: bool


class PageScores(NamedTuple):
    pages: Array  # those that match, in order
    total: Array
    link: Array
    # For the explanation: term frequencies by term and column, and each page's column.
    own: Array
    called: Array
    columns: Array


class PageScorer:
    def __init__(self, index: Index, reader: PostingReader) -> None:
        self._size, self._bits = index.size, reader.page_bits
        self._lengths = index["page.lengths"]
        self._mean_lengths = np.maximum(index["field.words"] / index.size, 1)
        self._norms, self._standing = index["page.norms"].reshape(-1, 2), index["page.standing"]
        self._table: tuple[Weights, Array] | None = None

    def shares(self, terms: list[Term], ranking: Ranking) -> Array:
        """Each term's part in the query, from its own weight and its rarity."""
        size = self._size + 1  # or a word that every page has would match none of them
        if ranking.model == "tfidf":
            rarity = [term.weight * math.log(size / term.pages) for term in terms]
            total = math.hypot(*rarity)
        else:
            power = ranking.weights.rarity_power
            rarity = [term.weight * math.log(size / (term.pages + 0.5)) ** power for term in terms]
            total = sum(rarity)  # a fixed scale for all that is added to this score
        return np.array([share / total for share in rarity])

    def score(
        self, postings: Postings, terms: list[Term], shares: Array, ranking: Ranking, allowed: Array | None
    ) -> PageScores:
        pages, column, width = None, postings.page, self._size
        if len(column) * _SPARSE < len(shares) * width:
            pages = distinct(column)
            column, width = pages.searchsorted(column), len(pages)
        cell = postings.term * width + column
        own = np.bincount(cell, self.frequencies(postings, ranking), len(shares) * width).reshape(
            len(shares), width
        )
        called = np.zeros(own.shape)
        if ranking.anchors:
            voted = postings.votes.nonzero()[0]
            # The best form rather than their sum, or varied wording would multiply a farm's one vote.
            np.maximum.at(called.ravel(), cell.take(voted), self.vote_frequencies(postings, voted, ranking))
        text = np.add.reduce(self.term_scores(own, called, shares, ranking))
        if ranking.anchors:
            agreed, consensus = self.consensus(called, terms, ranking)
            text[agreed] += consensus
        matches = text > 0
        if allowed is not None:
            matches &= allowed if pages is None else allowed.take(pages)
        columns = matches.nonzero()[0]
        pages = columns if pages is None else pages.take(columns)
        link = self.link_scores(pages, ranking)
        return PageScores(
            pages, text.take(columns) * self.page_factors(pages, ranking) + link, link, own, called, columns
        )

    def without_words(self, allowed: Array, ranking: Ranking) -> PageScores:
        """For a query of filters alone."""
        pages = allowed.nonzero()[0]
        link, nothing = self.link_scores(pages, ranking), np.zeros((0, 1))
        return PageScores(pages, link, link, nothing, nothing, np.zeros_like(pages))

    def frequencies(self, postings: Postings, ranking: Ranking) -> Array:
        """What each posting of the page's own text counts for."""
        if ranking.model == "tfidf":
            field = postings.slot >> self._bits
            return np.where(field == Field.ANCHOR, 0, postings.count_ * TFIDF_WEIGHTS.take(field))
        if self._size > _TABLE_PAGES:
            factors = self._slot_factors(postings.slot, ranking.weights)
        else:
            table = self._table
            if not table or table[0] != ranking.weights:
                table = self._table = (
                    ranking.weights,
                    self._slot_factors(np.arange(len(Field) << self._bits), ranking.weights),
                )
            factors = table[1].take(postings.slot)
        factors *= postings.count_
        factors *= postings.weight
        return factors

    def vote_frequencies(self, postings: Postings, voted: Array, ranking: Ranking) -> Array:
        votes: Array = VOTES.take(postings.votes.take(voted))
        if ranking.model == "tfidf":
            return votes * float(TFIDF_WEIGHTS[Field.ANCHOR])
        votes *= postings.weight.take(voted)
        return votes * ranking.weights.anchor

    def _slot_factors(self, slots: Array, weights: Weights) -> Array:
        field = slots >> self._bits
        lengths = self._lengths.take((slots & ((1 << self._bits) - 1)) * len(Field) + field, mode="clip")
        return self.length_factors(field, lengths, weights)

    def length_factors(self, field: Array, lengths: Array, weights: Weights) -> Array:
        """A field's weight, divided by how much longer than usual it is on a page."""
        b = np.where(np.arange(len(Field)) < FIRST_PROSE_FIELD, weights.name_b, weights.body_b)
        weight = np.array(weights.by_field)
        weight[Field.ANCHOR] = 0  # anchors count by their votes
        factors: Array = weight.take(field) / (
            (1 - b).take(field) + (b / self._mean_lengths).take(field) * np.maximum(lengths, 1)
        )
        return factors

    @staticmethod
    def term_scores(own: Array, called: Array | float, shares: Array, ranking: Ranking) -> Array:
        """From frequencies by term and page to scores."""
        if ranking.model == "tfidf":
            return log_tf(own + called) * shares[:, None]
        weights = ranking.weights
        frequency: Array = own * float(weights.text_ceiling)
        frequency /= own + weights.text_ceiling
        frequency += called
        scores: Array = 1 / (frequency + weights.k1)
        scores += weights.presence / (frequency + _PRESENT)
        scores *= frequency
        scores *= shares[:, None]
        return scores

    @staticmethod
    def consensus(called: Array, terms: list[Term], ranking: Ranking) -> tuple[Array, Array]:
        """The columns that are called by all the query's words, and what the least attested word earns them.

        It starts slowly, so that the one weak vote of a link farm earns next to nothing.
        """
        weights = ranking.weights
        words = [called[row] for row, term in enumerate(terms) if term.role in (Role.WORD, Role.PREFIX)]
        least = reduce(np.minimum, words) if words and ranking.model == "bm25f" else np.zeros(0)
        columns = (least > 0).nonzero()[0]
        agreed = (least.take(columns) / (weights.anchor * weights.consensus_votes)) ** 3
        return columns, weights.consensus * agreed / (agreed + 1)

    def page_factors(self, pages: Array, ranking: Ranking) -> Array | float:
        """What turns a page's sum of term scores into a cosine, under the model that wants one."""
        if ranking.model == "tfidf":
            return np.asarray(1 / self._norms[pages, int(ranking.anchors)].astype(np.float64))
        return 1.0

    def link_scores(self, pages: Array, ranking: Ranking) -> Array:
        if not ranking.pagerank:
            return np.zeros(len(pages))
        standing = self._standing.take(pages).astype(np.float64)
        standing /= standing + ranking.weights.link_standing
        standing *= self.link_bound(ranking)
        return standing

    @staticmethod
    def link_bound(ranking: Ranking) -> float:
        return ranking.pagerank * (
            ranking.weights.tfidf_link if ranking.model == "tfidf" else ranking.weights.link
        )


def best(scores: Array, count: int) -> Array:
    """The places of the highest scores, highest first. Of equal scores the earlier comes first."""
    if len(scores) <= 4 * count:
        return (-scores).argsort(kind="stable")[:count]
    cut = len(scores) - count
    leaders: Array = (scores >= np.partition(scores, cut)[cut]).nonzero()[0]
    return leaders[(-scores[leaders]).argsort(kind="stable")[:count]]
