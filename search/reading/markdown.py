"""Writes sections as Markdown that reads well as it is, and renders as the same text."""

import re
from collections.abc import Callable, Sequence
from typing import TypeAlias

from crawler.store.layout import TERM_LEVEL
from search.reading.blocks import Block, Code, List, Paragraph, Table
from search.reading.pages import Section

Wrap: TypeAlias = Callable[[str, int], list[str]]  # a paragraph and its indent, to lines

_WORD = re.compile(r"[!-~]*[!-+/-9<-~]")  # without a comma or the like at its end
_MARKUP = re.compile(r"[`\\]|\S\*|\*\S|(?<![^\W_])_(?=\S)|<[A-Za-z/!?]|<\S+@|\]\(|&#?\w+;|~~")
_STARTS_A_BLOCK = re.compile(r"\d{1,9}(?=[.)](?: |$))|(?=#+(?: |$)|>|[-+*](?: |$)|[-=_* ]+$|\[.*\]:)")


def unwrapped(text: str, indent: int) -> list[str]:
    return [text]


def markdown(sections: Sequence[Section], wrap: Wrap = unwrapped) -> str:
    pieces = []
    for number, section in enumerate(sections):
        if section.heading and (number or not _is_needless(section, sections[1:2])):
            pieces.append(_heading(section))
        pieces += ["\n".join(_lines(block, wrap, 0)) for block in section.blocks]
    return "\n\n".join(pieces) + "\n" * bool(pieces)


def _is_needless(first: Section, following: Sequence[Section]) -> bool:
    """Whether this is a title, with the page's own heading right behind it."""
    is_title = first.level == 1 and not first.fragment and not first.lines
    return is_title and any(each.level == 1 or each.heading == first.heading for each in following)


def _heading(section: Section) -> str:
    text = _inline(section.heading)
    if section.level == TERM_LEVEL:  # mostly a signature, which reads best in one piece
        return f"##### {text if text == section.heading and text[-1] != '#' else _as_code(section.heading)}"
    return f"{'#' * section.level} {text}{' #' * text.endswith('#')}"  # or its own would be taken to close it


def _lines(block: Block, wrap: Wrap, indent: int) -> list[str]:
    match block:
        case Paragraph(text):
            text = _inline(text)
            start = _STARTS_A_BLOCK.match(text)
            return wrap(f"{start[0]}\\{text[start.end() :]}" if start else text, indent)
        case Code(text):
            fence = _fence(text, 3)
            return [fence, *text.split("\n"), fence]
        case List():
            return _list_lines(block, wrap, indent)
        case Table(rows):
            width = max(map(len, rows))
            head, *body = [[*map(_cell, row), *[""] * (width - len(row))] for row in rows]
            return [f"| {' | '.join(cells)} |" for cells in (head, ["---"] * width, *body)]


def _list_lines(listing: List, wrap: Wrap, indent: int) -> list[str]:
    lines = []
    for number, item in enumerate(listing.items, 1):
        mark = f"{number}. " if listing.is_numbered else "- "
        own: list[str] = []
        for block in item:
            own += [""] * bool(own and not isinstance(block, List))
            own += _lines(block, wrap, indent + len(mark))
        lines += [mark + own[0], *(line and " " * len(mark) + line for line in own[1:])]
    return lines


def _cell(blocks: list[Block]) -> str:
    """A cell is one line, so its paragraphs and its lines of code are parted by `<br>`."""
    lines: list[str] = []
    for block in blocks:
        if isinstance(block, Code):
            lines += map(_as_code, filter(str.strip, block.text.split("\n")))
        elif isinstance(block, Paragraph):
            lines.append(_inline(block.text))
    return "<br>".join(lines).replace("|", "\\|")


def _inline(text: str) -> str:
    """A word that would be read as markup is nearly always code, and backticks disturb less than escapes."""
    if not _MARKUP.search(text):
        return text
    return _WORD.sub(lambda word: _as_code(word[0]) if _has_markup(word) else word[0], text)


def _has_markup(word: re.Match[str]) -> bool:
    """Its neighbours count too, since a letter of another script is no space."""
    return bool(_MARKUP.search(word.string, max(word.start() - 1, 0), word.end() + 1))


def _as_code(text: str) -> str:
    fence, gap = _fence(text, 1), " " * ("`" in (text[0], text[-1]))
    return f"{fence}{gap}{text}{gap}{fence}"


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])
