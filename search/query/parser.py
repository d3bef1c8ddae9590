"""Reads a query as people type it. There are no syntax errors: what is not an operator is text."""

import re
from bisect import insort
from itertools import islice
from typing import NamedTuple

from crawler.base.arrays import Array
from indexer.analysis.tokens import BREAK, OPERATORS, UNSPACED, Tokens
from indexer.analysis.words import spelt, unaccented
from search.query.filters import FILTERS
from search.query.symbols import meant_symbols

MAX_CHARACTERS = 2000
MAX_WORDS = 64  # the rest of a longer query is left out, and the results say so
_MAX_CLAUSES = 2 * MAX_WORDS  # filters and punctuation take time too

_NAMES = "|".join(["title", "anchor", *FILTERS])
_SIGN = rf"[+-](?![{re.escape(OPERATORS)}])"  # not the start of `--force`, `->>` or `+=`
_CLAUSE = re.compile(rf'((?:{_SIGN})?)(?:((?a:{_NAMES})):(?!:))?(?:"([^"]*)"|(\S+))', re.IGNORECASE)
_AFTER_A_STAR = re.compile(r"[^\w*=]|$")
_PLAIN, _PLAIN_WORD = re.compile(r"[\w ]*", re.ASCII), re.compile(r"\w+")
_QUOTES = str.maketrans("“”„«»\n\x1e\0", '"""""   ')


class Apart:
    """How some pages write a compound: "dark mode" for `darkmode`."""

    def __init__(self, pieces: tuple[str, ...], pages: Array) -> None:
        self.pieces, self.pages = pieces, pages  # a flag for each


class Word(NamedTuple):
    text: str  # as typed
    start: int  # in the query
    spelling: str  # without case
    folded: str  # and without accents
    unspaced: bool = False  # one character of Chinese, say
    joined: bool = False  # to the next word, as in `os.path`
    is_symbol: bool = False  # an operator or an emoji. It has the position of the next word
    is_prefix: bool = False  # only the beginning of a word
    apart: Apart | None = None

    @property
    def stop(self) -> int:
        return self.start + len(self.text)


class Clause(NamedTuple):
    """What stands between spaces or within quotes."""

    sign: str  # "+", "-" or ""
    operator: str  # "title", "anchor", the name of a filter, or ""
    text: str
    words: list[Word]
    quoted: bool

    @property
    def excludes(self) -> bool:
        return self.sign == "-"

    @property
    def restricts(self) -> bool:
        """Whether it decides which pages match, rather than only adding to their scores."""
        return bool(self.sign or self.operator or self.quoted)

    @property
    def is_plain_phrase(self) -> bool:
        return self.quoted and not (self.sign or self.operator)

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
    matches = list(_CLAUSE.finditer(typed))
    prose = _CLAUSE.sub(_without_operator, typed) if ":" in typed else typed
    words = _words(prose)
    clauses, room, is_cut = [], MAX_WORDS, len(text) > MAX_CHARACTERS or len(matches) > _MAX_CLAUSES
    for match in matches[:_MAX_CLAUSES]:
        sign, operator, phrase, bare = match.groups("")
        operator, quoted = operator.lower(), not bare
        own = [] if operator in FILTERS else _own_words(match, prose, words)
        own, is_cut = own[:room], is_cut or len(own) > room
        room -= len(own)
        if own or operator in FILTERS:
            is_option = sign == "-" and not (quoted or operator) and _is_option(bare)
            clauses.append(Clause("" if is_option else sign, operator, bare or phrase, own, quoted))
    # "-Wall" cannot mean "every page but those", and nor can "in:gcc -Wall".
    if all(clause.excludes or clause.operator == "in" for clause in clauses):
        clauses = [clause if clause.operator else clause._replace(sign="") for clause in clauses]
    return Query(clauses, is_cut)


def unquoted(text: str) -> str:
    """The query with its plain phrases as loose words, of which none turns into a sign or an operator."""

    def as_words(match: re.Match[str]) -> str:
        return f"{match[2]} {match[4]}" if match[2] else match[4]

    def opened(match: re.Match[str]) -> str:
        sign, operator, phrase, _ = match.groups()
        return match[0] if sign or operator or phrase is None else _CLAUSE.sub(as_words, phrase)

    return _CLAUSE.sub(opened, text[:MAX_CHARACTERS].translate(_QUOTES)) + text[MAX_CHARACTERS:]


def _without_operator(match: re.Match[str]) -> str:
    """A clause with spaces in place of its operator, or of all of it if it is a filter."""
    if not match[2]:
        return match[0]
    blank = match.end() if match[2].lower() in FILTERS else match.end(2) + len(":")
    return match.string[blank : match.end()].rjust(len(match[0]))


def _own_words(match: re.Match[str], prose: str, words: list[Word]) -> list[Word]:
    """Those that lie in a clause, with its symbols."""
    sign, operator, _, bare = match.groups()
    start, stop = match.span(4 if bare else 3)
    own = [word for word in words if start <= word.start < stop]
    stars = []
    for number, word in enumerate(own if bare and "*" in bare else ()):
        if prose.startswith("*", word.stop) and takes_star(prose, word, word.stop + 1):
            own[number] = word._replace(is_prefix=True)
            stars.append(word.stop)
    is_literal = not own and bool(sign or operator or not bare)
    for span in islice(meant_symbols(prose, start, stop, is_literal), MAX_WORDS + 1):
        if span[0] not in stars:
            insort(own, _word(prose, *span)._replace(is_symbol=True), key=lambda word: word.start)
    return own


def takes_star(text: str, word: Word, after: int) -> bool:
    """Whether a star between this word and `text[after:]` makes it a prefix, unlike that of `2*n`."""
    return not word.unspaced and bool(_AFTER_A_STAR.match(text, after))


def _is_option(text: str) -> bool:
    """Whether what follows a minus makes it `-l`, `-40` or `-(x)`, rather than an exclusion."""
    first = text[0]
    return first.isdigit() or (first.isascii() and (len(text) == 1 or not (first.isalpha() or first == "_")))


def _words(text: str) -> list[Word]:
    if _PLAIN.fullmatch(text):  # as most queries are. On so little text, NumPy's calls would take longer
        return [_word(text, *match.span()) for match in _PLAIN_WORD.finditer(text)]
    tokens = Tokens(text)
    columns = tokens.starts.tolist(), tokens.ends.tolist(), tokens.kinds.tolist(), tokens.joined().tolist()
    words = (
        _word(text, start, end, kind == UNSPACED, joined)
        for start, end, kind, joined in zip(*columns, strict=True)
        if kind != BREAK
    )
    return [word for word in words if word.folded]  # the joiner within an emoji folds to nothing


def _word(text: str, start: int, stop: int, unspaced: bool = False, joined: bool = False) -> Word:
    spelling = spelt(text[start:stop])
    return Word(text[start:stop], start, spelling, unaccented(spelling), unspaced, joined)
