"""The part of the link score that depends on the query: being linked from its other best pages.

A page that only mentions a subject tends to link to the page that is about it.
"""

import numpy as np

from crawler.base.arrays import Array, best, ranges
from indexer.read.index import Index
from search.weights import CITING_PAGES, CREDIT_HALF


def link_credit(index: Index, pages: Array) -> Array:
    """How far the links of these pages count, from 0 to 1."""
    weight = index.ranks.anchor_weight.take(pages).astype(np.float64)
    return weight / (weight + CREDIT_HALF)


def citations(index: Index, pages: Array, scores: Array, credit: Array) -> Array:
    """From 0 to 1, for each of these pages, which are in order and have these scores."""
    edges, citing = index.edges, best(scores * (credit > 0), CITING_PAGES)
    sources, scores = pages.take(citing), scores.take(citing)
    starts = edges.page_edges.take(sources).astype(np.int64)
    counts = edges.page_edges.take(sources + 1) - starts
    links = ranges(starts, counts)
    targets = edges.target.take(links)
    places = pages.searchsorted(targets)
    cites = ((pages.take(places, mode="clip") == targets) & ~edges.in_menu.take(links)).nonzero()[0]
    weight = ((scores / (scores[0] or 1)) ** 3 * credit.take(citing)).repeat(counts)
    received = np.bincount(places.take(cites), weight.take(cites), len(pages))
    return received / (received + 1)
