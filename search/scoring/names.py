"""How near a title, a heading, an id or the text of a link comes to being the query."""

import numpy as np

from crawler.base.arrays import Array, run_numbers, starts_run
from indexer.format.documents import Units
from indexer.format.fields import VOTES, Field, field_flags
from search.scoring.model import Scoring
from search.scoring.occurrences import Occurrences, highest
from search.weights import NAME_SHARE_POWER, QUERY_SHARE_POWER, VOTES_HALF

_IS_NAME = field_flags(Field.TITLE, Field.HEADING, Field.FRAGMENT, Field.ANCHOR)
_IS_FRAGMENT, _IS_LINK = field_flags(Field.FRAGMENT), field_flags(Field.ANCHOR)
_VOTED = VOTES / (VOTES + VOTES_HALF)


def name_likeness(units: Units, found: Occurrences, scoring: Scoring) -> tuple[Array, Array]:
    """For each section: that of the best of its own names, and of the best link to it.

    likeness = (the share of the query that the name has) ^ 3 × (the share of its words that match) ^ 0.7
    """
    named = _IS_NAME.take(found.field).nonzero()[0]
    field, unit, shares = found.field.take(named), found.unit.take(named), scoring.typed_shares
    name = 2 * unit + _IS_FRAGMENT.take(field)  # as in `Units.name_lengths`
    first = starts_run(name)
    number, firsts = run_numbers(first), first.nonzero()[0]
    forms = np.zeros((len(firsts), len(shares)))
    np.maximum.at(forms.ravel(), number * len(shares) + found.term.take(named), found.weight.take(named))
    of_query = np.sign(forms).dot(shares) ** (QUERY_SHARE_POWER - 1) * forms.dot(shares)
    matched = np.bincount(number, starts_run(found.position.take(named)))
    of_name = matched / np.maximum(units.name_lengths.take(name.take(firsts)), matched)
    likeness = of_query * of_name**NAME_SHARE_POWER

    count, is_link = len(found.sections), _IS_LINK.take(field.take(firsts))
    likeness *= np.where(is_link, _VOTED.take(units.votes.take(unit.take(firsts))), 1)
    best = highest(found.section.take(named.take(firsts)) + count * is_link, 2 * count, likeness)
    return best[:count], best[count:]
