"""Ranks the pages for a parsed query: step one for all that match, step two for the best of them."""

from typing import NamedTuple

import numpy as np

from crawler.arrays import Array, distinct
from indexer.reader import Index
from search.citations import Citations
from search.matching import Matcher
from search.pages import PageScorer, PageScores, Ranking, best
from search.postings import PostingReader, Postings
from search.query import Clause
from search.sections import BestSections, SectionScorer
from search.terms import Lexicon, Term

RERANKED = 30  # pages. Fixed, so that a page's score does not depend on how many hits are asked for


class Ranked(NamedTuple):
    """The best pages in order, and all that went into their scores."""

    pages: list[int]
    scores: list[float]
    total: int
    is_estimate: bool
    terms: list[Term]
    shares: Array
    postings: Postings
    step_one: PageScores
    places: list[int]  # of the pages in `step_one`
    signals: Array  # from step two, by page and signal; no rows for the pages that it did not score
    sections: BestSections | None  # of the pages that step two scored
    rows: list[int]  # of the pages in `sections`


class Ranker:
    def __init__(self, index: Index) -> None:
        self.lexicon, self.reader = Lexicon(index), PostingReader(index)
        self.pages, self.sections = PageScorer(index, self.reader), SectionScorer(index, self.reader)
        self._citations = Citations(index)
        self._matcher = Matcher(index, self.lexicon, self.reader)

    def rank(self, clauses: list[Clause], ranking: Ranking, count: int) -> Ranked:
        allowed = self._matcher.allowed(clauses, ranking.anchors)
        terms = self._terms(clauses, ranking)
        shares = self.pages.shares(terms, ranking)
        postings = self.reader.fetch(self.reader.spans([term.forms for term in terms]))
        if allowed is not None and not any(clause.words and not clause.excludes for clause in clauses):
            step_one = self.pages.without_words(allowed, ranking)
        else:
            step_one = self.pages.score(postings, terms, shares, ranking, allowed)
        total, is_estimate = len(step_one.pages), False

        places = best(step_one.total, max(count, RERANKED))
        scores = step_one.total.take(places)
        sections, rows, signals = None, [], np.zeros((0, 0))
        if ranking.model == "bm25f" and terms and len(places):
            head = np.sort(places[:RERANKED])
            sections = self.sections.best(
                step_one.pages.take(head), postings, terms, shares, ranking.weights, ranking.anchors
            )
            # Step two only ever adds, so these pages stay ahead of all the others.
            raised = step_one.total.take(head) + np.add.reduce(sections.signals, axis=1)
            cited = self._citations.scores(step_one.pages.take(head), raised, ranking)
            raised += cited
            order = best(raised, RERANKED)
            places[: len(head)], scores[: len(head)] = head.take(order), raised.take(order)
            rows, signals = order.tolist(), np.column_stack([sections.signals, cited]).take(order, axis=0)
        places = places[:count]
        pages = step_one.pages.take(places).tolist()
        return Ranked(
            pages,
            scores[:count].tolist(),
            total,
            is_estimate,
            terms,
            shares,
            postings,
            step_one,
            places.tolist(),
            signals,
            sections,
            rows,
        )

    def _terms(self, clauses: list[Clause], ranking: Ranking) -> list[Term]:
        terms = self.lexicon.terms(clauses, ranking.weights, ranking.anchors)
        counted = (
            term if term.pages else term._replace(pages=self._count_pages(term, ranking.anchors))
            for term in terms
        )
        return [term for term in counted if term.pages]

    def _count_pages(self, prefix: Term, anchors: bool) -> int:
        postings = self.reader.fetch(self.reader.spans([prefix.forms]))
        return len(distinct(postings.page if anchors else postings.page[postings.votes == 0]))
