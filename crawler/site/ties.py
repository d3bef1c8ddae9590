"""Groups things that are tied together in pairs."""

from collections import defaultdict
from collections.abc import Iterable
from typing import TypeAlias

import numpy as np
from disjoint_set import DisjointSet

from crawler.base.arrays import Array, starts_run

Pairs: TypeAlias = tuple[Array, Array]


def equal_pairs(members: Array, *columns: Array) -> Pairs:
    """Enough pairs to tie together the members that are equal in every column."""
    order = np.lexsort(columns)
    differs = np.logical_or.reduce([starts_run(column[order]) for column in columns])
    same = np.flatnonzero(~differs)
    return members[order[same - 1]], members[order[same]]


def tied_sets(ties: Iterable[tuple[int, int]]) -> list[list[int]]:
    """The sets of numbers that the ties connect, all in order."""
    sets: DisjointSet[int] = DisjointSet()
    for one, other in ties:
        sets.union(one, other)
    members = defaultdict(list)
    for number, root in sorted(sets):
        members[root].append(number)
    return [tied for tied in members.values() if len(tied) > 1]
