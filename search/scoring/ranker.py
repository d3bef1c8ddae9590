"""Ranks the pages for a parsed query: a first pass over all that match, and a second over the best."""

import math
from functools import reduce
from typing import NamedTuple

import numpy as np

from crawler.base.arrays import Array, best, distinct, find
from indexer.read.index import Index
from indexer.read.lexicon import Lexicon
from indexer.read.postings import PostingReader, Postings
from search.query.matching import Matcher
from search.query.parser import Clause
from search.query.sense import Interpreter
from search.query.terms import Term, query_terms, questionness
from search.scoring.first_pass import FirstPass
from search.scoring.folding import NOTHING_FOLDED, Folded, Folding
from search.scoring.meaning import Meaning
from search.scoring.model import Model, Scoring
from search.scoring.models import MODELS, Ranking
from search.scoring.occurrences import find_occurrences
from search.scoring.preference import SourcePreference, demoted
from search.scoring.reach import Reach
from search.scoring.recency import Recency
from search.scoring.second_pass import SecondPass, second_pass
from search.scoring.sections import BestSections, best_sections
from search.scoring.signals import Signal
from search.scoring.skipping import Skipper
from search.weights import NEAREST, RERANKED

_NO_PAGES = np.zeros(0, np.int64)


class Ranked(NamedTuple):
    """The best pages in order, and what went into their scores."""

    pages: list[int]
    scores: list[float]
    total: int
    is_estimate: bool
    scoring: Scoring
    postings: Postings  # all that these pages have, and perhaps others'
    scale: float  # of the first pass's scores
    second_pass: SecondPass | None
    factors: dict[Signal, Array]  # that each page's sum was then multiplied by
    folded: Folded
    meaning: Meaning | None
    unmatched: Array  # the pages that meaning alone brought


