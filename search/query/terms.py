"""From a query's words to *terms*: the sets of index words that count as each of them."""

from collections.abc import Iterator
from enum import StrEnum
from itertools import pairwise
from typing import NamedTuple

from indexer.analysis.words import PAIR, figures, is_number, parts, unaccented
from indexer.read.lexicon import Form, Lexicon
from search.query.parser import Apart, Clause, Word
from search.query.stop_words import CONTRACTION, STOP_WORDS
from search.weights import REPEAT_POWER, Weights

_SHORT_QUERY = 3  # words. In "if statement" or "group by", the stop word is the point


class Role(StrEnum):
    WORD = "word"
    STOP = "stop word"
    PREFIX = "prefix"
    PART = "part"
    PAIR = "pair"


class Term(NamedTuple):
    text: str
    role: Role
    weight: float
    forms: list[Form]
    pages: int  # that have it; 0 if they have yet to be counted, as for a prefix
    width: int = 1  # how many positions it covers. A symbol has none of its own

    @property
    def is_word(self) -> bool:
        """Whether it is one of the words that the query is about."""
        return self.role is Role.WORD or self.role is Role.PREFIX

    @property
    def is_typed(self) -> bool:
        """Whether a name must have it in order to be the query."""
        return self.role is not Role.PART


class _Wanted(NamedTuple):
    spelling: str
    role: Role
    width: int = 1
    apart: Apart | None = None  # what it is a piece of


def questionness(clauses: list[Clause], weights: Weights) -> float:
    """0 for a single word or name, and towards 1 as the query grows."""
    words = sum(
        max(sum(word.unspaced for word in clause.words) / 2, 1)
        for clause in clauses
        if clause.words and not clause.excludes
    )
    ratio = max(words - 1, 0) / weights.question_words
    return ratio**2 / (ratio**2 + 1)


def query_terms(
    lexicon: Lexicon, clauses: list[Clause], weights: Weights, anchors: bool, question: float
) -> list[Term]:
    """The query's distinct terms in order, but for those that no page has."""
    stop_word = weights.stop_word * (1 - question)
    role_weights = {Role.STOP: stop_word, Role.PART: weights.part}
    clauses = [clause for clause in clauses if not clause.excludes]
    terms: dict[str, Term] = {}
    wanted = list(_wanted(lexicon, clauses))
    for each in dict.fromkeys(wanted):
        (spelling, role, width, apart), times = each, wanted.count(each)
        weight, text = role_weights.get(role, times**REPEAT_POWER), unaccented(spelling)
        name = f"{text}*" if role is Role.PREFIX else text
        if not weight or (name in terms and terms[name].weight >= weight):
            continue
        if role is Role.PREFIX:
            forms, pages = lexicon.starting_with(text), 0
        else:
            inside = 1.0 if role is Role.PART else weights.part
            forms, pages = lexicon.inflections(spelling, weights.inflection, inside, anchors)
            if role is Role.WORD:
                forms = forms + lexicon.compounds(spelling, inside)
        if apart:
            forms = [form._replace(pages=apart.pages) for form in forms]
        terms[name] = Term(name, role, weight, forms, pages, width)
    for words in run_together(clauses):  # "timezone" is both "time" and "zone", as `TimeZone` is
        closed = "".join(word.spelling for word in words)
        forms, pages = lexicon.inflections(closed, weights.inflection, weights.part, anchors)
        forms = [form._replace(weight=form.weight * weights.inflection) for form in forms]
        for word in words if forms else ():
            if term := terms.get(word.folded):
                terms[term.text] = term._replace(forms=term.forms + forms, pages=max(term.pages, pages))
    return [term for term in terms.values() if term.forms]


def run_together(clauses: list[Clause]) -> Iterator[tuple[Word, ...]]:
    """Neighbouring words that a page may write as one: "time zone", "log in", "e-mail" or "4 096"."""
    for clause in clauses:
        words = clause.words
        yield from (pair for pair in pairwise(words) if _may_close(*pair))
        if len(words) > 2 and not clause.quoted and all(_may_close(*pair) for pair in pairwise(words)):
            yield tuple(words)
    for left, right in pairwise(clauses):
        if len(left.words) == len(right.words) == 1:
            pair = left.words[0], right.words[0]
            if _may_close(*pair) and (len(clauses) == 2 or pair[0].folded not in STOP_WORDS):
                yield pair


def _may_close(left: Word, right: Word) -> bool:
    if left.joined or not all(
        word.folded.isalnum() and not (word.unspaced or word.is_prefix) for word in (left, right)
    ):
        return False
    return not (left.folded[-1].isdigit() and right.folded[0].isdigit()) or len(right.folded) == 3


def _wanted(lexicon: Lexicon, clauses: list[Clause]) -> Iterator[_Wanted]:
    everything = [word.folded for clause in clauses for word in clause.words]
    demote = len(everything) > _SHORT_QUERY and not STOP_WORDS.issuperset(everything)
    for clause in clauses:
        words, may_be_stop = clause.words, demote and not clause.restricts
        is_contraction = len(words) == 2 and CONTRACTION.fullmatch(clause.text)
        for before, word, after in zip([None, *words], words, [*words[1:], None], strict=False):
            if word.is_symbol:
                is_glue = after is not None and after.start == word.stop and word.text.isascii()
                yield _Wanted(word.folded, Role.PART if is_glue else Role.WORD, 0)
            elif word.is_prefix:
                yield from _beginning(lexicon, before, word)
            else:
                if word.joined and after and not after.is_prefix:
                    pair = word.folded + PAIR + after.folded
                    yield _Wanted(pair, Role.WORD, 2) if word.unspaced else _Wanted(pair, Role.PAIR)
                if word.unspaced and (word.joined or (before and before.joined)):
                    continue  # one shared character is no match: it takes a pair
                is_stop = may_be_stop and (word.folded in STOP_WORDS or is_contraction)
                yield _Wanted(word.spelling, Role.STOP if is_stop else Role.WORD)
                yield from _within(lexicon, word, everything)


def _within(lexicon: Lexicon, word: Word, typed: list[str]) -> Iterator[_Wanted]:
    """The smaller words in a word. Those of a number are no match for it, unless no page has the number."""
    if word.apart:
        role = Role.PART if lexicon.knows(word.spelling) else Role.WORD
        yield from (_Wanted(piece, role, 1, word.apart) for piece in word.apart.pieces if piece not in typed)
    elif is_number(word.folded) and not lexicon.knows(word.spelling):
        yield from (_Wanted(figure, Role.PART) for figure in figures(word.text))
    else:
        yield from (_Wanted(part, Role.PART) for part in parts(word.text))


def _beginning(lexicon: Lexicon, before: Word | None, word: Word) -> Iterator[_Wanted]:
    """`gath*`; after a dot also `asyncio.gath*`; and for a name that begins no other, its parts."""
    yield _Wanted(word.folded, Role.PREFIX)
    if before and before.joined:
        yield _Wanted(before.folded + PAIR + word.folded, Role.PREFIX)
    if (pieces := parts(word.text)) and not lexicon.starting_with(word.folded):
        yield from (_Wanted(piece, Role.PART) for piece in pieces[:-1])
        yield _Wanted(pieces[-1], Role.PREFIX)
