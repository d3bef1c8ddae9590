"""Which pages a query's phrases, signs and operators allow."""

from collections.abc import Sequence
from functools import lru_cache, reduce
from itertools import accumulate

import numpy as np

from crawler.base.arrays import Array, containing, distinct
from indexer.format.fields import Field
from indexer.format.terms import has_tiers
from indexer.read.index import Index
from indexer.read.lexicon import Form, Lexicon
from indexer.read.postings import PostingReader, Span, size_of
from search.query.filters import FILTERS, Filters
from search.query.parser import Clause, Word

COMMON = 40_000  # pages that have a word
_SAMPLE, _LEAST_SHARE = 2000, 0.001  # pages, and how many of them a common phrase allows
AT_ONCE = 8192  # pages are searched for a phrase, so that their positions stay in the processor's cache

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
                among = _both(among, self._passes_filter(clause))
            elif clause.is_filter:
                either.setdefault(clause.operator, []).append(self._passes_filter(clause))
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

    def share(self, clauses: list[Clause], anchors: bool) -> float:
        """About how much of the index the clauses allow, by a sample."""
        sample = np.arange(0, self._index.size, self._index.size // _SAMPLE + 1)
        return len(self.passing(clauses, anchors, sample)) / len(sample)

    def common_phrases(self, clauses: list[Clause], anchors: bool) -> list[Clause]:
        """Those that are slow to find but allow many pages, so that it pays to try only the best pages."""
        return [
            clause
            for clause in (clauses if has_tiers(self._index.size) else ())
            if clause.restricts
            and len(clause.words) > 1
            and all(self._lexicon.pages_with(word.spelling) >= COMMON for word in clause.words)
            and self.share([clause], anchors) >= _LEAST_SHARE
        ]

    def unmatched_filters(self, clauses: list[Clause]) -> list[str]:
        """The filters that no page of the index passes."""
        return [str(each) for each in clauses if each.is_filter and not self._passes_filter(each).any()]

    def _passes_filter(self, clause: Clause) -> Array:
        flags = self._filtered(clause.operator, clause.text)
        return ~flags if clause.excludes else flags

    def _containing(self, clause: Clause, anchors: bool, among: Array | None) -> Array:
        """The pages that have the clause's words in a row. Quoted words must be there as they are."""
        fields = [field for field in _FIELDS[clause.operator] if anchors or field != Field.ANCHOR]
        words = clause.words
        offsets = list(accumulate((not word.is_symbol for word in words[:-1]), initial=0))
        forms = [self._word_forms(word, clause.quoted) for word in words]
        found = self.in_a_row(forms, fields, offsets, among)
        if len(words) == 1 and words[0].apart:
            found |= self.in_a_row(list(map(self._forms, words[0].apart.pieces)), fields, among=among)
        elif len(words) > 1 and not clause.quoted:
            closed = "".join(word.spelling for word in words)
            found |= self.in_a_row([self._forms(closed)], fields, among=among)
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
        reader = self._reader
        lists = (reader.lists_in(reader.spans([forms]), fields) for forms in words)
        placed = list(zip(offsets or range(len(words)), lists, strict=True))
        placed.sort(key=lambda each: size_of(each[1]))  # so that each word is looked for on fewer pages
        pages = reader.only_fields(reader.fetch(placed[0][1], among), fields).page
        if among is not None:
            pages = pages.compress(among.take(pages))
        if len(words) > 1 and len(pages):
            pages = distinct(pages)
            batches = [pages[start : start + AT_ONCE] for start in range(0, len(pages), AT_ONCE)]
            pages = np.concatenate([self._with_phrase(placed, fields, batch) for batch in batches])
        return reader.flags(pages)

    def _with_phrase(
        self, placed: list[tuple[int, list[Span]]], fields: Sequence[Field], pages: Array
    ) -> Array:
        """Those of these pages that have each word at its offset."""
        reader, (first_offset, first) = self._reader, placed[0]
        positions = None  # of the first word, wherever the phrase fits so far
        for offset, spans in placed[1:]:
            postings = reader.only_fields(reader.fetch_among(spans, pages), fields)
            if not len(postings.page):
                return postings.page
            if positions is None:
                own = reader.only_fields(reader.fetch_among(first, distinct(postings.page)), fields)
                positions = reader.positions(own)
            positions = _shared(positions, reader.positions(postings) - (offset - first_offset))
            pages = distinct(containing(self._index.positions.page_starts, positions))
        return pages


def _shared(some: Array, others: Array) -> Array:
    """The values in both, in order. One sort puts each right before its like among the others."""
    keys = np.concatenate([some << 1, others << 1 | 1])
    keys.sort()
    return np.asarray(keys[:-1].compress(keys[:-1] ^ 1 == keys[1:]) >> 1)


def _both(flags: Array | None, others: Array) -> Array:
    return others if flags is None else flags & others
