"""Where exactly a query's terms stand in a few pages."""

from typing import NamedTuple

import numpy as np

from crawler.base.arrays import Array, changes, distinct, holders
from indexer.format.fields import FIRST_PROSE_FIELD, Field
from indexer.read.index import Index
from indexer.read.postings import PostingReader, Postings
from search.query.terms import Role
from search.scoring.model import Scoring

MAX_POSITIONS = 256  # of one word in one field of a page


class Occurrences(NamedTuple):
    """Every position of every term, in order."""

    position: Array
    term: Array
    field: Array
    weight: Array  # of the word as a form of its term
    unit: Array  # the section or anchor that it stands in
    section: Array  # that it counts for, as a place in `sections`
    sections: Array  # the units that are counted for, in order


class OccurrenceFinder:
    def __init__(self, index: Index, reader: PostingReader) -> None:
        self._reader, self._slots = reader, index.slots
        self._starts, self._back = index.units.starts, index.units.back

    def find(self, postings: Postings, scoring: Scoring) -> Occurrences:
        term, field = postings.term, self._slots.field(postings.slot)
        limits = np.full((len(scoring.terms), len(Field)), MAX_POSITIONS)
        for number, each in enumerate(scoring.terms):
            if each.role is Role.STOP:  # it matters in names only, and elsewhere would be most of the work
                limits[number, FIRST_PROSE_FIELD:] = 0
        if not scoring.anchors:
            limits[:, Field.ANCHOR] = 0
        counts = np.minimum(postings.counts, limits[term, field])

        # Each position carries its posting's number through the sort.
        shift = len(counts).bit_length()
        position = self._reader.positions(postings, counts) << shift
        position |= np.arange(len(counts)).repeat(counts)
        position.sort()
        posting = position & ((1 << shift) - 1)
        position >>= shift

        unit = holders(self._starts, position)
        first = changes(unit)
        units = unit.compress(first)
        credited = units - self._back.take(units)
        sections = distinct(credited)
        section = sections.searchsorted(credited).take(first.cumsum() - 1)
        weight = postings.weight.astype(np.float64).take(posting)
        return Occurrences(position, term.take(posting), field.take(posting), weight, unit, section, sections)
