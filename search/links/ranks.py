"""The pages with the highest PageRank."""

from dataclasses import dataclass

from crawler.base.arrays import Array
from search.links.named import NamedGraph, leaders


@dataclass(frozen=True)
class RankedPage:
    id: str
    title: str
    url: str
    pagerank: float
    trust: float | None  # an edge list has none
    in_degree: int
    out_degree: int


def top_pages(graph: NamedGraph, limit: int = 10) -> list[RankedPage]:
    return ranked_pages(graph, graph.pagerank, graph.index.ranks.trust if graph.index else None, limit)


def ranked_pages(graph: NamedGraph, pagerank: Array, trust: Array | None, limit: int) -> list[RankedPage]:
    return [
        RankedPage(
            *graph.described(page),
            float(pagerank[page]),
            None if trust is None else float(trust[page]),
            int(graph.in_degree[page]),
            int(graph.out_degree[page]),
        )
        for page in leaders(pagerank, limit)
    ]
