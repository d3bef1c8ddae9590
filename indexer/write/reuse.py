"""Finds the pages whose postings a refresh can take over from the old index.

Those are the pages that have the same folded document as before, and the same votes for each of its anchors.
"""

import unicodedata
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
from xxhash import xxh3_64_intdigest

from crawler.base.arrayfile import ArrayFile
from crawler.base.arrays import Array, containing, digests, distinct
from crawler.base.version import __version__
from crawler.base.workers import Workers
from crawler.site.survey import Survey
from indexer.format.documents import Origins, Positions, Units
from indexer.format.links import Anchors
from indexer.format.terms import PostingLists, Slots
from indexer.write.anchors import own_votes, votes
from indexer.write.contexts import PlacedLinks
from indexer.write.merge import LEFT_BEHIND
from indexer.write.plan import Plan

_POSTINGS_AT_ONCE = 2**21
# A page must be retracted exactly as it was inverted, so nothing is taken over from another version.
_INVERTER = f"{__version__} {unicodedata.unidata_version}"


def origins(survey: Survey, anchors: Anchors, links: PlacedLinks, languages: list[str]) -> Origins:
    """The digest must cover all that `Documents` and `contexts` read of a page. Its id is no part of that."""
    site, lines = survey.site, survey.lines
    ingredients = np.stack(
        [
            site.catalog.numbers("wording", np.uint64)[site.records],
            _digests(lines.role, lines.page_lines),
            survey.is_feed.astype(np.uint64),
            digests(f"{language} {_INVERTER}" for language in languages),
            digests(anchors.labels.read(*own) for own in pairwise(anchors.page_labels.tolist())),
            _digests(links.offset, links.page_links),
        ],
        axis=1,
    )
    digest = np.fromiter(map(xxh3_64_intdigest, ingredients), np.uint64)
    return Origins(digest=digest, page_lines=lines.page_lines, roles=lines.role)


def _digests(column: Array, bounds: Array) -> Array:
    data = column.data
    return np.array([xxh3_64_intdigest(data[a:b]) for a, b in pairwise(bounds.tolist())], np.uint64)


@dataclass(frozen=True)
class _Recount:
    old: Path
    plan: Path
    heir: Array
    share: tuple[int, int]  # which task of how many


def heirs(old: Path, plan: Path, workers: Workers) -> tuple[Array, Array]:
    """For each page of the old index, the planned page with the same document, or `LEFT_BEHIND`.

    Also gives the old pages that have one, but with other votes.
    """
    index = ArrayFile(old)
    was, now = Origins.read(index).digest, Plan(plan).origins.digest
    _, old_pages, new_pages = np.intersect1d(was, now, return_indices=True)
    heir = np.full(len(was), LEFT_BEHIND, np.int32)
    heir[old_pages] = new_pages
    shares = len(PostingLists.read(index).slot) // _POSTINGS_AT_ONCE + 1
    tasks = [_Recount(old, plan, heir, (share, shares)) for share in range(shares)]
    return heir, distinct(np.concatenate(list(workers.map("recounting", _outvoted, tasks))))


def _outvoted(task: _Recount) -> Array:
    """The old pages for which a share of the anchors, or of the postings, would now have other votes."""
    index, plan, heir = ArrayFile(task.old), Plan(task.plan), task.heir
    lists, units, slots = PostingLists.read(index), Units.read(index), Slots(len(heir))
    # A page's anchors are its last units, so this leads from one of those to the anchor that it is now.
    to_anchor = plan.anchors.page_anchors[heir + 1].astype(np.int64) - units.page_units[1:]

    unit = _voted(units.votes, *task.share)
    page = containing(units.page_units, unit)
    unit, page = unit[heir[page] != LEFT_BEHIND], page[heir[page] != LEFT_BEHIND]
    by_anchors = page[own_votes(unit + to_anchor[page], plan) != units.votes[unit]]

    place = _voted(lists.votes, *task.share)
    page = slots.page(lists.slot[place].astype(np.int64))
    place, page = place[heir[page] != LEFT_BEHIND], page[heir[page] != LEFT_BEHIND]
    count = lists.counts_at(place).astype(np.int64)
    unit = containing(
        units.starts, Positions.read(index).of_postings(page, lists.starts_at(place), count, count)
    )
    by_words = page[votes(count, unit + to_anchor[page].repeat(count), plan) != lists.votes[place]]
    return np.concatenate([by_anchors, by_words])


def _voted(column: Array, share: int, shares: int) -> Array:
    """The places, within a share of the column, that have any votes: those of anchors."""
    start, stop = len(column) * share // shares, len(column) * (share + 1) // shares
    return start + np.flatnonzero(column[start:stop])
