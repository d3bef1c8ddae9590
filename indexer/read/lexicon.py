"""Finds the words of the index that a word of a query may stand for."""

from bisect import bisect_left
from functools import lru_cache
from typing import NamedTuple

from crawler.base.arrays import Array, place_in
from indexer.analysis.stems import COMPOUNDING, LEAST_PIECE, ending_keys, stem, stem_key
from indexer.analysis.words import HYPHENATED, MARKERS, PART, unaccented
from indexer.read.index import Index

_HALF = 0.5  # "wifi" stands at both positions of Wi-Fi
_MAX_COMPOUNDS = 500  # that are looked at for one word
_KEPT_WORDS = 4096  # several steps of a search ask about the same ones, and so do many searches


class Form(NamedTuple):
    """Consecutive words of the index; only one, except for a prefix."""

    first: int
    stop: int
    weight: float
    language: int | None = None  # it counts only on pages in this language
    pages: Array | None = None  # and only on the pages that are flagged here


class Lexicon:
    """Its methods take words as `spelt` gives them, but for `exactly` and `starting_with`: those, folded."""

    def __init__(self, index: Index) -> None:
        self._words, self._languages = index.vocabulary.words, index.pages.languages
        self._keys, self._pages = index.stems.key.data, index.stems.pages.data
        inflector = _Inflector(index)
        self._stem_entries = inflector.entries
        self.inflections = lru_cache(maxsize=_KEPT_WORDS)(inflector.inflections)
        self._endings, self._compound_words = index.compounds.ending.data, index.compounds.word.data
        self._compounding = [number for number, name in enumerate(self._languages) if name in COMPOUNDING]

    def pages_with(self, word: str) -> int:
        """About how many have it in any inflection; quicker than `inflections`."""
        return sum([self._pages[entry] for _, entry in self._stem_entries(word)])

    def knows(self, word: str) -> bool:
        """Whether any page has the word, in any inflection or at the end of a compound."""
        return bool(self._stem_entries(word) or self.compounds(word))

    def compounds(self, word: str, weight: float = 1.0) -> list[Form]:
        """The words that end in any inflection of this one, in the languages that make such words."""
        forms, folded = [], unaccented(word)
        for number in self._compounding if word.isalpha() else ():
            language = self._languages[number]
            keys = ending_keys(folded, language)
            first = bisect_left(self._endings, keys.start)
            stop = min(bisect_left(self._endings, keys.stop, first), first + _MAX_COMPOUNDS)
            for found in self._compound_words[first:stop]:
                if self._ends_in(self._words[found], folded, language):
                    forms.append(_form(found, weight, number, self._languages))
        return forms

    def _ends_in(self, compound: str, word: str, language: str) -> bool:
        cut = compound.rfind(word[:2], LEAST_PIECE)
        while cut > 0 and compound[cut:] != word and stem(compound[cut:], language) != stem(word, language):
            cut = compound.rfind(word[:2], LEAST_PIECE, cut + 1)
        # Many words end in a very short one by chance, as Parade does in Rad.
        return cut > 0 and (len(word) > LEAST_PIECE or self._is_a_word(compound[:cut], language))

    def _is_a_word(self, beginning: str, language: str) -> bool:
        return len(beginning) > LEAST_PIECE and bool(_places_of(self._keys, stem_key(beginning, language)))

    def exactly(self, word: str) -> list[Form]:
        place = place_in(self._words, word)
        return [] if place is None else [Form(place, place + 1, 1.0)]

    def starting_with(self, prefix: str) -> list[Form]:
        first = bisect_left(self._words, prefix)
        stop = bisect_left(self._words, prefix + "\U0010ffff", first)
        return [Form(first, stop, 1.0)] if first < stop else []


class _Inflector:
    """Apart from `Lexicon`, whose caches would otherwise make a cycle that keeps an old index mapped."""

    def __init__(self, index: Index) -> None:
        self._words, self._languages, self._size = index.vocabulary.words, index.pages.languages, index.size
        self._stem_words = index.stems.word.data
        self._pages, self._text_pages = index.stems.pages.data, index.stems.text_pages.data
        self.entries = lru_cache(maxsize=_KEPT_WORDS)(_StemKeys(index).entries)

    def inflections(
        self, word: str, other: float = 1.0, inside: float = 1.0, anchors: bool = True
    ) -> tuple[list[Form], int]:
        """The words with the same stem, in a list that must not be changed, and how many pages have any.

        `other` weighs another inflection, and `inside` a word that stood inside a name.
        """
        forms, pages, folded = [], 0, unaccented(word)
        counts, own = self._pages if anchors else self._text_pages, set()
        for language, entry in self.entries(word):
            pages += counts[entry]
            if (found := self._stem_words[entry]) in own:
                continue
            text = self._words[found]
            weight = inside if text.endswith(PART) else _HALF if text.endswith(HYPHENATED) else 1.0
            if text.rstrip(MARKERS) == folded:  # the word itself counts in every language
                own.add(found)
                forms.append(Form(found, found + 1, weight))
            else:
                forms.append(_form(found, weight * other, language, self._languages))
        return forms, min(pages, self._size)  # a page may have it with and without accents, and count twice


def _form(word: int, weight: float, language: int, languages: list[str]) -> Form:
    return Form(word, word + 1, weight, language if len(languages) > 1 else None)


class _StemKeys:
    def __init__(self, index: Index) -> None:
        self._languages, self._keys = index.pages.languages, index.stems.key.data
        self._plain_keys, self._accented_keys = index.accented.plain_key.data, index.accented.key.data

    def entries(self, word: str) -> list[tuple[int, int]]:
        """The language and the place in `Stems` of each inflection.

        Accents may be missing in the query or on the page, and the stem may be another without them.
        """
        folded, entries = unaccented(word), []
        for number, language in enumerate(self._languages):
            plain = stem_key(folded, language)
            keys = {plain} if word == folded else {plain, stem_key(word, language)}
            for place in _places_of(self._plain_keys, plain):
                keys.add(self._accented_keys[place])
            for key in keys:
                for entry in _places_of(self._keys, key):
                    entries.append((number, entry))
        return entries


def _places_of(keys: memoryview, key: int) -> range:
    first = stop = bisect_left(keys, key)
    while stop < len(keys) and keys[stop] == key:
        stop += 1
    return range(first, stop)
