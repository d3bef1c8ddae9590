"""Trust: how much a page's links and anchor text deserve to be believed.

Trust is PageRank whose teleport goes to the trusted pages. That alone starves a link farm that
nobody links to. But one honest link lets some trust in, and a farm that passes it round in circles
holds up to 1 / teleport times as much. So a page's *anchor weight* is also capped by the trust that
reaches it on shortest paths, where no circle can add anything.
"""

from dataclasses import dataclass

import numpy as np

from crawler.base.arrays import Array, offsets, stable_order, starts_run
from ranking.graph import Rows, click_depth, edge_sources, row_sums
from ranking.pagerank import pagerank

MENU_WEIGHT = 0.1  # of an edge made only by navigation links
WEAK_VOTE = 0.5  # for anyone at all using a word for a page, beside the anchor weights of those who do
HOST_VOTES = 4.0  # the most that one host can give a word, if there are others
_PASSED_ON = 0.5  # the part of a page's direct trust that goes on to pages one click deeper
_TYPICAL = 0.7  # links worth a full anchor weight carry this much of all direct trust


@dataclass(frozen=True)
class Trust:
    scores: Array  # add up to 1
    anchor_weight: Array  # 0 to 1: the weight of the page's anchor text
    prior: Array  # for the link term; 1 is what a typical trusted link brings


def trust(graph: Rows, teleport: float, trusted: Array, site: Array) -> Trust:
    """`site` numbers each page's site. One with a trusted page is measured by its own typical link, so
    that a large site does not pale beside a small one.
    """
    scores = pagerank(graph, teleport, trusted).scores
    direct, source, carried = _direct_trust(graph, trusted)
    typical = np.full(int(site.max(initial=0)) + 1, _typical(carried))
    is_trusted = np.isin(site[source], site[trusted])
    order = np.flatnonzero(is_trusted)[stable_order(site[source[is_trusted]])]
    for links in np.split(order, starts_run(site[source[order]]).nonzero()[0])[1:]:
        typical[site[source[links[0]]]] = _typical(carried[links])
    held = scores / scores[trusted].mean()  # on the scale of `direct`
    unit = typical[site]
    anchor_weight = np.minimum(np.minimum(held, direct) / unit, 1)
    return Trust(scores, anchor_weight, np.minimum(held, _vouched(graph, direct)) / unit)


def vouched_trust(graph: Rows, trusted: Array) -> Array:
    """How well the trusted pages vouch for each page, by ways that no farm can multiply."""
    return _vouched(graph, _direct_trust(graph, trusted)[0])


def _vouched(graph: Rows, direct: Array) -> Array:
    """Direct trust, after one last step that may go in any direction."""
    shares = direct / np.maximum(row_sums(graph.indptr, graph.data), 1)
    return direct + np.bincount(graph.indices, graph.data * shares[edge_sources(graph)], len(direct))


def _direct_trust(graph: Rows, trusted: Array) -> tuple[Array, Array, Array]:
    """Pour 1 into each trusted page and let it run downhill only. Also give each link's source and load."""
    size = graph.shape[0]
    depth = click_depth(graph, trusted)
    source = edge_sources(graph)
    downhill = np.flatnonzero((depth[source] >= 0) & (depth[graph.indices] > depth[source]))
    downhill = downhill[stable_order(depth[source[downhill]])]
    source, target = source[downhill], graph.indices[downhill]
    carried = _PASSED_ON * graph.data[downhill] / row_sums(graph.indptr, graph.data)[source]
    inflow = np.zeros(size)
    inflow[trusted] = 1
    bounds = offsets(np.bincount(depth[source])).tolist()
    for level in map(slice, bounds, bounds[1:]):
        carried[level] *= inflow[source[level]]
        np.add.at(inflow, target[level], carried[level])
    return inflow, source, carried


def _typical(amounts: Array) -> float:
    """A quantile by amount, not by count, so that any number of links with next to nothing cannot move it."""
    if not amounts.any():
        return 1.0
    ordered = np.sort(amounts)[::-1]
    return float(ordered[np.searchsorted(ordered.cumsum(), _TYPICAL * ordered.sum())])
