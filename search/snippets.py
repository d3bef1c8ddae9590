"""Cuts each hit's snippet from its best section, and finds the query's words in it."""

from bisect import bisect_left
from typing import NamedTuple

from crawler.base.arrays import Array
from crawler.store.layout import LINK_LINE, SECTION
from indexer.analysis.tokens import Tokens
from indexer.format.documents import MARK_EVERY
from indexer.read.index import Index

LENGTH = 200  # characters, about
_LEAD_IN = 8  # words before the match, at most
_MAX_READ = 4000  # characters
_MAX_HEADER = 400  # characters of a section's fragment and heading


class Snippet(NamedTuple):
    fragment: str
    heading: str
    text: str
    highlights: list[tuple[int, int]]


class Snippets:
    def __init__(self, index: Index) -> None:
        self._text = index.text
        self._marks, self._page_positions = index.positions.marks.data, index.positions.page_starts.data
        units = index.units
        self._page_units, self._starts = units.page_units.data, units.starts.data
        self._offsets, self._openings = units.offset.data, units.opening.data

    def cut(self, places: list[tuple[int, int, int]], matches: Array, widths: Array) -> list[Snippet]:
        """A snippet for each (page, unit, focus). `matches` are the sorted positions to highlight."""
        headers, passages, windows = [], [], []
        for page, unit, focus in places:
            headers.append(self._header(page, unit))
            first = max(focus - _LEAD_IN, self._starts[unit])
            if focus < 0:
                first = focus = self._starts[unit] + self._openings[unit]
            before = max(first - 1, self._starts[unit])  # shows whether `first` starts a line
            mark, following = before // MARK_EVERY, focus // MARK_EVERY + 1
            start = self._marks[mark]
            stop = (
                self._marks[following]
                if following * MARK_EVERY < self._page_positions[page + 1]
                else start + _MAX_READ
            )
            passages.append(self._text(page, start, min(stop + LENGTH, start + _MAX_READ)))
            windows.append((mark * MARK_EVERY, first, focus))
        # Marks hold positions to the text only here and there; tokenising fills in the rest.
        text = "\n".join(passages)
        tokens = Tokens(text)
        starts, ends, found, width = tokens.starts.data, tokens.ends.data, matches.data, widths.data
        snippets = []
        begin = 0
        for header, passage, (origin, first, focus) in zip(headers, passages, windows, strict=True):
            end = begin + len(passage)
            shift, last = (
                bisect_left(starts, begin) - origin,
                bisect_left(starts, end) - 1,
            )  # position + shift is a token
            if focus + shift > last:
                snippets.append(Snippet(*header, "", []))
            else:
                left, right, cut_left, cut_right = _bounds(
                    text, starts[first + shift], starts[focus + shift], end
                )
                spans = []
                for match in range(bisect_left(found, first), bisect_left(found, last - shift + 1)):
                    token = found[match] + shift
                    if not width[match]:  # a symbol, which lies before its position
                        gap = max(ends[token - 1] if token else 0, left)
                        for start, stop in zip(
                            *Tokens(text[gap : min(starts[token], right)]).symbols(), strict=True
                        ):
                            spans.append((gap - left + int(start), gap - left + int(stop)))
                    elif starts[token] >= right:
                        break
                    elif starts[token] >= left:
                        spans.append(
                            (
                                starts[token] - left,
                                min(ends[min(token + width[match] - 1, last)], right) - left,
                            )
                        )
                snippets.append(
                    Snippet(*header, *_tidy(text[left:right], sorted(spans), cut_left, cut_right))
                )
            begin = end + 1
        return snippets

    def _header(self, page: int, unit: int) -> tuple[str, str]:
        if unit == self._page_units[page]:
            return "", ""
        start = self._offsets[unit] + len(SECTION)
        fragment, whole, rest = self._text(page, start, start + _MAX_HEADER).partition("\n")
        return fragment if whole else "", rest.partition("\n")[0]


def _bounds(text: str, earliest: int, focus: int, end: int) -> tuple[int, int, bool, bool]:
    """Where a snippet around `focus` starts and stops, and whether each is in mid-sentence."""
    earliest = max(earliest, focus - LENGTH // 2)
    line, sentence = text.rfind("\n", earliest, focus), text.find(". ", earliest, focus)
    left = line + 1 if line >= 0 else sentence + 2 if sentence >= 0 else earliest
    cut_left = left == earliest < focus and text[left - 1 : left] not in ("\n", LINK_LINE)
    right = min(left + LENGTH, end)
    section_end = text.find(SECTION, left, right)
    if section_end >= 0 or text[right - 1] == "\n":
        return left, section_end if section_end >= 0 else right, cut_left, False
    space = max(text.rfind(" ", focus, right), text.rfind("\n", focus, right))
    right = space if space > right - LENGTH // 4 else right
    return left, right, cut_left, text[right - 1] != "."


def _tidy(
    text: str, spans: list[tuple[int, int]], cut_left: bool, cut_right: bool
) -> tuple[str, list[tuple[int, int]]]:
    """Make the text one line, and move its highlights along."""
    lead = "… " if cut_left else ""
    highlights: list[tuple[int, int]] = []
    for start, stop in spans:
        shift = len(lead) - text.count(LINK_LINE, 0, start)
        if highlights and start + shift <= highlights[-1][1]:
            highlights[-1] = highlights[-1][0], max(stop + shift, highlights[-1][1])
        else:
            highlights.append((start + shift, stop + shift))
    line = text.replace(LINK_LINE, "").replace("\n", " ").rstrip()
    return f"{lead}{line} …" if cut_right else lead + line, highlights
