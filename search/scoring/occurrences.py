"""Where exactly a query's terms stand in a few pages."""

from typing import NamedTuple

import numpy as np

from crawler.base.arrays import Array, containing, distinct, run_numbers, starts_run
from indexer.format.fields import FIRST_PROSE_FIELD, Field
from indexer.read.index import Index
from search.query.terms import Role
from search.scoring.fetched import Fetched
from search.scoring.model import Scoring

MAX_POSITIONS = 256  # of one word in one field of a page
# By field, for a word and for a stop word. That one matters in names only, and would be most of the work.
_LIMITS = MAX_POSITIONS * np.array([[True] * len(Field), [field < FIRST_PROSE_FIELD for field in Field]])


class Occurrences(NamedTuple):
    """Every position of every term, in order, and the sections that they count for."""

    position: Array
    term: Array
    field: Array
    weight: Array  # of the word as a form of its term
    unit: Array  # the section or anchor that it stands in
    depth: Array  # how many positions into that unit
    section: Array  # that it counts for, as a place in `sections`
    page: Array  # as a place among the pages that were asked about
    sections: Array  # units, in order
    section_page: Array


def find_occurrences(index: Index, pages: Array, fetched: Fetched, scoring: Scoring) -> Occurrences:
    """`pages` are in order."""
    postings = fetched.of_pages(pages)
    term, field = postings.term, index.slots.field(postings.slot)
    limits = _LIMITS.take([each.role is Role.STOP for each in scoring.terms], axis=0)
    if not scoring.anchors:
        limits[:, Field.ANCHOR] = 0
    counts = np.minimum(postings.counts, limits.take(term * len(Field) + field))

    # Each position carries its posting's number through the sort.
    shift = len(counts).bit_length()
    position = fetched.reader.positions(postings, counts) << shift
    position |= np.arange(len(counts)).repeat(counts)
    position.sort()
    posting = position & ((1 << shift) - 1)
    position >>= shift

    unit = containing(index.units.starts, position)
    first = starts_run(unit)
    units = unit.compress(first)
    credited = units - index.units.back.take(units)
    sections = distinct(credited)
    section = sections.searchsorted(credited).take(run_numbers(first))
    section_page = containing(index.units.page_units.take(pages), sections)
    return Occurrences(
        position,
        term.take(posting),
        field.take(posting),
        postings.weight.astype(np.float64).take(posting),
        unit,
        position - index.units.starts.take(unit),
        section,
        section_page.take(section),
        sections,
        section_page,
    )


def tally(group: Array, groups: int, term: Array, amount: Array, scoring: Scoring) -> Array:
    """Weighted term frequencies, with a row for each group of occurrences."""
    terms = len(scoring.terms)
    return np.bincount(group * terms + term, amount, groups * terms).reshape(groups, terms)


def saturated(tf: Array, half: float, scoring: Scoring) -> Array:
    """Σ share × tf / (tf + half) for each row: from 0 to 1."""
    return np.asarray((tf / (tf + half)).dot(scoring.shares))


def highest(group: Array, groups: int, values: Array) -> Array:
    """Each group's highest value, or 0."""
    most = np.zeros(groups)
    np.maximum.at(most, group, values)
    return most


def first_highest(group: Array, groups: int, values: Array) -> Array:
    """The first place of each group's highest value. For an empty group it is one past the last."""
    places = (values == highest(group, groups, values).take(group)).nonzero()[0]
    first = np.full(groups, len(values))
    np.minimum.at(first, group.take(places), places)
    return first
