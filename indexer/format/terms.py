"""The vocabulary, and the postings of each word."""

from bisect import bisect_left
from functools import cached_property
from typing import TypeVar

import numpy as np

from crawler.base.arrayfile import StringTable
from crawler.base.arrays import Array, containing
from indexer.format.columns import View, array, bounds, numbers, rows, table
from indexer.format.documents import Lengths
from indexer.format.fields import Field

Number = TypeVar("Number", int, Array)

TIERED_FROM = 100_000  # pages. With fewer, scoring every posting is quick, and gives an exact total

_COUNT_CAP, _START_CAP = np.uint8(255), np.uint16(65535)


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
    """An entry for each word, field and page, in that order.

    In a file, `count` and `start` are capped, and the few greater values stand apart: use the methods.
    """

    slot: Array = numbers("posting.slot")  # see `Slots`
    count: Array = numbers("posting.count")
    votes: Array = array("posting.votes")  # as `vote_bytes` has them; 0 outside the anchor field
    start: Array = numbers("posting.start")  # see `Positions.of_postings`

    @cached_property
    def _outliers(self) -> "Outliers":
        return Outliers.read(self.file)

    def starts_at(self, places: Array) -> Array:
        return _uncapped(self.start, _START_CAP, places, self._outliers.start_place, self._outliers.start)

    def counts_at(self, places: Array) -> Array:
        return _uncapped(self.count, _COUNT_CAP, places, self._outliers.count_place, self._outliers.count)

    def counts_in(self, cuts: list[slice]) -> Array:
        """Those of one stretch of postings after another."""
        counts, outliers = np.concatenate([self.count[cut] for cut in cuts]), self._outliers.count
        if len(outliers) and len(capped := (counts == _COUNT_CAP).nonzero()[0]):
            places, counts = self._outliers.count_place.data, counts.astype(outliers.dtype)
            counts[capped] = np.concatenate(
                [outliers[bisect_left(places, cut.start) : bisect_left(places, cut.stop)] for cut in cuts]
            )
        return counts

    def stored(self, first: int = 0) -> list[View]:
        """The views to write, for postings that start at this place in the index."""
        many, far = np.flatnonzero(self.count >= _COUNT_CAP), np.flatnonzero(self.start >= _START_CAP)
        count, start = np.minimum(self.count, _COUNT_CAP), np.minimum(self.start, _START_CAP)
        return [
            PostingLists(slot=self.slot, count=count, votes=self.votes, start=start),
            Outliers(
                count_place=first + many,
                count=self.count[many],
                start_place=first + far,
                start=self.start[far],
            ),
        ]


class Outliers(View):
    """The counts and the starts that reach their caps, each with the place of its posting."""

    count_place: Array = numbers("outlier.count_place")
    count: Array = numbers("outlier.count")
    start_place: Array = numbers("outlier.start_place")
    start: Array = numbers("outlier.start")


def _uncapped(column: Array, cap: np.integer, places: Array, outlier_places: Array, outliers: Array) -> Array:
    values = column.take(places)
    if len(outliers) and len(capped := (values == cap).nonzero()[0]):
        values = values.astype(outliers.dtype)
        values[capped] = outliers.take(containing(outlier_places, places.take(capped)))
    return values


class Tiers(View):
    """Each long list of one word in one field of a large index, cut into tiers by its postings' *impact*.

    An anchor's impact is its votes. Any other's is count / (pivot + length of the field on its page).
    """

    first_posting: Array = array("tiers.posting")
    ceilings: Array = rows("tiers.ceilings", 3)  # the highest impact in each tier
    list_members: Array = bounds("tiers.members")
    member: Array = numbers("tier.member")  # a place in the list, tier by tier. The last tier is left out


def has_tiers(pages: int) -> bool:
    return pages >= TIERED_FROM


def tier_sizes(postings: int) -> list[int]:
    """How many of a list's postings lie above each tier, and then how many it has."""
    return [0, postings // 64, postings // 8, postings]


def impact_pivots(lengths: Lengths) -> Array:
    """By field. With these, impact is nearly in proportion to what BM25F makes of a count."""
    return np.asarray(lengths.field_words / (6 * len(lengths.words)))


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
