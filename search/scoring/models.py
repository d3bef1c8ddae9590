"""The scoring models by name, and the choices that make one ranking."""

from typing import NamedTuple

from crawler.base.errors import InlinkError
from search.scoring.bm25 import BM25
from search.scoring.bm25f import BM25F
from search.scoring.model import Model
from search.scoring.tfidf import TfIdf
from search.weights import WeightChanges, Weights, checked_weights

MODELS: dict[str, type[Model]] = {"bm25f": BM25F, "bm25": BM25, "tfidf": TfIdf}
DEFAULT_MODEL = "bm25f"


class Ranking(NamedTuple):
    model: str
    weights: Weights
    anchors: bool
    pagerank: bool
    semantic: bool  # if the index has vectors


def ranking_for(
    model: str, weights: WeightChanges, anchors: bool, pagerank: bool, semantic: bool = True
) -> Ranking:
    if model not in MODELS:
        raise InlinkError(f"there is no model {model!r}; choose {' or '.join(MODELS)}")
    semantic = bool(semantic) and MODELS[model].has_second_pass  # the textbook models stay as they are
    return Ranking(model, checked_weights(weights), bool(anchors), bool(pagerank), semantic)
