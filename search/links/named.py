"""A link graph whose pages have names, from an index or from an edge list."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from crawler.base.arrays import Array, best
from crawler.base.errors import InlinkError
from indexer.read.index import Index
from ranking.graph import Graph, edge_rows, graph_from_rows
from ranking.teleport import DEFAULT_TELEPORT


@dataclass(frozen=True, eq=False)
class NamedGraph:
    """Pages are numbers; page `n` links to `targets[starts[n] : starts[n + 1]]`."""

    ids: Sequence[str]
    starts: Array
    targets: Array
    entries: Array  # where a visitor starts; none if that is not known
    index: Index | None = None

    @classmethod
    def of_index(cls, index: Index) -> "NamedGraph":
        trusted = index.ranks.trusted.astype(np.int64)
        entries = trusted[:0] if len(trusted) == index.size > 1 else trusted
        starts, targets = index.edges.page_edges.astype(np.int64), index.edges.target.astype(np.int64)
        return cls(index.ids, starts, targets, entries, index)

    @classmethod
    def of_edge_list(cls, path: Path) -> "NamedGraph":
        from search.links.edgelist import read_edge_list  # its decoder is slow to load

        names, sources, targets, first = read_edge_list(path)
        starts, targets, _ = edge_rows(len(names), sources, targets)
        return cls(names, starts, targets, np.array([] if first is None else [first], np.int64))

    @property
    def size(self) -> int:
        return len(self.ids)

    @property
    def teleport(self) -> float:
        """The one that `pagerank` was computed with."""
        return self.index.manifest.settings.teleport if self.index else DEFAULT_TELEPORT

    @cached_property
    def sources(self) -> Array:
        return np.arange(self.size).repeat(self.out_degree)

    @cached_property
    def out_degree(self) -> Array:
        return np.diff(self.starts)

    @cached_property
    def in_degree(self) -> Array:
        return np.bincount(self.targets, minlength=self.size)

    @cached_property
    def in_menu(self) -> Array:
        """For each edge, whether only menus and templates make it."""
        return self.index.edges.in_menu if self.index else np.zeros(len(self.targets), np.bool_)

    @cached_property
    def matrix(self) -> Graph:
        return graph_from_rows(self.starts, self.targets)

    @cached_property
    def pagerank(self) -> Array:
        if self.index:
            return self.index.ranks.pagerank
        from ranking.pagerank import pagerank

        return pagerank(self.matrix, self.teleport).scores

    def page_named(self, name: str) -> int:
        if self.index:
            return self.index.page_named(name)
        from search.links.edgelist import tidied

        if (name := tidied(name)) not in self.ids:
            raise InlinkError(f"the edge list has no page {name}; give its name as the file spells it")
        return self.ids.index(name)

    def described(self, page: int) -> tuple[str, str, str]:
        """The page's id, title and address. An edge list gives only the first."""
        return self.ids[page], *((self.index.title(page), self.index.url(page)) if self.index else ("", ""))


def leaders(scores: Array, count: int) -> list[int]:
    """The places of the highest scores. Those that differ only by rounding stay in their own order."""
    places: list[int] = best(scores.round(13), count).tolist()
    return places
