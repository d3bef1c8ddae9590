"""Step two: from the positions in a few pages, each page's best section and what that adds to its score."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from crawler.arrays import Array, changes, distinct
from indexer.fields import FIRST_PROSE_FIELD, VOTES, Field
from indexer.reader import Index
from search.postings import PostingReader, Postings
from search.terms import Role, Term
from search.weights import Weights

MAX_POSITIONS = 256  # of one word in one field of a page
WINDOW = 6  # words that are further apart earn nothing for proximity
# What a section can earn: the first five are the fields that are names.
SIGNALS = (
    "whole title",
    "whole heading",
    "whole url",
    "whole fragment",
    "whole anchor",
    "section",
    "proximity",
)

# By distance, where two parts of one name stand at 0. The last entry is for "too far".
_CLOSENESS = np.array([1.0, *(1 / distance**2 for distance in range(1, WINDOW + 1)), 0.0])
_IS_ADDRESS = np.array([field in (Field.URL, Field.FRAGMENT) for field in Field], np.int64)
_IS_RUNNING_TEXT = np.array([field in (Field.TITLE, Field.HEADING, Field.BODY) for field in Field])
# A snippet shows a match in the body if it can, else a section's opening, else a match in a menu.
_SHOWS = np.array(
    [1 << 21 if field == Field.BODY else 1 << 20 if field < FIRST_PROSE_FIELD else 0 for field in Field]
)


class BestSections(NamedTuple):
    """For each page that was asked about, in the order of the pages."""

    signals: Array  # by page and signal
    unit: list[int]
    focus: list[int]  # the position that its snippet should show; -1 for the section's opening
    matches: Array  # every position of a query term, in order
    widths: Array  # how many positions each of those covers


class _Occurrences(NamedTuple):
    """Every position of every term, in order."""

    position: Array
    term: Array
    field: Array
    weight: Array
    unit: Array
    section: Array  # numbered from 0 among the sections that have any


@lru_cache(maxsize=8)
def _field_weights(weights: Weights) -> tuple[Array, Array]:
    """By field: what an occurrence counts for within a section, and what a whole name earns."""
    heading, fragment, scale = weights.section_heading, weights.section_fragment, weights.body or 1
    within = [
        heading,
        heading,
        fragment,
        fragment,
        0,
        weights.body / scale,
        weights.listing / scale,
        weights.template / scale,
    ]
    whole = [
        weights.whole_title,
        weights.whole_heading,
        weights.whole_url,
        weights.whole_fragment,
        0,  # an anchor earns by its votes
    ]
    return np.array(within), np.array(whole)


class SectionScorer:
    def __init__(self, index: Index, reader: PostingReader) -> None:
        self._reader = reader
        self._starts, self._back, self._lengths = (
            index["unit.start"],
            index["unit.back"],
            index["unit.length"],
        )
        self._name_lengths, self._votes, self._page_units = (
            index["unit.name_lengths"],
            index["unit.votes"],
            index["page.units"],
        )
        sections = len(self._starts) - int(index["page.anchors"][-1])
        self._mean_length = max(int(index["field.words"][FIRST_PROSE_FIELD:].sum()) / sections, 1)

    def best(
        self,
        pages: Array,
        postings: Postings,
        terms: list[Term],
        shares: Array,
        weights: Weights,
        anchors: bool,
    ) -> BestSections:
        """`pages` are in order, and `postings` include all of theirs."""
        leads = self._page_units.take(pages).astype(np.int64)
        if not terms:
            return BestSections(np.zeros((len(pages), 0)), leads.tolist(), [-1] * len(pages), shares, shares)
        found, sections = self._occurrences(pages, postings, terms, anchors)
        signals = np.zeros(
            (len(sections) + 1, len(SIGNALS))
        )  # the last row is for a page with no section to show
        self._score_names(signals, found, _typed_shares(terms, shares), weights)
        signals[:-1, -2] = self._bm25(found, sections, shares, weights)
        closeness = np.zeros(len(found.position))
        if len(terms) > 1:
            signals[:-1, -1] = self._proximity(found, len(sections), terms, shares, weights, closeness)

        page = leads.searchsorted(sections, "right") - 1
        order = np.lexsort((-np.add.reduce(signals[:-1], axis=1), page))
        winners = order[changes(page.take(order))]
        best = np.full(len(pages), len(sections))
        best[page.take(winners)] = winners
        leads[page.take(winners)] = sections.take(winners)
        widths = np.array([1 + (term.role is Role.WORD and "." in term.text) for term in terms]).take(
            found.term
        )
        focus = self._focus(found, len(sections), shares.take(found.term) + closeness).take(best)
        return BestSections(
            signals.take(best, axis=0), leads.tolist(), focus.tolist(), found.position, widths
        )

    def _occurrences(
        self, pages: Array, postings: Postings, terms: list[Term], anchors: bool
    ) -> tuple[_Occurrences, Array]:
        wanted = np.zeros(self._reader.size, np.bool_)
        wanted[pages] = True
        postings = postings.where(wanted.take(postings.page).nonzero()[0])
        field = postings.slot >> self._reader.page_bits
        # Stop words matter in names only, and in running text they would be most of the work.
        limits = np.full((len(terms), len(Field)), MAX_POSITIONS)
        for row, term in zip(limits, terms, strict=True):
            if term.role is Role.STOP:
                row[FIRST_PROSE_FIELD:] = 0
        if not anchors:
            limits[:, Field.ANCHOR] = 0
        counts = np.minimum(postings.count_, limits[postings.term, field])
        shift = len(counts).bit_length()
        position = self._reader.positions(postings, counts) << shift
        position |= np.arange(len(counts)).repeat(counts)
        position.sort()
        posting = position & ((1 << shift) - 1)
        position >>= shift

        unit = self._starts.searchsorted(position.astype(self._starts.dtype), "right") - 1
        first = changes(unit)
        units = unit.compress(first)
        credited = units - self._back.take(units)
        sections = distinct(credited)
        section = sections.searchsorted(credited).take(first.cumsum() - 1)
        columns = postings.term.take(posting), field.take(posting), postings.weight.take(posting)
        return _Occurrences(position, *columns, unit, section), sections

    def _bm25(self, found: _Occurrences, sections: Array, shares: Array, weights: Weights) -> Array:
        b = weights.section_b
        length_factors = 1 / (1 - b + b / self._mean_length * np.maximum(self._lengths.take(found.unit), 1))
        counts = _field_weights(weights)[0].take(found.field) * found.weight
        np.multiply(counts, length_factors, out=counts, where=found.field >= FIRST_PROSE_FIELD)
        frequency = np.bincount(found.section * len(shares) + found.term, counts, len(sections) * len(shares))
        return _saturated(frequency, weights.section_k1, shares * weights.section)

    def _score_names(self, signals: Array, found: _Occurrences, shares: Array, weights: Weights) -> None:
        """Reward each kind of name by the one that comes nearest to being the query."""
        named = (found.field < FIRST_PROSE_FIELD).nonzero()[0]
        field, unit, weight = found.field.take(named), found.unit.take(named), found.weight.take(named)
        name = 2 * unit + _IS_ADDRESS.take(field)
        first = changes(name)
        number, firsts = first.cumsum() - 1, first.nonzero()[0]
        has = np.zeros(len(firsts) * len(shares))
        np.maximum.at(has, number * len(shares) + found.term.take(named), weight)
        has = has.reshape(-1, len(shares))
        of_query = np.sign(has).dot(shares) ** (weights.query_share_power - 1) * has.dot(shares)
        matched = np.bincount(number, changes(found.position.take(named)))
        of_name = np.minimum(matched / self._name_lengths.take(name.take(firsts)), 1)

        field, votes = field.take(firsts), VOTES.take(self._votes.take(unit.take(firsts)))
        by_votes = weights.whole_anchor * votes / (votes + weights.whole_anchor_votes)
        reward = (
            (_field_weights(weights)[1].take(field) + by_votes) * of_query * of_name**weights.name_share_power
        )
        np.maximum.at(signals.ravel(), found.section.take(named.take(firsts)) * len(SIGNALS) + field, reward)

    @staticmethod
    def _proximity(
        found: _Occurrences,
        sections: int,
        terms: list[Term],
        shares: Array,
        weights: Weights,
        closeness: Array,
    ) -> Array:
        """Neighbouring occurrences of different terms credit both, the more the nearer. Fills `closeness`."""
        is_word = np.array([term.role not in (Role.PAIR, Role.RUN_TOGETHER) for term in terms])
        words = (_IS_RUNNING_TEXT.take(found.field) & is_word.take(found.term)).nonzero()[0]
        position, term, section = (
            found.position.take(words),
            found.term.take(words),
            found.section.take(words),
        )
        step = term[1:] - term[:-1]
        distance = position[1:] - position[:-1] + (step < 0)  # the wrong order is as bad as a word between
        near = ((distance <= WINDOW) & (step != 0) & (section[1:] == section[:-1])).nonzero()[0]
        credit = _CLOSENESS.take(distance.take(near))
        closeness[words.take(near)] = credit
        cell = section * len(terms) + term
        size = sections * len(terms)
        frequency = np.bincount(cell.take(near), credit, size) + np.bincount(
            cell.take(near + 1), credit, size
        )
        return _saturated(frequency, weights.proximity_k1, shares * weights.proximity)

    @staticmethod
    def _focus(found: _Occurrences, sections: int, worth: Array) -> Array:
        """For each section the first of its most telling positions, or -1 if that is in a name."""
        value = (_SHOWS.take(found.field) + (worth * 2**18).astype(np.int64)) << 32
        value -= np.arange(len(value)) + 1
        top = np.full(sections + 1, -1 << 32)
        np.maximum.at(top, found.section, value)
        shown = np.append(np.where(found.field < FIRST_PROSE_FIELD, -1, found.position), -1)
        return shown.take(~top & 0xFFFFFFFF, mode="clip")


def _typed_shares(terms: list[Term], shares: Array) -> Array:
    """The shares among the terms that a name must have in order to equal the query."""
    typed: Array = shares * [term.role not in (Role.PART, Role.RUN_TOGETHER) for term in terms]
    return typed / total if (total := sum(typed.tolist())) else typed


def _saturated(frequency: Array, k1: float, shares: Array) -> Array:
    """From frequencies by section and term to a score for each section."""
    return np.asarray((frequency / (frequency + k1)).reshape(-1, len(shares)).dot(shares))
