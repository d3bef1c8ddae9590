"""One vectorised look at a page's tags before it is parsed.

It does the two jobs that would otherwise need a Python loop over the tree: it marks where blocks
begin and end, and it spots the shapes on which the parser would take minutes. A tag is known by
the first three letters of its name, which is enough to tell HTML's blocks from its inline elements.
"""

from collections.abc import Iterable
from itertools import compress

import numpy as np

from crawler.base.arrays import starts_run
from crawler.base.limits import MAX_ATTRIBUTES, MAX_NESTING
from crawler.extract import nesting

# A form feed is white space to the parser, so adding one never changes the tree's shape.
BLOCK_BREAK = "\f"

_LETTERS = np.zeros(256, np.intp)
_LETTERS[ord("a") : ord("z") + 1] = _LETTERS[ord("A") : ord("Z") + 1] = np.arange(1, 27)
_LETTERS[ord("0") : ord("9") + 1] = _LETTERS[ord("-")] = 27
_LETTERS[ord("1") : ord("4") + 1] = np.arange(28, 32)  # the common headings


def _code(name: str) -> int:
    first, second, third = _LETTERS[list(name.ljust(3).encode()[:3])].tolist()
    return int(first << 10 | second << 5 | third)


class TagNames:
    """Some names, prepared for questions to `Tags`."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = list(names)
        self.codes = np.array(list(map(_code, self.names)))
        self.has_code = np.zeros(2**15, np.bool_)
        self.has_code[self.codes] = True


_FLAT = TagNames(f"{nesting.EMPTY} {nesting.ENDED_BY_THE_NEXT}".split()).has_code
_FLAT[: 1 << 10] = _FLAT[27 << 10 :] = True  # no tag at all

# What stands in for a tag's "<" until white space is put before it. No such byte can occur in UTF-8.
_STAND_INS = np.full(2**15, ord("<"), np.uint8)
_STAND_INS[TagNames(nesting.BLOCKS.split()).codes] = 0xFF
_STAND_INS[TagNames(["button", "img", "input"]).codes] = 0xFE  # a heading keeps the words of its button
_STAND_INS[_code("br")] = 0xFD


class Tags:
    def __init__(self, markup: bytes) -> None:
        self._markup = markup
        self._marked = bytearray().join([markup, b"    "])  # with room to look past the last tag
        self._data = data = np.frombuffer(self._marked, np.uint8)
        self._starts = (data == ord("<")).nonzero()[0]
        self._closing = data[1:].take(self._starts) == ord("/")
        names = self._starts + self._closing
        self._codes = _LETTERS.take(data[1:].take(names)) << 10
        second = _LETTERS.take(data[2:].take(names))
        self._codes |= second << 5 | _LETTERS.take(data[3:].take(names)) * (second > 0)

    def __len__(self) -> int:
        return len(self._starts)

    def may_have(self, tags: TagNames) -> set[str]:
        """Those of these names that are worth searching the tree for."""
        seen = np.zeros(2**15, np.bool_)
        seen[self._codes] = True
        return set(compress(tags.names, seen.take(tags.codes).tolist()))

    def openings(self, tags: TagNames) -> list[int]:
        """Where each such element starts, and perhaps a few others."""
        starts: list[int] = self._starts[tags.has_code.take(self._codes) > self._closing].tolist()
        return starts

    def tamed(self) -> "Tags":
        """These tags, or those of the same page in a shape that is safe to parse. May refuse the page."""
        if self._may_be_too_deep() or self._may_have_crowded_tag():
            return Tags(nesting.tamed(self._markup))
        return self

    def _may_have_crowded_tag(self) -> bool:
        """Whether some tag has too many attributes, unless it only lies in a script or a comment."""
        if len(self._markup) < 16 * MAX_ATTRIBUTES:  # too short to be slow
            return False
        starts = self._starts.compress(self._codes >= 1 << 10)
        long = starts.compress(np.diff(starts, append=len(self._markup)) > 2 * MAX_ATTRIBUTES)
        return any(nesting.CROWDED_TAG.match(self._markup, start) for start in long.tolist())

    def _may_be_too_deep(self) -> bool:
        """Add up, over the tag names, the most that are ever open at once."""
        if len(self) <= MAX_NESTING:
            return False
        paired = (~_FLAT.take(self._codes)).nonzero()[0]
        if len(paired) <= MAX_NESTING:
            return False
        paired = paired.take(self._codes.take(paired).astype(np.uint16).argsort(kind="stable"))
        first = starts_run(self._codes.take(paired))
        # Each name starts far below the last, so that one running minimum serves them all.
        level = (1 - 2 * self._closing.take(paired) - first * (2 * len(paired))).cumsum()
        still_open = level - np.minimum.accumulate(level)  # stray closing tags earn no credit
        return bool(np.maximum.reduceat(still_open, first.nonzero()[0]).sum() > MAX_NESTING)

    def with_breaks(self) -> bytes:
        """The markup with `BLOCK_BREAK` around blocks, a line end at `<br>`, and a space at other gaps."""
        self._data[self._starts] = _STAND_INS.take(self._codes)
        spaced = bytes(self._marked).replace(b"\xfd", b"\n<").replace(b"\xfe", b" <")
        return spaced.replace(b"\xff", BLOCK_BREAK.encode() + b"<")
