"""The part of the link score that depends on the query: being linked from its other best pages.

A page that only mentions a subject tends to link to the page that is about it.
"""

import numpy as np

from crawler.base.arrays import Array, best, ranges
from indexer.read.index import Index
from search.scoring.model import Scoring

CITING = 10  # pages whose links count


class Citations:
    def __init__(self, index: Index) -> None:
        self._bounds, self._targets, self._in_menu = (
            index.edges.page_edges,
            index.edges.target,
            index.edges.in_menu,
        )
        self._trust = index.ranks.trust

    def scores(self, pages: Array, scores: Array, scoring: Scoring) -> Array:
        """What each of these pages, which are in order and have these scores, earns from the others."""
        if not scoring.pagerank:
            return np.zeros(len(pages))
        citing = best(scores, CITING)
        sources, top = pages.take(citing), scores[citing[0]]
        starts = self._bounds.take(sources).astype(np.int64)
        counts = (self._bounds.take(sources + 1) - starts) * (self._trust.take(sources) > 0)
        edges = ranges(starts, counts)
        targets = self._targets.take(edges)
        places = pages.searchsorted(targets)
        cites = ((pages.take(places, mode="clip") == targets) & ~self._in_menu.take(edges)).nonzero()[0]
        weight = ((scores.take(citing) / top) ** 3).repeat(counts)
        received = np.bincount(places.take(cites), weight.take(cites), len(pages))
        earned: Array = received / (received + 1) * (scoring.weights.cited * top)
        return earned
