"""The arithmetic behind what the templates draw."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from search.comparison import Comparison
from search.results import Hit


def marked(hit: Hit) -> Iterator[tuple[str, bool]]:
    """A snippet in pieces, each with whether it is highlighted."""
    done = 0
    for start, stop in hit.highlights:
        yield hit.snippet[done:start], False
        yield hit.snippet[max(start, done) : stop], True
        done = max(stop, done)
    yield hit.snippet[done:], False


def percent(share: float) -> str:
    """With three digits that say something, since a page of a large site has a tiny share."""
    return f"{share:.{max(-math.floor(math.log10(share or 1)), 0)}%}"


class Slope(NamedTuple):
    """A page's way from one ranking to the other. A rank below the lists is drawn just under them."""

    id: str
    start: float  # in rows from the top
    end: float
    trend: str  # "up", "down" or "same"


def slopes(comparison: Comparison) -> dict[str, Slope]:
    below = len(comparison.with_anchors.hits) + 1
    found = {}
    for move in comparison.moves:
        before, after = move.rank_without or math.inf, move.rank_with or math.inf
        trend = "same" if before == after else "up" if after < before else "down"
        found[move.id] = Slope(move.id, min(before, below) - 0.5, min(after, below) - 0.5, trend)
    return found


class LogAxis:
    """Places the numbers from 1 to `largest` between 0 and 100, by their logarithms."""

    def __init__(self, largest: int) -> None:
        self._decades = max(math.log10(max(largest, 1)) * 1.04, 1)
        self.ticks = [10**decade for decade in range(int(self._decades) + 1)]

    def __call__(self, number: float) -> float:
        return round(100 * math.log10(number) / self._decades, 2)
