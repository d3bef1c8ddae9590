"""Finds the words of a query that pages write apart: `darkmode` as "dark mode", or `4096` as "4 096"."""

import re
from collections.abc import Iterator
from itertools import islice

import numpy as np

from crawler.base.arrays import Array
from indexer.read.lexicon import Lexicon
from search.query.matching import Matcher
from search.query.parser import Apart, Query, Word
from search.query.stop_words import STOP_WORDS

_LONGEST = 24  # letters of a compound
_MAX_CHECKS = 4  # phrases that are looked up for one query
_LEAST_SHARE = 0.25  # of the pages that write it closed: fewer than that write "not able" by chance
_SHORT_QUERY = 3  # words. The common words of a longer one find enough as they are
_RARE = 3  # pages. Only for a rare word are pieces of two letters worth the time
_SHORT_PIECE = 4  # letters. A shorter last piece, or one that is no word, has a stem by chance: "ins", "aing"
_PHRASAL = re.compile(r"([a-z]{3,6})(in|on|up)")  # login; any other stop word follows a word by chance


class Splitter:
    def __init__(self, lexicon: Lexicon, matcher: Matcher) -> None:
        self._lexicon, self._matcher = lexicon, matcher

    def split(self, query: Query) -> Query:
        """The query with `apart` filled in for its compounds."""
        clauses = list(query.clauses)
        candidates = (
            (number, *candidate)
            for number, clause in enumerate(query.clauses)
            if len(clause.words) == 1 and not (clause.quoted or clause.words[0].is_prefix)
            for candidate in self._candidates(clause.words[0], len(clauses) <= _SHORT_QUERY)
        )
        for number, pieces, least in islice(candidates, _MAX_CHECKS):
            [word] = clauses[number].words
            if not word.apart and np.count_nonzero(pages := self._pages_with(pieces)) >= least:
                clauses[number] = clauses[number]._replace(words=[word._replace(apart=Apart(pieces, pages))])
        return Query(clauses, query.truncated)

    def _candidates(self, word: Word, is_short_query: bool) -> Iterator[tuple[tuple[str, ...], float]]:
        """Ways to cut a word into words of the index, and how many pages would have to write it so."""
        if not 3 < len(word.folded) <= _LONGEST or word.folded in STOP_WORDS:
            return
        pages_with = self._lexicon.pages_with
        closed = pages_with(word.spelling)
        if closed <= _RARE or is_short_query:
            least = max(closed * _LEAST_SHARE, 1)
            for pieces in _cuts(word.folded, 2 if closed <= _RARE else 3):
                if all(pages_with(piece) >= least for piece in reversed(pieces)):
                    yield pieces, least

    def _pages_with(self, pieces: tuple[str, ...]) -> Array:
        forms = list(map(self._lexicon.exactly, pieces))
        if len(pieces[-1]) > _SHORT_PIECE or (len(pieces[-1]) == _SHORT_PIECE and forms[-1]):
            forms[-1] = self._lexicon.inflections(pieces[-1])[0]
        return self._matcher.in_a_row(forms)


def _cuts(word: str, shortest: int) -> Iterator[tuple[str, ...]]:
    if word.isdecimal() and word[0] != "0":
        yield tuple(f"{int(word):,}".split(","))
    elif word.isalpha():
        cuts = range(shortest, len(word) - shortest + 1)
        yield from ((word[:cut], word[cut:]) for cut in cuts if word[cut:] not in STOP_WORDS)
        if phrasal := _PHRASAL.fullmatch(word):
            yield phrasal.groups()
