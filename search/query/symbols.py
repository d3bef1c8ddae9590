"""Tells the symbols that a query asks for, as in "what does ->> do?", from its punctuation."""

import re

from indexer.analysis.tokens import Tokens
from search.query.stop_words import STOP_WORDS

_MAY_HAVE_ONE = re.compile(r"""[^\w\s,()'"](?!\w)|[^\w\0-\x7f]""")  # most queries need no closer look
_CLOSING = frozenset(".!?")
_IN_ADDRESSES = frozenset(".:/-~?#!")
_AFTER_A_NAME = frozenset("<>=+^|~&")  # operator<
_NEVER_ALONE = ("-", ":", ".")
_BETWEEN_WORDS = frozenset("& / + < > = | * ? ! -- ... → ← × € £ ¥".split())  # "tea & cake", "File > Open"


def is_keyword(word: str) -> bool:
    return word.lower() not in STOP_WORDS


def meant_symbols(
    query: str, start: int, stop: int, keywords: int, is_literal: bool
) -> list[tuple[int, int]]:
    """Where they start and stop, in one clause of a query that has so many keywords.

    A literal clause, such as `"?"`, means whatever it has.
    """
    if not _MAY_HAVE_ONE.search(query, start, stop):
        return []
    spans = []
    for first, end in zip(*(start + each for each in Tokens(query[start:stop]).symbols()), strict=True):
        symbol = query[first:end]
        if len(symbol) > 2 and not query[end:].strip() and not _CLOSING.issuperset(symbol):
            symbol = symbol.removesuffix("?")  # what is ->>?
        if is_literal or _is_meant(query[:first], symbol, query[first + len(symbol) :], keywords):
            spans.append((int(first), int(first) + len(symbol)))
    return spans


def _is_meant(before: str, symbol: str, after: str, keywords: int) -> bool:
    words_before, has_words_after = re.findall(r"\w+", before), bool(re.search(r"\w", after))
    if not words_before and not has_words_after:
        return True
    if symbol.isascii():
        if after[:1].isalnum():
            return not _IN_ADDRESSES.issuperset(symbol)
        if len(symbol) == 1 and before[-1:].strip(" (\"'`"):
            return symbol in _AFTER_A_NAME and len(words_before) == 1 and not has_words_after
        if _CLOSING.issuperset(symbol) and not has_words_after:
            return len(symbol) > 1 and keywords <= 1
    if symbol in _BETWEEN_WORDS:
        return not (words_before and is_keyword(words_before[-1]) and (has_words_after or keywords > 1))
    return symbol not in _NEVER_ALONE
