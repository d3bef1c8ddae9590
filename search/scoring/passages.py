"""What the places of the query's words in a page's own text are worth. Each score runs from 0 to 1."""

import numpy as np

from crawler.base.arrays import Array, starts_run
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
_IS_TITLE, _IS_HEADING, _IS_BODY = map(field_flags, (Field.TITLE, Field.HEADING, Field.BODY))
_IS_PROSE, _OPENS = np.arange(len(Field)) >= FIRST_PROSE_FIELD, _IS_HEADING | _IS_BODY


def section_scores(found: Occurrences, scoring: Scoring) -> Array:
    """For each section. A word counts less the further into the section it stands."""
    fading = SECTION_WORDS / (SECTION_WORDS + found.depth * _IS_PROSE.take(found.field))
    counts = np.array(scoring.weights.within_section).take(found.field) * found.weight * fading
    return saturated(
        tally(found.section, len(found.sections), found.term, counts, scoring), SECTION_HALF, scoring
    )


def passage_scores(found: Occurrences, pages: int, scoring: Scoring) -> Array:
    """For each section, its best passage: a stretch of it, with its heading and the page's title."""
    count = len(found.sections)
    text = _IS_RUNNING_TEXT.take(found.field).nonzero()[0]
    field, term, weight, section = (
        each.take(text) for each in (found.field, found.term, found.weight, found.section)
    )
    first = starts_run((found.position - found.depth % PASSAGE_WORDS).take(text))
    passage_section = section.compress(first)
    names = tally(section, count, term, weight * _IS_HEADING.take(field), scoring)
    titles = tally(found.page.take(text), pages, term, weight * _IS_TITLE.take(field), scoring)
    names += titles.take(found.section_page, axis=0)
    tf = tally(first.cumsum() - 1, len(passage_section), term, weight * _IS_BODY.take(field), scoring)
    return highest(passage_section, count, saturated(tf + names.take(passage_section, axis=0), HALF, scoring))


def opening_scores(found: Occurrences, starts: Array, scoring: Scoring) -> Array:
    """For each page, given the positions at which they start."""
    counts = found.weight * np.exp((found.position - starts.take(found.page)) / -OPENING_WORDS)
    counts *= _OPENS.take(found.field)
    return saturated(tally(found.page, len(starts), found.term, counts, scoring), HALF, scoring)


def proximity_scores(found: Occurrences, scoring: Scoring) -> Array:
    """For each section. Neighbouring occurrences of different terms, d words apart, each count 1 / d²."""
    count = len(found.sections)
    if len(scoring.terms) < 2 or not scoring.question:
        return np.zeros(count)
    is_word = np.array([term.role is not Role.PAIR for term in scoring.terms])
    words = (_IS_RUNNING_TEXT.take(found.field) & is_word.take(found.term)).nonzero()[0]
    position, section, term = found.position.take(words), found.section.take(words), found.term.take(words)
    step = term[1:] - term[:-1]
    distance = position[1:] - position[:-1] + (step < 0)  # the wrong order is as bad as a word between
    near = ((distance <= PROXIMITY_WORDS) & (step != 0) & (section[1:] == section[:-1])).nonzero()[0]
    credit = _CLOSENESS.take(distance.take(near))
    section = section.take(near)
    tf = tally(section, count, term.take(near), credit, scoring)
    tf += tally(section, count, term.take(near + 1), credit, scoring)
    return saturated(tf, PROXIMITY_HALF, scoring)
