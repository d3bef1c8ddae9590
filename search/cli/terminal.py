"""Writing to a terminal. Text from pages and queries passes through `plain`, so it stays text."""

import json
import os
import re
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

# Control characters, line separators, and the marks that reorder a line.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_STYLES = {"bold": "1", "dim": "2", "match": "1;33", "link": "36", "good": "32", "bad": "31"}
_WIDEST = 120


def plain(text: str) -> str:
    """The text with a space for each character that a terminal might act on."""
    return _UNSAFE.sub(" ", text)


def styled(text: str, style: str) -> str:
    coloured = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if coloured and text else text


def columns() -> int:
    try:
        return min(max(int(os.environ.get("COLUMNS") or os.get_terminal_size().columns or 80), 40), _WIDEST)
    except (OSError, ValueError):
        return 80


def width(text: str) -> int:
    """In columns. Chinese takes two for a character, and a combining accent none."""
    if text.isascii():
        return len(text)
    if all(widths := list(map(_simple_width, text))):
        return sum(widths)
    from wcwidth import wcswidth  # slower to load than a search takes

    return max(int(wcswidth(text)), 0)


@cache
def _simple_width(character: str) -> int:
    """0 if it depends on its neighbours, as for a mark, a joiner, a Korean jamo or a skin tone."""
    is_a_part = "\u1100" <= character <= "\u11ff" or "\U0001f3fb" <= character <= "\U0001f3ff"
    if is_a_part or unicodedata.category(character)[0] in "MC":
        return 0
    return 1 + (unicodedata.east_asian_width(character) in "WF")


def fit(text: str, room: int, keep_end: bool = False) -> str:
    """The text made safe, and padded or shortened to exactly this width."""
    text = plain(text)
    if width(text) > room:
        text = text[-room:] if keep_end else text[:room]
        while text and width(text) > room - 1:
            text = text[1:] if keep_end else text[:-1]
        text = f"…{text}" if keep_end else f"{text}…"
    return text + " " * (room - width(text))


def line_spans(text: str, room: int) -> list[tuple[int, int]]:
    """Where each line starts and stops when the text is wrapped, at spaces where it has them."""
    spans, start = [], 0
    while start < len(text):
        stop = min(start + room, len(text))
        while stop > start + 1 and width(text[start:stop]) > room:
            stop -= 1
        space = text.rfind(" ", start, stop + 1)
        stop = space if stop < len(text) and space > (start + stop) // 2 else stop
        spans.append((start, stop))
        start = stop + text.startswith(" ", stop)
    return spans


def wrapped(text: str, indent: int) -> str:
    text = plain(text)
    return "\n".join(" " * indent + text[start:stop] for start, stop in line_spans(text, columns() - indent))


def table(
    header: Sequence[str], rows: Iterable[Sequence[object]], text_columns: Sequence[int] = (-1,)
) -> str:
    """Aligned columns: numbers to the right, and the `text_columns` to the left."""
    cells = [[plain(str(cell)) for cell in row] for row in (header, *rows)]
    widths = [max(map(width, column)) for column in zip(*cells, strict=True)]
    left = {column % len(header) for column in text_columns}
    lines = []
    for row in cells:
        padded = (
            (cell, " " * (widths[column] - width(cell)), column in left) for column, cell in enumerate(row)
        )
        lines.append(
            "  ".join(cell + gap if is_text else gap + cell for cell, gap, is_text in padded).rstrip()
        )
    return "\n".join([styled(lines[0], "bold"), *lines[1:]])


def print_json(content: Any, one_line: bool = False) -> None:
    print(json.dumps(content, indent=None if one_line else 2), flush=True)


def tell(message: str) -> None:
    """A message for the user that is no part of the results."""
    sys.stdout.flush()
    print(plain(message), file=sys.stderr)
