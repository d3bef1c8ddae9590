"""Decides which pages are inverted, and by which task."""

from collections.abc import Iterator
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
        pages, retractions = np.arange(len(sizes)), []
        self._old: tuple[Path, Array] | None = None
        if old:
            heir = heirs(old, plan, workers)
            spans = np.diff(Positions.read(ArrayFile(old)).page_starts).astype(np.int64)
            left = np.flatnonzero(heir == LEFT_BEHIND)
            if 2 * spans[left].sum() < spans.sum():  # or retracting would take longer than starting afresh
                self._old, pages = (old, heir), np.setdiff1d(pages, heir, assume_unique=True)
                retractions = _tasks(old, left, spans[left] * _CHARACTERS_A_POSITION, folder)
        self._tasks = _tasks(plan, pages, sizes[pages], folder)
        self._runs = workers.map("indexing", invert, self._tasks, [len(task.pages) for task in self._tasks])
        self._retractions = workers.map("retracting", retract, retractions) if retractions else iter(())

    def merged(self, links: PlacedLinks) -> Iterator[View]:
        if self._old:
            self._merger.add(*self._old)
        for task, run in zip(self._tasks, self._runs, strict=True):
            self._merger.add(run, task.pages)
        for retraction in self._retractions:
            self._merger.subtract(retraction)
        yield from self._merger.views(links)


def _tasks(plan: Path, pages: Array, sizes: Array, output: Path) -> list[Inversion]:
    cuts = even_batches(sizes + _COST_OF_A_PAGE, *_RUN_CHARACTERS)
    return [Inversion(plan, pages[start:stop], output) for start, stop in cuts]
