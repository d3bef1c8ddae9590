"""Reads a query as people type it. There are no syntax errors: what is not an operator is text."""

import re
from typing import NamedTuple

from indexer.analysis.tokens import BREAK, UNSPACED, Tokens
from search.query.filters import FILTERS

MAX_CHARACTERS = 2000
MAX_WORDS = 64  # the rest of a longer query is left out, and the results say so

_OPERATORS = "|".join(["title", "anchor", *FILTERS])
_CLAUSE = re.compile(rf'([+-]?)(?:((?a:{_OPERATORS})):(?!:))?(?:"([^"]*)"|(\S+))', re.IGNORECASE)
_QUOTES = str.maketrans("“”„«»\n\x1e\0", '"""""   ')


class Word(NamedTuple):
    text: str  # as typed
    start: int  # in the query
    unspaced: bool  # one character of Chinese, say
    joined: bool  # to the next word, as in `os.path`


class Clause(NamedTuple):
    """What stands between spaces or within quotes."""

    sign: str  # "+", "-" or ""
    operator: str  # "title", "anchor", the name of a filter, or ""
    text: str
    words: list[Word]
    quoted: bool
    prefix: bool  # its last word is only the beginning of one

    @property
    def excludes(self) -> bool:
        return self.sign == "-"

    @property
    def restricts(self) -> bool:
        """Whether it decides which pages match, rather than only adding to their scores."""
        return bool(self.sign or self.operator or self.quoted)

    @property
    def is_filter(self) -> bool:
        return self.operator in FILTERS

    def __str__(self) -> str:
        operator = f"{self.operator}:" if self.operator else ""
        return self.sign + operator + (f'"{self.text}"' if self.quoted else self.text)


class Query(NamedTuple):
    clauses: list[Clause]
    truncated: bool


def parse(text: str) -> Query:
    typed = text[:MAX_CHARACTERS].translate(_QUOTES)
    words = _words(typed)
    clauses, taken = [], 0
    for match in _CLAUSE.finditer(typed):
        sign, operator, phrase, bare = match.groups()
        start, stop = match.span(3 if bare is None else 4)
        own = [word for word in words if start <= word.start < stop][: MAX_WORDS - taken]
        clause = Clause(sign, (operator or "").lower(), bare or phrase, own, bare is None, False)
        if clause.is_filter:
            clauses.append(clause._replace(words=[]))
        elif own:
            taken += len(own)
            if sign == "-" and bare and not operator and _is_option(bare):
                clause = clause._replace(sign="")
            if bare and typed[own[-1].start + len(own[-1].text) : stop] == "*" and not own[-1].unspaced:
                clause = clause._replace(prefix=True)
            clauses.append(clause)
    if all(clause.excludes for clause in clauses):  # "-Wall" cannot mean "every page but those"
        clauses = [clause if clause.operator else clause._replace(sign="") for clause in clauses]
    return Query(clauses, len(text) > MAX_CHARACTERS or (taken == MAX_WORDS and len(words) > MAX_WORDS))


def _is_option(text: str) -> bool:
    """Whether what follows a minus makes it `--force`, `-l`, `-40` or `->next`, rather than an exclusion."""
    return (
        (len(text) == 1 and text.isascii()) or not (text[0].isalnum() or text[0] == "_") or text[0].isdigit()
    )


def _words(text: str) -> list[Word]:
    tokens = Tokens(text)
    columns = tokens.starts.tolist(), tokens.ends.tolist(), tokens.kinds.tolist(), tokens.joined().tolist()
    return [
        Word(text[start:end], start, kind == UNSPACED, joined)
        for start, end, kind, joined in zip(*columns, strict=True)
        if kind != BREAK
    ]
