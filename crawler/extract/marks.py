"""Takes a tree's text in one piece, cuts it into lines, and tells in which line any marked node stands."""

import re
from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from selectolax.lexbor import LexborNode

from crawler.base.arrays import Array
from crawler.extract.tags import BLOCK_BREAK
from crawler.store.layout import CODE, CODE_BREAK

# The parser never leaves a zero in text, so one can start a numbered mark, or the fence around code.
_FENCE = b"\0|"
_DIGITS = 4  # of a mark's number, each six bits from "0" on

# Control characters become spaces, and a block break a line end.
_PROSE = bytes(
    [0, *(ord("\n" if chr(byte) == BLOCK_BREAK else " ") for byte in range(1, 32)), *range(32, 256)]
)
# In code, bytes that UTF-8 never has stand in for white space while that of the prose is collapsed.
_START, _NEWLINE, _TAB, _SPACE = b"\xfc", b"\xfd", b"\xfe", b"\xff"
_PROTECTED = bytes(
    {0: 0, ord("\f"): ord("\f"), ord("\n"): _NEWLINE[0], ord("\t"): _TAB[0]}.get(
        byte, byte if byte > ord(" ") else _SPACE[0]
    )
    for byte in range(256)
)
_RESTORED = bytes.maketrans(_START + _NEWLINE + _TAB + _SPACE, f"{CODE}{CODE_BREAK}\t ".encode())
_NO_BREAK_SPACE = "\xa0".encode()
_BLOCKS_IN_CODE = re.compile(rb"(?:\n\f|\f)(?:\f|\0.{4})*+")
_BLANK_LINES = re.compile(rb"\n(?:[ \t]*+\n)++")
_FIRST_LINE = re.compile(rb"(?:[ \t]*+\n)*+")


class Marks:
    """Nodes are only noted here: the tree does not change, and no line is known, until `read`."""

    def __init__(self) -> None:
        self._before: list[LexborNode] = []
        self._after: list[LexborNode] = []
        self._starts: list[int] = []
        self._stops: list[int] = []

    def starts(self, nodes: list[LexborNode]) -> Iterator[int]:
        """For each node, the number of the line with its first word, or else with the next one."""
        first = len(self._before)
        self._before += nodes
        return map(self._starts.__getitem__, range(first, len(self._before)))

    def around(self, nodes: list[LexborNode]) -> Iterator[tuple[int, int]]:
        """For each node, its first line and the one after its last."""
        first = len(self._after)
        self._after += nodes
        stops = map(self._stops.__getitem__, range(first, len(self._after)))
        return zip(self.starts(nodes), stops, strict=True)

    def read(self, body: LexborNode, code: list[LexborNode]) -> list[str]:
        """The lines of `body`. Those of the `code` blocks keep their white space."""
        count = len(self._before) + len(self._after)
        marks = iter(_marks(count.bit_length()))
        for node, mark in zip(self._before, marks, strict=False):
            node.insert_before(mark)
        for node, mark in zip(self._after, marks, strict=False):
            node.insert_after(mark)
        for node in code:
            node.insert_before(_FENCE)
            node.insert_after(_FENCE)
        lines, places = _lines(body.text_lexbor().encode().split(_FENCE), count)
        self._starts[:], self._stops[:] = places[: len(self._before)], places[len(self._before) :]
        return lines


@lru_cache(maxsize=16)
def _marks(bits: int) -> list[bytes]:
    return [numeral.to_bytes(1 + _DIGITS) for numeral in _numerals(bits).tolist()]  # so a zero comes first


@lru_cache(maxsize=16)
def _numerals(bits: int) -> Array:
    """The digits of each number of so many bits, read as one integer. They are in order."""
    numbers = np.arange(2**bits, dtype=np.uint32)
    digits = [(numbers >> 6 * place & 63) + ord("0") for place in range(_DIGITS)]
    return np.asarray(sum(digit << 8 * place for place, digit in enumerate(digits)))


def plain_lines(text: str) -> list[str]:
    """The lines of a text that is not HTML, in which `BLOCK_BREAK` parts the blocks."""
    return _lines([text.replace("\0", " ").encode(errors="replace")], 0)[0]


def _lines(pieces: list[bytes], marks: int) -> tuple[list[str], list[int]]:
    """Collapse white space as a browser does. Every second piece is code."""
    pieces[::2] = [piece.translate(_PROSE) for piece in pieces[::2]]
    pieces[1::2] = map(_protected, pieces[1::2])
    raw = bytearray(_with_plain_spaces(b"\n".join([b"top", *pieces, b""])))  # all spaces follow a word
    places = (np.frombuffer(raw, np.uint8) == 0).nonzero()[0]
    following: Array = np.ndarray(len(raw) - _DIGITS, ">u4", raw, offset=1, strides=1)
    numbers = _numerals(marks.bit_length()).searchsorted(following[places])
    following[places] = 0
    places -= np.arange(0, len(places) * (1 + _DIGITS), 1 + _DIGITS)
    raw = raw.translate(None, b"\0")

    # Of a run of white space the first character stays. It becomes a line end if the run has one anywhere.
    data = np.frombuffer(raw, np.uint8)
    is_blank = data <= ord(" ")
    is_extra, rest = is_blank[1:] & is_blank[:-1], data[1:]
    firsts = (is_extra[1:] > is_extra[:-1]).nonzero()[0]
    late_ends = (is_extra & (rest == ord("\n"))).nonzero()[0]
    rest[firsts.take(firsts.searchsorted(late_ends) - 1)] = ord("\n")
    rest[is_extra.nonzero()[0]] = 0

    line_of = np.zeros(marks, np.int64)  # a mark that follows a line's last word belongs to the next line
    line_of[numbers] = (data == ord("\n")).nonzero()[0][1:].searchsorted(places, "right")
    return raw.translate(_RESTORED, b"\0").decode().split("\n")[1:-1], line_of.tolist()


def _with_plain_spaces(text: bytes) -> bytes:
    """One byte is far quicker to look for than two."""
    return text.replace(_NO_BREAK_SPACE, b" ") if _NO_BREAK_SPACE[-1] in text else text


def _protected(code: bytes) -> bytes:
    """Each paragraph of the code as one line, which starts with the blank lines before it."""
    code = code.rstrip()  # of the break before `</pre>` too
    if BLOCK_BREAK.encode() in code:  # a line is often a `div`
        code = _BLOCKS_IN_CODE.sub(lambda run: run[0].translate(None, b"\n\f") + b"\n", code)
    if blank := _FIRST_LINE.match(code):
        code = code[blank.end() :]
    code = _BLANK_LINES.sub(lambda run: b"\f" + b"\n" * (run[0].count(b"\n") - 1), code.rstrip())
    return _START + _with_plain_spaces(code).translate(_PROTECTED).replace(b"\f", b"\n" + _START)
