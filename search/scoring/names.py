"""How near a title, a heading, an id or the text of a link comes to being the query."""

import numpy as np

from crawler.base.arrays import Array, starts_run
from indexer.format.documents import Units
from indexer.format.fields import VOTES, Field, field_flags
from search.scoring.model import Scoring
from search.scoring.occurrences import Occurrences, highest
from search.weights import NAME_SHARE_POWER, QUERY_SHARE_POWER, VOTES_HALF

_IS_NAME = field_flags(Field.TITLE, Field.HEADING, Field.FRAGMENT, Field.ANCHOR)
_TITLE, _HEADING, _LINK = range(3)
_KINDS = np.array([{Field.TITLE: _TITLE, Field.ANCHOR: _LINK}.get(field, _HEADING) for field in Field])
_IS_FRAGMENT = field_flags(Field.FRAGMENT)
_VOTED = VOTES / (VOTES + VOTES_HALF)


def name_likeness(units: Units, found: Occurrences, scoring: Scoring) -> tuple[Array, Array]:
    """For each section: that of the best of its own names, and of the best link to it.

    likeness = (the share of the query that the name has) ^ 3 × (the share of its words that match) ^ 0.7
    """
    named = _IS_NAME.take(found.field).nonzero()[0]
    field, unit, shares = found.field.take(named), found.unit.take(named), scoring.typed_shares
    name = 2 * unit + _IS_FRAGMENT.take(field)  # as in `Units.name_lengths`
    first = starts_run(name)
    number, firsts = first.cumsum() - 1, first.nonzero()[0]
    forms = np.zeros((len(firsts), len(shares)))
    np.maximum.at(forms.ravel(), number * len(shares) + found.term.take(named), found.weight.take(named))
    of_query = np.sign(forms).dot(shares) ** (QUERY_SHARE_POWER - 1) * forms.dot(shares)
    matched = np.bincount(number, starts_run(found.position.take(named)))
    of_name = matched / np.maximum(units.name_lengths.take(name.take(firsts)), matched)
    likeness = of_query * of_name**NAME_SHARE_POWER

    count, kind = len(found.sections), _KINDS.take(field.take(firsts))
    likeness *= np.where(kind == _LINK, _VOTED.take(units.votes.take(unit.take(firsts))), 1)
    title, heading, link = highest(
        found.section.take(named.take(firsts)) + count * kind, 3 * count, likeness
    ).reshape(3, -1)
    return np.maximum(title, heading), link
