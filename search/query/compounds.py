"""Finds the words of a query that pages write apart: `darkmode` as "dark mode", or `4096` as "4 096"."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from indexer.format.fields import Field
from indexer.read.lexicon import Lexicon
from search.query.matching import Matcher
from search.query.parser import Apart, Query, Word
from search.query.stop_words import STOP_WORDS

_LONGEST = 24  # letters of a compound
_MAX_CHECKS = 4  # phrases that are looked up for one query
_SHORT_QUERY, _RARE = 3, 3  # words, pages. A longer query's common words find enough as they are
_LEAST_SHARE = 0.25  # of the pages that write it closed: fewer than that write "not able" by chance
_PARTICLES = ("in", "on", "up")  # the only short pieces that are tried for a word that is not rare
_NO_ENDS = STOP_WORDS.difference(_PARTICLES)  # redis is not "red is"
_FIELDS = Field.TITLE, Field.HEADING, Field.BODY


class Splitter:
    def __init__(self, lexicon: Lexicon, matcher: Matcher) -> None:
        self._lexicon, self._matcher = lexicon, matcher

    def split(self, query: Query) -> Query:
        """The query with `apart` filled in for its compounds."""
        clauses, lexicon = list(query.clauses), self._lexicon
        candidates = (
            (number, *candidate)
            for number, clause in enumerate(query.clauses)
            if len(clause.words) == 1 and not (clause.quoted or clause.words[0].is_prefix)
            for candidate in self._candidates(clause.words[0], len(query.clauses) <= _SHORT_QUERY)
        )
        for number, pieces, least in islice(candidates, _MAX_CHECKS):
            [word] = clauses[number].words
            forms = [*map(lexicon.exactly, pieces[:-1]), lexicon.inflections(pieces[-1])[0]]
            if not word.apart and np.count_nonzero(pages := self._matcher.in_a_row(forms, _FIELDS)) >= least:
                clauses[number] = clauses[number]._replace(words=[word._replace(apart=Apart(pieces, pages))])
        return query._replace(clauses=clauses)

    def _candidates(self, word: Word, is_short: bool) -> Iterator[tuple[tuple[str, ...], float]]:
        """Ways to cut a word into words of the index, and how many pages would have to write it so."""
        text, pages_with = word.folded, self._lexicon.pages_with
        if not 3 < len(text) <= _LONGEST or text in STOP_WORDS:
            return
        closed = pages_with(word.spelling)
        if closed > _RARE and not is_short:
            return
        least, shortest = max(closed * _LEAST_SHARE, 1), 3 if closed > _RARE else 2
        cuts: list[tuple[str, ...]] = []
        if text.isdecimal():
            cuts = [tuple(f"{int(text):,}".split(","))] if text[0] != "0" else []
        elif text.isalpha():
            last = len(text) - (2 if text.endswith(_PARTICLES) else shortest)
            cuts = [
                (text[:cut], text[cut:]) for cut in range(shortest, last + 1) if text[cut:] not in _NO_ENDS
            ]
        for pieces in cuts:
            if pages_with(pieces[-1]) >= least and all(pages_with(piece) >= least for piece in pieces[:-1]):
                yield pieces, least
