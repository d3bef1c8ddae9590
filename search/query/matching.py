"""Which pages a query's phrases, signs and operators allow."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

import numpy as np

from crawler.base.arrays import Array, containing, find
from indexer.format.fields import Field
from indexer.read.index import Index
from indexer.read.lexicon import Form, Lexicon
from indexer.read.postings import PostingReader
from search.query.filters import FILTERS, Filters
from search.query.parser import Clause, Word

_RUNNING_TEXT = Field.TITLE, Field.HEADING, Field.BODY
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
        fields = [field for field in _FIELDS[clause.operator] if anchors or field != Field.ANCHOR]
        words = clause.words
        offsets = list(accumulate((not word.is_symbol for word in words[:-1]), initial=0))
        found = self.in_a_row([self._word_forms(word, clause.quoted) for word in words], fields, offsets)
        if len(words) == 1 and words[0].apart:
            found |= self.in_a_row(list(map(self._forms, words[0].apart.pieces)), fields)
        elif len(words) > 1 and not clause.quoted:
            found |= self.in_a_row([self._forms("".join(word.spelling for word in words))], fields)
        return found

    def _word_forms(self, word: Word, quoted: bool) -> list[Form]:
        if word.is_prefix:
            return self._lexicon.starting_with(word.folded)
        return (
            self._lexicon.exactly(word.folded)
            if quoted and not word.is_symbol
            else self._forms(word.spelling)
        )

    def _forms(self, word: str) -> list[Form]:
        return self._lexicon.inflections(word)[0] + self._lexicon.compounds(word)

    def in_a_row(
        self, words: list[list[Form]], fields: Sequence[Field] = _RUNNING_TEXT, offsets: Sequence[int] = ()
    ) -> Array:
        """Flags for the pages that have these words one after another, or else at these offsets."""
        reader = self._reader
        lists = [reader.fetch_fields(reader.spans([forms]), fields) for forms in words]
        common: Array = np.logical_and.reduce([reader.flags(postings.page) for postings in lists])
        if len(lists) == 1 or not common.any():
            return common
        starts = None  # of the phrase, as far as it is known to fit
        placed = zip(offsets or range(len(lists)), lists, strict=True)
        for offset, postings in sorted(placed, key=lambda entry: int(entry[1].counts.sum())):
            positions = np.sort(reader.positions(postings.of_pages(common)) - offset)
            starts = positions if starts is None else starts[find(positions, starts) >= 0]
            common = reader.flags(containing(self._index.positions.page_starts, starts + offset))
        return common
