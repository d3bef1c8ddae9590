"""Mends what a query has and the index lacks: it completes or corrects words, and opens quotations."""

import math
from collections.abc import Callable, Iterator
from itertools import islice, pairwise

import numpy as np

from crawler.base.arrays import Array
from indexer.analysis.words import PAIR, is_number, parts
from indexer.read.index import Index
from indexer.read.lexicon import Lexicon
from indexer.read.postings import PostingReader
from search.query.matching import Matcher
from search.query.near_words import NearWords
from search.query.parser import Clause, Word, takes_star, unquoted
from search.query.slips import unlikeliness
from search.query.stop_words import STOP_WORDS
from search.query.terms import run_together

# These bound the work for one query.
MAX_MENDED = 8  # unknown words
_MAX_CANDIDATES = 6  # for each of them
_MAX_COMPANY = 4  # of the query's other words: the rarest

_QUESTION = 3  # loose words. With fewer, a phrase is what the query is about
_SHORTEST = 4  # letters; shorter words are too close to everything
_COST = 2.0  # of a step of `unlikeliness`, in log frequency
_APART = 0.1  # pages that a word counts for if it is on every page, but never with the query's others


class Speller:
    def __init__(self, index: Index, lexicon: Lexicon, matcher: Matcher) -> None:
        self._lexicon, self._reader, self._size = lexicon, PostingReader(index), index.size
        self._matcher = matcher
        self._near = NearWords(index.vocabulary)

    def corrected(
        self, text: str, clauses: list[Clause], is_no_typo: Callable[[str, str], bool] | None
    ) -> str | None:
        """The query with its unknown words completed or replaced, or None if there is nothing to change.

        `is_no_typo` may overrule a correction, given the word and its replacement.
        """
        clauses = [clause for clause in clauses if not clause.excludes]
        result = text
        for clause, word in reversed(list(islice(self._unknown(clauses), MAX_MENDED))):
            if self._is_a_beginning(text, clause, word):
                result = f"{result[: word.stop]}*{result[word.stop :]}"
            elif (better := self._correction(word, clauses)) and not (
                is_no_typo and is_no_typo(word.folded, better)
            ):
                result = result[: word.start] + better + result[word.stop :]
        if self._quotes_an_example(clauses):
            result = unquoted(result)
        return result if result != text else None

    def _quotes_an_example(self, clauses: list[Clause]) -> bool:
        """Whether it is a question whose phrases no page has, as in: copy "my notes.txt" to a folder."""
        phrases = [clause for clause in clauses if clause.is_plain_phrase]
        if not phrases or sum(not clause.restricts for clause in clauses) < _QUESTION:
            return False
        allowed = self._matcher.allowed(phrases, anchors=True)
        return allowed is not None and not allowed.any()

    def _unknown(self, clauses: list[Clause]) -> Iterator[tuple[Clause, Word]]:
        """The words that no page has in any spelling, and the ends of dotted names that none has."""
        knows = self._lexicon.knows
        for clause in clauses:
            for word in [] if clause.quoted else clause.words:
                if word.is_symbol or word.is_prefix or word.unspaced or word.apart or is_number(word.folded):
                    continue
                if knows(_dotted(clause, word) or word.spelling) or word.folded in STOP_WORDS:
                    continue
                compounds = (each for each in run_together(clauses) if word in each)
                if not any(knows("".join(piece.spelling for piece in each)) for each in compounds):
                    yield clause, word

    def _is_a_beginning(self, text: str, clause: Clause, word: Word) -> bool:
        begins = self._lexicon.starting_with
        if not takes_star(text, word, word.stop):
            return False
        if (dotted := _dotted(clause, word)) and begins(dotted):
            return True
        if self._lexicon.knows(word.spelling):
            return False
        if begins(word.folded):
            return len(word.folded) > 1
        # `cache_lim`, on a site that has SHOP_CACHE_LIMIT.
        *known, last = parts(word.text) or [""]
        knows = self._lexicon.knows
        return (
            bool(known)
            and last.isalpha()
            and all(map(knows, known))
            and not knows(last)
            and bool(begins(last))
        )

    def _correction(self, word: Word, clauses: list[Clause]) -> str | None:
        """The likeliest word to have been meant, unless even that is a poor guess.

        A guess at the limit must share a page with the query's other words, and one just past it a phrase.
        """
        typed = word.folded
        if not _may_be_a_typo(typed) or self._lexicon.knows(word.spelling):
            return None
        nearest = islice(self._near.of(typed).items(), _MAX_CANDIDATES)
        costs = {other: unlikeliness(typed, other, edits) for other, edits in nearest}
        limit = len(typed) // 2 + (len(typed) >= 7)  # a long word seldom lies near another by chance
        likely = [other for other, cost in costs.items() if cost <= limit]
        if not likely:
            guess = next((other for other, cost in costs.items() if cost == limit + 1), None)
            return guess if guess and self._makes_a_phrase(guess, word, clauses) else None
        if len(likely) == 1 and costs[likely[0]] < limit:
            return likely[0]
        company, ranked = self._company(word, clauses), []
        for other in likely:
            pages = self._pages(other)
            count = np.count_nonzero(pages)
            together = count if company is None else float(company[pages].sum())
            if together or (count and costs[other] < limit):
                ranked.append(
                    (_COST * costs[other] - math.log(together + _APART * count / self._size), other)
                )
        return min(ranked)[1] if ranked else None

    def _makes_a_phrase(self, guess: str, word: Word, clauses: list[Clause]) -> bool:
        """Whether some page has the guess next to a keyword that the word is next to."""
        keywords = [other for clause in clauses for other in clause.words if other.folded not in STOP_WORDS]
        for pair in pairwise(keywords):
            if word in pair:
                texts = [guess if other is word else other.spelling for other in pair]
                if self._matcher.in_a_row([self._lexicon.inflections(text)[0] for text in texts]).any():
                    return True
        return False

    def _company(self, word: Word, clauses: list[Clause]) -> Array | None:
        """How much each page has of the query's other words, from 0 to 1; None if no page has any."""
        others = {other.spelling for clause in clauses for other in clause.words if other != word}
        counted = sorted((self._lexicon.pages_with(other), other) for other in others - STOP_WORDS)
        rarest = [other for pages, other in counted if pages][:_MAX_COMPANY]
        return np.mean([self._pages(other) for other in rarest], axis=0) ** 3 if rarest else None

    def _pages(self, word: str) -> Array:
        reader = self._reader
        return reader.flags(reader.fetch(reader.spans([self._lexicon.inflections(word)[0]])).page)


def _dotted(clause: Clause, word: Word) -> str:
    """The pair that a clause's last word ends, as in `os.path`, if it does."""
    ends_a_pair = word is clause.words[-1] and len(clause.words) > 1 and clause.words[-2].joined
    return clause.words[-2].folded + PAIR + word.folded if ends_a_pair else ""


def _may_be_a_typo(word: str) -> bool:
    """A number that is one digit off is another number, not a slip."""
    return len(word) >= _SHORTEST and 2 * sum(map(str.isdigit, word)) < len(word) - 1 and PAIR not in word
