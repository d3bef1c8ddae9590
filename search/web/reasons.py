"""A score as /why shows it: its parts by kind of evidence, in figures that add up as they are written."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from search.results import Part

_DECIMALS = 3
# For each `Part.kind`: its heading, and how a sentence says that a page owes its rank to it.
KINDS = {
    "text": ("Its own text", "what the page itself says"),
    "anchors": ("The words of links to it", "what other pages say when they link to it"),
    "pagerank": ("Who links to it", "which pages link to it"),
    "semantic": ("Its meaning", "how near its meaning is to the query's"),
}


class Reason(NamedTuple):
    kind: str
    heading: str
    phrase: str
    score: float
    parts: list[Part]  # the largest first


def reasons(parts: Sequence[Part]) -> list[Reason]:
    """The weightiest first. A part too small to show is left out."""
    shown = [
        replace(part, score=score)
        for part, score in zip(parts, _rounded([part.score for part in parts]), strict=True)
        if score
    ]
    found = []
    for kind in dict.fromkeys(part.kind for part in shown):
        own = sorted((part for part in shown if part.kind == kind), key=lambda part: -part.score)
        found.append(Reason(kind, *KINDS[kind], sum(part.score for part in own), own))
    return sorted(found, key=lambda reason: -reason.score)


def _rounded(scores: list[float]) -> list[float]:
    """By the method of largest remainders, so that their sum is the rounded sum."""
    exact = [score * 10**_DECIMALS for score in scores]
    whole = list(map(math.floor, exact))
    neediest = sorted(range(len(exact)), key=lambda place: whole[place] - exact[place])
    for place in neediest[: round(sum(exact)) - sum(whole)]:
        whole[place] += 1
    return [number / 10**_DECIMALS for number in whole]
