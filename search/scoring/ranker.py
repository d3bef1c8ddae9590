"""Ranks the pages for a parsed query: a first pass over all that match, and a second over the best."""

from functools import reduce
from typing import NamedTuple

import numpy as np

from crawler.base.arrays import Array, best, distinct, find
from indexer.read.index import Index
from indexer.read.lexicon import Lexicon
from indexer.read.postings import PostingReader
from search.query.matching import Matcher
from search.query.parser import Clause
from search.query.sense import Interpreter
from search.scoring.first_pass import FirstPass, Matches
from search.scoring.folding import Folding
from search.scoring.meaning import Meaning
from search.scoring.model import Scoring
from search.scoring.models import Ranking
from search.scoring.occurrences import find_occurrences
from search.scoring.preference import SourcePreference
from search.scoring.reach import Reach
from search.scoring.recency import Recency
from search.scoring.retrieval import Retrieved, Retriever, Wanted
from search.scoring.second_pass import SecondPass, second_pass
from search.scoring.sections import BestSections
from search.scoring.signals import Signal
from search.scoring.weighing import Weigher
from search.weights import NEAREST

_NO_PAGES = np.zeros(0, np.int64)


class Ranked(NamedTuple):
    """The best pages in order, and what went into their scores."""

    pages: list[int]
    scores: list[float]
    scoring: Scoring
    retrieved: Retrieved
    meaning: Meaning | None
    scale: float  # of the first pass's scores
    second_pass: SecondPass | None
    factors: dict[Signal, Array]  # that each page's sum was then multiplied by


class Ranker:
    def __init__(self, index: Index) -> None:
        self._index = index
        self.lexicon, self.reader = Lexicon(index), PostingReader(index)
        self.matcher, self.preference = Matcher(index, self.lexicon, self.reader), SourcePreference(index)
        self.interpreter = Interpreter(index, self.lexicon, self.reader)
        self._weigher = Weigher(index, self.lexicon, self.reader, self.matcher)
        self.first_pass, self.folding = FirstPass(index), Folding(index)
        self._retriever = Retriever(index, self.reader, self.matcher, self.first_pass, self.folding)
        self._reach, self._recency = Reach(index), Recency(index)

    def rank(
        self, clauses: list[Clause], ranking: Ranking, count: int, fold: bool = True, by_date: bool = False
    ) -> Ranked:
        naming = self.preference.naming(clauses)
        scoring = self._weigher.scoring(clauses, ranking, list(naming), self._recency.idle_words(clauses))
        recency = self._recency.factors(clauses) if scoring.model.has_second_pass else None
        by_page = {Signal.SOURCE: self.preference.factors(naming), Signal.RECENT: recency}
        factors = {signal: factor for signal, factor in by_page.items() if factor is not None}
        sense = self.interpreter.sense(clauses) if ranking.semantic else None
        meaning = Meaning(self._index, sense) if sense else None
        phrases = [] if meaning else self.matcher.common_phrases(clauses, ranking.anchors)
        allowed = self.matcher.allowed([each for each in clauses if each not in phrases], ranking.anchors)
        nearest = self.nearest(meaning, allowed, scoring) if meaning else _NO_PAGES
        has_words = any(clause.words and not clause.excludes for clause in clauses)
        depth = None if by_date else max(count, scoring.reranked)
        wanted = Wanted(allowed, phrases, has_words, nearest, fold, depth, list(factors.values()))
        found = self._retriever.retrieve(scoring, wanted)
        if not by_date:
            return self._by_score(found, scoring, meaning, nearest, factors, count)
        pages, scores, _ = found.matches
        order = np.lexsort((-scores, -self._index.pages.date.take(pages).astype(np.int64)))[:count]
        return Ranked(
            pages.take(order).tolist(), scores.take(order).tolist(), scoring, found, meaning, 1.0, None, {}
        )

    def _by_score(
        self,
        found: Retrieved,
        scoring: Scoring,
        meaning: Meaning | None,
        nearest: Array,
        factors: dict[Signal, Array],
        count: int,
    ) -> Ranked:
        """Give the leaders of the first pass, and the pages `nearest` in meaning, their second pass."""
        pages, scores, coverage = found.matches
        promise = reduce(np.multiply, (factor.take(pages) for factor in factors.values()), scores)
        leaders = self._reach.leaders(pages, promise, max(count, scoring.reranked), scoring)
        near = [np.setdiff1d(find(pages, nearest), -1)] if meaning else []  # some may have been folded
        kept = chosen = distinct(np.concatenate(near + leaders))
        if count > scoring.reranked:
            chosen = distinct(np.concatenate(near + [each[: scoring.reranked] for each in leaders]))
        coverage, chosen = coverage.take(chosen), kept.searchsorted(chosen)
        pages, scores = pages.take(kept), scores.take(kept).astype(np.float64)
        factors = {signal: factor.take(pages) for signal, factor in factors.items()}
        scale, second = 1.0, None
        if (scoring.terms or meaning) and scoring.model.has_second_pass and len(pages):
            # By the best score before its coverage, or a leader that lacks words would win them back.
            scale = 1 / (float((scores.take(chosen) / np.where(coverage, coverage, 1)).max()) or 1)
            scores *= scale
            best_matches = Matches(pages.take(chosen), scores.take(chosen), coverage)
            second = second_pass(self._index, best_matches, found.postings, scoring, meaning)
            scores[chosen] = second.scores
        for factor in factors.values():
            scores *= factor
        if second and self._reach.holds_back(second.pages, scoring):
            factors[Signal.UNREACHED] = self._reach.factors(pages, scores, second, scoring, meaning)
            scores *= factors[Signal.UNREACHED]
        scores = scores.round(12)  # so that equal pages tie, in whatever order their sums were made
        order = best(scores, count)
        factors = {signal: factor.take(order) for signal, factor in factors.items()}
        return Ranked(
            pages.take(order).tolist(),
            scores.take(order).tolist(),
            scoring,
            found,
            meaning,
            scale,
            second,
            factors,
        )

    def sections(self, ranked: Ranked, pages: list[int]) -> tuple[BestSections, Array]:
        """The best sections of these pages, and perhaps others'; and where each page is among them."""
        if (second := ranked.second_pass) and set(pages).issubset(second.pages.tolist()):
            return second.sections, second.pages.searchsorted(pages)
        ordered = np.sort(pages)
        found = find_occurrences(self._index, ordered, ranked.retrieved.postings, ranked.scoring)
        return BestSections(self._index.units, ordered, found, ranked.scoring), ordered.searchsorted(pages)

    def nearest(self, meaning: Meaning, allowed: Array | None, scoring: Scoring) -> Array:
        """The pages that meaning brings, in order."""
        pages = meaning.near_pages(allowed)
        leaders = self._reach.leaders(pages, meaning.nearness.take(pages), NEAREST, scoring)
        return pages.take(distinct(np.concatenate(leaders)))
