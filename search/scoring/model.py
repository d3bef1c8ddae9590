"""What a scoring model is, and what every part of the scorer is told about one search."""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

import numpy as np

from crawler.base.arrays import Array
from indexer.read.index import Index
from indexer.read.postings import Postings
from search.query.terms import Term
from search.weights import Weights


class Scoring(NamedTuple):
    model: "Model"
    terms: list[Term]
    shares: Array  # each term's part in the query
    weights: Weights
    anchors: bool
    pagerank: bool


class Model(ABC):
    """How counts become a page's first-pass score, in one index. Arrays are in single precision."""

    has_second_pass: ClassVar[bool] = False

    def __init__(self, index: Index) -> None:
        self._index = index

    @abstractmethod
    def shares(self, terms: list[Term], weights: Weights) -> Array:
        """The query's own vector."""

    @abstractmethod
    def occurrence_weights(self, postings: Postings, weights: Weights) -> tuple[Array, Array]:
        """For each posting, what one occurrence in the page's own text counts for, and what a vote does."""

    @abstractmethod
    def term_scores(self, text_tf: Array, anchor_tf: Array | float, scoring: Scoring) -> Array:
        """From frequencies by term and page to scores."""

    @abstractmethod
    def link_weight(self, weights: Weights) -> float:
        """The most that the link prior can add."""

    def norms(self, pages: Array, scoring: Scoring) -> Array | float:
        """What the sum of each page's term scores is divided by."""
        return 1.0

    def consensus(self, anchor_tf: Array, scoring: Scoring) -> tuple[Array, Array]:
        """The columns that earn something for having all the query's words in their anchors, and what."""
        return np.zeros(0, np.int64), np.zeros(0, np.float32)
