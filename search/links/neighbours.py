"""One page's neighbours: who links to it and in what words, and where it links."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from crawler.base.arrays import Array
from search.links.named import NamedGraph, leaders


@dataclass(frozen=True)
class Neighbour:
    id: str
    title: str
    url: str
    pagerank: float
    in_menu: bool  # only a menu or template makes this link
    words: list[str]  # of its links to the page; empty in `links_to`


@dataclass(frozen=True)
class AnchorText:
    text: str
    pages: int  # that use it


@dataclass(frozen=True)
class Neighbourhood:
    id: str
    title: str
    url: str
    pagerank: float
    rank: int  # 1 for the highest PageRank
    trust: float | None
    in_degree: int
    out_degree: int
    linked_from: list[Neighbour]  # by PageRank, with links in menus last
    links_to: list[Neighbour]
    anchors: list[AnchorText]  # the most used first


def neighbourhood(graph: NamedGraph, page: int, limit: int = 10, saying: str = "") -> Neighbourhood:
    """With `saying`, only the pages that link to it in these very words are listed as doing so."""
    users: defaultdict[str, set[int]] = defaultdict(set)
    for anchor in graph.index.anchors(page) if graph.index else []:
        users[anchor.text].update(anchor.sources)
    texts = sorted((text for text in users if users[text]), key=lambda text: -len(users[text]))
    words = defaultdict(list)
    for text in texts:
        for user in users[text]:
            words[user].append(text)
    incoming = np.flatnonzero(graph.targets == page)
    if saying:
        incoming = incoming[np.isin(graph.sources[incoming], list(users[saying]))]

    def listed(edges: Array, ends: Array, words: Mapping[int, list[str]]) -> list[Neighbour]:
        chosen = edges[leaders(graph.pagerank[ends[edges]] - graph.in_menu[edges], limit)]
        return [
            Neighbour(*graph.described(other), float(graph.pagerank[other]), in_menu, words.get(other, []))
            for other, in_menu in zip(ends[chosen].tolist(), graph.in_menu[chosen].tolist(), strict=True)
        ]

    return Neighbourhood(
        *graph.described(page),
        float(graph.pagerank[page]),
        leaders(graph.pagerank, graph.size).index(page) + 1,
        float(graph.index.ranks.trust[page]) if graph.index else None,
        int(graph.in_degree[page]),
        int(graph.out_degree[page]),
        listed(incoming, graph.sources, words),
        listed(np.arange(*graph.starts[page : page + 2]), graph.targets, {}),
        [AnchorText(text, len(users[text])) for text in texts[:limit]],
    )
