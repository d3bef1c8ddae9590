"""How in-links are spread over the pages."""

from dataclasses import dataclass

import numpy as np

from ranking.measures.powerlaw import PowerLaw, fit_power_law
from search.links.named import NamedGraph


@dataclass(frozen=True)
class Distribution:
    """The lists run side by side."""

    degrees: list[int]  # each in-degree that occurs, rising; the first may be 0
    pages: list[int]  # that have exactly this degree
    at_least: list[int]  # pages that have this degree or more
    fitted: list[float | None]  # `at_least` as the fit would have it; None below its cut-off
    fit: PowerLaw | None  # None for a graph that is too small or too regular


def in_degree_distribution(graph: NamedGraph) -> Distribution:
    degrees, pages = np.unique(graph.in_degree, return_counts=True)
    fit = fit_power_law(graph.in_degree)
    tail = fit.pages_from(degrees[degrees >= fit.cutoff]).tolist() if fit else []
    fitted = [None] * (len(degrees) - len(tail)) + tail
    return Distribution(degrees.tolist(), pages.tolist(), pages[::-1].cumsum()[::-1].tolist(), fitted, fit)
