"""The sources that a query names: after `in:`, or by a word of its own, as "postgres json" does."""

import re
from functools import cached_property

import numpy as np

from crawler.base.arrays import Array
from indexer.analysis.words import fold
from indexer.read.index import Index

# Words in the names of folders and hosts that say nothing of what is in them.
_BLANK = frozenset(
    "api book build com dev dist doc docs documentation en github guide help html io latest main manual "
    "mirror net new old org out pages public readthedocs reference share site stable the usr web www".split()
)
_STEM = 7  # letters from which a name may go on: "postgres" is "postgresql", but "java" is not "javascript"
_LETTERS = re.compile(r"[^\W\d_]{2,}")


class SourceNames:
    def __init__(self, index: Index) -> None:
        self._index, self._sources = index, index.manifest.sources

    def called(self, name: str) -> list[int]:
        """The numbers of the sources with this name, or else with this word in their names."""
        exact = [n for n, source in enumerate(self._sources) if source.name.casefold() == name.casefold()]
        return exact or self.with_word(name)

    def with_word(self, typed: str) -> list[int]:
        word = fold(typed)
        return [
            number
            for number, words in enumerate(self._words)
            if word in words or any(_goes_on(word, other) or _goes_on(other, word) for other in words)
        ]

    @cached_property
    def _words(self) -> list[set[str]]:
        """Each name whole, and its words: "python3.11-doc" answers to "python"."""
        names = [source.name for source in self._sources]
        return [{fold(name), *map(fold, _LETTERS.findall(name))} - _BLANK for name in names]

    def pages_of(self, numbers: list[int]) -> Array:
        """A flag for each page that these sources have, if only as a copy that was merged into another's."""
        index = self._index
        flags: Array = np.isin(np.arange(len(self._sources)), numbers).take(index.pages.source)
        for number in numbers:
            flags[self._copies[number]] = True
        return flags

    @cached_property
    def _copies(self) -> list[list[int]]:
        leftovers = self._index.leftovers
        aliases = list(zip(leftovers.alias_ids, leftovers.alias_pages.tolist(), strict=True))
        starts = [source.prefix or source.location for source in self._sources]
        return [[page for alias, page in aliases if alias.startswith(start)] for start in starts]


def _goes_on(word: str, start: str) -> bool:
    return len(start) >= _STEM and word.startswith(start) and len(word) - len(start) <= 2
