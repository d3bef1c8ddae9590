"""Measures that need the shortest paths from every page. Large graphs get them from a sample of pages."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse.csgraph import dijkstra

from crawler.base.arrays import Array, offsets, stable_order
from ranking.graph import Graph

SEED = 0
EXACT_WORK = 40_000_000  # pages × (pages + edges), up to which every page is a starting point
_LEAST_SAMPLE = 32
_BATCH_WORK = 2**22


def starting_points(graph: Graph, most: int | None = None) -> Array:
    """Every page if that is affordable, or else a sample (of at most `most`) that is the same every time."""
    size = graph.shape[0]
    count = max(EXACT_WORK // max(size + graph.nnz, 1), _LEAST_SAMPLE)
    if count >= size:
        return np.arange(size)
    return np.random.default_rng(SEED).choice(size, min(count, most or count), replace=False)


def average_distance(graph: Graph, starts: Array) -> float | None:
    """The mean length of a shortest path from `starts` to another page; None if there is no such path."""
    total = pairs = 0
    for _, distances in _distances(graph, starts):
        total += int(distances.sum(where=distances > 0))
        pairs += int(np.count_nonzero(distances > 0))
    return total / pairs if pairs else None


def betweenness(graph: Graph, starts: Array) -> Array:
    """For each page, its share of the shortest paths between two others, averaged over all ordered pairs.

    This is Brandes's algorithm, run for a batch of starting points at once and a distance at a time.
    """
    size = graph.shape[0]
    sources, targets = np.arange(size).repeat(np.diff(graph.indptr)), graph.indices
    total = np.zeros(size)
    for batch, distances in _distances(graph, starts):
        # Each starting point gets its own copy of the pages, with the edges that lie on its shortest paths.
        copy, edge = np.nonzero(distances.take(sources, axis=1) + 1 == distances.take(targets, axis=1))
        near, far = copy * size + sources[edge], copy * size + targets[edge]
        level = distances.take(near)
        order, bounds = stable_order(level), offsets(np.bincount(level)).tolist()
        near, far, levels = near[order], far[order], list(map(slice, bounds, bounds[1:]))
        origins = np.arange(len(batch)) * size + batch
        paths = np.full(distances.size, -np.inf)  # as logarithms: the counts can double with every click
        paths[origins] = 0
        for step in levels:
            np.logaddexp.at(paths, far[step], paths[near[step]])
        share, through = np.exp(paths[near] - paths[far]), np.zeros(distances.size)
        for step in reversed(levels):
            np.add.at(through, near[step], share[step] * (1 + through[far[step]]))
        through[origins] = 0
        total += through.reshape(-1, size).sum(axis=0)
    # A page's paths are sampled from the starting points other than itself.
    others = len(starts) - np.bincount(starts, minlength=size)
    return np.asarray(total / np.maximum(others * (size - 2), 1))


def _distances(graph: Graph, starts: Array) -> Iterator[tuple[Array, Array]]:
    """Batches of starting points, each with its distances. Out of reach is -2: no neighbour of 0."""
    count = _BATCH_WORK // (graph.shape[0] + graph.nnz + 1) + 1
    for first in range(0, len(starts), count):
        batch = starts[first : first + count]
        distances = dijkstra(graph, indices=batch, unweighted=True)
        yield batch, np.where(np.isinf(distances), -2, distances).astype(np.int32)
