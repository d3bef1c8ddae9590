"""Decides which pages are inverted, and by which task."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from crawler.base.arrayfile import ArrayFile
from crawler.base.arrays import Array, even_batches
from crawler.base.workers import Workers
from indexer.format.columns import View
from indexer.format.documents import Positions
from indexer.write.contexts import PlacedLinks
from indexer.write.invert import Inversion, invert, retract
from indexer.write.merge import LEFT_BEHIND, Merger
from indexer.write.reuse import heirs

_RUN_CHARACTERS = (2**18, 2**23)  # at least, and at most
_COST_OF_A_PAGE = 200  # in characters
_CHARACTERS_A_POSITION = 6  # about


class Runs:
    """Making one starts the workers. `sizes` are the characters of each planned page and its anchors."""

    def __init__(self, plan: Path, sizes: Array, old: Path | None, workers: Workers) -> None:
        self._merger, folder = Merger(plan.parent, workers), plan.parent
        pages, recounts, retractions = np.arange(len(sizes)), [], []
        self._old: tuple[Path, Array] | None = None
        if old:
            heir, outvoted = heirs(old, plan, workers)
            spans = np.diff(Positions.read(ArrayFile(old)).page_starts).astype(np.int64)
            left = np.flatnonzero(heir == LEFT_BEHIND)
            if 2 * spans[left].sum() + spans[outvoted].sum() < spans.sum():  # else starting afresh is quicker
                pages, again = np.setdiff1d(pages, heir, assume_unique=True), np.sort(heir[outvoted])
                heir[outvoted] = LEFT_BEHIND
                self._old, recounts = (old, heir), _tasks(plan, again, sizes[again], folder)
                retractions = _tasks(old, left, spans[left] * _CHARACTERS_A_POSITION, folder)
        self._tasks, self._recounts = recounts + _tasks(plan, pages, sizes[pages], folder), len(recounts)
        self._runs = workers.map("indexing", invert, self._tasks, [len(task.pages) for task in self._tasks])
        self._retractions = workers.map("retracting", retract, retractions) if retractions else iter(())

    def merged(self, links: PlacedLinks) -> Iterator[View]:
        if self._old:
            self._merger.add(*self._old)
        runs = []
        for task, run in zip(self._tasks, self._runs, strict=True):
            self._merger.add(run, task.pages)
            runs.append(run)
        # Where only votes have changed, the new run has the very counts that the old index must lose.
        for retraction in chain(runs[: self._recounts], self._retractions):
            self._merger.subtract(retraction)
        yield from self._merger.views(links)


def _tasks(plan: Path, pages: Array, sizes: Array, output: Path) -> list[Inversion]:
    cuts = even_batches(sizes + _COST_OF_A_PAGE, *_RUN_CHARACTERS)
    return [Inversion(plan, pages[start:stop], output) for start, stop in cuts]
