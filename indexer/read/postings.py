"""Fetches the postings of all of a query's terms at once, as flat arrays."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from crawler.base.arrays import Array, offsets
from indexer.format.fields import Field, field_flags
from indexer.read.index import Index
from indexer.read.lexicon import Form


class Span(NamedTuple):
    """A stretch of the index's postings that counts for one term."""

    term: int
    start: int
    stop: int
    weight: float  # of the word as a form of its term
    languages: list[int]  # empty for any
    in_order: bool  # of its slots, as they are for a single word
    pages: Array | None  # flags for those that it counts on; None for all


class Postings(NamedTuple):
    """One entry for each word, field and page: some or all of those in each span, span after span."""

    spans: list[Span]
    bounds: Array  # where each span's entries start, and then where the last one's end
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
        return self.where(np.arange(len(self.slot))).place if self.places is None else self.places

    def spread(self, values: Sequence[float] | Array, dtype: type[np.generic]) -> Array:
        """From a value for each span to one for each entry."""
        return np.asarray(values, dtype).repeat(self.bounds[1:] - self.bounds[:-1])

    def where(self, chosen: Array) -> "Postings":
        """These entries only. They must be in order."""
        bounds = chosen.searchsorted(self.bounds)
        if self.places is None:
            shifts = np.array([span.start for span in self.spans], np.int64) - self.bounds[:-1]
            places = chosen + shifts.repeat(bounds[1:] - bounds[:-1])
        else:
            places = self.places.take(chosen)
        slot, page, counts, votes = (column.take(chosen) for column in self[2:6])
        return Postings(self.spans, bounds, slot, page, counts, votes, places)

    def of_pages(self, flags: Array) -> "Postings":
        return self.where(flags.take(self.page).nonzero()[0])


class PostingReader:
    def __init__(self, index: Index) -> None:
        self._index, self._lists, self._slots = index, index.postings, index.slots
        self._bounds, self._language_count = index.vocabulary.word_postings.data, len(index.pages.languages)

    def spans(self, terms: Sequence[list[Form]]) -> list[Span]:
        found: dict[tuple[int, int], Span] = {}
        for term, forms in enumerate(terms):
            for first, stop, weight, language, pages in forms:
                new = Span(
                    term, self._bounds[first], self._bounds[stop], weight, [], stop == first + 1, pages
                )
                span = found.setdefault((term, first), new)
                if language is not None:
                    span.languages.append(language)
        return list(found.values())

    def by_field(self, span: Span) -> Iterator[tuple[int, Span]]:
        """Cut a span that is in order into one for each field that it has."""
        slots, start = self._lists.slot.data, span.start
        while start < span.stop:
            field = self._slots.field(slots[start])
            stop = bisect_left(slots, self._slots.first_of(field + 1), start, span.stop)
            yield field, span._replace(start=start, stop=stop)
            start = stop

    def fetch(self, spans: list[Span]) -> Postings:
        """All the postings of these spans."""
        cuts = [slice(span.start, span.stop) for span in spans] or [slice(0, 0)]
        slot = np.concatenate([self._lists.slot[cut] for cut in cuts], dtype=np.int64)
        counts, votes = self._lists.counts_in(cuts), np.concatenate([self._lists.votes[cut] for cut in cuts])
        return self._assemble(spans, [span.stop - span.start for span in spans], slot, counts, votes, None)

    def fetch_at(self, spans: list[Span], places: list[Array]) -> Postings:
        """For each span, the postings at these places in the index."""
        place = np.concatenate([np.zeros(0, np.int64), *places])
        columns = (
            self._lists.slot.take(place).astype(np.int64),
            self._lists.counts_at(place),
            self._lists.votes.take(place),
        )
        return self._assemble(spans, list(map(len, places)), *columns, place)

    def fetch_fields(self, spans: list[Span], fields: Sequence[Field]) -> Postings:
        """Only the postings in these fields."""
        if all(span.in_order for span in spans):
            return self.fetch(
                [part for span in spans for field, part in self.by_field(span) if field in fields]
            )
        wanted = field_flags(*fields)
        found = (
            wanted.take(self._slots.field(self._lists.slot[span.start : span.stop])).nonzero()[0]
            for span in spans
        )
        return self.fetch_at(spans, [places + span.start for span, places in zip(spans, found, strict=True)])

    def _assemble(
        self,
        spans: list[Span],
        sizes: list[int],
        slot: Array,
        counts: Array,
        votes: Array,
        places: Array | None,
    ) -> Postings:
        postings = Postings(spans, offsets(sizes), slot, self._slots.page(slot), counts, votes, places)
        if any(span.pages is not None for span in spans):
            counted = np.ones(len(slot), np.bool_)
            for span, (start, stop) in zip(spans, pairwise(postings.bounds.tolist()), strict=True):
                if span.pages is not None:
                    counted[start:stop] = span.pages.take(postings.page[start:stop])
            postings = postings.where(counted.nonzero()[0])
        if self._language_count == 1:
            return postings
        counts_in = np.zeros((len(spans), self._language_count), np.bool_)
        for row, span in zip(counts_in, spans, strict=True):
            row[span.languages or slice(None)] = True
        cells = postings.spread(range(0, counts_in.size, self._language_count), np.int64)
        return postings.where(
            counts_in.take(cells + self._index.pages.language.take(postings.page)).nonzero()[0]
        )

    def flags(self, pages: Array) -> Array:
        """True for these pages, and False for all others."""
        flags = np.zeros(self._index.size, np.bool_)
        flags[pages] = True
        return flags

    def positions(self, postings: Postings, counts: Array | None = None) -> Array:
        """Each posting's positions, or the first `counts` of them, numbered through the whole index."""
        counts = postings.counts.astype(np.int64) if counts is None else counts
        starts = self._lists.starts_at(postings.place)
        return self._index.positions.of_postings(postings.page, starts, postings.counts, counts)
