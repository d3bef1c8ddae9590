"""Finds the words of a query that pages write apart: `darkmode` as "dark mode", or `4096` as "4 096"."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache, partial

import numpy as np

from crawler.base.arrays import Array
from indexer.analysis.words import unaccented
from indexer.read.lexicon import Lexicon
from search.query.matching import Matcher
from search.query.parser import Apart, Query
from search.query.stop_words import STOP_WORDS

_LONGEST = 24  # letters of a compound
_MAX_CHECKS = 4  # phrases that are looked up for one query
_LEAST_SHARE = 0.25  # of the pages that write it closed: fewer than that write "not able" by chance
_SHORT_QUERY = 3  # words. The common words of a longer one find enough as they are
_RARE = 3  # pages. Only for a rare word are pieces of two letters worth the time
_SHORT_PIECE = 4  # letters. A shorter last piece, or one that is no word, has a stem by chance: "ins", "aing"
_PHRASAL = re.compile(r"([a-z]{3,6})(in|on|up)")  # login; any other stop word follows a word by chance

Pieces = tuple[str, ...]


class Splitter:
    def __init__(self, lexicon: Lexicon, matcher: Matcher) -> None:
        # Most words come up in many queries, and turn out to be no compound every time.
        self._candidates = lru_cache(maxsize=4096)(partial(_candidates, lexicon))
        self._pages_with = lru_cache(maxsize=_MAX_CHECKS)(partial(_pages_with, lexicon, matcher))
        self._count = lru_cache(maxsize=4096)(partial(_count, self._pages_with))

    def split(self, query: Query) -> Query:
        """The query with `apart` filled in for its compounds."""
        clauses, is_short = list(query.clauses), len(query.clauses) <= _SHORT_QUERY
        candidates = [
            (number, *candidate)
            for number, clause in enumerate(clauses)
            if len(clause.words) == 1 and not (clause.quoted or clause.words[0].is_prefix)
            for candidate in self._candidates(clause.words[0].spelling, is_short)
        ]
        for number, pieces, least in candidates[:_MAX_CHECKS]:
            [word] = clauses[number].words
            if not word.apart and self._count(pieces) >= least:
                apart = Apart(pieces, self._pages_with(pieces))
                clauses[number] = clauses[number]._replace(words=[word._replace(apart=apart)])
        return Query(clauses, query.truncated)


def _candidates(lexicon: Lexicon, spelling: str, is_short_query: bool) -> list[tuple[Pieces, float]]:
    """Ways to cut a word into words of the index, and how many pages would have to write it so."""
    word = unaccented(spelling)
    if not 3 < len(word) <= _LONGEST or word in STOP_WORDS:
        return []
    closed = lexicon.pages_with(spelling)
    if closed > _RARE and not is_short_query:
        return []
    least = max(closed * _LEAST_SHARE, 1)
    return [
        (pieces, least)
        for pieces in _cuts(word, 2 if closed <= _RARE else 3)
        if all(lexicon.pages_with(piece) >= least for piece in reversed(pieces))
    ]


def _pages_with(lexicon: Lexicon, matcher: Matcher, pieces: Pieces) -> Array:
    forms = list(map(lexicon.exactly, pieces))
    if len(pieces[-1]) > _SHORT_PIECE or (len(pieces[-1]) == _SHORT_PIECE and forms[-1]):
        forms[-1] = lexicon.inflections(pieces[-1])[0]
    return matcher.in_a_row(forms)


def _count(pages_with: Callable[[Pieces], Array], pieces: Pieces) -> int:
    return int(np.count_nonzero(pages_with(pieces)))


def _cuts(word: str, shortest: int) -> Iterator[Pieces]:
    if word.isdecimal() and word[0] != "0":
        yield tuple(f"{int(word):,}".split(","))
    elif word.isalpha():
        cuts = range(shortest, len(word) - shortest + 1)
        yield from ((word[:cut], word[cut:]) for cut in cuts if word[cut:] not in STOP_WORDS)
        if phrasal := _PHRASAL.fullmatch(word):
            yield phrasal.groups()
