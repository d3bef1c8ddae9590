"""Finds the pages that a query matches, each answer once, with their scores from the first pass."""

import math
from typing import NamedTuple

import numpy as np

from crawler.base.arrays import Array, distinct, find
from indexer.read.index import Index
from indexer.read.postings import PostingReader, Span
from search.query.matching import Matcher
from search.query.parser import Clause
from search.scoring.common_terms import CommonTerms
from search.scoring.fetched import Fetched
from search.scoring.first_pass import FirstPass, Matches
from search.scoring.folding import NOTHING_FOLDED, Folded, Folding
from search.scoring.model import Scoring
from search.scoring.skipping import Skipper, may_skip

_LIKELIER = 2  # times, about, is a page to have a phrase if it is among the best for its words
_DEEPER = 4  # times as many pages are tried if too few are left
_DEEPEST = 30_000  # pages


class Wanted(NamedTuple):
    allowed: Array | None  # a flag for each page, if the query restricts them
    phrases: list[Clause]  # that restrict them further; see `Matcher.common_phrases`
    has_words: bool  # else it has only filters, and every allowed page matches
    nearest: Array  # pages that match by their meaning, in order
    fold: bool
    depth: int | None  # how many of the best must be there; None for every match
    factors: list[Array]  # that each page's score will be multiplied by


class Retrieved(NamedTuple):
    matches: Matches
    total: int
    is_estimate: bool  # pages that cannot be among the best were skipped
    postings: Fetched
    folded: Folded
    unmatched: Array  # the pages that meaning alone brought


class Retriever:
    def __init__(
        self, index: Index, reader: PostingReader, matcher: Matcher, first_pass: FirstPass, folding: Folding
    ) -> None:
        self._index, self._reader, self._matcher = index, reader, matcher
        self._first_pass, self._folding = first_pass, folding
        self._common = CommonTerms(index, reader, first_pass)

    def retrieve(self, scoring: Scoring, wanted: Wanted) -> Retrieved:
        spans, allowed = self._reader.spans([term.forms for term in scoring.terms]), wanted.allowed
        if found := self._by_skipping(spans, scoring, wanted):
            return found
        if wanted.phrases:
            allowed = self._matcher.allowed(wanted.phrases, scoring.anchors, allowed)
        common = self._common.among(spans, scoring)
        others = self._reader.fetch([span for span in spans if span.term not in common], allowed)
        return self._matching(Fetched(self._reader, spans, common, others), allowed, scoring, wanted)

    def _by_skipping(self, spans: list[Span], scoring: Scoring, wanted: Wanted) -> Retrieved | None:
        """Phrases and folding are left to the end. If they spare too few pages, it goes deeper."""
        if not (count := wanted.depth) or not may_skip(self._index, spans, scoring, wanted.allowed):
            return None
        skipper = Skipper(
            self._index, self._reader, self._first_pass, spans, scoring, wanted.allowed, wanted.factors
        )
        share = self._matcher.share(wanted.phrases, scoring.anchors) if wanted.phrases else 1
        depth = max(round(count / (_LIKELIER * share + 1e-9)), count)
        while depth <= _DEEPEST and (contenders := skipper.contenders(depth)):
            pages = self._candidates(contenders.pages, wanted, scoring.anchors)
            postings = Fetched(self._reader, spans, {}, self._reader.fetch_among(spans, pages))
            found = self._matching(postings, None, scoring, wanted)
            if not found.folded.is_final:
                break
            if skipper.floor(found.matches, count) >= contenders.floor:
                unfolded = found.total / (found.total + len(found.folded.pages))
                total = self._estimate(scoring, wanted.allowed) * share * unfolded
                return found._replace(total=max(round(total), found.total), is_estimate=True)
            depth *= _DEEPER
        return None

    def _candidates(self, contenders: Array, wanted: Wanted, anchors: bool) -> Array:
        """Those that the query allows, with all that meaning brings and all that may stand for them."""
        pages = distinct(np.append(contenders, wanted.nearest))
        if wanted.fold:
            pages = self._folding.with_kin(pages)
        if wanted.allowed is not None:
            pages = pages.compress(wanted.allowed.take(pages))
        return self._matcher.passing(wanted.phrases, anchors, pages) if wanted.phrases else pages

    def _matching(
        self, postings: Fetched, allowed: Array | None, scoring: Scoring, wanted: Wanted
    ) -> Retrieved:
        """The pages that have these postings and are allowed. All of theirs must be here."""
        if allowed is not None and not wanted.has_words:
            pages = allowed.nonzero()[0]
            matches = Matches(pages, self._first_pass.link_scores(pages, scoring), np.ones(len(pages)))
        else:
            matches = self._first_pass.scores(postings.earnings(self._first_pass, scoring), scoring, allowed)
        unmatched = wanted.nearest
        if len(unmatched):
            unmatched = unmatched.compress(find(matches.pages, unmatched) < 0)
            at = matches.pages.searchsorted(unmatched)
            matches = Matches(np.insert(matches.pages, at, unmatched), *np.insert(matches[1:], at, 0, axis=1))
        folded = NOTHING_FOLDED
        if wanted.fold and self._folding.concerns(matches.pages):
            stay, folded = self._folding.fold(matches.pages, matches.scores, postings, scoring)
            if len(stay) < len(matches.pages):
                matches = Matches(*(column.take(stay) for column in matches))
        return Retrieved(matches, len(matches.pages), False, postings, folded, unmatched)

    def _estimate(self, scoring: Scoring, allowed: Array | None) -> float:
        """How many pages would match if words fell on pages independently."""
        size = self._index.size
        among = size if allowed is None else int(np.count_nonzero(allowed))
        return among * (1 - math.prod(1 - term.pages / size for term in scoring.terms))
