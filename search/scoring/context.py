"""Link context: the words around a link describe its target."""

from typing import NamedTuple

import numpy as np

from crawler.base.arrays import Array, ranges
from indexer.format.fields import Field, field_flags
from indexer.read.index import Index
from search.scoring.model import Scoring
from search.scoring.occurrences import Occurrences, saturated, tally
from search.weights import CONTEXT_WORDS, CREDIT_HALF, HALF

_DESCRIBES = field_flags(Field.HEADING, Field.BODY, Field.LISTING)
_CENTRAL = CONTEXT_WORDS / (CONTEXT_WORDS + np.arange(256))  # by distance from the middle


class ScoredLinks(NamedTuple):
    """The links among a few pages."""

    context: Array  # a number in `Contexts`
    target: Array  # a place among those pages
    score: Array  # from 0 to 1


def link_credit(index: Index, pages: Array) -> Array:
    """How far the links of these pages count, from 0 to 1."""
    weight = index.ranks.anchor_weight.take(pages).astype(np.float64)
    return weight / (weight + CREDIT_HALF)


def scored_links(
    index: Index, pages: Array, flags: Array, found: Occurrences, scoring: Scoring
) -> ScoredLinks:
    """How much of the query stands around each link, times the credit of the page that it is on.

    `flags` mark the `pages` among all others.
    """
    contexts = index.contexts
    firsts = contexts.page_contexts.take(pages).astype(np.int64)
    counts = contexts.page_contexts.take(pages + 1) - firsts
    links = ranges(firsts, counts)
    among = flags.take(contexts.target.take(links)).nonzero()[0]
    links = links.take(among)
    source = np.arange(len(pages)).repeat(counts).take(among)
    start = np.add(
        index.positions.page_starts.take(pages).take(source), contexts.start.take(links), dtype=np.int64
    )
    size, low = contexts.size.take(links), found.position.searchsorted(start)
    sizes = found.position.searchsorted(start + size) - low
    near, link = ranges(low, sizes), np.arange(len(links)).repeat(sizes)
    counted = found.weight.take(near) * _DESCRIBES.take(found.field.take(near))
    counted *= _CENTRAL.take(abs(found.position.take(near) - (start + size // 2).take(link)))
    tf = tally(link, len(links), found.term.take(near), counted, scoring)
    score = saturated(tf, HALF, scoring) * link_credit(index, pages.take(source))
    return ScoredLinks(links, pages.searchsorted(contexts.target.take(links)), score)
