"""From a query's words to *terms*: the sets of index words that count as each of them."""

from bisect import bisect_left
from collections.abc import Iterator
from enum import Enum
from itertools import pairwise
from typing import NamedTuple

from crawler.base.arrays import place_in
from indexer.analysis.words import PAIR, PART, fold, parts, stem_key
from indexer.read.index import Index
from indexer.read.postings import Form
from search.query.parser import Clause
from search.scoring.weights import Weights

# Searchable like any word, but beside other words they count for little.
STOP_WORDS = frozenset(
    "a an and are as at be but by can could did do does for from had has have how i if in into is it its me "
    "my of on or should so than that the their then there these this to was we were what when where which "
    "who why will with would you your".split()
)
_SHORT_QUERY = 3  # words. In "if statement" or "group by", the stop word is the point


class Role(Enum):
    WORD = "word"
    STOP = "stop word"
    PREFIX = "prefix"
    PART = "part"
    PAIR = "pair"
    RUN_TOGETHER = "run together"


class Term(NamedTuple):
    text: str
    role: Role
    weight: float
    forms: list[Form]
    pages: int  # that have it; 0 if they have yet to be counted, as for a prefix


class Lexicon:
    def __init__(self, index: Index) -> None:
        self._words, self._languages = index.words, index.languages
        self._keys, self._stem_words = index["stem.key"].data, index["stem.word"].data
        self._pages = {True: index["stem.pages"].data, False: index["stem.text_pages"].data}

    def terms(self, clauses: list[Clause], weights: Weights, anchors: bool) -> list[Term]:
        """The query's distinct terms in order, but for those that no page has."""
        role_weights = {
            Role.STOP: weights.stop_word,
            Role.PART: weights.part,
            Role.PAIR: weights.pair,
            Role.RUN_TOGETHER: weights.run_together,
        }
        terms: dict[str, Term] = {}
        for text, role in _wanted([clause for clause in clauses if not clause.excludes]):
            weight = role_weights.get(role, 1.0)
            name = f"{text}*" if role is Role.PREFIX else text
            if not weight or (name in terms and terms[name].weight >= weight):
                continue
            if role is Role.PREFIX:
                forms, pages = self.starting_with(text), 0
            else:
                inside = 1.0 if role is Role.PART else weights.inside_name
                forms, pages = self.inflections(text, weights.inflection, inside, anchors)
            terms[name] = Term(name, role, weight, forms, pages)
        return [term for term in terms.values() if term.forms]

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
            forms.append(Form(found, found + 1, weight, language if several else -1))
            pages += self._pages[anchors][entry]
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


def _wanted(clauses: list[Clause]) -> Iterator[tuple[str, Role]]:
    folded = [[fold(word.text) for word in clause.words] for clause in clauses]
    everything = [text for texts in folded for text in texts]
    demote = len(everything) > _SHORT_QUERY and not STOP_WORDS.issuperset(everything)
    for clause, texts in zip(clauses, folded, strict=True):
        last = len(texts) - 1
        for number, (word, text) in enumerate(zip(clause.words, texts, strict=True)):
            if not text:
                continue
            if clause.prefix and number == last:
                yield text, Role.PREFIX
                continue
            if word.joined and number < last and not (clause.prefix and number + 1 == last):
                yield text + PAIR + texts[number + 1], Role.WORD if word.unspaced else Role.PAIR
            if word.unspaced and (word.joined or (number and clause.words[number - 1].joined)):
                continue  # one shared character is no match: it takes a pair
            yield text, Role.STOP if demote and text in STOP_WORDS and not clause.restricts else Role.WORD
            yield from ((part, Role.PART) for part in parts(word.text))
    plain = [
        texts[0] if len(texts) == 1 and not clause.prefix else ""
        for clause, texts in zip(clauses, folded, strict=True)
    ]
    for left, right in pairwise(plain):
        if left.isalpha() and right.isalpha() and STOP_WORDS.isdisjoint((left, right)):
            yield left + right, Role.RUN_TOGETHER
