"""Regroups links by their target, and weighs what they say."""

import numpy as np

from crawler.base.arrays import Array, distinct, narrow, offsets, renumbered, run_numbers, starts_run
from crawler.site.site import Site
from crawler.store.records import NAVIGATION
from indexer.format.columns import View, array
from indexer.format.fields import vote_bytes
from indexer.format.links import Anchors
from indexer.write.plan import Plan
from ranking.scores import LinkScores
from ranking.trust import HOST_VOTES, WEAK_VOTE

_RIVAL_PAGES = 3  # of a host, that trust reaches


class Voters(View):
    """An entry for each page, and a last one for links from no page in particular."""

    weight: Array = array("voter.weight")
    host: Array = array("voter.host")  # empty if no host has a rival


def voters(site: Site, scores: LinkScores) -> Voters:
    host = site.hosts[1]
    rivals = np.count_nonzero(np.bincount(host[scores.prior > 0]) >= _RIVAL_PAGES)
    return Voters(
        weight=np.append(scores.anchor_weight, 0), host=np.append(host, 0) if rivals > 1 else host[:0]
    )


def anchor_columns(site: Site) -> Anchors:
    """The anchors of every page, in the order of the pages."""
    examples, anchor, source, in_menu = _regrouped(site)
    page_anchors = offsets(np.bincount(site.links.target[examples], minlength=len(site)))
    return Anchors.of(page_anchors, site.labels(site.links.label[examples]), anchor, source, in_menu)


def _regrouped(site: Site) -> tuple[Array, Array, Array, Array]:
    """One link of each anchor; and for every link its anchor, its source, and whether it is in a menu."""
    links, shift = site.links, np.uint64(len(site).bit_length())
    key = site.resolved.label_digests[links.label] >> shift
    key |= links.target.astype(np.uint64) << (np.uint64(64) - shift)
    order = key.argsort()
    first = starts_run(key[order])
    return order[first], narrow(run_numbers(first)), links.source[order], links.flags[order] & NAVIGATION > 0


def votes(sizes: Array, members: Array, plan: Plan) -> Array:
    """The votes of groups of anchors, as `vote_bytes` has them. Each group has the next so many `members`.

    A page votes once in a group, with its anchor weight; a menu has none. Numbers alone count for
    nothing, so all the pages of a link farm add up to the one weak vote that any link earns. Where
    hosts compete, each has only so many votes, however large it is.
    """
    if not len(sizes):
        return np.zeros(0, np.uint8)
    groups, voters = np.arange(len(sizes)).repeat(sizes), Voters.read(plan.file)
    nobody = len(voters.weight) - 1
    counts, source, in_menu = plan.anchors.users(members)
    ballots = distinct(groups.repeat(counts) << 32 | np.where(in_menu, nobody, source))
    group, source = ballots >> 32, ballots & 0xFFFFFFFF
    weight = voters.weight.take(source)
    if len(voters.host):
        blocs, bloc = renumbered(group << 32 | voters.host.take(source))
        group, weight = blocs >> 32, np.minimum(np.bincount(bloc, weight), HOST_VOTES)
    return vote_bytes(np.bincount(group, weight) + WEAK_VOTE)


def own_votes(anchors: Array, plan: Plan) -> Array:
    """Those of each anchor by itself."""
    return votes(np.ones(len(anchors), np.int64), anchors, plan)
