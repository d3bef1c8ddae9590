"""How a page's text and a link's label are laid out as strings. Only this module reads and writes them.

A text is a run of sections. Each is the `SECTION` character and then lines: its address (the
`#fragment`), its heading, and one line for each block of its body. The first section stands for the
page itself: its address is the words of the page's path, and its heading is the title.
A body line that is nothing but a link starts with `LINK_LINE`.
"""

from collections.abc import Container, Iterable
from typing import NamedTuple

from crawler.store import records

SECTION, LINK_LINE, _FRAGMENT = records.SECTION, records.LINK_LINE, records.FRAGMENT


class Section(NamedTuple):
    address: str
    heading: str
    lines: list[str]  # each with its mark

    @property
    def blocks(self) -> list[str]:
        """The lines as a reader sees them."""
        return [line.removeprefix(LINK_LINE) for line in self.lines]

    @property
    def prose(self) -> list[str]:
        """The lines that are more than a link."""
        return [line for line in self.lines if not line.startswith(LINK_LINE)]


def write_sections(sections: Iterable[Section]) -> str:
    return "".join(
        ["\n".join([SECTION + address, heading, *lines, ""]) for address, heading, lines in sections]
    )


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


def mark_links(blocks: Iterable[str], link_texts: Container[str]) -> list[str]:
    return [LINK_LINE + block if block in link_texts else block for block in blocks if block]


def without_address(text: str) -> str:
    """A text without the page's own address: equal for two copies of a page."""
    return text.partition("\n")[2]


def write_label(text: str, fragment: str) -> str:
    return f"{text}{_FRAGMENT}{fragment}"


def read_label(label: str) -> tuple[str, str]:
    """A link's text and its fragment."""
    text, _, fragment = label.partition(_FRAGMENT)
    return text, fragment
