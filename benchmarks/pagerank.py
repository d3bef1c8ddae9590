"""PageRank in inlink and in igraph, side by side: `python -m benchmarks.pagerank`."""

import statistics
import time
from argparse import ArgumentParser
from collections.abc import Callable

import igraph
import numpy as np

from crawler.base.arrays import Array
from ranking.graph import link_graph
from ranking.pagerank import pagerank
from search.cli.terminal import table

Links = tuple[Array, Array]
TELEPORT = 0.15
_SITE_PAGES = 100


def uniform(random: np.random.Generator, pages: int, links: int) -> Links:
    return random.integers(pages, size=links), random.integers(pages, size=links)


def power_law(random: np.random.Generator, pages: int, links: int) -> Links:
    """With the web's exponents: 2.7 for out-degrees and 2.1 for in-degrees."""

    def ends(exponent: float) -> Array:
        weights = np.arange(1, pages + 1) ** (-1 / (exponent - 1))
        return random.permutation(pages)[random.choice(pages, links, p=weights / weights.sum())]

    return ends(2.7), ends(2.1)


def many_sites(random: np.random.Generator, pages: int, links: int) -> Links:
    """Nine links in ten stay on their site, and some sites never link out: the walk mixes slowly."""
    sources, targets = power_law(random, pages, links)
    site = sources // _SITE_PAGES
    local = site * _SITE_PAGES + (random.random(links) ** 2 * _SITE_PAGES).astype(np.int64)
    return sources, np.where((random.random(links) < 0.9) | (site % 10 == 0), local % pages, targets)


def side_by_side(make: Callable[..., Links], pages: int, links: int, runs: int) -> list[str]:
    """Each side starts from its own graph, ready in memory. They take turns, so that load hits both."""
    graph = link_graph(pages, *make(np.random.default_rng(1), pages, links))
    theirs = igraph.Graph(pages, np.column_stack(graph.nonzero()), directed=True)
    own_times, their_times = [], []
    for _ in range(runs):
        started = time.perf_counter()
        result = pagerank(graph, TELEPORT)
        between = time.perf_counter()
        expected = theirs.pagerank(damping=1 - TELEPORT)
        their_times.append(time.perf_counter() - between)
        own_times.append(between - started)
    own, other = statistics.median(own_times), statistics.median(their_times)
    return [
        make.__name__.replace("_", " "),
        f"{graph.nnz:,}",
        f"{result.iterations}",
        f"{own:.2f} s",
        f"{other:.2f} s",
        f"{other / own:.1f}x",
        f"{np.abs(result.scores - expected).sum():.0e}",
    ]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=1_000_000)
    parser.add_argument("--links", type=int, default=10_000_000)
    parser.add_argument("--runs", type=int, default=5, help="the median of this many is shown")
    options = parser.parse_args()
    rows = [
        side_by_side(make, options.pages, options.links, options.runs)
        for make in (uniform, power_law, many_sites)
    ]
    print(table(("graph", "edges", "passes", "inlink", "igraph", "speed-up", "L1 apart"), rows, [0]))


if __name__ == "__main__":
    main()
