"""Finds the words of the index that a word of a query may stand for."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from crawler.base.arrays import place_in
from indexer.analysis.words import PART, stem_key
from indexer.read.index import Index


class Form(NamedTuple):
    """Consecutive words of the index; only one, except for a prefix."""

    first: int
    stop: int
    weight: float
    language: int | None = None  # it counts only on pages in this language


class Lexicon:
    def __init__(self, index: Index) -> None:
        self._words, self._languages = index.vocabulary.words, index.pages.languages
        self._keys, self._stem_words = index.stems.key.data, index.stems.word.data
        self._pages, self._text_pages = index.stems.pages.data, index.stems.text_pages.data

    def inflections(
        self, word: str, other: float = 1.0, inside: float = 1.0, anchors: bool = True
    ) -> tuple[list[Form], int]:
        """The words with the same stem, and how many pages have any of them.

        `other` weighs another inflection, and `inside` a word that stood inside a name.
        """
        forms, pages, several = [], 0, len(self._languages) > 1
        for language, entry in self._stem_entries(word):
            found = self._stem_words[entry]
            text, is_part, _ = self._words[found].partition(PART)
            weight = (inside if is_part else 1.0) * (1.0 if text == word else other)
            forms.append(Form(found, found + 1, weight, language if several else None))
            pages += (self._pages if anchors else self._text_pages)[entry]
        # A later stemmer may cut a word differently from the one that built the index.
        return forms or self.exactly(word), pages

    def _stem_entries(self, word: str) -> Iterator[tuple[int, int]]:
        keys = self._keys
        for number, language in enumerate(self._languages):
            key = stem_key(word, language)
            entry = bisect_left(keys, key)
            while entry < len(keys) and keys[entry] == key:
                yield number, entry
                entry += 1

    def knows(self, word: str) -> bool:
        """Whether any page has the word, in any inflection."""
        return any(self._stem_entries(word)) or bool(self.exactly(word))

    def exactly(self, word: str) -> list[Form]:
        place = place_in(self._words, word)
        return [] if place is None else [Form(place, place + 1, 1.0)]

    def starting_with(self, prefix: str) -> list[Form]:
        first = bisect_left(self._words, prefix)
        stop = bisect_left(self._words, prefix + "\U0010ffff", first)
        return [Form(first, stop, 1.0)] if first < stop else []
