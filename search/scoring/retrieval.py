"""Finds the pages that a query matches, each answer once, with their scores from the first pass."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from crawler.base.arrays import Array, find
from indexer.read.index import Index
from indexer.read.postings import PostingReader, Postings
from search.query.terms import Term
from search.scoring.first_pass import FirstPass, Matches
from search.scoring.folding import NOTHING_FOLDED, Folded, Folding
from search.scoring.model import Scoring
from search.scoring.skipping import Skipper


class Wanted(NamedTuple):
    allowed: Array | None  # a flag for each page, if the query restricts them
    has_words: bool  # else it has only filters, and every allowed page matches
    nearest: Array  # pages that match by their meaning, in order
    fold: bool
    depth: int | None  # how many of the best must be there; None for every match
    factors: Iterable[Array]  # that each page's score will be multiplied by


class Retrieved(NamedTuple):
    matches: Matches
    total: int
    is_estimate: bool  # pages that cannot be among the best were skipped
    postings: Postings  # all that the matches have, and perhaps others'
    folded: Folded
    unmatched: Array  # the pages that meaning alone brought


class Retriever:
    def __init__(self, index: Index, reader: PostingReader, first_pass: FirstPass, folding: Folding) -> None:
        self._index, self._reader, self._first_pass, self._folding = index, reader, first_pass, folding
        self._skipper = Skipper(index, reader, first_pass)

    def retrieve(self, scoring: Scoring, wanted: Wanted) -> Retrieved:
        spans = self._reader.spans([term.forms for term in scoring.terms])
        contenders = None
        if wanted.allowed is None and wanted.depth:
            contenders = self._skipper.contenders(
                spans, scoring, wanted.depth, wanted.factors, wanted.nearest
            )
        if contenders and wanted.fold and self._folding.concerns(contenders.page):
            contenders = None  # the page that stands for one of them may have been skipped
        postings = contenders or self._reader.fetch(spans)
        if wanted.allowed is not None and not wanted.has_words:
            pages = wanted.allowed.nonzero()[0]
            matches = Matches(pages, self._first_pass.link_scores(pages, scoring), np.ones(len(pages)))
        else:
            matches = self._first_pass.scores(
                self._first_pass.frequencies(postings, scoring), scoring, wanted.allowed
            )
        unmatched = wanted.nearest
        if len(unmatched):
            unmatched = unmatched.compress(find(matches.pages, unmatched) < 0)
            at = matches.pages.searchsorted(unmatched)
            matches = Matches(np.insert(matches.pages, at, unmatched), *np.insert(matches[1:], at, 0, axis=1))
        folded = NOTHING_FOLDED
        if wanted.fold and self._folding.concerns(matches.pages):
            stay, folded = self._folding.fold(matches.pages, matches.scores, postings, scoring)
            matches = Matches(*(column.take(stay) for column in matches))
        total = self._estimate(scoring.terms) if contenders else len(matches.pages)
        return Retrieved(matches, total, bool(contenders), postings, folded, unmatched)

    def _estimate(self, terms: list[Term]) -> int:
        """How many pages would match if words fell on pages independently."""
        size = self._index.size
        return round(size * (1 - math.prod(1 - term.pages / size for term in terms)))
