"""Graphs for the link analysis tests, as NetworkX has them and as inlink does."""

from pathlib import Path

import networkx as nx
import numpy as np

from ranking.graph import link_graph

THREE_PAGES = "1,2\n2,1\n2,3\n3,2\n"
DINERS = "".join(
    f"{diner},{restaurant}\n"
    for diner, restaurants in {"A": "124", "B": "235", "C": "12", "D": "145"}.items()
    for restaurant in restaurants
)


def random_graph(seed):
    """From a forest with dead ends and lone pages to a dense tangle."""
    random = np.random.default_rng(seed)
    size = int(random.integers(5, 70))
    return nx.gnm_random_graph(size, int(size * random.choice([0.6, 1, 1.5, 3])), seed, directed=True)


def ends(graph):
    return np.array(graph.edges, np.int64).reshape(-1, 2).T


def matrix(graph):
    return link_graph(len(graph), *ends(graph))


def edge_file(content, name="edges.csv"):
    """A file in the test's folder, from text, bytes or a NetworkX graph."""
    if isinstance(content, nx.Graph):
        content = "".join([f"{page}\n" for page in content] + [f"{a},{b}\n" for a, b in content.edges])
    path = Path(name)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path
