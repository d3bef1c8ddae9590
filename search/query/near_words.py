"""Finds the words of the index that are an edit or two away from a given one."""

from functools import cached_property

import numpy as np

from crawler.base.arrays import Array, best, ranges
from indexer.analysis.words import MARKERS, PAIR
from indexer.format.terms import Vocabulary

_TWO_EDITS = 7  # letters from which a word may be two edits away
_MAX_COMPARED = 20_000  # the commonest words, of those that have about the right letters

# A bit for each byte, shared among bytes; pairs, which are not words, get one of their own.
_PAIR_BIT = np.uint32(1 << 31)
_MARKERS = list(MARKERS.encode())
_BITS = (1 << np.arange(256) % 31).astype(np.uint32)
_BITS[[0, *_MARKERS]], _BITS[ord(PAIR)] = 0, _PAIR_BIT


class NearWords:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._words, self._postings = vocabulary.words, vocabulary.word_postings

    def of(self, word: str) -> dict[str, int]:
        """For a folded word, with their edits: the nearest first, and of those the commonest."""
        from rapidfuzz import process  # most queries have no typo, and need not wait for this
        from rapidfuzz.distance import OSA

        edits = 2 if len(word) >= _TWO_EDITS else 1
        encoded = np.frombuffer(word.encode(), np.uint8)
        # An edit brings in and takes out one letter at most, which rules out nearly every word at once.
        slack = edits * len(max(word).encode())
        letters, lengths = self._outlines
        near = (np.bitwise_count(letters ^ np.bitwise_or.reduce(_BITS[encoded])) <= 2 * slack).nonzero()[0]
        near = near[(np.abs(lengths.take(near) - len(encoded)) <= slack) & (letters.take(near) < _PAIR_BIT)]
        frequency = self._postings.take(near + 1).astype(np.int64) - self._postings.take(near)
        near = near.take(best(frequency, _MAX_COMPARED))

        sizes = lengths.take(near) + 1
        text = self._words.data.take(ranges(self._words.starts.take(near).astype(np.int64), sizes))
        text[sizes.cumsum() - 1] = 0  # in place of a marker
        others = text.tobytes().decode().split("\0")[:-1]
        found = process.extract(word, others, scorer=OSA.distance, score_cutoff=edits, limit=None)
        return {other: int(distance) for other, distance, _ in found}

    @cached_property
    def _outlines(self) -> tuple[Array, Array]:
        """For each word of the index, the set of its bytes and their number."""
        data, starts = self._words.data, self._words.starts.astype(np.int64)
        lengths = np.diff(starts) - 1 - np.isin(data.take(starts[1:] - 2), _MARKERS)
        return np.bitwise_or.reduceat(_BITS[data], starts[:-1]), lengths
