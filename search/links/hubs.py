"""Hubs and authorities, of the whole graph or of the pages around a query."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from crawler.base.arrays import Array
from ranking.hits import Edges, base_set, hits
from search.links.named import NamedGraph, leaders
from search.results import Results

if TYPE_CHECKING:
    from search.engine import Engine

ROOT_PAGES = 30
_NEGLIGIBLE = 1e-9  # what is left of a score that tends to 0


class Subgraph(NamedTuple):
    """What HITS runs on."""

    graph: NamedGraph
    pages: Array  # the page of `graph` that each number in `edges` stands for
    edges: Edges
    skips_menus: bool
    results: Results | None = None  # of the query, if there is one


@dataclass(frozen=True)
class HitsPage:
    id: str
    title: str
    url: str
    hub: float
    authority: float


@dataclass(frozen=True)
class HubsAndAuthorities:
    iterations: int
    converged: bool
    corrected: str | None  # the query, if it had typos
    unmatched_filters: list[str]  # of the query, that no page passes
    root: int | None  # pages that the query found
    base: int  # pages scored
    links: int  # between them
    pages: list[HitsPage]  # the best by either score, in order of authority
    authorities: list[HitsPage]  # none that scores 0, and none at all without links
    hubs: list[HitsPage]


def whole_graph(graph: NamedGraph, menus: bool = False) -> Subgraph:
    """Links that only menus make are left out, unless they are asked for or there are no others."""
    skips = not menus and 0 < graph.in_menu.sum() < len(graph.in_menu)
    kept = ~graph.in_menu if skips else slice(None)
    edges = Edges(graph.size, graph.sources[kept], graph.targets[kept])
    return Subgraph(graph, np.arange(graph.size), edges, bool(skips))


def around_query(
    graph: NamedGraph, engine: "Engine", query: str, menus: bool = False, correct: bool = True
) -> Subgraph:
    """The query's best pages and their neighbours. `graph` must be of the engine's index."""
    results = engine.search(query, ROOT_PAGES, correct=correct, snippets=False)
    root = np.array([engine.index.page_of(hit.id) for hit in results.hits], np.int64)
    scores = np.array([hit.score for hit in results.hits])
    # A query of filters alone may score nothing.
    relevance = scores / scores[0] if scores.any() else np.ones(len(root))
    whole = whole_graph(graph, menus)
    return Subgraph(graph, *base_set(whole.edges, root, relevance), whole.skips_menus, results)


def hubs_and_authorities(subgraph: Subgraph, limit: int = 10) -> HubsAndAuthorities:
    graph, pages, edges, _, results = subgraph
    last = hits(edges)

    def listed(places: list[int]) -> list[HitsPage]:
        return [
            HitsPage(*graph.described(int(pages[at])), float(last.hubs[at]), float(last.authorities[at]))
            for at in places
        ]

    def best_by(scores: Array) -> list[HitsPage]:
        return listed(
            [at for at in leaders(scores, limit) if scores[at] > _NEGLIGIBLE and len(edges.sources)]
        )

    either = np.sort(np.array(leaders(np.maximum(last.authorities, last.hubs), limit), np.int64))
    return HubsAndAuthorities(
        last.number,
        last.is_settled,
        results.corrected if results else None,
        results.unmatched_filters if results else [],
        len(results.hits) if results else None,
        edges.size,
        len(edges.sources),
        listed(either[leaders(last.authorities[either], limit)].tolist()),
        best_by(last.authorities),
        best_by(last.hubs),
    )
