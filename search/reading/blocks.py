"""From a section's stored lines to its paragraphs, code, lists and tables."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import ClassVar, TypeAlias

from crawler.store.layout import NUMBERED, Line


@dataclass
class Paragraph:
    kind: ClassVar[str] = "paragraph"
    text: str


@dataclass
class Code:
    kind: ClassVar[str] = "code"
    text: str


@dataclass
class List:
    kind: ClassVar[str] = "list"
    is_numbered: bool
    items: list[list["Block"]] = field(default_factory=list)


@dataclass
class Table:
    kind: ClassVar[str] = "table"
    rows: list[list[list["Block"]]] = field(default_factory=list)  # of cells


Block: TypeAlias = Paragraph | Code | List | Table


def blocks_of(lines: Iterable[Line]) -> list[Block]:
    blocks: list[Block] = []
    for line in lines:
        last = blocks[-1] if blocks else None
        if line.starts_row or line.cells or (line.depth and not line.item and isinstance(last, Table)):
            _add(_cell_for(line, blocks), line)
        else:
            _add(_item_for(line, blocks), line)
    return blocks


def _cell_for(line: Line, blocks: list[Block]) -> list[Block]:
    table = blocks[-1] if blocks else None
    if not isinstance(table, Table):
        blocks.append(table := Table())
    if line.starts_row or not table.rows:
        table.rows.append([])
    row = table.rows[-1]
    row += [[] for _ in range(line.cells or not row)]
    return row[-1]


def _item_for(line: Line, blocks: list[Block]) -> list[Block]:
    """The blocks of the list item that the line lies in, or these very blocks if it lies in none."""
    for level in range(1, line.depth + 1):
        starts_item, is_numbered = bool(line.item) and level == line.depth, line.item == NUMBERED
        outer = blocks[-1] if blocks else None
        if not isinstance(outer, List) or (starts_item and outer.is_numbered != is_numbered):
            blocks.append(outer := List(is_numbered and starts_item))
        if starts_item or not outer.items:
            outer.items.append([])
        blocks = outer.items[-1]
    return blocks


def _add(blocks: list[Block], line: Line) -> None:
    last = blocks[-1] if blocks else None
    if not line.is_code:
        blocks.append(Paragraph(line.text))
    elif isinstance(last, Code) and line.text.startswith("\n"):  # it goes on after blank lines
        last.text += f"\n{line.text}"
    else:
        blocks.append(Code(line.text.lstrip("\n")))
