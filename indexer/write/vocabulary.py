"""The words that a range of pages is indexed under, and where each of them stands."""

from collections.abc import Callable
from itertools import chain, compress

import numpy as np

from crawler.base.arrays import Array, Numbering, offsets, ranges, renumbered
from indexer.analysis.words import HYPHENATED, PAIR, PART, figures, fold, parts, spelt
from indexer.format.fields import Field
from indexer.write.documents import Documents

_SHORT_NUMBER = 4  # characters, as in UTF-8 and RFC-2616


class Occurrences:
    """A (`word`, `token`) for every whole word, part, pair, hyphenated word and symbol.

    `words` is the sorted vocabulary. Each distinct word is analysed once.
    """

    def __init__(self, documents: Documents) -> None:
        self._documents, self._vocabulary = documents, Numbering()
        self._folded = list(map(fold, documents.words))
        whole = self._vocabulary(self._folded)
        tokens = (documents.word >= 0).nonzero()[0]
        found = [
            (whole.take(documents.word.take(tokens)), tokens),
            self._parts(tokens),
            self._pairs(documents.joined.nonzero()[0], lambda left, right: left + PAIR + right),
            *self._hyphenated(),
            self._symbols(),
        ]
        self.words, places = self._vocabulary.in_order()
        self._whole = places.take(whole)
        self.word = places.take(np.concatenate([word for word, _ in found]))
        self.token = np.concatenate([token for _, token in found])

    def spellings(self, word: Array, token: Array) -> tuple[list[str], Array]:
        """The accented spellings, and the place among them of each of these occurrences, or -1."""
        written, accented = self._documents.words, Numbering()
        spellings = {number: spelt(text) for number, text in enumerate(written) if not text.isascii()}
        spellings = {number: text for number, text in spellings.items() if text != self._folded[number]}
        place = np.full(len(written) + 1, -1, np.int32)
        place[list(spellings)] = accented(spellings.values())
        number = self._documents.word.take(token)
        is_whole = np.append(self._whole, -1).take(number) == word
        return accented.strings, np.where(is_whole, place.take(number), -1)

    def _parts(self, tokens: Array) -> tuple[Array, Array]:
        split = [
            list(dict.fromkeys(parts(word) + figures(word))) if "." in word or "," in word else parts(word)
            for word in self._documents.words
        ]
        words = self._vocabulary([part + PART for part in chain.from_iterable(split)])
        sizes = np.fromiter(map(len, split), np.int64, len(split))
        tokens = tokens.compress((sizes > 0).take(self._documents.word.take(tokens)))
        written = self._documents.word.take(tokens)
        counts = sizes.take(written)
        return words.take(ranges(offsets(sizes).take(written), counts)), tokens.repeat(counts)

    def _pairs(self, tokens: Array, join: Callable[[str, str], str]) -> tuple[Array, Array]:
        """A word for each of these tokens and the next."""
        word, folded = self._documents.word, self._folded
        pairs, pair = renumbered(word.take(tokens).astype(np.int64) * len(folded) + word.take(tokens + 1))
        halves = zip(*(half.tolist() for half in np.divmod(pairs, max(len(folded), 1))), strict=True)
        return self._vocabulary([join(folded[left], folded[right]) for left, right in halves]).take(
            pair
        ), tokens

    def _hyphenated(self) -> list[tuple[Array, Array]]:
        """As one word, at both positions. Dates, ranges and serial numbers are never written so."""
        tokens, word = self._documents.hyphenated.nonzero()[0], self._documents.word
        tokens = tokens[self._are_text(tokens)]
        is_alphabetic = np.fromiter(map(str.isalpha, self._folded), np.bool_)
        is_short = np.fromiter(map(len, self._folded), np.int64) <= _SHORT_NUMBER
        tokens = tokens[
            is_alphabetic.take(word.take(tokens)) & (is_alphabetic | is_short).take(word.take(tokens + 1))
        ]
        words, tokens = self._pairs(tokens, lambda left, right: left + right + HYPHENATED)
        return [(words, tokens), (words, tokens + 1)]

    def _symbols(self) -> tuple[Array, Array]:
        """A page explains a symbol in its text and only uses it in its code, where it counts as a part."""
        documents, written = self._documents, Numbering()
        is_text = self._are_text(documents.symbol_token)
        symbol = written(list(compress(documents.symbols, is_text.tolist())))
        used, use = renumbered(2 * symbol + documents.symbol_in_code[is_text])
        folded = [fold(each) + marker for each in written.strings for marker in ("", PART)]
        return self._vocabulary([folded[each] for each in used.tolist()]).take(use), documents.symbol_token[
            is_text
        ]

    def _are_text(self, tokens: Array) -> Array:
        """In an address, signs only stand for spaces."""
        field = self._documents.field.take(tokens)
        is_text: Array = (
            (field != Field.URL) & (field != Field.FRAGMENT) & ~self._documents.left_out.take(tokens)
        )
        return is_text
