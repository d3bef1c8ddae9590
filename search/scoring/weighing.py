"""Weighs a query's terms under a model."""

from functools import lru_cache, partial

import numpy as np

from crawler.base.arrays import Array
from indexer.read.index import Index
from indexer.read.lexicon import Lexicon
from indexer.read.postings import PostingReader
from search.query.matching import Matcher
from search.query.parser import Clause
from search.query.terms import Term, query_terms, questionness
from search.scoring.model import Model, Scoring
from search.scoring.models import MODELS, Ranking
from search.scoring.preference import demoted


class Weigher:
    def __init__(self, index: Index, lexicon: Lexicon, reader: PostingReader, matcher: Matcher) -> None:
        self._index, self._lexicon, self._reader, self._matcher = index, lexicon, reader, matcher
        self._models = {name: model(index) for name, model in MODELS.items()}
        # Not a method: a cycle of references would keep an old index mapped.
        self._scoped = lru_cache(maxsize=8)(partial(_within, self._models))

    def scoring(self, clauses: list[Clause], ranking: Ranking, naming: list[str], idle: list[str]) -> Scoring:
        """Words that are `naming` a source, or are `idle`, say where to look rather than what for."""
        model, weights, anchors = self._models[ranking.model], ranking.weights, ranking.anchors
        question = questionness(clauses, weights)
        terms = model.terms(query_terms(self._lexicon, clauses, weights, anchors, question))
        if (scope := self._scope(clauses)) is not None:
            model = self._scoped(ranking.model, scope.tobytes())
        if scope is not None or not all(term.pages for term in terms):
            terms = self._counted(terms, model, anchors, scope)
        terms = demoted([term for term in terms if term.pages], naming + idle, weights.stop_word)
        if naming:
            question = questionness([clause for clause in clauses if clause.text not in naming], weights)
        shares = model.shares(terms, weights, question) if terms else np.zeros(0)
        return Scoring(model, terms, shares, question, weights, anchors, ranking.pagerank)

    def _scope(self, clauses: list[Clause]) -> Array | None:
        """The pages of the sources that `in:` names. Words are weighed as in an index of those."""
        named = [clause for clause in clauses if clause.operator == "in"]
        scope = self._matcher.allowed(named, True) if named else None
        return scope if scope is not None and scope.any() else None

    def _counted(self, terms: list[Term], model: Model, anchors: bool, scope: Array | None) -> list[Term]:
        """With the pages of those that have none yet; or of all, as if the whole index were like `scope`."""
        reader, size = self._reader, self._index.size
        spans = reader.spans([[] if term.pages and scope is None else term.forms for term in terms])
        has = reader.presence(reader.fetch(spans, scope), len(terms), model.counted_fields(anchors))
        if scope is None:
            counts = [term.pages or np.count_nonzero(row) for term, row in zip(terms, has, strict=True)]
        else:
            counts = [round(np.count_nonzero(row & scope) / np.count_nonzero(scope) * size) for row in has]
        return [term._replace(pages=int(count)) for term, count in zip(terms, counts, strict=True)]


def _within(models: dict[str, Model], name: str, scope: bytes) -> Model:
    return models[name].within(np.frombuffer(scope, np.bool_))
