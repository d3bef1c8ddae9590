"""Regroups links by their target, and weighs what they say."""

import numpy as np

from crawler.base.arrays import Array, changes, distinct, offsets
from crawler.site.site import Site
from crawler.store.records import NAVIGATION
from indexer.format.links import Anchors

# What it is worth that anyone at all uses a word for a page, beside the weights of those who do.
WEAK_VOTE = 0.5


def anchor_columns(site: Site) -> Anchors:
    """The anchors of every page, in the order of the pages."""
    links, shift = site.links, np.uint64(len(site).bit_length())
    key = links.target.astype(np.uint64) << (np.uint64(64) - shift) | links.label >> shift
    order = key.argsort()
    first = changes(key[order])
    examples = order[first]
    return Anchors.of(
        offsets(np.bincount(links.target[examples], minlength=len(site))),
        site.labels(links.label_number[examples]),
        first.cumsum() - 1,
        links.source[order],
        links.flags[order] & NAVIGATION > 0,
    )


def votes(groups: Array, members: Array, anchors: Anchors, anchor_weight: Array) -> Array:
    """The votes of each group of anchors; `groups[i]`, in order from 0, has the anchor `members[i]`.

    A page votes once in a group, with its anchor weight; a menu has none. Numbers alone count for
    nothing, so all the pages of a link farm add up to the one weak vote that any link earns.
    """
    if not len(groups):
        return np.zeros(0)
    nobody = len(anchor_weight) - 1
    counts, source, in_menu = anchors.users(members)
    voters = distinct(groups.repeat(counts) << 32 | np.where(in_menu, nobody, source))
    return np.bincount(voters >> 32, anchor_weight[voters & 0xFFFFFFFF]) + WEAK_VOTE
