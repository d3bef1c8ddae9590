"""The link graph as a sparse matrix."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from crawler.base.arrays import Array, distinct, offsets, ranges, stable_order, starts_run

# A square `scipy.sparse.csr_array`: row i holds the pages that page i links to.
Graph: TypeAlias = Any


class Rows(NamedTuple):
    """As much of a `Graph` as ranking needs. SciPy is slower to load than a small site is to read."""

    indptr: Array
    indices: Array
    data: Array

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.indptr) - 1, len(self.indptr) - 1


def link_graph(size: int, sources: Array, targets: Array) -> Graph:
    """One edge of weight 1 for each pair of linked pages. A link from a page to itself is no edge."""
    return graph_from_rows(*link_rows(size, sources, targets))


def link_rows(
    size: int, sources: Array, targets: Array, weak: Array | None = None, weak_weight: float = 1.0
) -> Rows:
    """As `link_graph`. An edge whose links are all `weak` gets `weak_weight` instead."""
    starts, columns, is_weak = edge_rows(size, sources, targets, weak)
    return Rows(starts, columns.astype(np.int32), np.where(is_weak, weak_weight, 1.0))


def edge_rows(
    size: int, sources: Array, targets: Array, weak: Array | None = None
) -> tuple[Array, Array, Array]:
    """Where each page's edges start, their targets, and which of them are made of `weak` links alone."""
    keys = (sources.astype(np.int64) * size + targets) << 1
    if weak is not None:
        keys |= weak
    keys = np.sort(keys[sources != targets])
    keys = keys[starts_run(keys >> 1)]
    rows, columns = np.divmod(keys >> 1, max(size, 1))
    return offsets(np.bincount(rows, minlength=size)), columns, keys & 1 > 0


def graph_from_rows(starts: Array, targets: Array, weights: Array | None = None) -> Graph:
    from scipy.sparse import csr_array

    size = len(starts) - 1
    integer = np.int32 if len(targets) < 2**31 else np.int64
    weights = np.ones(len(targets)) if weights is None else weights
    return csr_array(
        (weights, targets.astype(integer, copy=False), starts.astype(integer)), shape=(size, size)
    )


def edge_sources(graph: Rows) -> Array:
    return np.arange(graph.shape[0]).repeat(np.diff(graph.indptr))


def row_sums(bounds: Array, values: Array) -> Array:
    """The sum of the values between each two bounds. NumPy adds in pairs, which loses next to nothing."""
    sums, filled = np.zeros(len(bounds) - 1), np.flatnonzero(bounds[1:] > bounds[:-1])
    sums[filled] = np.add.reduceat(values, bounds[filled])
    return sums


def transposed(graph: Rows) -> Rows:
    order = stable_order(graph.indices)
    starts = offsets(np.bincount(graph.indices, minlength=graph.shape[0]))
    return Rows(starts, edge_sources(graph).take(order), graph.data.take(order))


def click_depth(graph: Rows, starts: Array) -> Array:
    """The fewest links from any of `starts` to each page, or -1 where there is no way."""
    depth = np.full(graph.shape[0], -1)
    front, clicks = starts, 0
    while len(front):
        depth[front] = clicks
        reached = graph.indices[ranges(graph.indptr[front], graph.indptr[front + 1] - graph.indptr[front])]
        front, clicks = distinct(reached[depth[reached] < 0]), clicks + 1
    return depth
