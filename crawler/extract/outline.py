"""A page as numbered lines, and how they become a record's text."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

from crawler import urls
from crawler.store import layout

MAX_TITLE = 300
_MAX_INDENT = 8
_LEVELS = {"": 0, "h1": 1, "h2": 2, "page": 2, "h3": 3, "h4": 4, "h5": 5, "h6": 6, "dt": layout.TERM_LEVEL}
# A line is a link if little else is in it: "Next: [Sails]", or "[Oars] | [Ropes]".
_LABEL, _SEPARATOR = 20, 3  # characters

Span = tuple[int, int]  # of line numbers
# A heading, or any element that a link can point at: its line, its id, and its tag if it is a heading.
Landmark = tuple[int, str, str]


@dataclass(slots=True)
class _Section:
    line: int
    tag: str
    fragment: str = ""
    ids: list[str] = field(default_factory=list)


class Outline:
    """Lines are marked for what they are, and then laid out."""

    def __init__(
        self, lines: list[str], landmarks: Iterable[Landmark] = (), unseen: Iterable[Span] = ()
    ) -> None:
        self.lines = lines
        self._roles = [""] * len(lines)
        self._shapes = [""] * (len(lines) + 1)  # an empty item or cell may stand after the last line
        for line, depth in _depths(list(unseen), len(lines)):
            self._roles[line] = layout.UNSEEN_LINE if depth else ""
        self._sections = self._find_sections(list(landmarks))
        self._heading_lines = [section.line for section in self._sections[1:]]

    def _find_sections(self, landmarks: list[Landmark]) -> list[_Section]:
        """An id with no text of its own belongs to what follows it, as a wrapper's does to its heading."""
        headings: dict[int, _Section] = {}
        for line, name, tag in landmarks:
            if tag and line < len(self.lines) and not self._roles[line]:
                headings.setdefault(line, _Section(line, tag, name))
        sections = [_Section(-1, ""), *headings.values()]
        starts = [section.line for section in sections]
        for line, name, _ in landmarks:
            if name:
                section = sections[bisect_right(starts, line) - 1]
                section.ids.append(name)
                if section.line == line and not section.fragment:
                    section.fragment = name
        return sections

    def add_ids(self, ids: Iterable[str]) -> None:
        """Those that are in no section, as a menu's are, go to the first."""
        placed = {id for section in self._sections for id in section.ids}
        self._sections[0].ids += [id for id in ids if id not in placed]

    def _has_heading(self, span: Span) -> bool:
        return bisect_left(self._heading_lines, span[0]) < bisect_left(self._heading_lines, span[1])

    def mark_links(self, lines: list[int], texts: Iterable[str]) -> None:
        """Mark the lines that are little but links, given each link's line and text."""
        linked: dict[int, int] = {}
        for line, text in zip(lines, texts, strict=True):
            linked[line] = linked.get(line, -_SEPARATOR) + len(text) + _SEPARATOR
        linked.pop(len(self.lines), None)  # pictures at the very end
        for line, size in linked.items():
            text = self.lines[line]
            rest = len(text) - size
            is_labelled = rest <= 2 * _LABEL and text[:rest].endswith(": ")
            is_little = rest <= min(size, _LABEL) and not text.endswith(".")
            if (rest <= 0 or is_labelled or is_little) and not self._roles[line]:
                self._roles[line] = layout.LINK_LINE

    def mark_lists(self, lists: list[Span], bulleted: Iterable[int], numbered: Iterable[int]) -> None:
        """One with headings in it only arranges the page, and is no list to its reader."""
        shapes = self._shapes
        for line, depth in _depths([span for span in lists if not self._has_heading(span)], len(self.lines)):
            shapes[line] = layout.INDENT * min(depth, _MAX_INDENT)
        for lines, mark in (bulleted, layout.BULLET), (numbered, layout.NUMBERED):
            for line in lines:
                if shapes[line].endswith(layout.INDENT):
                    shapes[line] = shapes[line][:-1] + mark

    def mark_table(self, span: Span, parts: list[tuple[int, str | None]]) -> None:
        """`parts` are the line and the tag of each row and cell, in order."""
        start, stop = span
        rows = sum(tag == "tr" for _, tag in parts)
        if self._has_heading(span) or len(parts) <= 2 * rows or rows < 2:  # it too only arranges the page
            return
        start = parts[0][0]  # after any caption
        self._shapes[start:stop] = [""] * (stop - start)
        for line, tag in parts:
            if line < stop:
                self._shapes[line] = layout.ROW if tag == "tr" else self._shapes[line] + layout.CELL
        self._shapes[start:stop] = [shape or layout.INDENT for shape in self._shapes[start:stop]]

    def prose_size(self) -> int:
        return sum(len(line) for line, role in zip(self.lines, self._roles, strict=True) if not role)

    def write(self, page_id: str, title: str, unseen: Iterable[str] = ()) -> "Written":
        """`unseen` are lines about the whole page that it does not show, such as its description."""
        lead, *others = self._sections
        if others and others[0].tag == "h1":  # the page's own heading: links to it are links to the page
            lead.ids += others[0].ids
            others[0].fragment, others[0].ids = "", []
        _inherit_fragments(others)
        lines = list(map("".join, zip(self._roles, self._shapes, self.lines, strict=False)))
        headings = [layout.one_line(self.lines[section.line]) for section in others]
        for section, heading in zip(others, headings, strict=True):
            lines[section.line] = layout.section_start(urls.fragment_name(section.fragment), heading)
        title = layout.one_line(title)[:MAX_TITLE]
        opening = [layout.section_start(urls.address_words(page_id), title)]
        opening += [layout.UNSEEN_LINE + line for line in map(layout.one_line, unseen) if line]
        lines.insert(0, "\n".join(opening))
        ids = [layout.write_ids(_LEVELS[each.tag], urls.fragment_names(each.ids)) for each in self._sections]
        return Written(
            title or next(iter(headings), "")[:MAX_TITLE],
            "\n".join([*lines, ""]),
            "\n".join(ids),
            list(accumulate([len(line) + 1 for line in lines])),
        )


class Written(NamedTuple):
    title: str
    text: str
    fragments: str
    offsets: list[int]  # of each line in the text, and then of the text's end


def _depths(spans: list[Span], size: int) -> Iterable[tuple[int, int]]:
    """Each line from the first of these spans to the last, with the number of them that it lies in."""
    if not spans:
        return ()
    steps = [0] * (size + 1)
    for start, stop in spans:
        steps[start] += 1
        steps[stop] -= 1
    first, last = min(spans)[0], max(stop for _, stop in spans)
    return enumerate(accumulate(steps[first:last]), first)


def _inherit_fragments(sections: list[_Section]) -> None:
    """A subsection that cannot be linked to is reached through the section that it lies in."""
    enclosing: list[_Section] = []
    for section in sections:
        if section.tag.startswith("h"):
            while enclosing and enclosing[-1].tag >= section.tag:
                enclosing.pop()
            section.fragment = section.fragment or (enclosing[-1].fragment if enclosing else "")
            enclosing.append(section)
