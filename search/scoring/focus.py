"""Chooses where a snippet lies."""

from typing import NamedTuple

import numpy as np

from crawler.base.arrays import Array, containing
from indexer.format.documents import Units
from indexer.format.fields import Field, field_flags
from search.scoring.meaning import Meaning
from search.scoring.model import Scoring
from search.scoring.occurrences import Occurrences, first_highest, tally
from search.scoring.sections import BestSections
from search.weights import ABOUT_NAME, ABOUT_PASSAGE

OPENING = -1  # in place of a position: the sentence that opens the section
_WINDOW = 22  # positions that a snippet shows from its focus on, about

_NAMES = field_flags(Field.TITLE, Field.HEADING, Field.ANCHOR)
# A match in running text is shown if there is one, else the opening of a section whose name matches, and only
# then a match in a link or a description. One in the template never is.
_PREFERENCE = np.zeros(len(Field))
_PREFERENCE[[Field.LISTING, Field.UNSEEN]], _PREFERENCE[_NAMES], _PREFERENCE[Field.BODY] = 2, 4, 6
_IS_SHOWN = field_flags(Field.BODY, Field.LISTING, Field.UNSEEN)


class Place(NamedTuple):
    page: int
    unit: int
    focus: int  # a position, or `OPENING`
    stop: int = 0  # if the snippet is to be all from the focus up to this one


def answering(
    units: Units, place: Place, meaning: Meaning, sections: BestSections, column: int, scoring: Scoring
) -> Place:
    """The page's passage that is nearest in meaning, unless the query's words have found the place."""
    passage, worded = meaning.answer(place.page), sections.passage[column]
    is_named = max(sections.name[column], sections.link_name[column]) >= ABOUT_NAME
    is_looked_up = meaning.sense.is_literal or (worded > 0 and not scoring.question)
    if not passage or is_named or is_looked_up or (place.focus in passage and worded >= ABOUT_PASSAGE):
        return place
    unit = int(containing(units.starts, np.array([passage.start]))[0])
    return Place(place.page, unit - int(units.back[unit]), passage.start, passage.stop)


def focuses(found: Occurrences, units: list[int], scoring: Scoring) -> list[int]:
    """For each section, where the passage with most of the query starts; `OPENING` if its name has all."""
    ordered = np.sort(units)
    wanted = ordered.take(ordered.searchsorted(found.sections), mode="clip") == found.sections
    own = wanted.take(found.section).nonzero()[0]
    if not len(own):
        return [OPENING] * len(units)
    position, term, field, section = (
        column.take(own) for column in (found.position, found.term, found.field, found.section)
    )

    seen = np.zeros((len(own) + 1, len(scoring.terms)))  # how often each term has occurred so far
    seen[np.arange(1, len(own) + 1), term] = 1
    seen = seen.cumsum(axis=0)
    in_window = np.sign(seen.take(position.searchsorted(position + _WINDOW), axis=0) - seen[:-1])
    worth = _PREFERENCE.take(field) + in_window.dot(scoring.shares / sum(scoring.shares.tolist()))
    order = section.argsort(kind="stable")  # anchors stand apart from the sections that they count for
    best = order.take(first_highest(section.take(order), len(found.sections), worth.take(order)))

    is_named = _is_named(section, len(found.sections), term, field, scoring)
    shown = best.compress(_IS_SHOWN.take(field.take(best)) & ~is_named.take(section.take(best)))
    chosen = dict(
        zip(found.sections.take(section.take(shown)).tolist(), position.take(shown).tolist(), strict=True)
    )
    return [chosen.get(unit, OPENING) for unit in units]


def _is_named(section: Array, count: int, term: Array, field: Array, scoring: Scoring) -> Array:
    """For each section, whether its names have all of the query's words."""
    lacks = tally(section, count, term, _NAMES.take(field), scoring) == 0
    return np.asarray(~lacks.dot([each.is_word for each in scoring.terms]))