class Ranker:
    def __init__(self, index: Index) -> None:
        self._index, self._models = index, {name: model(index) for name, model in MODELS.items()}
        self.lexicon, self.reader = Lexicon(index), PostingReader(index)
        self.matcher, self.preference = Matcher(index, self.lexicon, self.reader), SourcePreference(index)
        self.first_pass, self._reach = FirstPass(index), Reach(index)
        self.folding, self._recency = Folding(index), Recency(index)
        self._skipper = Skipper(index, self.reader, self.first_pass)
        self.interpreter = Interpreter(index, self.lexicon, self.reader)

    def rank(
        self, clauses: list[Clause], ranking: Ranking, count: int, fold: bool = True, by_date: bool = False
    ) -> Ranked:
        allowed, naming = self.matcher.allowed(clauses, ranking.anchors), self.preference.naming(clauses)
        scoring, preferred = self._scoring(clauses, naming, ranking), self.preference.factors(naming)
        recency = self._recency.factors(clauses) if scoring.model.has_second_pass else None
        by_page = {Signal.SOURCE: preferred, Signal.RECENT: recency}
        factors = {signal: factor for signal, factor in by_page.items() if factor is not None}
        spans = self.reader.spans([term.forms for term in scoring.terms])
        wanted = max(count, RERANKED)
        sense = self.interpreter.sense(clauses) if ranking.semantic else None
        meaning = Meaning(self._index, sense) if sense else None
        nearest = self.nearest(meaning, allowed, scoring) if meaning else _NO_PAGES
        may_skip = allowed is None and not by_date
        contenders = (
            self._skipper.contenders(spans, scoring, wanted, factors.values(), nearest) if may_skip else None
        )
        if contenders and fold and self.folding.concerns(contenders.page):
            contenders = None  # the page that stands for one of them may have been skipped
        postings = contenders or self.reader.fetch(spans)
        if allowed is not None and not any(clause.words and not clause.excludes for clause in clauses):
            pages = allowed.nonzero()[0]  # a query of filters alone
            scores, coverage = self.first_pass.link_scores(pages, scoring), np.ones(len(pages))
        else:
            table = self.first_pass.frequencies(postings, scoring)
            pages, scores, coverage = self.first_pass.scores(table, scoring, allowed)
        if len(unmatched := nearest.compress(find(pages, nearest) < 0)):
            at = pages.searchsorted(unmatched)
            pages, scores, coverage = (
                np.insert(pages, at, unmatched),
                *np.insert([scores, coverage], at, 0, 1),
            )
        folded = NOTHING_FOLDED
        if fold and self.folding.concerns(pages):
            stay, folded = self.folding.fold(pages, scores, postings, scoring)
            pages, scores, coverage = pages.take(stay), scores.take(stay), coverage.take(stay)
        total = self._estimate(scoring.terms) if contenders else len(pages)
        if by_date:
            order = np.lexsort((-scores, -self._index.pages.date.take(pages).astype(np.int64)))[:count]
            newest = pages.take(order).tolist(), scores.take(order).tolist()
            return Ranked(*newest, total, False, scoring, postings, 1.0, None, {}, folded, meaning, unmatched)

        promise = reduce(np.multiply, (factor.take(pages) for factor in factors.values()), scores)
        leaders = self._reach.leaders(pages, promise, wanted, scoring)
        near = find(pages, nearest)
        near = near.compress(near >= 0)  # but for those that were folded
        kept = distinct(np.concatenate([near, *leaders]))
        pages, scores = pages.take(kept), scores.take(kept).astype(np.float64)
        factors = {signal: factor.take(pages) for signal, factor in factors.items()}
        scale, second = 1.0, None
        if (scoring.terms or meaning) and scoring.model.has_second_pass and len(pages):
            chosen = kept.searchsorted(
                distinct(np.concatenate([near, *(each[:RERANKED] for each in leaders)]))
            )
            scale = 1 / (float(scores.max()) or 1)
            scores *= scale
            second = second_pass(
                self._index,
                self.reader,
                pages.take(chosen),
                scores.take(chosen),
                coverage.take(kept[chosen]),
                postings,
                scoring,
                meaning,
            )
            scores[chosen] = second.scores
        for factor in factors.values():
            scores *= factor
        if second and self._reach.holds_back(second.pages, scoring):
            factors[Signal.UNREACHED] = self._reach.factors(pages, scores, second, scoring, meaning)
            scores *= factors[Signal.UNREACHED]
        scores = scores.round(12)  # so that equal pages tie, in whatever order their sums were made
        order = best(scores, count)
        factors = {signal: factor.take(order) for signal, factor in factors.items()}
        ranked = pages.take(order).tolist(), scores.take(order).tolist()
        return Ranked(
            *ranked,
            total,
            bool(contenders),
            scoring,
            postings,
            scale,
            second,
            factors,
            folded,
            meaning,
            unmatched,
        )

    def nearest(self, meaning: Meaning, allowed: Array | None, scoring: Scoring) -> Array:
        """The pages that meaning brings, in order."""
        pages = meaning.near_pages(allowed)
        leaders = self._reach.leaders(pages, meaning.nearness.take(pages), NEAREST, scoring)
        return pages.take(distinct(np.concatenate(leaders)))

    def sections(self, ranked: Ranked, pages: list[int]) -> tuple[BestSections, list[int]]:
        """The best sections of these pages, and perhaps others'; and where each page is among them."""
        if (second := ranked.second_pass) and set(pages).issubset(second.pages.tolist()):
            return second.sections, second.pages.searchsorted(pages).tolist()
        ordered = np.sort(pages)
        found = find_occurrences(self._index, self.reader, ordered, ranked.postings, ranked.scoring)
        return best_sections(self._index.units, ordered, found, ranked.scoring), ordered.searchsorted(
            pages
        ).tolist()

    def _scoring(self, clauses: list[Clause], naming: dict[str, list[int]], ranking: Ranking) -> Scoring:
        model, weights, anchors = self._models[ranking.model], ranking.weights, ranking.anchors
        terms = model.terms(query_terms(self.lexicon, clauses, weights, anchors))
        terms = [term if term.pages else self._counted(term, model, anchors) for term in terms]
        if (scope := self._scope(clauses)) is not None:
            terms = [self._counted(term, model, anchors, scope) for term in terms]
        terms = demoted(
            [term for term in terms if term.pages],
            [*naming, *self._recency.idle_words(clauses)],
            weights.stop_word,
        )
        question = questionness([clause for clause in clauses if clause.text not in naming], weights)
        shares = model.shares(terms, weights, question) if terms else np.zeros(0)
        typed = shares * [term.is_typed for term in terms]
        return Scoring(
            model, terms, shares, typed / (typed.sum() or 1), question, weights, anchors, ranking.pagerank
        )

    def _scope(self, clauses: list[Clause]) -> Array | None:
        """The pages of the sources that `in:` names. A word is as rare as in an index of those."""
        scope = self.matcher.allowed([clause for clause in clauses if clause.operator == "in"], True)
        return scope if scope is not None and scope.any() else None

    def _counted(self, term: Term, model: Model, anchors: bool, scope: Array | None = None) -> Term:
        postings = self.reader.fetch(self.reader.spans([term.forms]))
        pages = postings.page[model.counted_fields(anchors).take(self._index.slots.field(postings.slot))]
        flags = self.reader.flags(pages)
        if scope is None:
            return term._replace(pages=int(np.count_nonzero(flags)))
        share = np.count_nonzero(flags & scope) / np.count_nonzero(scope)
        return term._replace(pages=round(share * self._index.size))

    def _estimate(self, terms: list[Term]) -> int:
        """How many pages would match if words fell on pages independently."""
        size = self._index.size
        return round(size * (1 - math.prod(1 - term.pages / size for term in terms)))
