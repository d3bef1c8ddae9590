"""Link analysis on pages with names: what `rank`, `hits`, `graph` and the web page share.

>>> graph = NamedGraph.of_index(engine.index)  # or NamedGraph.of_edge_list(path); worth keeping
>>> top_pages(graph, limit=10)  # [RankedPage]: id, title, url, pagerank, trust, in_degree
>>> hubs_and_authorities(whole_graph(graph), limit=10)  # .hubs and .authorities: [HitsPage]
>>> hubs_and_authorities(around_query(graph, engine, "ferry times"), limit=10)
>>> in_degree_distribution(graph)  # .degrees, .pages, .at_least, .fit (or None) and .fitted
>>> neighbourhood(graph, graph.page_named("index.html"), limit=10)  # .linked_from, .links_to, .anchors
>>> broken_links(engine.index)  # [BrokenLink]: page, target, text, missing

Every result is a plain dataclass, ready for `dataclasses.asdict`. Text in it is as the pages had it.
"""

from search.links.broken import BrokenLink, broken_links, by_target
from search.links.degrees import Distribution, in_degree_distribution
from search.links.hubs import HitsPage, HubsAndAuthorities, around_query, hubs_and_authorities, whole_graph
from search.links.named import NamedGraph
from search.links.neighbours import AnchorText, Neighbour, Neighbourhood, neighbourhood
from search.links.ranks import RankedPage, top_pages

__all__ = [
    "AnchorText",
    "BrokenLink",
    "Distribution",
    "HitsPage",
    "HubsAndAuthorities",
    "NamedGraph",
    "Neighbour",
    "Neighbourhood",
    "RankedPage",
    "around_query",
    "broken_links",
    "by_target",
    "hubs_and_authorities",
    "in_degree_distribution",
    "neighbourhood",
    "top_pages",
    "whole_graph",
]
