"""The arithmetic behind what the templates draw."""

import math
import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from search.comparison import Comparison, Move
from search.results import Hit

_SEGMENT = re.compile(r"[^/]+(?:/index\.html?$|/)?")  # a folder's own page goes by the folder's name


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
    """A page's way from one ranking to the other."""

    move: Move
    trend: str  # "up", "down" or "same"


def slopes(comparison: Comparison) -> dict[str, Slope]:
    found = {}
    for move in comparison.moves:
        before, after = move.rank_without or math.inf, move.rank_with or math.inf
        found[move.id] = Slope(move, "same" if before == after else "up" if after < before else "down")
    return found


def height(rank: int | None, rows: int) -> float:
    """In rows from the top. A page that a list does not show is drawn just under the longer list."""
    return min(rank or math.inf, rows + 1) - 0.5


def telling_ids(ids: list[str]) -> dict[str, str]:
    """Each id cut down to its file's name and the folders that tell it from the others: "…/awt/List.html"."""
    paths = {id: [*reversed(_SEGMENT.findall(id))] or [id] for id in ids}
    short = {}
    for id, path in paths.items():
        kept = {0}
        for other in paths.values():
            if other[0] == path[0] and other != path:
                kept.add(
                    next(depth for depth, pair in enumerate(zip_longest(path, other)) if pair[0] != pair[1])
                )
        shown = "".join(segment if depth in kept else "…/" for depth, segment in reversed([*enumerate(path)]))
        short[id] = re.sub("(…/)+", "…/", shown)
    return short


class LogAxis:
    """Places the numbers from 1 to `largest` between 0 and 100, by their logarithms."""

    def __init__(self, largest: int) -> None:
        self._decades = max(math.log10(max(largest, 1)) * 1.04, 1)
        self.ticks = [10**decade for decade in range(int(self._decades) + 1)]

    def __call__(self, number: float) -> float:
        return round(100 * math.log10(number) / self._decades, 2)
