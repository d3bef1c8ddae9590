"""How a page's text and a link's label are laid out as strings. Only this module reads and writes them.

A text is a run of sections. Each is the `SECTION` character and then lines: its address (the
`#fragment`), its heading, and one line for each block of its body. The first section stands for the
page itself: its address is the words of the page's path, and its heading is the title.

A body line may start with marks, in this order:

- its role: `LINK_LINE` if it is little but links, or `UNSEEN_LINE` if the page does not show it at first;
- in a list, an `INDENT` for each level, the last of which is `BULLET` or `NUMBERED` if an item starts here;
- in a table, `ROW` if a row starts here, and a `CELL` for each cell that does, or else one `INDENT`;
- `CODE`, for one paragraph of a code block. It keeps its white space, with `CODE_BREAK` for a line end.
  All paragraphs but a block's first start with a `CODE_BREAK` for each blank line before them.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

SECTION = "\x1e"
LINK_LINE, UNSEEN_LINE = "\t", "\x01"
INDENT, BULLET, NUMBERED, ROW, CELL, CODE = "\x02\x03\x04\x05\x06\x07"
CODE_BREAK = "\v"
MARKS = LINK_LINE + UNSEEN_LINE + INDENT + BULLET + NUMBERED + ROW + CELL + CODE
NO_TEXT = f"{SECTION}\n\n"  # stands in for that of a file that has none
OPENING_LINES = 2  # of a section: its address and its heading
TERM_LEVEL = 7  # of a section that a `dt` starts
_FRAGMENT = "\x1f"  # parts a link's text from its fragment, in a label

_LINE = re.compile(
    f"([{LINK_LINE}{UNSEEN_LINE}]?)({INDENT}*)([{BULLET}{NUMBERED}]?)({ROW}?)({CELL}*)({CODE}?)(.*)",
    re.DOTALL,
)
_CONTROLS = re.compile("[\0-\x1f]")


class Line(NamedTuple):
    """One block of a section's body."""

    text: str  # only code has line ends
    role: str  # `LINK_LINE`, `UNSEEN_LINE` or ""
    depth: int  # in how many lists it lies; 1 if it goes on with a table's cell
    item: str  # `BULLET` or `NUMBERED` if it starts one
    starts_row: bool
    cells: int  # how many start here; all but the last are empty
    is_code: bool


def read_line(line: str) -> Line:
    match = _LINE.fullmatch(line)
    assert match, "every part is optional"
    role, indent, item, row, cells, code, text = match.groups()
    return Line(
        text.replace(CODE_BREAK, "\n"), role, len(indent + item), item, bool(row), len(cells), bool(code)
    )


class Section(NamedTuple):
    address: str
    heading: str
    lines: list[str]  # each with its marks

    @property
    def blocks(self) -> list[str]:
        """The lines as a reader sees them."""
        return [read_line(line).text.strip("\n") for line in self.lines]

    @property
    def prose(self) -> list[str]:
        """The lines that are shown, and are more than a link."""
        return [line for line in self.lines if not line.startswith((LINK_LINE, UNSEEN_LINE))]


def one_line(text: str) -> str:
    """Any text as it can stand in a line, without marks."""
    return " ".join((text if text.isprintable() else _CONTROLS.sub(" ", text)).split())


def section_start(address: str, heading: str) -> str:
    return f"{SECTION}{address}\n{heading}"


def write_headings(headings: Iterable[str]) -> str:
    """Sections that have nothing but a heading."""
    return "".join([f"{SECTION}\n{heading}\n" for heading in headings])


def read_sections(text: str) -> list[Section]:
    """The sections of a text. Of one that was cut short, the last has what is left of it."""
    sections = []
    for section in text.split(SECTION)[1:]:
        address, _, rest = section.partition("\n")
        heading, *lines = rest.split("\n")
        sections.append(Section(address, heading, list(filter(None, lines))))
    return sections


def count_sections(text: str) -> int:
    return text.count(SECTION)


def lines_of(text: str) -> list[str]:
    """Every line of a text as it is stored, addresses and headings too."""
    return text.split("\n")[:-1]


def without_address(text: str) -> str:
    """A text without the page's own address: equal for two copies of a page."""
    return text.partition("\n")[2]


class Ids(NamedTuple):
    """What a record keeps of a section apart from its text: a line with a tab for each level, and its ids."""

    level: int  # of its heading; 0 for the first section, and if it is not known
    names: list[str]


def write_ids(level: int, names: str) -> str:
    return "\t" * level + names


def read_ids(fragments: str) -> list[Ids]:
    return [Ids(line.count("\t"), line.split()) for line in fragments.split("\n")]


def write_label(text: str, fragment: str) -> str:
    return f"{text}{_FRAGMENT}{fragment}"


def read_label(label: str) -> tuple[str, str]:
    """A link's text and its fragment."""
    text, _, fragment = label.partition(_FRAGMENT)
    return text, fragment
