"""Finds a page, or one section of it, in the index's stored text."""

from dataclasses import dataclass
from itertools import takewhile
from urllib.parse import unquote

from crawler import urls
from crawler.base.errors import InlinkError
from crawler.base.wording import some_of
from crawler.store import layout
from indexer.read.index import Index
from search.reading.blocks import Block, blocks_of

_FRAGMENTS_NAMED = 5


@dataclass(frozen=True)
class Section:
    fragment: str
    heading: str
    level: int  # 1 for the page itself or an h1, and so on; `layout.TERM_LEVEL` for a defined term
    lines: list[layout.Line]

    @property
    def blocks(self) -> list[Block]:
        return blocks_of(self.lines)


def locate(index: Index, reference: str) -> tuple[int, str]:
    """The page and the fragment in `ID[#FRAGMENT]`. A file's name may have a "#" of its own."""
    for cut in [len(reference), *(place for place, character in enumerate(reference) if character == "#")]:
        if pages := index.pages_with_id(reference[:cut]):
            return pages[0] if len(pages) == 1 else index.page_named(reference[:cut]), reference[cut + 1 :]
    name, _, fragment = reference.partition("#")
    return index.page_named(name), fragment


def sections_of(index: Index, page: int, fragment: str = "") -> list[Section]:
    """The page's sections, or the one that the fragment lies in and those below it.

    The site's template is left out where it stands before or after the page's own text.
    """
    stored, ids = layout.read_sections(index.text(page)), index.section_ids(page)
    own_lines = range(index.bodies.first_line[page], index.bodies.stop_line[page])
    sections: list[Section] = []
    number = 0  # of the line
    for (address, heading, lines), (level, _) in zip(stored, ids, strict=False):
        number += layout.OPENING_LINES
        own = [layout.read_line(line) for at, line in enumerate(lines, number) if at in own_lines]
        if not sections:
            sections.append(Section("", heading, 1, own))
        else:
            sections.append(Section(address, heading if number - 1 in own_lines else "", level or 2, own))
        number += len(lines)
    if first := _section_at(fragment, [each.names for each in ids], sections, index.ids[page]):
        top = sections[first]
        below = takewhile(  # a subsection without an id has that of the section it lies in
            lambda section: section.level > top.level or section.fragment == top.fragment != "",
            sections[first + 1 :],
        )
        sections = [top, *below]
    return [section for section in sections if section.heading or section.lines]


def _section_at(fragment: str, ids: list[list[str]], sections: list[Section], page_id: str) -> int:
    fragment = fragment.partition(":~:")[0]  # what follows is text for a browser to find
    if not fragment:
        return 0
    for name in fragment, urls.fragment_name(unquote(fragment)):
        for number, names in enumerate(ids):
            if name in names:
                return number
    known = list(dict.fromkeys(f"#{section.fragment}" for section in sections if section.fragment))
    remedy = f"it has {some_of(known, _FRAGMENTS_NAMED)}" if known else "leave that out"
    raise InlinkError(f"{page_id} has no section #{fragment}; {remedy}")
