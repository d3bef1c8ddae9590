"""Fetches the postings of all of a query's terms at once, as flat arrays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from crawler.arrays import Array, ranges
from indexer.fields import Field, page_bits
from indexer.reader import Index
from search.terms import Form


class Span(NamedTuple):
    """A stretch of the index's postings that counts for one term."""

    term: int
    start: int
    stop: int
    weight: float
    languages: list[int]  # empty for any


class Postings(NamedTuple):
    """One entry for each word, field and page."""

    term: Array
    weight: Array  # of the word as a form of its term
    slot: Array
    page: Array
    count_: Array
    votes: Array
    place: Array  # in the index

    def where(self, chosen: Array) -> "Postings":
        return Postings(*[column.take(chosen) for column in self])


class PostingReader:
    def __init__(self, index: Index) -> None:
        self.size, self.page_bits = index.size, page_bits(index.size)
        self.slots, self.counts, self.votes = (
            index[f"posting.{name}"] for name in ("slot", "count", "votes")
        )
        self._bounds, self._language_count = index["word.postings"].data, len(index.languages)
        self._page_language = index["page.language"]
        self._starts, self._positions, self.page_positions = (
            index["posting.start"],
            index["positions"],
            index["page.positions"],
        )

    def spans(self, terms: Sequence[list[Form]]) -> list[Span]:
        found: dict[tuple[int, int], Span] = {}
        for term, forms in enumerate(terms):
            for first, stop, weight, language in forms:
                span = found.setdefault(
                    (term, first), Span(term, self._bounds[first], self._bounds[stop], weight, [])
                )
                if language >= 0:
                    span.languages.append(language)
        return list(found.values())

    def fetch(self, spans: list[Span]) -> Postings:
        """All the postings of these spans."""
        starts, stops = np.array([[span.start for span in spans], [span.stop for span in spans]], np.int64)
        return self.fetch_at(spans, ranges(starts, stops - starts), stops - starts)

    def fetch_fields(self, spans: list[Span], fields: Sequence[Field]) -> Postings:
        """Only the postings in these fields."""
        wanted = np.array([field in fields for field in Field])
        places = [
            wanted.take(self.slots[span.start : span.stop] >> self.page_bits).nonzero()[0] + span.start
            for span in spans
        ]
        return self.fetch_at(
            spans,
            np.concatenate([np.zeros(0, np.int64), *places]),
            np.array(list(map(len, places)), np.int64),
        )

    def fetch_at(self, spans: list[Span], places: Array, sizes: Array) -> Postings:
        """The postings at these places, of which each span in turn has `sizes`."""
        slot = self.slots.take(places).astype(np.int64)
        postings = Postings(
            np.array([span.term for span in spans], np.int64).repeat(sizes),
            np.array([span.weight for span in spans], np.float64).repeat(sizes),
            slot,
            slot & ((1 << self.page_bits) - 1),
            self.counts.take(places),
            self.votes.take(places),
            places,
        )
        if self._language_count == 1:
            return postings
        counts_in = np.zeros((len(spans), self._language_count), np.bool_)
        for row, span in zip(counts_in, spans, strict=True):
            row[span.languages or slice(None)] = True
        cells = np.arange(0, counts_in.size, self._language_count).repeat(sizes) + self._page_language.take(
            postings.page
        )
        return postings.where(counts_in.take(cells).nonzero()[0])

    def positions(self, postings: Postings, counts: Array) -> Array:
        """The first `counts` positions of each posting, numbered through the whole index."""
        starts = self._starts.take(postings.place).astype(np.int64)
        positions: Array = self.page_positions.take(postings.page).astype(np.int64).repeat(counts)
        positions += self._positions.take(ranges(starts, counts))
        return positions
