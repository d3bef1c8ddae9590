"""Numbers in as few bits as they need, any of which can be read without the others.

They come in groups. A group has one width, and starts at a 32-bit word of its own.
"""

import numpy as np

from crawler.base.arrays import Array, offsets


def packed(values: Array, counts: Array, widths: Array) -> tuple[Array, Array]:
    """The words that hold groups of so many values of so many bits, and the bounds of each group in them."""
    bounds = offsets(counts * widths // 32 + 2)  # a value is read together with the word after it
    bit, _ = _bits(bounds[:-1] << 5, counts, widths)
    pairs = np.zeros(bounds[-1], "<u8")
    np.add.at(pairs, bit >> 5, (values.astype(np.int64) << (bit & 31)).view(np.uint64))
    halves = pairs.view("<u4")
    words = halves[::2].copy()
    words[1:] |= halves[1:-1:2]
    return words, bounds


class Unpacker:
    def __init__(self, words: Array) -> None:
        # Each word with the next, so that one read finds a value that lies across both.
        self._pairs: Array = np.ndarray(len(words) - 1, "<i8", words, strides=words.strides)

    def read(self, group_starts: Array, widths: Array, firsts: Array, counts: Array) -> Array:
        """From each group that starts at this word, so many values from this one on."""
        bit, width = _bits((group_starts.astype(np.int64) << 5) + firsts * widths, counts, widths)
        values: Array = self._pairs[bit >> 5]
        bit &= 31
        values >>= bit
        values &= ~(-1 << width)
        return values


def _bits(starts: Array, counts: Array, widths: Array) -> tuple[Array, Array]:
    """The first bit and the width of each value, for stretches of values that start at these bits."""
    width = widths.repeat(counts)
    bit: Array = np.arange(len(width))
    bit *= width
    bit += (starts - (counts.cumsum() - counts) * widths).repeat(counts)
    return bit, width
