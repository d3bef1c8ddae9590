"""Keeps one page of each family that matches: one version, one translation, one message of a thread.

It also leaves out the lists of posts that have only some of the query.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from crawler.base.arrays import Array, best, distinct
from crawler.base.kinship import Relation
from indexer.format.fields import Field, field_flags
from indexer.read.index import Index
from indexer.read.postings import PostingReader, Postings
from search.scoring.model import Scoring
from search.scoring.occurrences import highest

# Of what the best page has of the query: for a more current one to stand for it, or for a feed to stay.
_ENOUGH = 0.8
_WITNESSES = 16  # of the best pages: one of them nearly always has the whole query
_IS_TEMPLATE = field_flags(Field.TEMPLATE)


class Folded(NamedTuple):
    """The matching pages that another stands for."""

    pages: Array
    family: Array
    is_final: bool = True  # no page of another family that also matched could have changed the choice


NOTHING_FOLDED = Folded(np.zeros(0, np.int64), np.zeros(0, np.int64))


class Folding:
    def __init__(self, index: Index, reader: PostingReader) -> None:
        self._index, self._reader, self._families = index, reader, index.families

    @cached_property
    def _count(self) -> int:
        return int(self._families.family.max(initial=0))

    @cached_property
    def _is_concerned(self) -> Array | None:
        flags: Array = (self._families.family > 0) | self._families.is_feed
        return flags if flags.any() else None

    @cached_property
    def _has_translations(self) -> bool:
        return bool(self._families.translation.any())

    def concerns(self, pages: Array) -> bool:
        return self._is_concerned is not None and bool(self._is_concerned.take(pages).any())

    def with_kin(self, pages: Array) -> Array:
        """These pages and all others of their families, in order."""
        if not self.concerns(pages):
            return pages
        is_met = np.zeros(self._count + 1, np.bool_)
        is_met[self._families.family.take(pages)] = True
        is_met[0] = False
        return distinct(np.append(pages, is_met.take(self._families.family).nonzero()[0]))

    def fold(self, pages: Array, scores: Array, postings: Postings, scoring: Scoring) -> tuple[Array, Folded]:
        """The places of the pages that stay, and the others. Of a family, all that match must be here."""
        families, stays, is_final = self._families, np.ones(len(pages), np.bool_), True
        places = self._is_concerned.take(pages).nonzero()[0] if self._is_concerned is not None else pages[:0]
        if len(feeds := places.compress(families.is_feed.take(pages.take(places)))):
            stays[feeds], is_final = self._full_feeds(feeds, pages, scores, postings, scoring)
        places = places.compress(stays.take(places) & (families.family.take(pages.take(places)) > 0))
        if not len(places):
            return stays.nonzero()[0], NOTHING_FOLDED._replace(is_final=is_final)
        kin = pages.take(places)
        family = families.family.take(kin).astype(np.int64)
        is_reached = (self._index.ranks.prior.take(kin) > 0) | (not scoring.heeds_reach)
        worth, is_sure = self._claims(kin, family, is_reached, postings, scoring)
        worth += scores.take(places) / (2 * float(scores.max()) or 1)
        leads = self._leads(family, worth)
        # A page that no trust reaches may be a hit, but never in place of one that it does.
        if not is_reached.all():
            leads |= self._leads(family, worth * is_reached) & is_reached
        stays[places] = leads
        led = (~leads).nonzero()[0]
        return stays.nonzero()[0], Folded(kin.take(led), family.take(led), is_final and is_sure)

    def _full_feeds(
        self, feeds: Array, pages: Array, scores: Array, postings: Postings, scoring: Scoring
    ) -> tuple[Array, bool]:
        """Flags for the feeds that have enough of the query, and whether a fuller page would change them."""
        asked = pages.take(np.concatenate([feeds, best(scores, _WITNESSES)]))
        coverage = self._coverage(asked, postings, scoring)
        own, most = coverage[: len(feeds)], coverage.max()
        if in_doubt := (own[own >= _ENOUGH * most] < _ENOUGH).any():
            most = self._coverage(pages, postings, scoring).max()
            in_doubt = (own[own >= _ENOUGH * most] < _ENOUGH).any()
        return own >= _ENOUGH * most, not in_doubt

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

    def _claims(
        self, kin: Array, family: Array, is_reached: Array, postings: Postings, scoring: Scoring
    ) -> tuple[Array, bool]:
        """Each page's claim to lead its family, as a whole number. Between equal claims the score decides.

        Also whether the query would be in the same language whatever other pages matched.
        """
        families = self._families
        is_edition = families.relation.take(kin) != Relation.THREAD.value
        if not is_edition.any():
            return np.asarray(1.0 + is_reached), True
        coverage = self._coverage(kin, postings, scoring) * is_edition
        translation = families.translation.take(kin)
        is_sure = not self._has_translations or coverage.max(initial=0, where=translation == 0) >= _ENOUGH
        in_language = translation == _language_of_query(translation, coverage)
        coverage *= in_language | (highest(family, self._count + 1, in_language).take(family) == 0)
        has_enough = coverage >= _ENOUGH * highest(family, self._count + 1, coverage).take(family)
        precedence = families.precedence.take(kin).astype(np.int64)
        tier = 8 * in_language + 4 * has_enough + 2 * is_reached + (translation == 0)
        return np.asarray((tier + 1) * (int(precedence.max()) + 1) - precedence, np.float64), is_sure

    def _coverage(self, pages: Array, postings: Postings, scoring: Scoring) -> Array:
        """How much of the query's words each page has, outside its template."""
        shares, size = scoring.typed_shares, self._index.size
        if 2 * len(pages) < size:
            postings = postings.of_pages(self._reader.flags(pages))
        counted = scoring.model.counted_fields(scoring.anchors) & ~_IS_TEMPLATE
        cell = postings.spread([span.term * size for span in postings.spans], np.int64) + postings.page
        has = np.zeros((len(shares), size), np.bool_)
        has.ravel()[cell[counted.take(self._index.slots.field(postings.slot))]] = True
        return np.asarray(shares.dot(has.take(pages, axis=1).astype(np.float64)))


def _language_of_query(translation: Array, coverage: Array) -> int:
    """The site's own language, which is 0, unless another has clearly more of the query's words."""
    most = coverage.max()
    if coverage.max(initial=0, where=translation == 0) >= _ENOUGH * most:
        return 0
    return int(np.bincount(translation, coverage == most).argmax())  # in which most pages have them
