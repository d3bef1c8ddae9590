"""Reads an edge list: a link on each line, as two names, or a page without links, as one."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from crawler.arrays import Array, Numbering
from crawler.errors import InlinkError
from crawler.textfile import numbered_lines

# A spreadsheet runs a cell that starts like this, unless an apostrophe comes first.
FORMULA = re.compile(r"'*[=+\-@]")

_SEPARATORS = {"\t": "a tab", ",": "a comma", ";": "a semicolon", " ": "a space"}
_SAMPLE = 1000  # lines that decide the separator
_HEADER_WITHIN = 6  # lines, for there may be a title above it
_SOURCE = re.compile(r"(?:source|src|from)(?:[ _-]?(?:id|node|node_?id|page|url))?", re.IGNORECASE)
_TARGET = re.compile(
    r"(?:target|dst|dest|destination|to)(?:[ _-]?(?:id|node|node_?id|page|url))?", re.IGNORECASE
)
_BEFORE_COMMENT = re.compile(r'((?:"[^"]*"|[^"])*?)\s+#(?:\s|$)')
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
    lines = [_Line(number, _without_comment(text)) for number, text in numbered_lines(path)]
    # The separator that makes a link of the most lines; of equals, the first.
    separator = max(_SEPARATORS, key=lambda each: sum(_is_link(line.text, each) for line in lines[:_SAMPLE]))
    separator, columns, lines = _after_header(lines, separator)
    ends: list[str] = []
    lone: list[tuple[_Line, str]] = []
    for line, names in _rows(path, lines, separator, columns):
        if len(names) == 2:
            ends += names
        else:
            lone.append((line, names[0]))
    pages = ends[:1] if not lone or lone[0][0] != lines[0] else [lone[0][1]]
    known = set(ends) if lone else set()
    in_names = {other for other in _SEPARATORS if any(other in name for name in known)}
    for line, name in lone:
        # Typed files mix their separators, but `New York` may well be one page.
        others = [] if name in known or line.text.endswith(separator) else _SEPARATORS
        other = next((each for each in others if _is_link(line.text, each)), None)
        halves = _names(line.text, other) if other else []
        if other in in_names and known.issuperset(halves):
            raise InlinkError(
                f"{path}, line {line.number}: {name} may be a page or a link; "
                f"put it in quotes, or {_SEPARATORS[separator]} between its names"
            )
        if other and other not in in_names and (other != " " or known.intersection(halves)):
            ends += halves
            pages = halves[:1] if line == lines[0] else pages
        else:
            pages.append(name)
    return _numbered(ends, pages)


def _without_comment(text: str) -> str:
    before = _BEFORE_COMMENT.match(text) if "#" in text else None
    return before[1] if before else text


def _cells(text: str, separator: str) -> list[str]:
    if '"' not in text:
        return text.split() if separator == " " else [cell.strip() for cell in text.split(separator)]
    if separator != " ":  # `csv` allows spaces before a quoted cell, but not after it
        text = re.sub(f'("(?:[^"]|"")*") *(?={separator})|("[^"]*")', r"\1\2", text)
    cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True, strict=True))
    return [cell.strip() for cell in cells]


def _names(text: str, separator: str) -> list[str]:
    """The cells that are not empty; none if the quotes do not fit this separator."""
    try:
        return list(filter(None, _cells(text, separator)))
    except csv.Error:
        return []


def _is_link(text: str, separator: str) -> bool:
    return len(_names(text, separator)) == 2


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
                usual = len(_names(line.text, each)) == 2 and source < target
                return (
                    (separator, [], lines[place + 1 :])
                    if usual
                    else (each, [source[0], target[0]], lines[place + 1 :])
                )
        if _is_link(line.text, separator):
            break
    return separator, [], lines


def _rows(
    path: Path, lines: list[_Line], separator: str, columns: list[int]
) -> Iterator[tuple[_Line, list[str]]]:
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
        yield line, names


def _numbered(ends: list[str], pages: list[str]) -> EdgeList:
    numbering = Numbering()
    first, links = numbering(pages)[:1], numbering(ends)
    names = [name[1:] if name[0] == "'" and FORMULA.match(name) else name for name in numbering.strings]
    ordered = sorted(set(names), key=_natural)
    places = dict(zip(ordered, range(len(ordered)), strict=True))
    place = np.array([places[name] for name in names], np.int64)
    return EdgeList(ordered, place[links[::2]], place[links[1::2]], int(place[first[0]]) if pages else None)


def _natural(name: str) -> tuple[str, str]:
    return _DIGITS.sub(lambda digits: digits[0].zfill(20), name), name
