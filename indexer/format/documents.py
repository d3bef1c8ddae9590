"""The shape of each page's *folded document*: its own text, followed by its anchors.

A *position* is a word, one character of unspaced script, or a line end. Positions are numbered through the
whole index. A *unit* is a section of a page or one of its anchors.
"""

from functools import cached_property
from typing import Self

import numpy as np

from crawler.base.arrays import Array, offsets
from indexer.format.columns import View, array, bounds, numbers, rows, totals
from indexer.format.fields import Field
from indexer.format.packing import Unpacker
from indexer.format.subsets import Subset

MARK_EVERY = 16  # positions. Pages are padded to whole marks, so that one division finds any position's


class Positions(View):
    page_starts: Array = bounds("page.positions")
    marks: Array = numbers("marks")  # the character offset, in its page, of every `MARK_EVERY`th position
    # Those of each posting that has several, counted from the start of its page. A page's lie together.
    occurrences: Array = array("positions")  # see `indexer.format.packing`
    page_occurrences: Array = bounds("page.occurrences")
    width: Array = numbers("page.width")  # of each of its occurrences, in bits

    @cached_property
    def _unpacker(self) -> Unpacker:
        return Unpacker(self.occurrences)

    def of_postings(self, page: Array, start: Array, count: Array, wanted: Array) -> Array:
        """The first `wanted` positions of each of these postings, numbered through the whole index."""
        is_stored = count > 1  # for a lone occurrence, no bits are read, and `start` is the position itself
        width = np.multiply(self.width.take(page), is_stored, dtype=np.int64)
        positions = self._unpacker.read(self.page_occurrences.take(page) * is_stored, width, start, wanted)
        positions += np.add(self.page_starts.take(page), start * ~is_stored, dtype=np.int64).repeat(wanted)
        return positions

    def of_pages(self, pages: Array) -> Self:
        marks, occurrences = (
            Subset(self.page_starts // MARK_EVERY, pages),
            Subset(self.page_occurrences, pages),
        )
        return type(self)(
            page_starts=marks.bounds * MARK_EVERY,
            marks=marks.of(self.marks),
            occurrences=occurrences.of(self.occurrences),
            page_occurrences=occurrences.bounds,
            width=self.width[pages],
        )


class Units(View):
    page_units: Array = bounds("page.units")  # a page's anchors are its last units
    starts: Array = bounds("unit.start")  # in positions
    offset: Array = numbers("unit.offset")  # of a section's first character in its page
    back: Array = numbers("unit.back")  # how many units back lies the section that it counts for
    opening: Array = numbers("unit.opening")  # how far on a snippet starts if the body has no match
    name_lengths: Array = rows("unit.name_lengths", 2)  # words in its heading, and in its address
    votes: Array = array("unit.votes")  # of an anchor, as `vote_bytes` has them

    def of_pages(self, pages: Array) -> Self:
        units = Subset(self.page_units, pages)
        return type(self)(
            page_units=units.bounds,
            starts=offsets(units.of(np.diff(self.starts))),
            offset=units.of(self.offset),
            back=units.of(self.back),
            opening=units.of(self.opening),
            name_lengths=units.of(self.name_lengths),
            votes=units.of(self.votes),
        )


class Lengths(View):
    words: Array = rows("page.lengths", len(Field))  # by page and field
    field_words: Array = totals("field.words")
    norms: Array = rows("page.norms", 2)  # of each page's tf-idf vector, without and with anchors

    def words_in(self, page: Array, field: Array) -> Array:
        return self.words.take(page.astype(np.int64) * len(Field) + field.astype(np.int64), mode="clip")

    def of_pages(self, pages: Array) -> Self:
        words = self.words[pages]
        return type(self)(words=words, field_words=words.sum(axis=0, dtype=np.int64), norms=self.norms[pages])


class Origins(View):
    """What each page was inverted from, beside its text and its anchors. Only a refresh reads it."""

    digest: Array = array("page.digest")  # of all that goes into its folded document
    page_lines: Array = bounds("page.lines", compressed=True)
    roles: Array = array("line.role", compressed=True)
