"""Fetches the postings of all of a query's terms at once, as flat arrays."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from crawler.base.arrays import Array, ranges
from indexer.format.fields import Field, field_flags
from indexer.read.index import Index
from indexer.read.lexicon import Form

_FIELDS = np.arange(len(Field))[:, None]
PROBE = 32  # postings can be scanned in the time of one binary search
SEARCHED_FROM, _WORTH_SEARCHING = 10_000, 3  # postings in all, and more for each page that is wanted
_FEW_PAGES = 200  # are looked for in all of a word's fields at once


class Span(NamedTuple):
    """A stretch of the index's postings that counts for one term."""

    term: int
    start: int
    stop: int
    weight: float  # of the word as a form of its term
    in_order: bool  # of its slots, as they are for a single word
    pages: Array | None  # flags for those that it counts on; None for all

    @property
    def size(self) -> int:
        return self.stop - self.start


def size_of(spans: list[Span]) -> int:
    return sum([span.stop - span.start for span in spans])


class Postings(NamedTuple):
    """One entry for each word, field and page: some or all of those in each span, span after span."""

    spans: list[Span]
    bounds: Array  # where each span's entries start, and then where the last one's end
    sizes: Array  # how many each has
    slot: Array
    page: Array
    counts: Array
    votes: Array
    places: Array | None  # in the index; None if the spans are here in full

    @property
    def term(self) -> Array:
        return self.spread([span.term for span in self.spans], np.int64)

    @property
    def weight(self) -> Array:
        return self.spread([span.weight for span in self.spans], np.float32)

    @property
    def place(self) -> Array:
        if self.places is None:
            return ranges(np.array([span.start for span in self.spans], np.int64), self.sizes)
        return self.places

    def spread(self, values: Sequence[float] | Array, dtype: type[np.generic]) -> Array:
        """From a value for each span to one for each entry."""
        return np.asarray(values, dtype).repeat(self.sizes)

    def where(self, chosen: Array) -> "Postings":
        """These entries only. They must be in order."""
        bounds = chosen.searchsorted(self.bounds)
        sizes = bounds[1:] - bounds[:-1]
        if self.places is None:
            shifts = np.array([span.start for span in self.spans], np.int64) - self.bounds[:-1]
            places = chosen + shifts.repeat(sizes)
        else:
            places = self.places.take(chosen)
        slot, page = self.slot.take(chosen), self.page.take(chosen)
        counts, votes = self.counts.take(chosen), self.votes.take(chosen)
        return Postings(self.spans, bounds, sizes, slot, page, counts, votes, places)

    def of_pages(self, flags: Array) -> "Postings":
        return self.where(flags.take(self.page).nonzero()[0])


