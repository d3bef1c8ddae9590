"""The steps of PageRank and HITS, for those who want to check them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import takewhile

import numpy as np

from crawler.base.arrays import Array
from ranking.hits import hits, raw_sums, rounds
from ranking.pagerank import PageRank, Walk
from search.cli.links.layout import heading, say, score, shortened
from search.cli.terminal import columns, plain, table, width
from search.links.hubs import Subgraph
from search.links.named import NamedGraph, leaders

SMALL = 20  # pages. Up to here a trace shows them all, with the matrix or the sums
_FOLLOWED = 5  # pages of a larger graph
_BY_HAND = 3  # rounds
_FRACTION_STEPS = 6
_LARGEST_DENOMINATOR = 100_000
_LONGEST_LABEL = 12


@dataclass(frozen=True)
class Step:
    step: int
    change: float | None  # the L1 distance from the step before
    scores: list[float]


@dataclass(frozen=True)
class RankTrace:
    pages: list[str]  # that the rows, columns and scores stand for
    matrix: list[list[float]] | None
    steps: list[Step]  # the first vector is step 0


@dataclass(frozen=True)
class Sums:
    authorities: list[float]
    hubs: list[float]


@dataclass(frozen=True)
class HitsStep:
    step: int
    change: float
    authorities: list[float]
    hubs: list[float]


@dataclass(frozen=True)
class HitsTrace:
    pages: list[str]
    sums: list[Sums] | None  # of the first rounds, never scaled
    steps: list[HitsStep]


def trace_pagerank(
    graph: NamedGraph, walk: Walk, start: int | None, scores: Array
) -> tuple[RankTrace, PageRank]:
    """Plain power iteration, and its result. On a large graph it follows the pages with the best `scores`."""
    is_small = graph.size <= SMALL
    pages = list(range(graph.size)) if is_small else leaders(scores, _FOLLOWED)
    latest = walk.jump if start is None else (np.arange(graph.size) == start).astype(np.float64)
    steps = [Step(0, None, latest[pages].tolist())]
    for vector, change in walk.steps(latest):
        steps.append(Step(len(steps), change, vector[pages].tolist()))
        latest = vector
    matrix = walk.matrix().tolist() if is_small else None
    return RankTrace([graph.ids[page] for page in pages], matrix, steps), PageRank(latest, len(steps) - 1)


def trace_hits(subgraph: Subgraph) -> HitsTrace:
    edges = subgraph.edges
    places, sums = list(range(edges.size)), None
    if edges.size <= SMALL:
        sums = [Sums(*(scores.tolist() for scores in both)) for both in raw_sums(edges, _BY_HAND)]
    else:
        last = hits(edges)
        places = list(dict.fromkeys(leaders(last.authorities, 3) + leaders(last.hubs, 2)))
    steps = [
        HitsStep(each.number, each.change, each.authorities[places].tolist(), each.hubs[places].tolist())
        for each in rounds(edges)
    ]
    return HitsTrace([subgraph.graph.ids[page] for page in subgraph.pages[places].tolist()], sums, steps)


def show_rank_trace(trace: RankTrace) -> None:
    labels = _labels(trace.pages, trace.matrix is not None)
    if trace.matrix:
        heading("Transition matrix: the chance of going from a row's page to a column's")
        _show_grid(
            ["from"], labels, [[label, *_exact(row)] for label, row in zip(labels, trace.matrix, strict=True)]
        )
        early = [[step.step, *_exact(step.scores)] for step in trace.steps[: _FRACTION_STEPS + 1]]
        if exact := list(takewhile(lambda row: "." not in str(row), early))[1:]:
            heading("The first steps, as fractions")
            _show_grid(["step"], labels, early[:1] + exact)
    heading("Power iteration")
    rows = [[step.step, _change(step.change), *map(score, step.scores)] for step in trace.steps]
    _show_grid(["step", "change"], labels, rows)
    print()


def show_hits_trace(trace: HitsTrace) -> None:
    labels = _labels(trace.pages, trace.sums is not None)
    if trace.sums:
        heading("Authorities as sums, never scaled")
        _show_scores(labels, [sums.authorities for sums in trace.sums])
        heading("Hubs as sums, never scaled")
        _show_scores(labels, [sums.hubs for sums in trace.sums])
    changes = [step.change for step in trace.steps]
    heading("Authorities, scaled to sum to 1")
    _show_scores(labels, [step.authorities for step in trace.steps], changes)
    heading("Hubs, scaled to sum to 1")
    _show_scores(labels, [step.hubs for step in trace.steps], changes)
    print()


def _show_scores(labels: list[str], scores: list[list[float]], changes: list[float] | None = None) -> None:
    """A row for each round. A page that starts at 0 stays there, and gets no column."""
    shown = [column for column, value in enumerate(scores[0]) if value]
    rows = [
        [number + 1, _change(changes[number]), *(score(row[column]) for column in shown)]
        if changes
        else [number + 1, *(f"{round(row[column], 3):.12g}" for column in shown)]
        for number, row in enumerate(scores)
    ]
    _show_grid(["round", "change"] if changes else ["round"], [labels[column] for column in shown], rows)


def _labels(pages: list[str], is_whole: bool) -> list[str]:
    """Column headings: the ids themselves, or numbers with a key if they are too long."""
    if not is_whole:
        say(f"The graph has over {SMALL} pages, so the trace follows the top {len(pages)}.")
    if max(map(width, map(plain, pages)), default=0) <= _LONGEST_LABEL:
        return list(map(plain, pages))
    labels = [f"[{number}]" for number in range(1, len(pages) + 1)]
    for label, page_id in zip(labels, pages, strict=True):
        print(f"{label:>4} {shortened(page_id, columns() - 5)}")
    return labels


def _show_grid(lead: list[str], labels: list[str], rows: Sequence[Sequence[object]]) -> None:
    """A column for each page after the `lead` columns, in as many tables as the terminal's width asks for."""
    widths = [
        max(width(str(cell)) for cell in column) + 2 for column in zip(lead + labels, *rows, strict=True)
    ]
    count = max((columns() + 2 - sum(widths[: len(lead)])) // max(widths[len(lead) :], default=1), 1)
    for start in range(len(lead), len(widths), count):
        header, *body = ([*row[: len(lead)], *row[start : start + count]] for row in (lead + labels, *rows))
        print("\n" * (start > len(lead)) + table(list(map(str, header)), body, text_columns=[]))


def _exact(values: Iterable[float]) -> list[str]:
    fractions = [(value, Fraction(value).limit_denominator(_LARGEST_DENOMINATOR)) for value in values]
    return [str(near) if abs(value - near) < 2e-15 else score(value) for value, near in fractions]


def _change(change: float | None) -> str:
    return "" if change is None else f"{change:.1e}"
