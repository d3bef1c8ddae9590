"""The second pass: each page's best section, what that adds to its score, and where to quote it."""

from typing import NamedTuple

import numpy as np

from crawler.base.arrays import Array, changes, holders
from indexer.format.fields import FIRST_PROSE_FIELD, Field
from indexer.read.index import Index
from indexer.read.postings import PostingReader, Postings
from search.scoring.model import Scoring
from search.scoring.occurrences import OccurrenceFinder, Occurrences
from search.scoring.signals import Signals

# A snippet shows a match in the body if it can, else a section's opening, else a match in a menu.
_PREFERENCE = np.array(
    [6 if field == Field.BODY else 3 if field < FIRST_PROSE_FIELD else 0 for field in Field]
)


class BestSections(NamedTuple):
    """For each page that was asked about, in the order of the pages."""

    signals: Array  # by signal and page
    unit: list[int]
    focus: list[int]  # the position that its snippet should show; -1 for the section's opening
    matches: Array  # every position of a query term, in order
    widths: Array  # how many positions each of those covers


class SectionScorer:
    def __init__(self, index: Index, reader: PostingReader) -> None:
        self._reader, self._page_units = reader, index.units.page_units
        self._finder, self._signals = OccurrenceFinder(index, reader), Signals(index)

    def best(self, pages: Array, postings: Postings, scoring: Scoring) -> BestSections:
        """`pages` are in order, and `postings` include all of theirs."""
        units = self._page_units.take(pages).astype(np.int64)
        if not scoring.terms:
            return BestSections(
                np.zeros((0, len(pages))), units.tolist(), [-1] * len(pages), pages[:0], pages[:0]
            )
        found = self._finder.find(postings.of_pages(self._reader.flags(pages)), scoring)
        page = holders(units, found.sections)
        signals, closeness = self._signals.of_sections(found, units.take(page) == found.sections, scoring)

        winners = _first_highest(page, np.add.reduce(signals)[:-1], len(pages))
        best = np.full(len(pages), len(found.sections))
        best[page.take(winners)] = winners
        units[page.take(winners)] = found.sections.take(winners)

        focus = _focus(found, scoring.shares.take(found.term) + closeness)
        widths = np.array([term.width for term in scoring.terms])
        return BestSections(
            signals.take(best, axis=1),
            units.tolist(),
            focus.take(best).tolist(),
            found.position,
            widths.take(found.term),
        )


def _focus(found: Occurrences, worth: Array) -> Array:
    """For each section its most telling position, or -1 if that is in a name."""
    chosen = _first_highest(found.section, _PREFERENCE.take(found.field) + worth, len(found.sections))
    chosen = chosen.compress(found.field.take(chosen) >= FIRST_PROSE_FIELD)
    focus = np.full(len(found.sections) + 1, -1)
    focus[found.section.take(chosen)] = found.position.take(chosen)
    return focus


def _first_highest(groups: Array, values: Array, count: int) -> Array:
    """The place of each group's highest value; of the first, where several are equal."""
    highest = np.zeros(count)
    np.maximum.at(highest, groups, values)
    places: Array = (values == highest.take(groups)).nonzero()[0]
    return places[changes(groups[places])]
