"""What the places of the query's words in a page's own text are worth. Each score runs from 0 to 1."""

from typing import NamedTuple

import numpy as np

from crawler.base.arrays import Array, run_numbers, starts_run
from indexer.format.fields import FIRST_PROSE_FIELD, Field, field_flags
from search.query.terms import Role
from search.scoring.model import Scoring
from search.scoring.occurrences import Occurrences, highest, saturated, tally
from search.weights import (
    HALF,
    OPENING_WORDS,
    PASSAGE_WORDS,
    PROXIMITY_HALF,
    PROXIMITY_WORDS,
    SECTION_HALF,
    SECTION_WORDS,
)

# By distance. Two parts of one name stand at 0.
_CLOSENESS = np.array([1 / max(distance, 1) ** 2 for distance in range(PROXIMITY_WORDS + 1)])
_IS_RUNNING_TEXT = field_flags(Field.TITLE, Field.HEADING, Field.BODY)
_IS_TITLE, _IS_BODY = field_flags(Field.TITLE), field_flags(Field.BODY)
_OPENS, _OPENING_DECAY = 1.0 - _IS_TITLE, -1 / OPENING_WORDS
_FADING = (np.arange(len(Field)) >= FIRST_PROSE_FIELD) / SECTION_WORDS


class RunningText(NamedTuple):
    """Those of some `Occurrences` that stand in a title, a heading or the body."""

    position: Array
    term: Array
    field: Array
    weight: Array
    depth: Array
    section: Array
    page: Array

    @classmethod
    def among(cls, found: Occurrences) -> "RunningText":
        kept = _IS_RUNNING_TEXT.take(found.field).nonzero()[0]
        return cls(*[getattr(found, name).take(kept) for name in cls._fields])


def section_scores(found: Occurrences, scoring: Scoring) -> Array:
    """For each section. A word counts less the further into the section it stands."""
    counts = np.array(scoring.weights.within_section).take(found.field) * found.weight
    counts /= 1 + found.depth * _FADING.take(found.field)
    tf = tally(found.section, len(found.sections), found.term, counts, scoring)
    return saturated(tf, SECTION_HALF, scoring)


def passage_scores(text: RunningText, section_page: Array, pages: int, scoring: Scoring) -> Array:
    """For each section, its best passage: a stretch of it, with its heading and the page's title."""
    first = starts_run(text.position - text.depth + text.depth // PASSAGE_WORDS)
    passage_section = text.section.compress(first)
    # One table has the rows of the titles, then those of the headings, and then those of the passages.
    headings, passages = pages, pages + len(section_page)
    row = np.where(_IS_BODY.take(text.field), run_numbers(first) + passages, text.section + headings)
    row = np.where(_IS_TITLE.take(text.field), text.page, row)
    table = tally(row, passages + len(passage_section), text.term, text.weight, scoring)
    names = table[headings:passages] + table.take(section_page, axis=0)
    tf = table[passages:] + names.take(passage_section, axis=0)
    return highest(passage_section, len(section_page), saturated(tf, HALF, scoring))


def opening_scores(text: RunningText, starts: Array, scoring: Scoring) -> Array:
    """For each page, given the positions at which they start."""
    counts = np.exp((text.position - starts.take(text.page)) * _OPENING_DECAY)
    counts *= text.weight * _OPENS.take(text.field)
    return saturated(tally(text.page, len(starts), text.term, counts, scoring), HALF, scoring)


def proximity_scores(text: RunningText, sections: int, scoring: Scoring) -> Array:
    """For each section. Neighbouring occurrences of different terms, d words apart, each count 1 / d²."""
    if len(scoring.terms) < 2 or not scoring.question:
        return np.zeros(sections)
    position, section, term = text.position, text.section, text.term
    if not all(is_word := [term.role is not Role.PAIR for term in scoring.terms]):
        words = np.take(is_word, term)
        position, section, term = position[words], section[words], term[words]
    step = term[1:] - term[:-1]
    distance = position[1:] - position[:-1] + (step < 0)  # the wrong order is as bad as a word between
    near = ((distance <= PROXIMITY_WORDS) & (step != 0) & (section[1:] == section[:-1])).nonzero()[0]
    credit = _CLOSENESS.take(distance.take(near))
    section = section.take(near)
    tf = tally(section, sections, term.take(near), credit, scoring)
    tf += tally(section, sections, term[1:].take(near), credit, scoring)
    return saturated(tf, PROXIMITY_HALF, scoring)
