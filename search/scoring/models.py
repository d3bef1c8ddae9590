"""What every part of the scorer is told: the query's terms, their shares, and how to rank."""

import math
from typing import NamedTuple

import numpy as np

from crawler.base.arrays import Array
from crawler.base.errors import InlinkError
from search.query.terms import Term
from search.scoring.weights import DEFAULT_WEIGHTS, WeightChanges, Weights

MODELS = ("bm25f", "tfidf")


class Ranking(NamedTuple):
    model: str
    weights: Weights
    anchors: bool
    pagerank: bool


class Scoring(NamedTuple):
    terms: list[Term]
    shares: Array  # each term's part in the query
    is_cosine: bool  # the tf-idf model
    weights: Weights
    anchors: bool
    pagerank: bool


def ranking_for(model: str, weights: WeightChanges, anchors: bool, pagerank: bool) -> Ranking:
    if model not in MODELS:
        raise InlinkError(f"there is no model {model!r}; choose {' or '.join(MODELS)}")
    if not isinstance(weights, Weights):
        weights = DEFAULT_WEIGHTS.overridden(weights) if weights else DEFAULT_WEIGHTS
    return Ranking(model, weights, bool(anchors), bool(pagerank))


def scoring_for(terms: list[Term], ranking: Ranking, pages: int) -> Scoring:
    """Weigh the terms by their rarity among this many pages."""
    pages += 1  # or a word that every page has would match none of them
    if is_cosine := ranking.model == "tfidf":
        rarity = [term.weight * math.log(pages / term.pages) for term in terms]
        total = math.hypot(*rarity)
    else:
        power = ranking.weights.rarity_power
        rarity = [term.weight * math.log(pages / (term.pages + 0.5)) ** power for term in terms]
        total = sum(rarity)  # a fixed scale for all that is added to this score
    return Scoring(terms, np.array([share / total for share in rarity]), is_cosine, *ranking[1:])
