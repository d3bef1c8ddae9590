"""Chooses where a snippet lies."""

from typing import NamedTuple

import numpy as np

from crawler.base.arrays import Array, containing
from indexer.format.documents import Units
from indexer.format.fields import Field, field_flags
from search.scoring.meaning import Meaning
from search.scoring.model import Scoring
from search.scoring.occurrences import first_highest, tally
from search.scoring.sections import BestSections
from search.weights import ABOUT_NAME, ABOUT_PASSAGE

OPENING = -1  # in place of a position: the sentence that opens the section
_WINDOW = 22  # positions that a snippet shows from its focus on, about

_NAMES = field_flags(Field.TITLE, Field.HEADING, Field.ANCHOR)
# A match in running text is shown if there is one, else the opening of a section whose name matches, and only
# then a match in a link or a description. One in the template never is.
_PREFERENCE = np.zeros(len(Field))
_PREFERENCE[[Field.LISTING, Field.UNSEEN]], _PREFERENCE[_NAMES], _PREFERENCE[Field.BODY] = 2, 4, 6
_IS_SHOWN = field_flags(Field.BODY, Field.LISTING, Field.UNSEEN).tolist()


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
    is_named = sections.likeness[column] >= ABOUT_NAME
    is_looked_up = meaning.sense.is_literal or (worded > 0 and not scoring.question)
    if not passage or is_named or is_looked_up or (place.focus in passage and worded >= ABOUT_PASSAGE):
        return place
    unit = int(containing(units.starts, np.array([passage.start]))[0])
    return Place(place.page, unit - int(units.back[unit]), passage.start, passage.stop)


def places_in(
    units: Units, pages: list[int], sections: BestSections, columns: Array, scoring: Scoring
) -> list[Place]:
    """In each page's best section, the passage with most of the query; its opening if its name has all."""
    found, count, winners = sections.found, len(pages), sections.section.take(columns)
    hit_of = np.full(len(found.sections) + 1, -1)  # the last is for the pages that have no match
    hit_of[winners] = np.arange(count)
    hit = hit_of.take(found.section)
    own = (hit >= 0).nonzero()[0]
    hit, position = hit.take(own), found.position.take(own)
    term, field = found.term.take(own), found.field.take(own)

    seen = np.zeros((len(own) + 1, len(scoring.terms)))  # how often each term has occurred so far
    seen[np.arange(1, len(own) + 1), term] = 1
    seen = seen.cumsum(axis=0)
    in_window = np.sign(seen.take(position.searchsorted(position + _WINDOW), axis=0) - seen[:-1])
    worth = _PREFERENCE.take(field) + in_window.dot(scoring.shares / sum(scoring.shares.tolist()))
    best = first_highest(hit, count, worth)

    names_lack = tally(hit, count, term, _NAMES.take(field), scoring) == 0
    is_unnamed = names_lack.dot([each.is_word for each in scoring.terms]).tolist()
    places = []
    for page, winner, first, unnamed in zip(pages, winners.tolist(), best.tolist(), is_unnamed, strict=True):
        if first == len(own):
            places.append(Place(page, int(units.page_units[page]), OPENING))
        else:
            focus = position.item(first) if unnamed and _IS_SHOWN[field.item(first)] else OPENING
            places.append(Place(page, found.sections.item(winner), focus))
    return places
