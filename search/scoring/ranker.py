"""Ranks the pages for a parsed query: step one for all that match, step two for the best of them."""

import math
from typing import NamedTuple

import numpy as np

from crawler.base.arrays import Array, best
from indexer.read.index import Index
from indexer.read.postings import PostingReader, Postings
from search.query.matching import Matcher
from search.query.parser import Clause
from search.query.terms import Lexicon, Term
from search.scoring.citations import Citations
from search.scoring.first_pass import PageScorer
from search.scoring.models import Ranking, Scoring, scoring_for
from search.scoring.sections import BestSections, SectionScorer
from search.scoring.skipping import Skipper

RERANKED = 30  # pages. Fixed, so that a page's score does not depend on how many hits are asked for


class StepTwo(NamedTuple):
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
    step_two: StepTwo | None


class Ranker:
    def __init__(self, index: Index) -> None:
        self.lexicon, self.reader = Lexicon(index), PostingReader(index)
        self.pages, self.sections = PageScorer(index, self.reader), SectionScorer(index, self.reader)
        self._matcher, self._citations = Matcher(index, self.lexicon, self.reader), Citations(index)
        self._skipper = Skipper(index, self.reader, self.pages)

    def rank(self, clauses: list[Clause], ranking: Ranking, count: int) -> Ranked:
        allowed = self._matcher.allowed(clauses, ranking.anchors)
        scoring = scoring_for(self._terms(clauses, ranking), ranking, self.reader.size)
        spans = self.reader.spans([term.forms for term in scoring.terms])
        wanted = max(count, RERANKED)
        contenders = self._skipper.contenders(spans, scoring, wanted) if allowed is None else None
        postings = contenders or self.reader.fetch(spans)
        if allowed is not None and not any(clause.words and not clause.excludes for clause in clauses):
            pages = allowed.nonzero()[0]  # a query of filters alone
            scores = self.pages.link_scores(pages, scoring)
        else:
            pages, scores = self.pages.scores(self.pages.frequencies(postings, scoring), scoring, allowed)
        total = self._estimate(scoring.terms) if contenders else len(pages)

        places = best(scores, wanted)
        pages, scores, step_two = pages.take(places), scores.take(places).astype(np.float64), None
        if scoring.terms and not scoring.is_cosine and len(pages):
            step_two = self._rerank(pages[:RERANKED], scores[:RERANKED], postings, scoring)
        return Ranked(
            pages[:count].tolist(),
            scores[:count].tolist(),
            total,
            bool(contenders),
            scoring,
            postings,
            step_two,
        )

    def _rerank(self, pages: Array, scores: Array, postings: Postings, scoring: Scoring) -> StepTwo:
        """Reorder these pages in place. Step two only ever adds, so they stay ahead of all the others."""
        by_page = pages.argsort()
        ordered = pages.take(by_page)
        sections = self.sections.best(ordered, postings, scoring)
        raised = scores.take(by_page) + np.add.reduce(sections.signals)
        cited = self._citations.scores(ordered, raised, scoring)
        raised = (raised + cited).round(12)  # so that equal pages tie, in whatever order their sums were made
        order = best(raised, len(raised))
        pages[:], scores[:] = ordered.take(order), raised.take(order)
        return StepTwo(sections, cited, order.tolist())

    def _terms(self, clauses: list[Clause], ranking: Ranking) -> list[Term]:
        terms = self.lexicon.terms(clauses, ranking.weights, ranking.anchors)
        counted = (term if term.pages else self._counted(term, ranking.anchors) for term in terms)
        return [term for term in counted if term.pages]

    def _counted(self, term: Term, anchors: bool) -> Term:
        postings = self.reader.fetch(self.reader.spans([term.forms]))
        pages = postings.page if anchors else postings.page[postings.votes == 0]
        return term._replace(pages=int(np.count_nonzero(self.reader.flags(pages))))

    def _estimate(self, terms: list[Term]) -> int:
        """How many pages would match if words fell on pages independently."""
        size = self.reader.size
        return round(size * (1 - math.prod(1 - term.pages / size for term in terms)))
