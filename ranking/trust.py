"""Trust: how much a page's links and anchor text deserve to be believed.

Trust is PageRank whose teleport goes to the trusted pages. That alone starves a link farm that
nobody links to. But one honest link lets some trust in, and a farm that passes it round in circles
holds up to 1 / teleport times as much. So a page's *voice* is also capped by the trust that
reaches it on shortest paths, where no circle can add anything.
"""

from dataclasses import dataclass

import numpy as np

from crawler.arrays import Array, offsets, stable_order
from ranking.graph import Graph, click_depth
from ranking.pagerank import pagerank

MENU_WEIGHT = 0.1  # of an edge made only by navigation links
_KEPT = 0.5  # the part of its inflow that a page keeps; the rest goes on to pages one click deeper
_TYPICAL = 0.6  # the pages with a full voice hold this much of all trust


@dataclass(frozen=True)
class Trust:
    scores: Array  # add up to 1
    voice: Array  # 0 to 1: the weight of the page's anchor text
    standing: Array  # the trust that a page has earned, where 1 is that of a typical trusted page


def trust(graph: Graph, teleport: float, trusted: Array) -> Trust:
    scores = pagerank(graph, teleport, trusted).scores
    direct = _direct_share(graph, trusted)
    others = np.ones(len(scores), np.bool_)
    others[trusted] = len(trusted) == len(scores)
    standing = scores / _typical(scores[others])
    ceiling = direct / _typical(direct[others])
    out = graph.sum(axis=1)
    vouched = graph.T @ (ceiling / np.maximum(out, 1))  # one last step may go in any direction
    return Trust(
        scores, np.minimum(np.minimum(standing, ceiling), 1), np.minimum(standing, ceiling + vouched)
    )


def _direct_share(graph: Graph, trusted: Array) -> Array:
    """Pour trust into the trusted pages and let it run downhill only, one click deeper at a time."""
    size = graph.shape[0]
    depth = click_depth(graph, trusted)
    source = np.arange(size).repeat(np.diff(graph.indptr))
    downhill = np.flatnonzero((depth[source] >= 0) & (depth[graph.indices] > depth[source]))
    downhill = downhill[stable_order(depth[source[downhill]])]
    source, target = source[downhill], graph.indices[downhill]
    share = (1 - _KEPT) * graph.data[downhill] / graph.sum(axis=1)[source]
    inflow = np.zeros(size)
    inflow[trusted] = 1
    bounds = offsets(np.bincount(depth[source])).tolist()
    for level in map(slice, bounds, bounds[1:]):
        np.add.at(inflow, target[level], inflow[source[level]] * share[level])
    return inflow


def _typical(amounts: Array) -> float:
    """A quantile by amount, not by count, so that any number of pages with next to nothing cannot move it."""
    ordered = np.sort(amounts)[::-1]
    if not len(ordered) or not ordered[0]:
        return 1.0
    return float(ordered[np.searchsorted(ordered.cumsum(), _TYPICAL * ordered.sum())])
