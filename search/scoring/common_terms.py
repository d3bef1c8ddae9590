"""Remembers what the first pass makes of common terms. They are most of its work, and they recur."""

from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from crawler.base.arrays import Array, narrow, offsets, ranges
from indexer.format.terms import has_tiers
from indexer.read.index import Index
from indexer.read.lexicon import Form
from indexer.read.postings import PostingReader, Span
from search.query.terms import Role, Term
from search.scoring.first_pass import FirstPass
from search.scoring.model import Model, Scoring
from search.weights import Weights

LEAST_POSTINGS, _FEW = 1500, 6  # a common term has so many, and at least one for every few pages
LEAST_SAVED = 6000  # postings of one query. Fewer are fetched in the time that it takes to do without
_KEPT_BYTES, _BYTES_A_PAGE = 2**26, 12  # for all terms, and about what one takes


class CommonTerm(NamedTuple):
    earned: Array  # by page, as in `Earnings`
    voted: Array  # the pages that have it in their anchors
    anchor_tf: Array  # of those
    is_own: Array  # by page, as in `Fetched.owned`
    page_places: Array  # bounds
    places: Array  # of its postings in the index, page after page

    def places_on(self, pages: Array) -> Array:
        starts = self.page_places.take(pages)
        return self.places.take(ranges(starts, self.page_places[1:].take(pages) - starts))


class CommonTerms:
    def __init__(self, index: Index, reader: PostingReader, first_pass: FirstPass) -> None:
        self._is_large = has_tiers(index.size)  # then it skips such postings instead
        self._least = max(LEAST_POSTINGS, index.size // _FEW)
        room = _KEPT_BYTES // (_BYTES_A_PAGE * index.size)
        self._term = lru_cache(maxsize=room)(partial(_common_term, reader, first_pass))

    def among(self, spans: list[Span], scoring: Scoring) -> dict[int, CommonTerm]:
        """By their numbers among the query's terms."""
        if self._is_large:
            return {}
        sizes = [0] * len(scoring.terms)
        for span in spans:
            sizes[span.term] += span.size
        common = {
            number: tuple([form[:4] for form in term.forms])
            for number, term in enumerate(scoring.terms)
            if sizes[number] >= self._least and all(form.pages is None for form in term.forms)
        }
        if sum(map(sizes.__getitem__, common)) < LEAST_SAVED:
            return {}
        ranking = scoring.model, scoring.weights, scoring.anchors
        return {number: self._term(forms, *ranking) for number, forms in common.items()}


def _common_term(
    reader: PostingReader,
    first_pass: FirstPass,
    words: tuple[tuple[int, int, float, int | None], ...],
    model: Model,
    weights: Weights,
    anchors: bool,
) -> CommonTerm:
    forms = [Form(*word) for word in words]
    alone = Scoring(model, [Term("", Role.WORD, 1, forms, 0)], np.ones(1), 0, weights, anchors, False)
    postings = reader.fetch(reader.spans([forms]))
    _, [text_tf], [anchor_tf] = first_pass.frequencies(postings, alone, everywhere=True)
    voted = (anchor_tf > 0).nonzero()[0]
    return CommonTerm(
        model.term_scores(text_tf, anchor_tf, weights),
        voted,
        anchor_tf.take(voted),
        reader.presence(postings, 1, alone.own_fields)[0],
        narrow(offsets(np.bincount(postings.page, minlength=len(text_tf)))),
        narrow(postings.place).take(narrow(postings.page).argsort(kind="stable")),
    )
