"""Measures that ignore direction. Two pages have a tie if either links to the other."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import breadth_first_order, connected_components

from crawler.base.arrays import Array, batches, find, ranges, stable_order
from ranking.graph import Graph, link_graph
from ranking.measures.paths import SEED, average_distance, starting_points

# A small world is at least this much more clustered than a random graph, and at most this much wider.
MORE_CLUSTERED, WIDER = 2, 3
_DISTANCE_SAMPLE = 64  # starting points; each of them measures the way to every page
_BATCH_PAIRS = 2**20


def undirected(size: int, sources: Array, targets: Array) -> Graph:
    return link_graph(size, np.concatenate([sources, targets]), np.concatenate([targets, sources]))


class Ties:
    """Tie `n` joins `first[n]` and `second[n]`, who have `shared[n]` neighbours in common."""

    def __init__(self, graph: Graph) -> None:
        self.size = graph.shape[0]
        self.graph = undirected(self.size, *graph.nonzero())
        self.degree = np.diff(self.graph.indptr).astype(np.int64)
        # Led by its end of lower degree, so that even the front page leads few ties.
        place = np.empty(self.size, np.int64)
        place[stable_order(self.degree)] = np.arange(self.size)
        first, second = np.arange(self.size).repeat(self.degree), self.graph.indices.astype(np.int64)
        leads = place[first] < place[second]
        self.first, self.second = first[leads], second[leads]
        self.shared = self._count_triangles(place)
        self.component_count, self.component = connected_components(self.graph, directed=False)

    def _count_triangles(self, place: Array) -> Array:
        """Look at each two ties that one page leads, and see if a third closes them."""
        count, keys = len(self.first), self.first * self.size + self.second
        later = self.first.searchsorted(self.first, side="right") - np.arange(count) - 1
        shared = np.zeros(count, np.int64)
        for start, stop in batches(later, _BATCH_PAIRS):
            ties, pairs = np.arange(start, stop), later[start:stop]
            one, other = ties.repeat(pairs), ranges(ties + 1, pairs)
            a, b = self.second[one], self.second[other]
            third = find(keys, np.where(place[a] < place[b], a * self.size + b, b * self.size + a))
            closed = third >= 0
            for sides in one, other, third:
                np.add.at(shared, sides[closed], 1)
        return shared

    def clustering(self) -> Array:
        """For each page, the share of its pairs of neighbours that have a tie; 0 with fewer than two."""
        closed = sum(np.bincount(ends, self.shared, self.size) for ends in (self.first, self.second))
        return np.asarray(closed / np.maximum(self.degree * (self.degree - 1), 1))

    def transitivity(self) -> float:
        """The same share, over all pairs of neighbours in the graph."""
        return float(2 * self.shared.sum() / max((self.degree * (self.degree - 1)).sum(), 1))

    def local_bridges(self) -> Array:
        """The ties whose ends have no neighbour in common: the weak ties. Every bridge is one."""
        return np.flatnonzero(self.shared == 0)

    def bridges(self) -> Array:
        """The ties that are the only way between their ends.

        Each tie outside a spanning forest marks both its ends with 64 random bits. The marks in a subtree
        cancel out if no such tie leaves it (and otherwise once in 2^64), and then it hangs by a bridge.
        """
        top, roots = self.size, np.unique(self.component, return_index=True)[1]
        joined = undirected(
            top + 1, np.append(self.first, roots), np.append(self.second, [top] * len(roots)).astype(np.int64)
        )
        order, parent = breadth_first_order(joined, top)
        child = np.where(parent[self.first] == self.second, self.first, self.second)
        in_forest = parent[child] == self.first + self.second - child
        bits = np.random.default_rng(SEED).bit_generator.random_raw(len(child))
        marks = np.zeros(top + 1, np.uint64)
        for ends in self.first, self.second:
            np.bitwise_xor.at(marks, ends[~in_forest], bits[~in_forest])
        below, parents = marks.tolist(), parent.tolist()
        for page in order[:0:-1].tolist():
            below[parents[page]] ^= below[page]
        return np.flatnonzero(in_forest & (np.array(below, np.uint64)[child] == 0))


@dataclass(frozen=True)
class SmallWorld:
    """The largest connected part, beside a random graph with as many pages and ties."""

    pages: int
    clustering: float
    random_clustering: float
    average_distance: float
    random_distance: float
    is_estimate: bool  # the distances come from a sample of starting points
    is_small_world: bool


def small_world(ties: Ties) -> SmallWorld | None:
    """None for a graph without ties."""
    if not len(ties.first):
        return None
    pages = np.flatnonzero(ties.component == np.bincount(ties.component).argmax())
    part = ties.graph[pages][:, pages]
    starts = starting_points(part, _DISTANCE_SAMPLE)
    distance, by_chance = (
        average_distance(graph, starts) or 0.0 for graph in (part, _random_graph(len(pages), part.nnz // 2))
    )
    clustering, density = float(ties.clustering()[pages].mean()), part.nnz / (len(pages) * (len(pages) - 1))
    is_small = clustering >= MORE_CLUSTERED * density and distance <= WIDER * by_chance
    return SmallWorld(
        len(pages), clustering, density, distance, by_chance, len(starts) < len(pages), is_small
    )


def _random_graph(size: int, ties: int) -> Graph:
    """Every set of this many ties is as likely as any other."""
    pairs = np.random.default_rng(SEED).choice(size * (size - 1) // 2, ties, replace=False, shuffle=False)
    before = np.arange(size) * (np.arange(size) - 1) // 2  # the pairs among the pages before each page
    higher = before.searchsorted(pairs, side="right") - 1
    return undirected(size, higher, pairs - before[higher])
