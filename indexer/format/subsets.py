"""Picks some pages' entries out of the columns of a view."""

import numpy as np

from crawler.base.arrays import Array, offsets, starts_run


class Subset:
    """The entries of these pages, in this order. It is quick where pages mostly follow one another."""

    def __init__(self, bounds: Array, pages: Array) -> None:
        firsts = np.flatnonzero(starts_run(pages - np.arange(len(pages))))
        lasts = np.append(firsts[1:], len(pages)) - 1
        self._stretches = list(map(slice, bounds[pages[firsts]].tolist(), bounds[pages[lasts] + 1].tolist()))
        self.bounds = offsets(bounds[pages + 1] - bounds[pages])

    def of(self, column: Array) -> Array:
        return np.concatenate([column[stretch] for stretch in self._stretches])

    def places(self) -> Array:
        return np.concatenate([np.arange(stretch.start, stretch.stop) for stretch in self._stretches])