class PostingReader:
    def __init__(self, index: Index) -> None:
        self._index, self._lists, self._slots = index, index.postings, index.slots
        self._bounds = index.vocabulary.word_postings.data
        self._pages_in = lru_cache(maxsize=32)(partial(_pages_in, index))

    def spans(self, terms: Sequence[list[Form]]) -> list[Span]:
        spans, bounds = [], self._bounds
        for term, forms in enumerate(terms):
            by_word: dict[int, list[Form]] = {}
            for form in forms:
                by_word.setdefault(form.first, []).append(form)
            for same in by_word.values():
                first, stop, weight, language, pages = same[0]
                if language is not None and None not in (languages := tuple(each.language for each in same)):
                    pages = self._pages_in(languages) if pages is None else pages & self._pages_in(languages)
                spans.append(Span(term, bounds[first], bounds[stop], weight, stop == first + 1, pages))
        return spans

    def lists(self, spans: list[Span]) -> Iterator[tuple[int | None, Span]]:
        """Cut each span into one for each field that it has. One that is not in order stays whole."""
        slots = self._lists.slot.data
        for span in spans:
            term, start, end, weight, in_order, pages = span
            if not in_order:
                yield None, span
            while in_order and start < end:
                field = self._slots.field(slots[start])
                stop = bisect_left(slots, self._slots.first_of(field + 1), start, end)
                yield field, Span(term, start, stop, weight, True, pages)
                start = stop

    def fetch(self, spans: list[Span], among: Array | None = None) -> Postings:
        """All the postings of these spans; or those of the pages flagged in `among`, and perhaps more."""
        sizes = [span.stop - span.start for span in spans]
        if among is not None and sum(sizes) > SEARCHED_FROM + _WORTH_SEARCHING * np.count_nonzero(among):
            return self.fetch_among(spans, among.nonzero()[0])
        lists, cuts = self._lists, [slice(span.start, span.stop) for span in spans] or [slice(0, 0)]
        slot = np.concatenate([lists.slot[cut] for cut in cuts], dtype=np.int64)
        counts, votes = lists.counts_in(cuts), np.concatenate([lists.votes[cut] for cut in cuts])
        return self._assemble(spans, sizes, slot, counts, votes, None)

    def fetch_at(self, spans: list[Span], places: list[Array]) -> Postings:
        """For each span, the postings at these places in the index."""
        lists, place = self._lists, np.concatenate([np.zeros(0, np.int64), *places])
        columns = lists.slot.take(place).astype(np.int64), lists.counts_at(place), lists.votes.take(place)
        return self._assemble(spans, list(map(len, places)), *columns, place)

    def fetch_within(self, spans: list[Span], places: Array) -> Postings:
        """For each span, the postings at those of these sorted places that lie in it."""
        ordered = places.data
        cuts = [places[bisect_left(ordered, span.start) : bisect_left(ordered, span.stop)] for span in spans]
        return self.fetch_at(spans, cuts)

    def fetch_among(self, spans: list[Span], pages: Array) -> Postings:
        """Only the postings of these pages, which are in order. Long lists are searched, not read."""
        column, flags = self._lists.slot, self.flags(pages)
        if size_of(spans) <= SEARCHED_FROM:
            return self.fetch(spans).of_pages(flags)
        wanted = self._slots.of(_FIELDS, pages).ravel()
        wanted = wanted[: bisect_right(wanted.data, np.iinfo(column.dtype).max)].astype(column.dtype)
        if len(pages) > _FEW_PAGES:
            spans = [part for _, part in self.lists(spans)]
        return self.fetch_at(spans, [self._places_among(span, wanted, flags) for span in spans])

    def _places_among(self, span: Span, wanted: Array, flags: Array) -> Array:
        """Where the span has any of the `wanted` slots, which are those of the flagged pages."""
        column, start, stop = self._lists.slot, span.start, span.stop
        if span.in_order:  # each side is cut to the range of the other
            own, theirs = column.data, wanted.data
            low, high = bisect_left(theirs, own[start]), bisect_right(theirs, own[stop - 1])
            if low == high:
                return np.zeros(0, np.int64)
            start = bisect_left(own, theirs[low], start, stop)
            stop = bisect_right(own, theirs[high - 1], start, stop)
            if stop - start > PROBE * (high - low):
                slots, wanted = column[start:stop], wanted[low:high]
                places = slots.searchsorted(wanted)
                return np.asarray(places.compress(slots.take(places, mode="clip") == wanted) + start)
        return flags.take(self._slots.page(column[start:stop])).nonzero()[0] + start

    def fetch_fields(self, spans: list[Span], fields: Sequence[Field]) -> Postings:
        """Only the postings in these fields."""
        return self.only_fields(self.fetch(self.lists_in(spans, fields)), fields)

    def lists_in(self, spans: list[Span], fields: Sequence[Field]) -> list[Span]:
        """The parts of these spans that may have postings in these fields."""
        return [part for field, part in self.lists(spans) if field is None or field in fields]

    def only_fields(self, postings: Postings, fields: Sequence[Field]) -> Postings:
        """Finish what `lists_in` could not do for spans that are out of order."""
        if all(span.in_order for span in postings.spans):
            return postings
        return postings.where(field_flags(*fields).take(self._slots.field(postings.slot)).nonzero()[0])

    def _assemble(
        self,
        spans: list[Span],
        sizes: list[int],
        slot: Array,
        counts: Array,
        votes: Array,
        places: Array | None,
    ) -> Postings:
        bounds, page = [0, *accumulate(sizes)], self._slots.page(slot)
        postings = Postings(
            spans, np.array(bounds), np.array(sizes, np.int64), slot, page, counts, votes, places
        )
        if all(span.pages is None for span in spans):
            return postings
        counted = np.ones(len(slot), np.bool_)
        for span, (start, stop) in zip(spans, pairwise(bounds), strict=True):
            if span.pages is not None:
                counted[start:stop] = span.pages.take(page[start:stop])
        return postings if counted.all() else postings.where(counted.nonzero()[0])

    def flags(self, pages: Array) -> Array:
        """True for these pages, and False for all others."""
        flags = np.zeros(self._index.size, np.bool_)
        flags[pages] = True
        return flags

    def presence(self, postings: Postings, terms: int, fields: Array) -> Array:
        """By term and page, whether the page has the term in any of the flagged fields."""
        size = self._index.size
        cell = postings.spread([span.term * size for span in postings.spans], np.int64) + postings.page
        has = np.zeros((terms, size), np.bool_)
        has.ravel()[cell[fields.take(self._slots.field(postings.slot))]] = True
        return has

    def positions(self, postings: Postings, counts: Array | None = None) -> Array:
        """Each posting's positions, or the first `counts` of them, numbered through the whole index."""
        counts = postings.counts.astype(np.int64) if counts is None else counts
        starts = self._lists.starts_at(postings.place)
        return self._index.positions.of_postings(postings.page, starts, postings.counts, counts)


def _pages_in(index: Index, languages: tuple[int, ...]) -> Array:
    flags = np.zeros(len(index.pages.languages), np.bool_)
    flags[list(languages)] = True
    return flags.take(index.pages.language)
