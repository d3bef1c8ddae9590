"""The vocabulary, and the postings of each word."""

from functools import cached_property
from typing import TypeVar

import numpy as np

from crawler.base.arrayfile import StringTable
from crawler.base.arrays import Array, holders
from indexer.format.columns import View, array, bounds, numbers, table
from indexer.format.fields import Field

Number = TypeVar("Number", int, Array)

_FAR = 2**16 - 1


class Vocabulary(View):
    words: StringTable = table("words", StringTable)  # sorted, folded and unstemmed
    word_postings: Array = bounds("word.postings")


class Stems(View):
    """An entry for each word and stem. The first of a key's entries has the stem's page counts."""

    key: Array = array("stem.key")  # see `stem_key`. Sorted
    word: Array = numbers("stem.word")
    # How many postings the entry stands for, so that a refresh knows when the last one has gone.
    postings: Array = numbers("stem.postings", compressed=True)
    pages: Array = numbers("stem.pages")
    text_pages: Array = numbers("stem.text_pages")  # without those that have it only in anchors


class Accented(View):
    """An entry for each word whose stem is another once its accents are left out."""

    plain_key: Array = array("accented.plain_key")  # of the stem without them. Sorted
    key: Array = array("accented.key")
    word: Array = numbers("accented.word")
    postings: Array = numbers("accented.postings", compressed=True)


class Compounds(View):
    """An entry for each long word of a language that writes its compounds as one word."""

    ending: Array = array("compound.ending")  # see `ending_key`. Sorted
    word: Array = numbers("compound.word")
    postings: Array = numbers("compound.postings", compressed=True)


class PostingLists(View):
    """An entry for each word, field and page, in that order."""

    slot: Array = numbers("posting.slot")  # see `Slots`
    count: Array = numbers("posting.count")
    votes: Array = array("posting.votes")  # as `vote_bytes` has them; 0 outside the anchor field
    start: Array = numbers("posting.start")  # of its positions, among its page's occurrences; or `_FAR`

    @cached_property
    def _far(self) -> "FarStarts":
        return FarStarts.read(self.file)

    def starts_at(self, places: Array) -> Array:
        starts = self.start.take(places)
        if len(self._far.place) and len(far := (starts == _FAR).nonzero()[0]):
            starts = starts.astype(self._far.start.dtype)
            starts[far] = self._far.start.take(holders(self._far.place, places.take(far)))
        return starts

    def stored(self, first: int = 0) -> list[View]:
        """The views to write, for postings that start at this place in the index."""
        far = np.flatnonzero(self.start >= _FAR)
        near = PostingLists(
            slot=self.slot, count=self.count, votes=self.votes, start=self.start.clip(max=np.uint16(_FAR))
        )
        return [near, FarStarts(place=first + far, start=self.start[far])]


class FarStarts(View):
    """The starts that 16 bits cannot hold. Only a very long page has any."""

    place: Array = numbers("far.posting")
    start: Array = numbers("far.start")


class ListBounds(View):
    """For each long list of one word in one field, an imagined page that none in the list can outscore."""

    first_posting: Array = array("bound.posting")
    count: Array = numbers("bound.count")
    length: Array = array("bound.length")
    votes: Array = array("bound.votes")


class Slots:
    """A posting's *slot* is its page, with its field in the bits above."""

    def __init__(self, pages: int) -> None:
        self._bits = max(pages - 1, 1).bit_length()
        self.count = len(Field) << self._bits
        self.dtype = np.min_scalar_type(self.count - 1)

    def of(self, field: Array, page: Array) -> Array:
        slots: Array = field.astype(self.dtype) << self._bits | page.astype(self.dtype)
        return slots

    def first_of(self, field: int) -> int:
        return field << self._bits

    def field(self, slot: Number) -> Number:
        return slot >> self._bits

    def page(self, slot: Array) -> Array:
        return slot & ((1 << self._bits) - 1)
