"""Which pages a query's phrases, signs and operators allow."""

from functools import lru_cache

import numpy as np

from crawler.base.arrays import Array, find, holders
from indexer.analysis.words import fold
from indexer.format.fields import Field
from indexer.read.index import Index
from indexer.read.lexicon import Lexicon
from indexer.read.postings import PostingReader
from search.query.filters import FILTERS, Filters
from search.query.parser import Clause

_FIELDS: dict[str, list[Field]] = {
    "title": [Field.TITLE],
    "anchor": [Field.ANCHOR],
    "": [field for field in Field if field != Field.FRAGMENT],
}


class Matcher:
    def __init__(self, index: Index, lexicon: Lexicon, reader: PostingReader) -> None:
        self._index, self._lexicon, self._reader = index, lexicon, reader
        filters = Filters(index)
        # Someone who types on sends the same filter with every key.
        self._filtered = lru_cache(maxsize=16)(lambda name, value: FILTERS[name](filters, value))

    def allowed(self, clauses: list[Clause], anchors: bool) -> Array | None:
        """A flag for each page, or None if the query restricts nothing."""
        restricting = [clause for clause in clauses if clause.restricts]
        if not restricting:
            return None
        allowed = np.ones(self._index.size, np.bool_)
        either: dict[str, Array] = {}  # a page is in one place only, so several `site:` mean any of them
        for clause in restricting:
            if clause.is_filter:
                matches = self._filtered(clause.operator, clause.text)
            else:
                matches = self._containing(clause, anchors)
            if clause.excludes:
                allowed &= ~matches
            elif clause.is_filter:
                either[clause.operator] = matches | either.get(clause.operator, False)
            else:
                allowed &= matches
        for matches in either.values():
            allowed &= matches
        return allowed

    def unmatched_filters(self, clauses: list[Clause]) -> list[str]:
        """The filters that no page of the index passes."""
        return [
            str(clause)
            for clause in clauses
            if clause.is_filter and (self._filtered(clause.operator, clause.text) == clause.excludes).all()
        ]

    def _containing(self, clause: Clause, anchors: bool) -> Array:
        """The pages that have the clause's words in a row. Quoted words must be there as they are."""
        words = [fold(word.text) for word in clause.words]
        forms = [
            self._lexicon.exactly(word) if clause.quoted else self._lexicon.inflections(word)[0]
            for word in words
        ]
        if clause.prefix:
            forms[-1] = self._lexicon.starting_with(words[-1])
        fields = [field for field in _FIELDS[clause.operator] if anchors or field != Field.ANCHOR]
        lists = [self._reader.fetch_fields(self._reader.spans([each]), fields) for each in forms]
        common = np.logical_and.reduce([self._reader.flags(postings.page) for postings in lists])
        if len(lists) == 1:
            return np.asarray(common)
        starts = None  # of the phrase, as far as it is known to fit
        for offset, postings in sorted(enumerate(lists), key=lambda entry: int(entry[1].counts.sum())):
            positions = np.sort(self._reader.positions(postings.of_pages(common)) - offset)
            starts = positions if starts is None else starts[find(positions, starts) >= 0]
            common = self._reader.flags(holders(self._index.positions.page_starts, starts + offset))
        return np.asarray(common)
