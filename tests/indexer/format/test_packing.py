"""Packed numbers come back as they were."""

import numpy as np

from crawler.base.arrays import offsets, ranges
from indexer.format.packing import Unpacker, packed


def test_any_stretch_of_any_width_is_read_back():
    chance = np.random.default_rng(0)
    widths, counts = np.tile(np.arange(1, 33), 8), chance.integers(70, size=256)
    values = chance.integers(1 << widths.repeat(counts))
    words, bounds = packed(values, counts, widths)
    firsts = chance.integers(counts + 1)
    for first, count in (np.zeros_like(counts), counts), (firsts, chance.integers(counts - firsts + 1)):
        found = Unpacker(words).read(bounds[:-1], widths, first, count)
        assert found.tolist() == values[ranges(offsets(counts)[:-1] + first, count)].tolist()
