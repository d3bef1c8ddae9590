"""Groups things that are tied together in pairs."""

from collections.abc import Iterable
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from crawler.base.arrays import Array, stable_order, starts_run

Pairs: TypeAlias = tuple[Array, Array]


def equal_pairs(members: Array, *columns: Array) -> Pairs:
    """Enough pairs to tie together the members that are equal in every column."""
    order = np.lexsort(columns)
    differs = np.logical_or.reduce([starts_run(column[order]) for column in columns])
    same = np.flatnonzero(~differs)
    return members[order[same - 1]], members[order[same]]


def tied_sets(size: int, ties: Iterable[Pairs]) -> list[list[int]]:
    """The sets of two or more numbers below `size` that the ties connect, each in order."""
    first, second = map(np.concatenate, zip(*ties, strict=True))
    if not len(first):
        return []
    from scipy.sparse import coo_array  # slow to load, and many sites have no ties
    from scipy.sparse.csgraph import connected_components

    graph = coo_array((np.ones(len(first), np.bool_), (first, second)), shape=(size, size))
    component = connected_components(graph, directed=False)[1]
    tied = np.flatnonzero(np.bincount(component)[component] > 1)
    tied = tied[stable_order(component[tied])]
    bounds = [*np.flatnonzero(starts_run(component[tied])).tolist(), len(tied)]
    return [tied[start:stop].tolist() for start, stop in pairwise(bounds)]
