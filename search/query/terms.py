"""From a query's words to *terms*: the sets of index words that count as each of them."""

from collections.abc import Iterator
from enum import Enum
from itertools import pairwise
from typing import NamedTuple

from indexer.analysis.words import PAIR, fold, parts
from indexer.read.lexicon import Form, Lexicon
from search.query.parser import Clause
from search.weights import Weights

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


def query_terms(lexicon: Lexicon, clauses: list[Clause], weights: Weights, anchors: bool) -> list[Term]:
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
            forms, pages = lexicon.starting_with(text), 0
        else:
            inside = 1.0 if role is Role.PART else weights.inside_name
            forms, pages = lexicon.inflections(text, weights.inflection, inside, anchors)
        terms[name] = Term(name, role, weight, forms, pages)
    return [term for term in terms.values() if term.forms]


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
