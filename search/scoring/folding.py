"""Keeps one page of each family that matches: one version, one translation, one message of a thread.

It also leaves out the lists of posts that have only some of the query.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from crawler.base.arrays import Array
from crawler.editions import Relation
from indexer.format.fields import Field, field_flags
from indexer.read.index import Index
from indexer.read.postings import Postings
from search.scoring.model import Scoring
from search.scoring.occurrences import highest

# Of what the best page has of the query: for a more current one to stand for it, or for a feed to stay.
_ENOUGH = 0.8
_IS_TEMPLATE = field_flags(Field.TEMPLATE)


class Folded(NamedTuple):
    """The matching pages that another stands for."""

    pages: Array
    family: Array


NOTHING_FOLDED = Folded(np.zeros(0, np.int64), np.zeros(0, np.int64))


class Folding:
    def __init__(self, index: Index) -> None:
        self._index, self._families = index, index.families

    @cached_property
    def _count(self) -> int:
        return int(self._families.family.max(initial=0))

    @cached_property
    def _is_concerned(self) -> Array | None:
        flags: Array = (self._families.family > 0) | self._families.is_feed
        return flags if flags.any() else None

    def concerns(self, pages: Array) -> bool:
        return self._is_concerned is not None and bool(self._is_concerned.take(pages).any())

    def fold(self, pages: Array, scores: Array, postings: Postings, scoring: Scoring) -> tuple[Array, Folded]:
        """The places of the pages that stay, and the others. All that match must be here."""
        coverage = self._coverage(pages, postings, scoring)
        stays = ~self._families.is_feed.take(pages) | (coverage >= _ENOUGH * coverage.max())
        places = (stays & (self._families.family.take(pages) > 0)).nonzero()[0]
        if not len(places):
            return stays.nonzero()[0], NOTHING_FOLDED
        kin = pages.take(places)
        family = self._families.family.take(kin).astype(np.int64)
        is_reached = (self._index.ranks.prior.take(kin) > 0) | (not scoring.heeds_reach)
        worth = self._claims(kin, family, coverage.take(places), is_reached)
        worth += scores.take(places) / (2 * float(scores.max()) or 1)
        leads = self._leads(family, worth)
        # A page that no trust reaches may be a hit, but never in place of one that it does.
        if not is_reached.all():
            leads |= self._leads(family, worth * is_reached) & is_reached
        stays[places] = leads
        return stays.nonzero()[0], Folded(kin.compress(~leads), family.compress(~leads))

    def _leads(self, family: Array, worth: Array) -> Array:
        """A flag for the first of the worthiest in each family."""
        worthiest = (worth == highest(family, self._count + 1, worth).take(family)).nonzero()[0]
        first = np.full(self._count + 1, len(family))
        np.minimum.at(first, family.take(worthiest), worthiest)
        return np.asarray(first.take(family) == np.arange(len(family)))

    def others(self, page: int, folded: Folded) -> list[int]:
        """Those that this page stands for: the most current first, or a thread's by date."""
        families = self._families
        if not len(folded.pages) or not (family := families.family[page]):
            return []
        own = folded.pages.compress(folded.family == family)
        keys = (
            self._index.pages.date.take(own),
            families.precedence.take(own),
            families.translation.take(own) > 0,
        )
        others: list[int] = own.take(np.lexsort(keys)).tolist()
        return others

    def _claims(self, kin: Array, family: Array, coverage: Array, is_reached: Array) -> Array:
        """Each page's claim to lead its family, as a whole number. Between equal claims the score decides."""
        families = self._families
        is_edition = families.relation.take(kin) != Relation.THREAD
        if not is_edition.any():
            return np.asarray(1.0 + is_reached)
        coverage = coverage * is_edition
        translation = families.translation.take(kin)
        in_language = translation == _language_of_query(translation, coverage)
        coverage *= in_language | (highest(family, self._count + 1, in_language).take(family) == 0)
        has_enough = coverage >= _ENOUGH * highest(family, self._count + 1, coverage).take(family)
        precedence = families.precedence.take(kin).astype(np.int64)
        tier = 8 * in_language + 4 * has_enough + 2 * is_reached + (translation == 0)
        return np.asarray((tier + 1) * (int(precedence.max()) + 1) - precedence, np.float64)

    def _coverage(self, pages: Array, postings: Postings, scoring: Scoring) -> Array:
        """How much of the query's words each page has, outside its template."""
        shares = scoring.typed_shares
        counted = scoring.model.counted_fields(scoring.anchors) & ~_IS_TEMPLATE
        own = counted.take(self._index.slots.field(postings.slot)).nonzero()[0]
        has = np.zeros((len(shares), self._index.size), np.bool_)
        has.put((postings.term * self._index.size + postings.page).take(own), True)
        return np.asarray(shares.dot(has.take(pages, axis=1).astype(np.float64)))


def _language_of_query(translation: Array, coverage: Array) -> int:
    """The site's own language, which is 0, unless another has clearly more of the query's words."""
    best = np.zeros(int(translation.max()) + 1)
    np.maximum.at(best, translation, coverage)
    if best[0] >= _ENOUGH * best.max():
        return 0
    return int(np.bincount(translation, coverage == best.max()).argmax())  # in which most pages have them
