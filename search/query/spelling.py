"""Corrects words that are nowhere in the index, from the index's own vocabulary."""

import math
from functools import cached_property

import numpy as np

from crawler.base.arrays import Array
from indexer.analysis.words import PAIR, PART, fold
from indexer.read.index import Index
from indexer.read.lexicon import Lexicon
from search.query.parser import Clause

_SHORTEST = 4  # letters; shorter words are too close to everything
_TWO_EDITS = 7  # letters from which a word may be two edits away
_EDIT_COST = 5.0  # in log frequency: one more edit is taken only for a word 150 times as common
_FIRST_LETTER_COST = 2.0  # people seldom get that one wrong

# A bit for each byte, shared among bytes; pairs, which are not words, get one of their own.
_PAIR_BIT = np.uint32(1 << 31)
_BITS = (1 << np.arange(256) % 31).astype(np.uint32)
_BITS[[0, ord(PART)]], _BITS[ord(PAIR)] = 0, _PAIR_BIT


class Speller:
    def __init__(self, index: Index, lexicon: Lexicon) -> None:
        self._words, self._lexicon = index.vocabulary.words, lexicon
        self._postings = index.vocabulary.word_postings.data

    def corrected(self, text: str, clauses: list[Clause]) -> str | None:
        """The query with its unknown words replaced, or None if there is nothing to replace."""
        result = text
        for clause in reversed(clauses):
            if clause.quoted or clause.excludes:
                continue
            for word in reversed(clause.words[:-1] if clause.prefix else clause.words):
                folded = fold(word.text)
                if (
                    len(folded) > 1
                    and not self._lexicon.knows(folded)
                    and self._lexicon.starting_with(folded)
                ):
                    if word is clause.words[-1] and not folded.isdigit() and clause.text.endswith(word.text):
                        result = (
                            result[: word.start] + f"{word.text}*" + result[word.start + len(word.text) :]
                        )
                elif (
                    _may_be_a_typo(folded)
                    and not self._lexicon.knows(folded)
                    and (better := self._nearest(folded))
                ):
                    result = result[: word.start] + better + result[word.start + len(word.text) :]
        return result if result != text else None

    def _nearest(self, word: str) -> str | None:
        from rapidfuzz.distance import OSA  # most queries have no typo, and need not wait for this

        edits = 2 if len(word) >= _TWO_EDITS else 1
        encoded = np.frombuffer(word.encode(), np.uint8)
        # An edit brings in and takes out one letter at most, which rules out nearly every word at once.
        slack = edits * len(max(word).encode())
        letters, lengths = self._outlines
        near = (np.bitwise_count(letters ^ np.bitwise_or.reduce(_BITS[encoded])) <= 2 * slack).nonzero()[0]
        near = near[(np.abs(lengths.take(near) - len(encoded)) <= slack) & (letters.take(near) < _PAIR_BIT)]
        ranked = []
        for number in near.tolist():
            other = self._words[number].removesuffix(PART)
            if (distance := OSA.distance(word, other, score_cutoff=edits)) <= edits:
                frequency = math.log(self._postings[number + 1] - self._postings[number])
                ranked.append(
                    (_EDIT_COST * distance + _FIRST_LETTER_COST * (other[0] != word[0]) - frequency, other)
                )
        return min(ranked)[1] if ranked else None

    @cached_property
    def _outlines(self) -> tuple[Array, Array]:
        """For each word of the index, the set of its bytes and their number."""
        data, starts = self._words.data, self._words.starts.astype(np.int64)
        lengths = np.diff(starts) - 1 - (data.take(starts[1:] - 2) == ord(PART))
        return np.bitwise_or.reduceat(_BITS[data], starts[:-1]), lengths


def _may_be_a_typo(word: str) -> bool:
    """A number that is one digit off is another number, not a slip."""
    return len(word) >= _SHORTEST and 2 * sum(map(str.isdigit, word)) < len(word) - 1
