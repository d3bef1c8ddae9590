"""Cuts text into positions. Pages, queries and snippets all pass through here.

A position is a word, one character of a script that is written without spaces, or the end of a
line. Line ends hold no term: they are there so that a phrase cannot run from one block into the next.
Operators and emoji take up no position, so they neither break a phrase nor lengthen a page.
"""

import re
import unicodedata
from functools import lru_cache

import numpy as np

from crawler.base.arrays import Array, distinct
from crawler.store.layout import SECTION

_UNKNOWN, GAP, _OPERATOR, _PICTURE, WORD, UNSPACED, BREAK = range(7)

OPERATORS = "!#$%&*+-./:<=>?@\\^|~"
_LONGEST_OPERATOR = 4  # characters; more make a rule or a drawing
# Symbols that nobody looks for: lines and boxes, marks of ownership, and stand-ins for what is missing.
_NO_PICTURES = re.compile("[\u2500-\u259f©®™°\ufffc\ufffd]")
_FLAG_LETTERS = 0x1F1E6, 0x1F1FF  # a country's flag is two of these
_ENDS_SENTENCES = np.isin(np.arange(129), [*b".!?:"])

# Ranges of characters. As a pattern, they would take longer to compile than a search takes.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Myanmar, Khmer
    "\u3005-\u3007\u3040-\u30ff\u31f0-\u31ff\uff66-\uff9f"  # kana
    "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"  # Han
    "\uac00-\ud7af"  # Hangul: it has spaces, but particles and compounds cling to its words
)
_WITHIN_WORDS = "_\u00ad\u200c\u200d\u2060"  # and soft hyphens and joiners, which fold to nothing
# Signs whose kind depends on what is around them: those in C#, C++, 3.11 and 4,096, and empty brackets.
_SIGNS = (
    ("#", re.compile(r"#(?<=\b[A-Za-z]#)(?!\w)"), WORD),
    ("+", re.compile(r"\+\+(?<=[A-Za-z]\+\+)(?![A-Za-z_+])"), WORD),
    (".", re.compile(r"\.(?=[0-9])(?<=[0-9]\.)"), WORD),
    (",", re.compile(r",(?=[0-9]{3}(?![0-9]))(?<=[0-9],)(?<![0-9]{4},)"), WORD),
    ("[", re.compile(r"\[\]"), _OPERATOR),
)

_BASE = 0x9E3779B97F4A7C15

_kinds = np.zeros(0x110000, np.uint8)  # filled in as characters are met


def _kind_of(character: str) -> int:
    if character in ("\n", SECTION):
        return BREAK
    if character in OPERATORS:
        return _OPERATOR
    category = unicodedata.category(character)
    if category in ("Sc", "Sm", "So") and not _NO_PICTURES.match(character):
        return _PICTURE
    if character not in _WITHIN_WORDS and (category[0] not in "LMN" or "\ufe00" <= character <= "\ufe0f"):
        return GAP
    ranges = zip(_UNSPACED[::3], _UNSPACED[2::3], strict=True)
    return UNSPACED if any(first <= character <= last for first, last in ranges) else WORD


_kinds[:128] = [_kind_of(chr(point)) for point in range(128)]


@lru_cache(maxsize=2)
def _powers(bits: int) -> list[Array]:
    """The first 2**bits powers of the hash's base and of its inverse, modulo 2**64."""
    return [np.full(2**bits, base, np.uint64).cumprod() for base in (_BASE, pow(_BASE, -1, 2**64))]


