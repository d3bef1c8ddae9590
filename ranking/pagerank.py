"""PageRank: the share of its time that a random walker spends on each page."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from crawler.arrays import Array
from crawler.errors import InlinkError
from ranking.graph import Graph
from ranking.teleport import DEFAULT_TELEPORT, check_teleport

TOLERANCE = 1e-10  # the L1 distance from the true vector, whatever the size of the graph
MAX_ITERATIONS = 10_000


class NotConverged(InlinkError):
    pass


@dataclass(frozen=True)
class PageRank:
    scores: Array
    iterations: int


class Walk:
    """The walker's rule. With probability `teleport`, and always from a dead end, it jumps to a random
    page (one of `jump_to`, if given). Otherwise it follows a link, chosen in proportion to its weight.
    """

    def __init__(self, graph: Graph, teleport: float, jump_to: Array | None = None) -> None:
        check_teleport(teleport)
        size = graph.shape[0]
        self.teleport = teleport
        self.jump = np.zeros(size)
        self.jump[slice(None) if jump_to is None else jump_to] = 1
        self.jump /= self.jump.sum() or 1
        out = graph.sum(axis=1)
        self._share = np.divide(1 - teleport, out, out=np.zeros(size), where=out > 0)
        self._inward = graph.T

    def step(self, scores: Array) -> Array:
        moved: Array = self._inward @ (scores * self._share)
        moved += (1 - moved.sum()) * self.jump  # all that did not follow a link has jumped
        return moved

    def steps(self, start: Array | None = None) -> Iterator[tuple[Array, float]]:
        """Each vector of the power iteration and its L1 change, until it is within `TOLERANCE`."""
        scores = self.jump if start is None else start
        for _ in range(MAX_ITERATIONS):
            previous, scores = scores, self.step(scores)
            change = float(np.abs(scores - previous).sum())
            yield scores, change
            if self.is_settled(change):
                return
        raise NotConverged(f"PageRank did not converge in {MAX_ITERATIONS:,} steps; raise --teleport")

    def is_settled(self, change: float) -> bool:
        # Each step shrinks the error by 1 - teleport, so the steps still to come add up to this much.
        return change * (1 - self.teleport) / self.teleport <= TOLERANCE


def pagerank(graph: Graph, teleport: float = DEFAULT_TELEPORT, jump_to: Array | None = None) -> PageRank:
    """The scores add up to 1. For 1→2, 2→1, 2→3, 3→2 at teleport 0.5 they are 5/18, 4/9 and 5/18."""
    result = PageRank(np.zeros(0), 0)
    for iterations, (scores, _) in enumerate(Walk(graph, teleport, jump_to).steps(), 1):
        result = PageRank(scores, iterations)
    return result
