"""What a scoring model is, and what every part of the scorer is told about one search."""

from abc import ABC, abstractmethod
from operator import mul
from typing import ClassVar, NamedTuple

import numpy as np

from crawler.base.arrays import Array
from indexer.format.fields import Field, field_flags
from indexer.read.index import Index
from indexer.read.postings import Postings
from search.query.terms import Term
from search.weights import RERANKED, RERANKED_STEPS, Weights

_IS_OWN, _IS_TEMPLATE = ~field_flags(Field.ANCHOR), field_flags(Field.TEMPLATE)


class Scoring(NamedTuple):
    model: "Model"
    terms: list[Term]
    shares: Array  # each term's part in the query
    question: float  # from 0 for a name towards 1 for a long question
    weights: Weights
    anchors: bool
    pagerank: bool

    def shares_among(self, flags: list[bool]) -> Array:
        """The shares if only these terms counted."""
        kept = list(map(mul, self.shares.tolist(), flags))
        total = sum(kept) or 1
        return np.array([share / total for share in kept])

    @property
    def typed_shares(self) -> Array:
        return self.shares_among([term.is_typed for term in self.terms])

    @property
    def own_fields(self) -> Array:
        """A flag for each field in which a term is the page's own, and counts."""
        return np.asarray(self.model.counted_fields(self.anchors) & ~_IS_TEMPLATE)

    @property
    def reranked(self) -> int:
        """How many pages get a second pass. The first is a poorer guide to a question than to a name.

        It depends on the query alone, so that no score changes with how many hits are asked for.
        """
        return RERANKED + 10 * int(RERANKED_STEPS * self.question)

    @property
    def heeds_reach(self) -> bool:
        """Whether pages that trust does not reach are held back."""
        return self.pagerank and self.model.has_second_pass


class Model(ABC):
    """How counts become a page's first-pass score, in one index. Arrays are in single precision."""

    has_second_pass: ClassVar[bool] = False
    formula: ClassVar[str] = ""  # of one term's score, if a reader can work it by hand

    def __init__(self, index: Index) -> None:
        self._index = index

    def within(self, pages: Array) -> "Model":
        """This model as it would be in an index of the flagged pages alone."""
        return self

    def terms(self, terms: list[Term]) -> list[Term]:
        """Those of a query's terms that this model scores."""
        return terms

    def counted_fields(self, anchors: bool) -> Array:
        """A flag for each field that makes a page count towards a term's df."""
        return np.asarray(_IS_OWN | anchors)

    @abstractmethod
    def shares(self, terms: list[Term], weights: Weights, question: float) -> Array:
        """The query's own vector."""

    @abstractmethod
    def occurrence_weights(self, postings: Postings, scoring: Scoring) -> tuple[Array, Array]:
        """For each posting, what one occurrence in the page's own text counts for, and what a vote does."""

    @abstractmethod
    def term_scores(self, text_tf: Array, anchor_tf: Array | float, weights: Weights) -> Array:
        """From frequencies to what they earn for a share of 1. That is 0 only if they are."""

    def link_weight(self, scoring: Scoring) -> float:
        """The most that the link prior can add."""
        return 0.0

    def worked(self, number: int, counts: Array, tf: float, page: int, scoring: Scoring) -> str:
        """The figures that go into `formula` for one term, which has these counts by field on the page."""
        return ""

    def coverage(self, earned: Array, scoring: Scoring) -> Array:
        """The share of its score that each column keeps, given which of the terms it has."""
        return np.ones(earned.shape[1], np.float32)

    def norms(self, pages: Array, scoring: Scoring) -> Array | float:
        """What the sum of each page's term scores is divided by."""
        return 1.0

    def consensus(self, anchor_tf: Array, scoring: Scoring) -> tuple[Array, Array]:
        """The columns that earn something for having all the query's words in their anchors, and what."""
        return np.zeros(0, np.int64), np.zeros(0, np.float32)
