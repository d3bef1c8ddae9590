"""What a section can earn: by a name that equals the query, by its own BM25 score, and by proximity."""

import numpy as np

from crawler.base.arrays import Array, changes
from indexer.format.fields import FIRST_PROSE_FIELD, VOTES, Field
from indexer.read.index import Index
from search.query.terms import Role
from search.scoring.model import Scoring
from search.scoring.occurrences import Occurrences

SIGNALS = (
    *(f"whole {field.name.lower()}" for field in Field if field < FIRST_PROSE_FIELD),
    "section",
    "proximity",
)
_SECTION, _PROXIMITY = SIGNALS.index("section"), SIGNALS.index("proximity")
WINDOW = 6  # words that are further apart earn nothing for proximity

# By distance. Two parts of one name stand at 0.
_CLOSENESS = np.array([1 / max(distance, 1) ** 2 for distance in range(WINDOW + 1)])
_NAME_FIELDS = np.arange(FIRST_PROSE_FIELD)[:, None]
_IS_ADDRESS = np.array([field in (Field.URL, Field.FRAGMENT) for field in Field], np.int64)
_IS_RUNNING_TEXT = np.array([field in (Field.TITLE, Field.HEADING, Field.BODY) for field in Field])


class Signals:
    def __init__(self, index: Index) -> None:
        self._lengths, self._name_lengths, self._votes = (
            index.units.length,
            index.units.name_lengths,
            index.units.votes,
        )
        sections = len(self._lengths) - int(index.links_in.page_anchors[-1])
        self._mean_length = max(int(index.lengths.field_words[FIRST_PROSE_FIELD:].sum()) / sections, 1)

    def of_sections(self, found: Occurrences, is_top: Array, scoring: Scoring) -> tuple[Array, Array]:
        """The `SIGNALS` by signal and section, and how close each occurrence is to the next other term.

        A last column of zeros stands for no section.
        """
        signals = np.zeros((len(SIGNALS), len(found.sections) + 1))
        cell = found.section * len(scoring.terms) + found.term
        self._whole_names(signals, found, is_top, scoring)
        # A section's heading, its id and the table of contents mostly repeat each other, so only the best
        # of them counts. At the top they are names for the whole page, and all do.
        names = signals[:FIRST_PROSE_FIELD, :-1]
        names *= is_top | (names.argmax(axis=0) == _NAME_FIELDS)
        signals[_SECTION, :-1] = self._bm25(found, cell, scoring)
        closeness = np.zeros(len(cell))
        if len(scoring.terms) > 1:
            signals[_PROXIMITY, :-1] = _proximity(found, cell, scoring, closeness)
        return signals, closeness

    def _bm25(self, found: Occurrences, cell: Array, scoring: Scoring) -> Array:
        weights = scoring.weights
        b = weights.section_b
        stretch = 1 - b + b / self._mean_length * np.maximum(self._lengths.take(found.unit), 1)
        counts = np.array(weights.within_section).take(found.field) * found.weight
        counts /= np.where(found.field < FIRST_PROSE_FIELD, 1, stretch)
        frequency = np.bincount(cell, counts, len(found.sections) * len(scoring.terms))
        return _saturated(frequency, weights.section_k1, scoring.shares * weights.section)

    def _whole_names(self, signals: Array, found: Occurrences, is_top: Array, scoring: Scoring) -> None:
        """Reward each kind of name by the one that comes nearest to being the query."""
        weights, shares = scoring.weights, _typed_shares(scoring)
        named = (found.field < FIRST_PROSE_FIELD).nonzero()[0]
        field, unit = found.field.take(named), found.unit.take(named)
        name = 2 * unit + _IS_ADDRESS.take(field)
        first = changes(name)
        number, firsts = first.cumsum() - 1, first.nonzero()[0]
        forms = np.zeros((len(firsts), len(shares)))
        np.maximum.at(forms.ravel(), number * len(shares) + found.term.take(named), found.weight.take(named))
        of_query = np.sign(forms).dot(shares) ** (weights.query_share_power - 1) * forms.dot(shares)
        matched = np.bincount(number, changes(found.position.take(named)))
        of_name = np.minimum(matched / np.maximum(self._name_lengths.take(name.take(firsts)), 1), 1)

        field, votes = field.take(firsts), VOTES.take(self._votes.take(unit.take(firsts)))
        section = found.section.take(named.take(firsts))
        worth = np.array(weights.of_whole_names).take(field)
        worth[(field == Field.HEADING) & is_top.take(section)] = weights.whole_top_heading
        worth += weights.whole_anchor * votes / (votes + weights.whole_anchor_votes)
        cell = field * signals.shape[1] + section
        np.maximum.at(signals.ravel(), cell, worth * of_query * of_name**weights.name_share_power)


def _typed_shares(scoring: Scoring) -> Array:
    """The shares among the terms that a name must have in order to equal the query."""
    typed: Array = scoring.shares * [term.role is not Role.PART for term in scoring.terms]
    return typed / total if (total := sum(typed.tolist())) else typed


def _proximity(found: Occurrences, cell: Array, scoring: Scoring, closeness: Array) -> Array:
    """Neighbouring occurrences of different terms credit both, the more the nearer. Fills in `closeness`."""
    is_word = np.array([term.role is not Role.PAIR for term in scoring.terms])
    words = (_IS_RUNNING_TEXT.take(found.field) & is_word.take(found.term)).nonzero()[0]
    position, section, cell = found.position.take(words), found.section.take(words), cell.take(words)
    step = cell[1:] - cell[:-1]
    distance = position[1:] - position[:-1] + (step < 0)  # the wrong order is as bad as a word between
    near = ((distance <= WINDOW) & (step != 0) & (section[1:] == section[:-1])).nonzero()[0]
    closeness[words.take(near)] = credit = _CLOSENESS.take(distance.take(near))
    size = len(found.sections) * len(scoring.terms)
    frequency = np.bincount(cell.take(near), credit, size) + np.bincount(cell.take(near + 1), credit, size)
    return _saturated(frequency, scoring.weights.proximity_k1, scoring.shares * scoring.weights.proximity)


def _saturated(frequency: Array, k1: float, shares: Array) -> Array:
    """From frequencies by section and term to a score for each section."""
    return np.asarray((frequency / (frequency + k1)).reshape(-1, len(shares)).dot(shares))
