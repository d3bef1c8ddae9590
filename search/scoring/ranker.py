"""Ranks the pages for a parsed query: a first pass over all that match, and a second over the best."""

import math
from typing import NamedTuple

import numpy as np

from crawler.base.arrays import Array, best
from indexer.read.index import Index
from indexer.read.lexicon import Lexicon
from indexer.read.postings import PostingReader, Postings
from search.query.matching import Matcher
from search.query.parser import Clause
from search.query.terms import Term, query_terms
from search.scoring.citations import Citations
from search.scoring.first_pass import FirstPass
from search.scoring.model import Scoring
from search.scoring.models import MODELS, Ranking
from search.scoring.preference import SourcePreference, demoted
from search.scoring.sections import BestSections, SectionScorer
from search.scoring.skipping import Skipper

RERANKED = 30  # pages. Fixed, so that a page's score does not depend on how many hits are asked for


class SecondPass(NamedTuple):
    sections: BestSections
    cited: Array
    columns: list[int]  # of the best pages in both of those


class Ranked(NamedTuple):
    """The best pages in order, and what went into their scores."""

    pages: list[int]
    scores: list[float]
    total: int
    is_estimate: bool
    scoring: Scoring
    postings: Postings  # all that these pages have, and perhaps others'
    second_pass: SecondPass | None
    factors: Array | None  # of each page's score, if the query names a source


class Ranker:
    def __init__(self, index: Index) -> None:
        self.lexicon, self.reader = Lexicon(index), PostingReader(index)
        self.first_pass, self.sections = FirstPass(index), SectionScorer(index, self.reader)
        self.matcher, self._citations = Matcher(index, self.lexicon, self.reader), Citations(index)
        self._size, self._models = index.size, {name: model(index) for name, model in MODELS.items()}
        self._skipper = Skipper(index, self.reader, self.first_pass)
        self.preference = SourcePreference(index)

    def rank(self, clauses: list[Clause], ranking: Ranking, count: int) -> Ranked:
        allowed = self.matcher.allowed(clauses, ranking.anchors)
        naming = self.preference.naming(clauses)
        factors, model = self.preference.factors(naming), self._models[ranking.model]
        terms = demoted(self._terms(clauses, ranking), naming, ranking.weights.stop_word)
        shares = model.shares(terms, ranking.weights) if terms else np.zeros(0)
        scoring = Scoring(model, terms, shares, ranking.weights, ranking.anchors, ranking.pagerank)
        spans = self.reader.spans([term.forms for term in scoring.terms])
        wanted = max(count, RERANKED)
        may_skip = allowed is None and factors is None
        contenders = self._skipper.contenders(spans, scoring, wanted) if may_skip else None
        postings = contenders or self.reader.fetch(spans)
        if allowed is not None and not any(clause.words and not clause.excludes for clause in clauses):
            pages = allowed.nonzero()[0]  # a query of filters alone
            scores = self.first_pass.link_scores(pages, scoring)
        else:
            pages, scores = self.first_pass.scores(
                self.first_pass.frequencies(postings, scoring), scoring, allowed
            )
        if factors is not None:
            scores = scores * factors.take(pages)
        total = self._estimate(scoring.terms) if contenders else len(pages)

        places = best(scores, wanted)
        pages, scores, second_pass = pages.take(places), scores.take(places).astype(np.float64), None
        if scoring.terms and model.has_second_pass and len(pages):
            second_pass = self._rerank(pages[:RERANKED], scores[:RERANKED], postings, scoring, factors)
        return Ranked(
            pages[:count].tolist(),
            scores[:count].tolist(),
            total,
            bool(contenders),
            scoring,
            postings,
            second_pass,
            factors,
        )

    def _rerank(
        self, pages: Array, scores: Array, postings: Postings, scoring: Scoring, factors: Array | None
    ) -> SecondPass:
        """Reorder these pages in place. The second pass only adds, so they stay ahead of the others."""
        by_page = pages.argsort()
        ordered = pages.take(by_page)
        sections = self.sections.best(ordered, postings, scoring)
        gains = np.add.reduce(sections.signals)
        raised = scores.take(by_page) + (gains if factors is None else gains * factors.take(ordered))
        cited = self._citations.scores(ordered, raised, scoring)
        raised = (raised + cited).round(12)  # so that equal pages tie, in whatever order their sums were made
        order = best(raised, len(raised))
        pages[:], scores[:] = ordered.take(order), raised.take(order)
        return SecondPass(sections, cited, order.tolist())

    def _terms(self, clauses: list[Clause], ranking: Ranking) -> list[Term]:
        terms = query_terms(self.lexicon, clauses, ranking.weights, ranking.anchors)
        counted = (term if term.pages else self._counted(term, ranking.anchors) for term in terms)
        return [term for term in counted if term.pages]

    def _counted(self, term: Term, anchors: bool) -> Term:
        postings = self.reader.fetch(self.reader.spans([term.forms]))
        pages = postings.page if anchors else postings.page[postings.votes == 0]
        return term._replace(pages=int(np.count_nonzero(self.reader.flags(pages))))

    def _estimate(self, terms: list[Term]) -> int:
        """How many pages would match if words fell on pages independently."""
        size = self._size
        return round(size * (1 - math.prod(1 - term.pages / size for term in terms)))
