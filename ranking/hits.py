"""HITS: good hubs link to good authorities, and good authorities are linked to by good hubs.

Plain NumPy, since a query's answer takes less time than loading SciPy does.
"""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from crawler.base.arrays import Array, distinct, offsets, stable_order

TOLERANCE = 1e-10  # the L1 change of both vectors together, in one round
MAX_ROUNDS = 10_000
NEIGHBOURS = 50  # that one root page may bring into the base set, in each direction


class Edges(NamedTuple):
    size: int  # pages
    sources: Array
    targets: Array
    weights: Array | None = None

    def authorities(self, hubs: Array) -> Array:
        return self._sums(self.targets, hubs.take(self.sources))

    def hubs(self, authorities: Array) -> Array:
        return self._sums(self.sources, authorities.take(self.targets))

    def _sums(self, pages: Array, amounts: Array) -> Array:
        return np.bincount(pages, amounts if self.weights is None else amounts * self.weights, self.size)


class Round(NamedTuple):
    number: int
    authorities: Array
    hubs: Array
    change: float

    @property
    def is_settled(self) -> bool:
        return self.change <= TOLERANCE


def rounds(edges: Edges) -> Iterator[Round]:
    """From scores of 1: authorities from hubs, then hubs from the new authorities, each scaled to sum to 1.

    It ends when the scores settle, or after `MAX_ROUNDS`. Without links, all pages score alike.
    """
    authorities = hubs = _scaled(np.ones(edges.size))
    for number in range(1, MAX_ROUNDS + 1):
        new_authorities = _scaled(edges.authorities(hubs))
        new_hubs = _scaled(edges.hubs(new_authorities))
        change = np.abs(new_authorities - authorities).sum() + np.abs(new_hubs - hubs).sum()
        authorities, hubs = new_authorities, new_hubs
        yield (latest := Round(number, authorities, hubs, float(change)))
        if latest.is_settled:
            return


def hits(edges: Edges) -> Round:
    """The last round. Two groups of nearly equal strength can keep it from being settled."""
    return max(rounds(edges), key=lambda each: each.number)


def raw_sums(edges: Edges, count: int) -> list[tuple[Array, Array]]:
    """The authorities and hubs of the first rounds, never scaled: as one would work them by hand."""

    def unscaled() -> Iterator[tuple[Array, Array]]:
        hubs = np.ones(edges.size)
        while True:
            authorities = edges.authorities(hubs)
            hubs = edges.hubs(authorities)
            yield authorities, hubs

    return list(islice(unscaled(), count))


def _scaled(scores: Array) -> Array:
    total = scores.sum()
    return scores / total if total else np.ones(len(scores)) / max(len(scores), 1)


def base_set(edges: Edges, root: Array, relevance: Array) -> tuple[Array, Edges]:
    """The root pages with their neighbours, and the links that join them to the root, renumbered.

    A page that the whole site links to, or that links to the whole site, would win for every query.
    So a link is weighted by how much of its target's in-links and of its source's out-links are kept,
    and by the `relevance` of its better end among the root pages.
    """
    is_root, worth = np.zeros(edges.size, np.bool_), np.zeros(edges.size)
    is_root[root], worth[root] = True, relevance
    out_degree, in_degree = (
        np.bincount(ends, minlength=edges.size) for ends in (edges.sources, edges.targets)
    )
    from_root, to_root = is_root.take(edges.sources), is_root.take(edges.targets)
    chosen = is_root.copy()
    chosen[_closest(edges.sources[from_root], edges.targets[from_root], in_degree)] = True
    chosen[_closest(edges.targets[to_root], edges.sources[to_root], out_degree)] = True
    near = np.flatnonzero(from_root | to_root)
    near = near[chosen[edges.sources[near]] & chosen[edges.targets[near]]]
    sources, targets = edges.sources[near], edges.targets[near]
    kept = (
        np.bincount(sources)[sources]
        / out_degree[sources]
        * np.bincount(targets)[targets]
        / in_degree[targets]
    )
    weights = np.sqrt(kept) * np.maximum(worth[sources], worth[targets])
    number = chosen.cumsum() - 1
    return np.flatnonzero(chosen), Edges(int(chosen.sum()), number[sources], number[targets], weights)


def _closest(roots: Array, neighbours: Array, degree: Array) -> Array:
    """For each root page, the `NEIGHBOURS` that have the most to do with the root set, for their degree."""
    shared = np.bincount(neighbours)[neighbours]
    order = (-shared * shared / degree[neighbours]).argsort(kind="stable")
    order = order[stable_order(roots[order])]
    place = np.arange(len(order)) - offsets(np.bincount(roots))[roots[order]]
    return distinct(neighbours[order[place < NEIGHBOURS]])
