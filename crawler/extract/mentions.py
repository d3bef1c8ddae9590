"""Tells which of many rare words a page's source may have, in the time of about two searches.

Most of what extraction looks for is on few pages, and asking the tree for each thing would double its time.
"""

import re
from collections.abc import Iterable

import numpy as np

from crawler.base.arrays import Array

_BITS = 18
_FACTOR, _SHIFT = np.array(0x9E3779B1, np.uint32), np.array(32 - _BITS, np.uint32)
_MOST_SLOTS = 6
_ALL_SEEN = re.compile(b"\1" * _MOST_SLOTS)
_SHORTEST = 5  # bytes: wherever such a word starts, it covers four that start at an even place


def _slots(data: bytes) -> Array:
    """A hash of the four bytes at each even place, in no particular order."""
    fours = b"".join([each[: len(each) // 4 * 4] for each in (data, memoryview(data)[2:])])
    slots: Array = np.frombuffer(fours, "<u4") * _FACTOR
    slots >>= _SHIFT
    return slots.astype(np.intp)


class Mentions:
    def __init__(self, words: Iterable[str]) -> None:
        self._words = list(words)
        assert min(map(len, self._words)) >= _SHORTEST
        # For each of the two ways in which a word can fall: its slots, repeated, and one that is never seen.
        ways = [_slots(word.encode()[shift:]).tolist() for word in self._words for shift in (0, 1)]
        self._slots = np.array([[*(way * _MOST_SLOTS)[:_MOST_SLOTS], 2**_BITS] for way in ways])

    def in_source(self, source: bytes) -> set[str]:
        """All the words that it has, and now and then another."""
        seen = np.zeros(2**_BITS + 1, np.bool_)
        seen[_slots(source)] = True
        found = _ALL_SEEN.finditer(seen.take(self._slots).tobytes())
        return {self._words[way.start() // (2 * _MOST_SLOTS + 2)] for way in found}
