"""Regroups links by their target, and weighs what they say.

An *anchor* is one text that links to one page or section, together with all the pages that use it.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from crawler.base.arrays import Array, changes, distinct, narrow, offsets, ranges
from crawler.base.textstore import text_store
from crawler.store.records import FRAGMENT, NAVIGATION

if TYPE_CHECKING:
    from crawler.site.site import Site

# What it is worth that anyone at all uses a word for a page, beside the voices of those who do.
WEAK_VOTE = 0.5

# Link texts that say nothing about their target.
_GENERIC = frozenset(
    "here|click here|see here|this|this page|this link|link|more|read more|learn more|see more|continue|"
    "continue reading|details|next|next page|prev|previous|previous page|back|go back|up|top".split("|")
)


def anchor_columns(site: "Site") -> dict[str, Array]:
    """The anchors of every page, in the order of the pages."""
    links, shift = site.links, np.uint64(len(site).bit_length())
    key = links.target.astype(np.uint64) << (np.uint64(64) - shift) | links.label >> shift
    order = key.argsort()
    first = changes(key[order])
    examples = order[first]
    in_menu = links.flags[order] & NAVIGATION > 0
    uses = np.sort((first.cumsum() - 1) << 32 | links.source[order].astype(np.int64) << 1 | in_menu)
    uses = uses[changes(uses >> 1)]  # a page that has the link in its prose too counts as prose
    page_anchors = offsets(np.bincount(links.target[examples], minlength=len(site)))
    sizes: list[Array] = [np.zeros(0, np.int64)]

    def measured(pieces: Iterator[str]) -> Iterator[str]:
        for piece in pieces:
            ends = np.flatnonzero(np.frombuffer(piece.encode("ascii", "replace"), np.uint8) == 0)
            sizes.append(np.diff(ends, prepend=-1))
            yield piece

    return text_store("anchor.labels", measured(site.labels(links.label_number[examples]))) | {
        "page.labels": narrow(offsets(np.concatenate(sizes))[page_anchors]),
        "page.anchors": narrow(page_anchors),
        "anchor.uses": narrow(offsets(np.bincount(uses >> 32, minlength=len(examples)))),
        "use.source": narrow(uses & 0xFFFFFFFF),  # twice the page, plus one if it is navigation there
    }


def read_label(label: str) -> tuple[str, str]:
    """An anchor's text, empty if it is only filler such as "click here", and its fragment."""
    text, _, fragment = label.partition(FRAGMENT)
    plain = text.strip(" .…:«»‹›<>←→[]").lower()
    return "" if plain in _GENERIC and not (fragment and fragment.endswith(plain)) else text, fragment


def votes(groups: Array, anchors: Array, uses: Array, sources: Array, voice: Array) -> Array:
    """The votes of each group of anchors; `groups[i]`, in order from 0, has `anchors[i]` as a member.

    A page votes once in a group, with the weight of its voice; a menu has no voice. Numbers alone
    count for nothing, so all the pages of a link farm add up to the one weak vote that any link earns.
    """
    if not len(groups):
        return np.zeros(0)
    nobody = len(voice) - 1
    counts = uses[anchors + 1] - uses[anchors]
    source = sources[ranges(uses[anchors], counts)].astype(np.int64)
    voters = distinct(groups.repeat(counts) << 32 | np.where(source & 1, nobody, source >> 1))
    return np.bincount(voters >> 32, voice[voters & 0xFFFFFFFF]) + WEAK_VOTE
