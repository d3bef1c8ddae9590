"""PageRank: the share of its time that a random walker spends on each page."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np

from crawler.base.arrays import Array
from crawler.base.errors import InlinkError
from ranking.graph import Rows, graph_from_rows, row_sums, transposed
from ranking.linear import bicgstab
from ranking.teleport import DEFAULT_TELEPORT, check_teleport

TOLERANCE = 1e-10  # the L1 distance from the true vector, whatever the size of the graph
MAX_ITERATIONS = 50_000  # enough for plain steps alone at a teleport of 0.001

_LEAST_TELEPORT = 1e-6  # below it, rounding alone can hide an error larger than `TOLERANCE`
_SLOW = 0.5  # a step that leaves more than this share of the change calls for extrapolation
_MANY_EDGES = 2**19  # from here on SciPy saves more time than it takes to load
_SOLVER_PASSES = 1000  # at most
_STALLED = 2000  # passes without progress, which only rounding can cause


class NotConverged(InlinkError):
    pass


@dataclass(frozen=True)
class PageRank:
    scores: Array
    iterations: int  # passes over the links


class Walk:
    """The walker's rule. With probability `teleport`, and always from a dead end, it jumps to a random
    page (one of `jump_to`, if given). Otherwise it follows a link, chosen in proportion to its weight.
    """

    def __init__(self, graph: Rows, teleport: float, jump_to: Array | None = None) -> None:
        check_teleport(teleport)
        if teleport < _LEAST_TELEPORT:
            raise NotConverged(f"PageRank cannot converge at a teleport of {teleport:g}; raise --teleport")
        size = graph.shape[0]
        self.jump = np.zeros(size)
        self.jump[slice(None) if jump_to is None else jump_to] = 1
        self.jump /= self.jump.sum() or 1
        out = row_sums(graph.indptr, graph.data)
        self._share = np.divide(1 - teleport, out, out=np.zeros(size), where=out > 0)
        self._graph, is_large = graph, len(graph.indices) > _MANY_EDGES
        self._matrix = graph_from_rows(graph.indptr, graph.indices, graph.data).T if is_large else None
        # Each step shrinks the error by 1 - teleport, so the steps after so small a change add up to little.
        self.settled = TOLERANCE * teleport / (1 - teleport) if teleport < 1 else np.inf
        self._least, self._least_at = np.inf, 0

    def step(self, scores: Array) -> Array:
        moved = self._followed(scores)
        moved += max(1 - moved.sum(), 0) * self.jump  # all that did not follow a link has jumped
        return moved

    def measured_step(self, scores: Array) -> tuple[Array, float]:
        """The next vector, and its L1 distance from this one."""
        moved = self.step(scores)
        difference = moved - scores
        return moved, float(np.abs(difference, out=difference).sum())

    def matrix(self) -> Array:
        """Row i holds the chance of going from page i to each page."""
        return np.array([self.step(page) for page in np.eye(len(self.jump))])

    def steps(self, start: Array | None = None) -> Iterator[tuple[Array, float]]:
        """Each vector of the power iteration and its L1 change, until it is within `TOLERANCE`."""
        scores = self.jump if start is None else start
        for passes in count(1):
            scores, change = self.measured_step(scores)
            yield scores, change
            if self.has_settled(change, passes):
                return

    def has_settled(self, change: float, passes: int) -> bool:
        """Whether the step that changed this much was the last. Raises `NotConverged` if none will be."""
        if change <= self.settled:
            return True
        if change < self._least:
            self._least, self._least_at = change, passes
        else:  # but for rounding, every step would change less than the one before
            self._matrix = None
        if passes >= MAX_ITERATIONS or passes - self._least_at > _STALLED:
            raise NotConverged(f"PageRank did not converge in {passes:,} steps; raise --teleport")
        return False

    def extrapolate(self, scores: Array, residual: Array) -> tuple[Array, int]:
        """A guess at where the steps lead, and the passes that it took. Only a step can tell if it is good.

        `residual` is what a step adds to `scores`.
        """

        def unexplained(error: Array) -> Array:
            moved = self._followed(error)
            moved -= moved.sum() * self.jump
            return np.subtract(error, moved, out=moved)

        correction, passes = bicgstab(unexplained, residual, self.settled / 2, _SOLVER_PASSES)
        guess = np.maximum(scores + correction, 0)
        return guess / guess.sum(), passes

    def _followed(self, scores: Array) -> Array:
        """What arrives at each page along its in-links."""
        leaving = scores * self._share
        if self._matrix is not None:  # quicker, but a running sum of 100,000 in-links loses four digits
            return np.asarray(self._matrix @ leaving)
        starts, sources, weights = self._inward
        arriving = leaving.take(sources)
        return row_sums(starts, np.multiply(arriving, weights, out=arriving))

    @cached_property
    def _inward(self) -> Rows:
        return transposed(self._graph)


def pagerank(graph: Rows, teleport: float = DEFAULT_TELEPORT, jump_to: Array | None = None) -> PageRank:
    """The scores add up to 1. For 1→2, 2→1, 2→3, 3→2 at teleport 0.5 they are 5/18, 4/9 and 5/18.

    It takes plain steps while they gain quickly, and otherwise extrapolates. A guess is kept only if the step
    after it changes less than the step before, so the stopping rule is that of the power iteration.
    """
    walk = Walk(graph, teleport, jump_to)
    scores, change = walk.measured_step(walk.jump)
    passes, next_guess = 1, 4
    while not walk.has_settled(change, passes):
        previous, previous_change = scores, change
        scores, change = walk.measured_step(scores)
        passes += 1
        if passes >= next_guess and change > max(_SLOW * previous_change, walk.settled):
            guess, cost = walk.extrapolate(previous, scores - previous)
            guess, guess_change = walk.measured_step(guess)
            passes += cost + 1
            if not guess_change < _SLOW * change:  # as on a long chain: leave it to plain steps for a while
                next_guess = passes + passes // 2
            if guess_change < change:
                scores, change = guess, guess_change
    return PageRank(scores, passes)
