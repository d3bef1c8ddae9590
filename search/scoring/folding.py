"""Keeps one page of each family that matches: one version, one translation, one message of a thread.

It also leaves out the lists of posts that have only some of the query.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from crawler.base.arrays import Array, distinct
from crawler.base.kinship import Relation
from indexer.read.index import Index
from search.scoring.fetched import Fetched
from search.scoring.model import Scoring
from search.scoring.occurrences import first_highest, highest

# Of what the best page has of the query: for a more current one to stand for it, or for a feed to stay.
_ENOUGH = 0.8


class Folded(NamedTuple):
    """The matching pages that another stands for."""

    pages: Array
    family: Array
    is_final: bool = True  # no page of another family that also matched could have changed the choice


NOTHING_FOLDED = Folded(np.zeros(0, np.int64), np.zeros(0, np.int64))


class Folding:
    def __init__(self, index: Index) -> None:
        self._index, self._families = index, index.families

    @cached_property
    def _count(self) -> int:
        return int(self._families.family.max(initial=0))

    @cached_property
    def _is_concerned(self) -> Array:
        return np.asarray((self._families.family > 0) | self._families.is_feed)

    @cached_property
    def _concerns_any(self) -> bool:
        return bool(self._is_concerned.any())

    @cached_property
    def _is_edition(self) -> Array:
        return np.asarray((self._families.family > 0) & (self._families.relation != Relation.THREAD.value))

    @cached_property
    def _has_translations(self) -> bool:
        return bool(self._families.translation.any())

    def concerns(self, pages: Array) -> bool:
        return self._concerns_any and bool(self._is_concerned.take(pages).any())

    def with_kin(self, pages: Array) -> Array:
        """These pages and all others of their families, in order."""
        if not self.concerns(pages):
            return pages
        is_met = np.zeros(self._count + 1, np.bool_)
        is_met[self._families.family.take(pages)] = True
        is_met[0] = False
        return distinct(np.append(pages, is_met.take(self._families.family).nonzero()[0]))

    def fold(self, pages: Array, scores: Array, postings: Fetched, scoring: Scoring) -> tuple[Array, Folded]:
        """The places of the pages that stay, and the others. Of a family, all that match must be here."""
        places = self._is_concerned.take(pages).nonzero()[0]
        concerned = pages.take(places)
        is_feed, coverage, most = self._families.is_feed.take(concerned), np.zeros(len(places)), 1.0
        if len(judged := (is_feed | self._is_edition.take(concerned)).nonzero()[0]):
            shares, owned = scoring.typed_shares, postings.owned(scoring)
            coverage[judged] = shares.dot(owned.take(concerned.take(judged), axis=1))
            most = shares.dot(owned[:, pages[scores.argmax()]])  # the best page mostly has the whole query
            if _in_doubt(coverage.compress(is_feed), most):
                most = shares.dot(owned.take(pages, axis=1)).max()
        in_doubt = _in_doubt(coverage.compress(is_feed), most)
        stays = np.ones(len(pages), np.bool_)
        stays[places] = is_kept = ~is_feed | (coverage >= _ENOUGH * most)

        related = (is_kept & (self._families.family.take(concerned) > 0)).nonzero()[0]
        places, kin, coverage = places.take(related), concerned.take(related), coverage.take(related)
        if not len(kin):
            return stays.nonzero()[0], Folded(kin, kin, not in_doubt)
        family = self._families.family.take(kin).astype(np.int64)
        is_reached = (self._index.ranks.prior.take(kin) > 0) | (not scoring.heeds_reach)
        worth, is_sure = self._claims(kin, family, coverage, is_reached)
        worth += scores.take(places) / (2 * float(scores.max()) or 1)
        leads = self._leads(family, worth)
        # A page that no trust reaches may be a hit, but never in place of one that it does.
        if not is_reached.all():
            leads |= self._leads(family, worth * is_reached) & is_reached
        stays[places], led = leads, (~leads).nonzero()[0]
        return stays.nonzero()[0], Folded(kin.take(led), family.take(led), is_sure and not in_doubt)

    def _leads(self, family: Array, worth: Array) -> Array:
        """A flag for the first of the worthiest in each family."""
        leads = np.zeros(len(family) + 1, np.bool_)
        leads[first_highest(family, self._count + 1, worth)] = True
        return leads[:-1]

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

    def _claims(self, kin: Array, family: Array, coverage: Array, is_reached: Array) -> tuple[Array, bool]:
        """Each page's claim to lead its family, as a whole number. Between equal claims the score decides.

        Also whether the query would be in the same language whatever other pages matched.
        """
        families = self._families
        is_edition = self._is_edition.take(kin)
        if not is_edition.any():
            return np.asarray(1.0 + is_reached), True
        coverage = coverage * is_edition
        translation = families.translation.take(kin)
        is_sure = not self._has_translations or coverage.max(initial=0, where=translation == 0) >= _ENOUGH
        in_language = translation == _language_of_query(translation, coverage)
        coverage *= in_language | (highest(family, self._count + 1, 1.0 * in_language).take(family) == 0)
        has_enough = coverage >= _ENOUGH * highest(family, self._count + 1, coverage).take(family)
        precedence = families.precedence.take(kin).astype(np.int64)
        tier = 8 * in_language + 4 * has_enough + 2 * is_reached + (translation == 0)
        return np.asarray((tier + 1) * (int(precedence.max()) + 1) - precedence, np.float64), is_sure


def _in_doubt(feeds: Array, most: float) -> bool:
    """Whether a page with more of the query than `most` could drop any of the feeds with this coverage."""
    return most < 1 and bool(((feeds >= _ENOUGH * most) & (feeds < _ENOUGH)).any())


def _language_of_query(translation: Array, coverage: Array) -> int:
    """The site's own language, which is 0, unless another has clearly more of the query's words."""
    most = coverage.max()
    if coverage.max(initial=0, where=translation == 0) >= _ENOUGH * most:
        return 0
    return int(np.bincount(translation, coverage == most).argmax())  # in which most pages have them
