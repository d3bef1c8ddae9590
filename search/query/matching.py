"""Which pages a query's phrases, signs and operators allow."""

from collections.abc import Sequence
from functools import lru_cache, reduce
from itertools import accumulate

import numpy as np

from crawler.base.arrays import Array, containing, find
from indexer.format.fields import Field
from indexer.read.index import Index
from indexer.read.lexicon import Form, Lexicon
from indexer.read.postings import PostingReader, Postings
from search.query.filters import FILTERS, Filters
from search.query.parser import Clause, Word

COMMON = 100_000  # pages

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

    def allowed(self, clauses: list[Clause], anchors: bool, among: Array | None = None) -> Array | None:
        """A flag for each page, or None if nothing restricts them. Only those flagged `among` are tried."""
        either: dict[str, list[Array]] = {}  # a page is in one place, so several `site:` mean any of them
        for clause in clauses:
            if clause.is_filter and clause.excludes:
                among = _both(among, ~self._filtered(clause.operator, clause.text))
            elif clause.is_filter:
                either.setdefault(clause.operator, []).append(self._filtered(clause.operator, clause.text))
        for matches in either.values():
            among = _both(among, reduce(np.logical_or, matches))
        for clause in clauses:
            if clause.restricts and not clause.is_filter:
                found = self._containing(clause, anchors, among)
                among = _both(among, ~found) if clause.excludes else found
        return among

    def passing(self, clauses: list[Clause], anchors: bool, pages: Array) -> Array:
        """Those of these pages that the clauses allow."""
        allowed = self.allowed(clauses, anchors, self._reader.flags(pages))
        return pages if allowed is None else pages.compress(allowed.take(pages))

    def common_phrases(self, clauses: list[Clause]) -> list[Clause]:
        """Those that have only common words. It pays to look for them on the best pages alone."""
        return [
            clause
            for clause in (clauses if self._index.size >= COMMON else ())
            if clause.restricts and len(clause.words) > 1
            if all(self._lexicon.pages_with(word.spelling) >= COMMON for word in clause.words)
        ]

    def unmatched_filters(self, clauses: list[Clause]) -> list[str]:
        """The filters that no page of the index passes."""
        return [
            str(clause)
            for clause in clauses
            if clause.is_filter and (self._filtered(clause.operator, clause.text) == clause.excludes).all()
        ]

    def _containing(self, clause: Clause, anchors: bool, among: Array | None) -> Array:
        """The pages that have the clause's words in a row. Quoted words must be there as they are."""
        fields = [field for field in _FIELDS[clause.operator] if anchors or field != Field.ANCHOR]
        words = clause.words
        offsets = list(accumulate((not word.is_symbol for word in words[:-1]), initial=0))
        found = self.in_a_row(
            [self._word_forms(word, clause.quoted) for word in words], fields, offsets, among
        )
        if len(words) == 1 and words[0].apart:
            found |= self.in_a_row(list(map(self._forms, words[0].apart.pieces)), fields, among=among)
        elif len(words) > 1 and not clause.quoted:
            found |= self.in_a_row(
                [self._forms("".join(word.spelling for word in words))], fields, among=among
            )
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
        self,
        words: list[list[Form]],
        fields: Sequence[Field] = _RUNNING_TEXT,
        offsets: Sequence[int] = (),
        among: Array | None = None,
    ) -> Array:
        """Flags for the pages that have these words one after another, or else at these offsets."""
        reader, lists = self._reader, []
        placed = zip(offsets or range(len(words)), (reader.spans([forms]) for forms in words), strict=True)
        # The rarest first, so that each of the others is looked for on fewer pages.
        for offset, spans in sorted(placed, key=lambda entry: sum(span.size for span in entry[1])):
            postings = reader.fetch_fields(spans, fields, among)
            among = _both(among, reader.flags(postings.page))
            if len(words) == 1 or not among.any():
                return among
            lists.append((offset, postings))
        assert among is not None
        starts = self._starts(*lists[0], among)  # of the phrase, as far as it is known to fit
        for offset, postings in lists[1:]:
            starts = starts.compress(find(self._starts(offset, postings, among), starts) >= 0)
            among = reader.flags(containing(self._index.positions.page_starts, starts + offset))
        return among

    def _starts(self, offset: int, postings: Postings, among: Array) -> Array:
        """Where a phrase would start that has this word at this offset, in order."""
        return np.sort(self._reader.positions(postings.of_pages(among)) - offset)


def _both(flags: Array | None, others: Array) -> Array:
    return others if flags is None else flags & others
