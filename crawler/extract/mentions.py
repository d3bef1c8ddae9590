"""Tells which of many rare words a page's source may have, in the time of about two searches.

Most of what extraction looks for is on few pages, and asking the tree for each thing would double its time.
"""

from collections.abc import Iterable

import numpy as np

from crawler.base.arrays import Array

_BITS = 18
_MOST_SLOTS = 6
_SHORTEST = 5  # bytes: wherever such a word starts, it covers four that start at an even place


def _slots(data: bytes) -> Array:
    """A hash of the four bytes at each even place, in no particular order."""
    slots = np.concatenate(
        [np.frombuffer(each, "<u4", len(each) // 4) for each in (data, memoryview(data)[2:])]
    )
    slots *= np.uint32(0x9E3779B1)
    slots >>= np.uint32(32 - _BITS)
    return slots.astype(np.intp)


class Mentions:
    def __init__(self, words: Iterable[str]) -> None:
        self._words = list(words)
        assert min(map(len, self._words)) >= _SHORTEST
        # A column for each of the two ways in which a word can fall: its slots, repeated to one length.
        ways = [_slots(word.encode()[shift:]).tolist() for word in self._words for shift in (0, 1)]
        self._slots = np.array([[way[number % len(way)] for way in ways] for number in range(_MOST_SLOTS)])

    def in_source(self, source: bytes) -> set[str]:
        """All the words that it has, and now and then another."""
        seen = np.zeros(2**_BITS, np.bool_)
        seen[_slots(source)] = True
        possible = np.logical_and.reduce(seen.take(self._slots)).nonzero()[0].tolist()
        return {self._words[way // 2] for way in possible}
