"""Tells the symbols that a query asks for, as in "what does ->> do?", from its punctuation."""

import re
from collections.abc import Iterator

from indexer.analysis.tokens import Tokens
from search.query.stop_words import STOP_WORDS

_MAY_HAVE_ONE = re.compile(r"""[^\w\s,()'"](?!\w)|[^\w\0-\x7f]""")  # most queries need no closer look
_WORD = re.compile(r"\w+")
_CLOSING = frozenset(".!?")
_IN_ADDRESSES = frozenset(".:/-~?#!")
_AFTER_A_NAME = frozenset("<>=+^|~&")
_NEVER_ALONE = ("-", ":", ".")
_BETWEEN_WORDS = frozenset("& / + < > = | * ? ! -- ... → ← × € £ ¥".split())


def meant_symbols(query: str, start: int, stop: int, is_literal: bool) -> Iterator[tuple[int, int]]:
    """Where they start and stop, in one clause of a query. A literal one, such as `"?"`, means all it has."""
    if not _MAY_HAVE_ONE.search(query, start, stop):
        return
    starts, ends = ((start + places).tolist() for places in Tokens(query[start:stop]).symbols())
    for first, end in zip(starts, ends, strict=True):
        symbol = query[first:end]
        if len(symbol) > 2 and not query[end:].strip() and not _CLOSING.issuperset(symbol):
            symbol = symbol.removesuffix("?")  # what is ->>?
        if is_literal or _is_meant(query[:first], symbol, query[first + len(symbol) :]):
            yield first, first + len(symbol)


def _is_meant(before: str, symbol: str, after: str) -> bool:
    earlier, later = _WORD.findall(before.lower()), _WORD.findall(after.lower())
    if not earlier and not later:
        return True
    is_a_lookup = sum(word not in STOP_WORDS for word in earlier + later) <= 1  # rather than a question
    if symbol.isascii():
        if after[:1].isalnum():  # **kwargs, but not ../docs
            return not _IN_ADDRESSES.issuperset(symbol)
        if len(symbol) == 1 and before[-1:].strip(" (\"'`"):  # operator<, but not 50%
            return symbol in _AFTER_A_NAME and len(earlier) == 1 and not later
        if _CLOSING.issuperset(symbol) and not later:  # "what is ??", but not "pourquoi ?"
            return len(symbol) > 1 and is_a_lookup
    if symbol in _BETWEEN_WORDS:  # "the | operator" and "bitwise &", but not "tea & cake"
        return not earlier or earlier[-1] in STOP_WORDS or (is_a_lookup and not later)
    return symbol not in _NEVER_ALONE
