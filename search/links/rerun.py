"""PageRank again, from the stored graph, with another teleport or other trusted pages."""

from typing import NamedTuple

import numpy as np

from crawler.base.arrays import Array, distinct
from ranking.graph import graph_from_rows
from ranking.pagerank import PageRank, Walk, pagerank
from ranking.trust import MENU_WEIGHT
from search.links.named import NamedGraph


class Rerun(NamedTuple):
    graph: NamedGraph
    teleport: float
    trusted: Array | None  # where the walker jumps to; None for anywhere

    @classmethod
    def of(cls, graph: NamedGraph, teleport: float | None, trusted: list[str]) -> "Rerun":
        pages = distinct(np.array([graph.page_named(name) for name in trusted])) if trusted else None
        return cls(graph, graph.teleport if teleport is None else teleport, pages)

    def walk(self) -> Walk:
        return Walk(self.graph.matrix, self.teleport, self.trusted)

    def pagerank(self) -> PageRank:
        return pagerank(self.graph.matrix, self.teleport, self.trusted)

    def trust(self) -> Array | None:
        """As a build with these settings would store it."""
        graph = self.graph
        if not graph.index:
            return None
        weighted = graph_from_rows(graph.starts, graph.targets, np.where(graph.in_menu, MENU_WEIGHT, 1.0))
        trusted = graph.index.ranks.trusted.astype(np.int64) if self.trusted is None else self.trusted
        return pagerank(weighted, self.teleport, trusted).scores
