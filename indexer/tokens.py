"""Cuts text into positions. Pages, queries and snippets all pass through here.

A position is a word, one character of a script that is written without spaces, or the end of a
line. Line ends hold no term: they are there so that a phrase cannot run from one block into the next.
"""

import re
import unicodedata

import numpy as np

from crawler.arrays import Array, Numbering, distinct
from crawler.records import SECTION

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

_kinds = np.zeros(0x110000, np.uint8)  # filled in as characters are met


def _kind_of(character: str) -> int:
    if character in ("\n", SECTION):
        return BREAK
    category = unicodedata.category(character)[0]
    if character not in _WITHIN_WORDS and (category not in "LMN" or "\ufe00" <= character <= "\ufe0f"):
        return GAP
    return UNSPACED if _UNSPACED.match(character) else WORD


_kinds[:128] = [_kind_of(chr(point)) for point in range(128)]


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
            if sign in text:
                for match in pattern.finditer(text):
                    kinds[match.start() + 1 : match.end() + 1] = WORD
        self._in_word = in_word = kinds == WORD
        in_token = kinds > GAP
        apart = ~(in_word[1:] & in_word[:-1])
        self.starts: Array = (apart & in_token[1:]).nonzero()[0]
        self.ends: Array = (apart & in_token[:-1]).nonzero()[0]
        self.kinds: Array = kinds[1:].take(self.starts)

    def __len__(self) -> int:
        return len(self.starts)

    def first_characters(self) -> Array:
        return self._points[1:].take(self.starts)

    def numbered(self, numbering: Numbering) -> Array:
        """Each position's text as a number; -1 for a line end."""
        numbers = np.full(len(self), -1, np.int32)
        spaced = np.where(self._in_word, self._points, np.uint32(ord(" ")))
        numbers[self.kinds == WORD] = numbering(
            str(spaced.astype("<u4", copy=False).data, "utf-32-le").split()
        )
        unspaced = (self.kinds == UNSPACED).nonzero()[0]
        if len(unspaced):
            points, which = np.unique(self._points[1:].take(self.starts.take(unspaced)), return_inverse=True)
            numbers[unspaced] = numbering(list(map(chr, points.tolist())))[which]
        return numbers

    def joined(self) -> Array:
        """For each position, whether it forms a pair with the next: `os.path`, `std::map` or 旅館."""
        pairs = np.zeros(len(self), np.bool_)
        alike = (self.kinds[:-1] == self.kinds[1:]) & (self.kinds[1:] != BREAK)
        gap, after = self.starts[1:] - self.ends[:-1], self._points[1:].take(self.ends[:-1])
        colons = (gap == 2) & (after == ord(":")) & (self._points.take(self.starts[1:]) == ord(":"))
        pairs[:-1] = alike & ((gap == 0) | ((gap == 1) & (after == ord("."))) | colons)
        return pairs