class Tokens:
    """`starts` and `ends` give each position's characters, and `kinds` says what it is."""

    def __init__(self, text: str) -> None:
        # A space at each end spares the edges any special care.
        self._points = points = np.frombuffer(f" {text}  ".encode("utf-32-le", "surrogatepass"), "<u4")
        kinds = _kinds.take(points)
        if not text.isascii() and not kinds.all():
            for point in distinct(points[kinds == _UNKNOWN]).tolist():
                _kinds[point] = _kind_of(chr(point))
            kinds = _kinds.take(points)
        for sign, pattern, kind in _SIGNS:
            if sign in text:  # one character is far quicker to look for
                for match in pattern.finditer(text):
                    kinds[match.start() + 1 : match.end() + 1] = kind
        self._character_kinds = kinds
        in_word = kinds == WORD
        in_token = kinds >= WORD
        apart = ~(in_word[1:] & in_word[:-1])
        self.starts: Array = (apart & in_token[1:]).nonzero()[0]
        self.ends: Array = (apart & in_token[:-1]).nonzero()[0]
        self.kinds: Array = kinds[1:].take(self.starts)

    def __len__(self) -> int:
        return len(self.starts)

    def characters(self, offset: int = 0) -> Array:
        """Each position's first character, or with an `offset` of 1 the one after that."""
        return self._points[1 + offset :].take(self.starts)

    def digests(self) -> Array:
        """A 64-bit polynomial hash of each position's text, as differences of one running sum."""
        up, down = _powers(len(self._points).bit_length())
        sums = (self._points * up[: len(self._points)]).cumsum()
        digests: Array = (sums.take(self.ends) - sums.take(self.starts)) * down.take(self.starts)
        return digests

    def joined(self) -> Array:
        """For each position, whether it forms a pair with the next: `os.path`, `std::map` or 旅館."""
        pairs = np.zeros(len(self), np.bool_)
        alike = (self.kinds[:-1] == self.kinds[1:]) & (self.kinds[1:] != BREAK)
        gap, after = self.starts[1:] - self.ends[:-1], self._points[1:].take(self.ends[:-1])
        colons = (gap == 2) & (after == ord(":")) & (self._points.take(self.starts[1:]) == ord(":"))
        pairs[:-1] = alike & ((gap == 0) | ((gap == 1) & (after == ord("."))) | colons)
        return pairs

    def hyphenated(self) -> Array:
        """For each position, whether a hyphen ties it to the next word, as in Wi-Fi."""
        tied = np.zeros(len(self), np.bool_)
        after = self._points[1:].take(self.ends[:-1])
        is_hyphen = (after == ord("-")) | (after == ord("‐")) | (after == ord("‑"))
        are_words = (self.kinds[:-1] == WORD) & (self.kinds[1:] == WORD)
        tied[:-1] = is_hyphen & are_words & (self.starts[1:] - self.ends[:-1] == 1)
        return tied

    def symbols(self) -> tuple[Array, Array]:
        """Where each operator or emoji starts and ends. What only punctuates words is left out."""
        kinds = self._character_kinds
        places = ((kinds == _OPERATOR) | (kinds == _PICTURE)).nonzero()[0]
        points, is_operator = self._points.take(places), kinds.take(places) == _OPERATOR
        is_flag = (points >= _FLAG_LETTERS[0]) & (points <= _FLAG_LETTERS[1])
        goes_on = is_flag & (is_flag.cumsum() % 2 == 0)
        goes_on[1:] |= is_operator[1:] & is_operator[:-1]
        goes_on &= np.diff(places, prepend=-1) == 1
        first = (~goes_on).nonzero()[0]
        starts, sizes = places.take(first), np.diff(first, append=len(places))
        before, last = self._points.take(starts - 1), points.take(first + sizes - 1)
        leads_word = kinds.take(starts + sizes) - np.uint8(WORD) <= UNSPACED - WORD
        stands_free = (before <= ord(" ")) | (before == ord("("))
        is_sentence_end = np.logical_and.reduceat(_ENDS_SENTENCES.take(points, mode="clip"), first)

        is_dashes = (sizes == 2) & (last == ord("-")) & (points.take(first) == ord("-"))
        punctuates = np.where(leads_word, (sizes == 1) | is_dashes, is_sentence_end & ~stands_free)
        sizes -= (last == ord(".")) & ~is_sentence_end & ~leads_word  # "Use ||."
        kept = ~(punctuates & is_operator.take(first)) & (sizes <= _LONGEST_OPERATOR)
        return starts[kept] - 1, (starts + sizes)[kept] - 1
