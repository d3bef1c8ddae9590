"""Reads an edge list: a link on each line, as two names, or a page without links, as one."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from crawler.base.arrays import Array, Numbering
from crawler.base.errors import InlinkError
from crawler.base.textfile import numbered_lines

# A spreadsheet runs a cell that starts like this, unless an apostrophe comes first.
FORMULA = re.compile(r"'*[=+\-@]")

_SEPARATORS = {"\t": "a tab", ",": "a comma", ";": "a semicolon", " ": "a space"}
_UNMISTAKABLE = re.compile("[\t,;]")
_FOREIGN_SEPARATOR = re.compile(r"[-=]+>|[|→]|(?<=\d):(?=\d)")
_SAMPLE = 1000  # links that decide the separator
_HEADER_WITHIN = 6  # lines, for there may be a title above it
_SOURCE = re.compile(r"(?:source|src|from)(?:[ _-]?(?:id|node|node_?id|page|url))?", re.IGNORECASE)
_TARGET = re.compile(
    r"(?:target|dst|dest|destination|to)(?:[ _-]?(?:id|node|node_?id|page|url))?", re.IGNORECASE
)
_BEFORE_COMMENT = re.compile(r'((?:"[^"]*"|[^"])*?)\s+#(?:\s|$)')
_ENDING = re.compile(r"\.0*$")
_DIGITS = re.compile(r"([0-9]+)")


class EdgeList(NamedTuple):
    names: list[str]  # in natural order: 2 comes before 10
    sources: Array
    targets: Array
    first: int | None  # the page that the file names first


class _Line(NamedTuple):
    number: int
    text: str


def read_edge_list(path: Path) -> EdgeList:
    lines = [
        _Line(number, _without_comment(tidied(text)))
        for number, text in numbered_lines(path, keep_tabs=True)
        if not text.startswith("% ")
    ]
    separator, columns, lines = _after_header(lines, _usual_separator(lines))
    rows = list(_rows(path, lines, separator, columns))
    linked = {name for names in rows if len(names) == 2 for name in names}
    in_names = {other for other in _SEPARATORS if any(other in name for name in linked)}
    pages = linked.union(names[0] for names in rows)
    # Typed files mix their separators, but `New York` may well be one page.
    for line, names in zip(lines, rows, strict=True):
        if len(names) == 2 or names[0] in linked or line.text.endswith((separator, '"')):
            continue
        if other := _separator_of(line.text):
            parts = _names(line.text, other)
            is_like_link = " " not in line.text or not pages.isdisjoint(parts) or _are_numbers(parts)
            if other not in in_names and is_like_link and len(parts) == 2:
                names[:] = parts
            elif pages.issuperset(parts[:2]) or _are_numbers(parts):
                raise InlinkError(
                    f"{path}, line {line.number}: {names[0]} may be a page or a link; "
                    f"put it in quotes, or give two names with {_SEPARATORS[separator]} between them"
                )
    if not any(len(names) == 2 for names in rows):
        _refuse_other_layouts(path, lines)
    return _numbered(rows)


def tidied(name: str) -> str:
    """Without the differences that nobody can see."""
    return unicodedata.normalize("NFC", name).replace("\xa0", " ")


def lookalikes(names: list[str]) -> tuple[str, str] | None:
    """Two names that may be meant as one, such as `Home` and `home`, or `7` and `7.0`."""
    seen: dict[str, str] = {}
    for name in names:
        look = _ENDING.sub("", unicodedata.normalize("NFKC", name).casefold())
        if seen.setdefault(look, name) != name:
            return seen[look], name
    return None


def _without_comment(text: str) -> str:
    before = _BEFORE_COMMENT.match(text) if "#" in text else None
    return before[1] if before else text


def _cells(text: str, separator: str) -> list[str]:
    if '"' not in text:
        return text.split() if separator == " " else [cell.strip() for cell in text.split(separator)]
    if separator != " " and '" ' in text:  # `csv` allows spaces before a quoted cell, but not after it
        text = re.sub(f'("(?:[^"]|"")*") *(?={separator})|("[^"]*")', r"\1\2", text)
    cells = next(
        csv.reader(
            [text if separator == "\t" else text.strip()],
            delimiter=separator,
            skipinitialspace=True,
            strict=True,
        )
    )
    return [cell.strip() for cell in cells]


def _names(text: str, separator: str) -> list[str]:
    """The cells that are not empty; none if the quotes do not fit this separator."""
    try:
        return list(filter(None, _cells(text, separator)))
    except csv.Error:
        return []


def _is_link(text: str, separator: str) -> bool:
    return len(_names(text, separator)) == 2


def _separator_of(text: str) -> str | None:
    """What one line seems to be split by. Spaces come last, since names have them too."""
    counts = {each: len(_names(text, each)) for each in _SEPARATORS}
    splitting = [each for each in counts if counts[each] > 1]
    return min(splitting, key=lambda each: (each == " ", counts[each] > 2), default=None)


def _usual_separator(lines: list[_Line]) -> str:
    """By a vote of the first links. Any number of pages may be named before them, even with spaces."""
    start, earlier = 0, set[str]()
    for place, line in enumerate(lines):
        if len(cells := _UNMISTAKABLE.split(line.text)) > 1 and not earlier.isdisjoint(map(str.strip, cells)):
            start = place
            break
        earlier.add(line.text)
    votes = Counter(islice(filter(None, (_separator_of(line.text) for line in lines[start:])), _SAMPLE))
    return max(_SEPARATORS, key=votes.__getitem__)


def _are_numbers(parts: list[str]) -> bool:
    return all(map(str.isdecimal, parts[:2]))


def _refuse_other_layouts(path: Path, lines: list[_Line]) -> None:
    """A list without one link is more likely written with a separator that is not ours."""
    for line in lines:
        if sign := _FOREIGN_SEPARATOR.search(line.text):
            raise InlinkError(
                f"{path}, line {line.number}: {sign[0]} does not part two names; use a tab or a comma"
            )


def _after_header(lines: list[_Line], separator: str) -> tuple[str, list[int], list[_Line]]:
    """The separator, the source's and the target's columns if the header has more, and the other lines."""
    for place, line in enumerate(lines[:_HEADER_WITHIN]):
        for each in dict.fromkeys([separator, *_SEPARATORS]):
            cells = _cells(line.text, each) if _names(line.text, each) else []
            source, target = (
                [column for column, cell in enumerate(cells) if pattern.fullmatch(cell)]
                for pattern in (_SOURCE, _TARGET)
            )
            if source and target and (each != " " or separator == " " or len(cells) == 2):
                if len(_names(line.text, each)) == 2 and source < target:
                    return separator, [], lines[place + 1 :]
                return each, [source[0], target[0]], lines[place + 1 :]
        if _is_link(line.text, separator):
            break
    return separator, [], lines


def _rows(path: Path, lines: list[_Line], separator: str, columns: list[int]) -> Iterator[list[str]]:
    """One or two names for each line."""
    for line in lines:
        try:
            cells = _cells(line.text, separator)
        except csv.Error:
            raise InlinkError(
                f"{path}, line {line.number}: a quote is out of place; close it, and double any in a name"
            ) from None
        if columns:
            cells = [cells[column] if column < len(cells) else "" for column in columns]
        names = list(filter(None, cells))
        if len(names) > 2:
            raise InlinkError(
                f"{path}, line {line.number}: found {len(names)} columns; give a source and a target, "
                f"and quote a name that has {_SEPARATORS[separator]} in it"
            )
        if len(names) < 2 and not cells[0]:
            raise InlinkError(
                f"{path}, line {line.number}: the source is missing; name it in the first column"
            )
        yield names


def _numbered(rows: list[list[str]]) -> EdgeList:
    numbering = Numbering()
    numbering([names[0] for names in rows])
    links = numbering([name for names in rows if len(names) == 2 for name in names])
    names = [name[1:] if name[0] == "'" and FORMULA.match(name) else name for name in numbering.strings]
    ordered = sorted(set(names), key=_natural)
    places = dict(zip(ordered, range(len(ordered)), strict=True))
    place = np.array([places[name] for name in names], np.int64)
    return EdgeList(ordered, place[links[::2]], place[links[1::2]], int(place[0]) if rows else None)


def _natural(name: str) -> tuple[str, str]:
    return _DIGITS.sub(lambda digits: digits[0].zfill(20), name), name
