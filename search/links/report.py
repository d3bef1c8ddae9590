"""The report on a whole link graph, and one page's place in it."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar

import numpy as np
from scipy.sparse.csgraph import connected_components

from crawler.base.arrays import Array
from ranking.graph import click_depth
from ranking.measures.paths import betweenness, starting_points
from ranking.measures.ties import SmallWorld, Ties, small_world
from search.links.degrees import Distribution, in_degree_distribution
from search.links.named import NamedGraph, leaders

Item = TypeVar("Item")


@dataclass(frozen=True)
class Listing(Generic[Item]):
    count: int
    first: list[Item]


@dataclass(frozen=True)
class Scored:
    id: str
    value: float


@dataclass(frozen=True)
class Degrees:
    mean: float
    median: float
    highest: list[Scored]


@dataclass(frozen=True)
class MissingTarget:
    target: str
    sources: Listing[str]


@dataclass(frozen=True)
class Component:
    pages: int
    id: str  # of its page with the highest PageRank


@dataclass(frozen=True)
class ClickDepth:
    entries: Listing[str]
    pages: list[int]  # at each depth, from 0
    unreachable: Listing[str]


@dataclass(frozen=True)
class Betweenness:
    is_estimate: bool
    starting_points: int
    highest: list[Scored]


@dataclass(frozen=True)
class Undirected:
    ties: int
    components: int
    average_clustering: float
    transitivity: float
    small_world: SmallWorld | None
    bridges: Listing[tuple[str, str]]
    local_bridges: Listing[tuple[str, str]]  # the bridges are among them, and come last


@dataclass(frozen=True)
class GraphReport:
    pages: int
    edges: int
    menu_edges: int
    in_degree: Degrees
    out_degree: Degrees
    dead_ends: Listing[str]
    orphans: Listing[str]
    broken_links: Listing[MissingTarget]
    strong_components: Listing[Component]
    click_depth: ClickDepth | None  # None without entry pages
    betweenness: Betweenness
    undirected: Undirected
    distribution: Distribution


@dataclass(frozen=True)
class Position:
    click_depth: int | None  # None if no entry page leads here
    strong_component: int  # its number of pages
    betweenness: float
    betweenness_is_estimate: bool
    clustering: float
    broken_links: Listing[str]


class Structure:
    """A graph's measures, each worked out when it is first needed. Lists hold `limit` items at most."""

    def __init__(self, graph: NamedGraph, limit: int = 10) -> None:
        self.graph, self.limit = graph, limit
        self._starts = starting_points(graph.matrix)
        self._is_sampled = len(self._starts) < graph.size
        self._depth = click_depth(graph.matrix, graph.entries)
        self._component: Array = connected_components(graph.matrix, connection="strong")[1]
        self._broken = sorted(set(graph.index.broken_links())) if graph.index else []

    @cached_property
    def _betweenness(self) -> Array:
        return betweenness(self.graph.matrix, self._starts)

    @cached_property
    def _ties(self) -> Ties:
        return Ties(self.graph.matrix)

    def report(self) -> GraphReport:
        graph = self.graph
        return GraphReport(
            graph.size,
            len(graph.targets),
            int(graph.in_menu.sum()),
            self._degrees(graph.in_degree),
            self._degrees(graph.out_degree),
            self._pages(np.flatnonzero(graph.out_degree == 0)),
            self._pages(np.flatnonzero(graph.in_degree == 0)),
            self._broken_links(),
            self._strong_components(),
            self._click_depth(),
            Betweenness(self._is_sampled, len(self._starts), self._highest(self._betweenness)),
            self._undirected(),
            in_degree_distribution(graph),
        )

    def position(self, page: int) -> Position:
        broken = [target for source, target in self._broken if source == page]
        return Position(
            int(self._depth[page]) if self._depth[page] >= 0 else None,
            int(np.count_nonzero(self._component == self._component[page])),
            float(self._betweenness[page]),
            self._is_sampled,
            float(self._ties.clustering()[page]),
            Listing(len(broken), broken[: self.limit]),
        )

    def _listing(self, importance: Array | Sequence[int], item: Callable[[int], Item]) -> Listing[Item]:
        return Listing(len(importance), list(map(item, leaders(np.asarray(importance, float), self.limit))))

    def _pages(self, pages: Array) -> Listing[str]:
        return self._listing(self.graph.pagerank[pages], lambda place: self.graph.ids[pages[place]])

    def _highest(self, values: Array) -> list[Scored]:
        pages = leaders(values, self.limit)
        return [Scored(self.graph.ids[page], values[page].item()) for page in pages if values[page]]

    def _degrees(self, degrees: Array) -> Degrees:
        if not len(degrees):
            return Degrees(0.0, 0.0, [])
        return Degrees(float(degrees.mean()), float(np.median(degrees)), self._highest(degrees))

    def _broken_links(self) -> Listing[MissingTarget]:
        sources = defaultdict(list)
        for page, target in self._broken:
            sources[target].append(page)
        targets = sorted(sources)
        return self._listing(
            [len(sources[target]) for target in targets],
            lambda place: MissingTarget(targets[place], self._pages(np.array(sources[targets[place]]))),
        )

    def _strong_components(self) -> Listing[Component]:
        by_rank = np.array(leaders(self.graph.pagerank, self.graph.size), np.int64)
        best = by_rank[np.sort(np.unique(self._component[by_rank], return_index=True)[1])]
        sizes = np.bincount(self._component)[self._component[best]]
        return self._listing(sizes, lambda place: Component(int(sizes[place]), self.graph.ids[best[place]]))

    def _click_depth(self) -> ClickDepth | None:
        if not len(self.graph.entries):
            return None
        levels = np.bincount(self._depth[self._depth >= 0]).tolist()
        return ClickDepth(
            self._pages(self.graph.entries), levels, self._pages(np.flatnonzero(self._depth < 0))
        )

    def _undirected(self) -> Undirected:
        ties, ids = self._ties, self.graph.ids
        bridges, ends = ties.bridges(), np.sort([ties.first, ties.second], axis=0)
        # A tie matters more when even its lesser end has many others.
        importance = ties.degree[ties.first]
        importance[bridges] -= ties.size

        def listed(chosen: Array) -> Listing[tuple[str, str]]:
            one, other = ends[:, chosen]
            return self._listing(importance[chosen], lambda place: (ids[one[place]], ids[other[place]]))

        return Undirected(
            len(ties.first),
            int(ties.component_count),
            float(ties.clustering().sum() / max(ties.size, 1)),
            ties.transitivity(),
            small_world(ties),
            listed(bridges),
            listed(ties.local_bridges()),
        )
