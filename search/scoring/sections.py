"""Each page's best section: what that adds to its score, and where to quote it."""

from functools import partial
from typing import NamedTuple

import numpy as np

from crawler.base.arrays import Array
from indexer.format.documents import Units
from indexer.format.fields import FIRST_PROSE_FIELD, Field
from search.scoring.model import Scoring
from search.scoring.names import name_likeness
from search.scoring.occurrences import Occurrences, first_highest, highest
from search.scoring.passages import passage_scores, proximity_scores, section_scores
from search.scoring.signals import Signal

# A snippet shows a match in the body if it can, else a section's opening, else a match in a menu.
_PREFERENCE = np.array(
    [6 if field == Field.BODY else 3 if field < FIRST_PROSE_FIELD else 0 for field in Field]
)


class BestSections(NamedTuple):
    """For each page that was asked about, in the order of the pages."""

    parts: dict[Signal, Array]
    # The best that the page has in any section.
    name: Array
    link_name: Array
    passage: Array
    unit: list[int]
    focus: list[int]  # the position that its snippet should show; -1 for the section's opening
    matches: Array  # every position of a query term, in order
    widths: Array  # how many positions each of those covers


def best_sections(units: Units, pages: Array, found: Occurrences, scoring: Scoring) -> BestSections:
    weights, question = scoring.weights, scoring.question
    name, link_name = name_likeness(units, found, scoring)
    proximity, closeness = proximity_scores(found, scoring)
    passage = passage_scores(found, len(pages), scoring)
    parts = {
        Signal.NAME: name * weights.whole_name,
        Signal.LINK_NAME: link_name * weights.whole_anchor,
        Signal.SECTION: section_scores(found, scoring) * (weights.section * (1 - question)),
        Signal.PASSAGE: passage * (weights.passage * question / (passage.max(initial=0) or 1)),
        Signal.PROXIMITY: proximity * weights.proximity,
    }
    by_section = np.array(list(parts.values()))
    winners = first_highest(found.section_page, len(pages), np.add.reduce(by_section))
    won = found.section_page.take(winners)  # a page may have none: a filter alone may have let it in
    by_page = np.zeros((len(parts), len(pages)))
    by_page[:, won] = by_section.take(winners, axis=1)
    unit, focus = units.page_units.take(pages).astype(np.int64), np.full(len(pages), -1)
    unit[won] = found.sections.take(winners)
    focus[won] = _focus(found, scoring.shares.take(found.term) + closeness).take(winners)
    widths = np.array([term.width for term in scoring.terms], np.int64)
    best = partial(highest, found.section_page, len(pages))
    return BestSections(
        dict(zip(parts, by_page, strict=True)),
        best(name),
        best(link_name),
        best(passage),
        unit.tolist(),
        focus.tolist(),
        found.position,
        widths.take(found.term),
    )


def _focus(found: Occurrences, worth: Array) -> Array:
    """For each section its most telling position, or -1 if that is in a name."""
    chosen = first_highest(found.section, len(found.sections), _PREFERENCE.take(found.field) + worth)
    chosen = chosen.compress(found.field.take(chosen) >= FIRST_PROSE_FIELD)
    focus = np.full(len(found.sections), -1)
    focus[found.section.take(chosen)] = found.position.take(chosen)
    return focus
