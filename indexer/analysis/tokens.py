"""Cuts text into positions. Pages, queries and snippets all pass through here.

A position is a word, one character of a script that is written without spaces, or the end of a
line. Line ends hold no term: they are there so that a phrase cannot run from one block into the next.
"""

import re
import unicodedata
from functools import lru_cache

import numpy as np

from crawler.base.arrays import Array, distinct
from crawler.store.layout import SECTION

_UNKNOWN, GAP, WORD, UNSPACED, BREAK = range(5)

_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Myanmar, Khmer
    "\u3005-\u3007\u3040-\u30ff\u31f0-\u31ff\uff66-\uff9f"  # kana
    "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"  # Han
    "\uac00-\ud7af]"  # Hangul: it has spaces, but particles and compounds cling to its words
)
_WITHIN_WORDS = "_\u00ad\u200c\u200d\u2060"  # and soft hyphens and joiners, which fold to nothing
# The signs that belong to a name such as C# or C++.
_SIGNS = {
    "#": re.compile(r"#(?<=\b[A-Za-z]#)(?!\w)"),
    "++": re.compile(r"\+\+(?<=[A-Za-z]\+\+)(?![A-Za-z_+])"),
}

_BASE = 0x9E3779B97F4A7C15

_kinds = np.zeros(0x110000, np.uint8)  # filled in as characters are met


def _kind_of(character: str) -> int:
    if character in ("\n", SECTION):
        return BREAK
    category = unicodedata.category(character)[0]
    if character not in _WITHIN_WORDS and (category not in "LMN" or "\ufe00" <= character <= "\ufe0f"):
        return GAP
    return UNSPACED if _UNSPACED.match(character) else WORD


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
        for sign, pattern in _SIGNS.items():
            if sign[0] in text and sign in text:  # one character is far quicker to look for
                for match in pattern.finditer(text):
                    kinds[match.start() + 1 : match.end() + 1] = WORD
        in_word = kinds == WORD
        in_token = kinds > GAP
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
