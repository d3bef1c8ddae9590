"""Cuts each hit's snippet from its best section, and finds the query's words in it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from crawler.base.arrays import Array
from crawler.store.layout import CODE_BREAK, LINK_LINE, MARKS, SECTION, UNSEEN_LINE
from indexer.analysis.tokens import Tokens
from indexer.format.documents import MARK_EVERY
from indexer.read.index import Index
from search.scoring.focus import Place

LENGTH = 200  # characters, about
_LEAD_IN = 8  # words before the match, at most
_MAX_READ = 4000  # characters
_MAX_HEADER = 400  # characters of a section's fragment and heading

_END_OF_PROSE = re.compile(f"\n[{SECTION}{LINK_LINE}{UNSEEN_LINE}]")
_LAYOUT = re.compile(f"[\n{CODE_BREAK}{MARKS}]")

Span = tuple[int, int]


class Snippet(NamedTuple):
    fragment: str
    heading: str
    text: str
    highlights: list[Span]


class _Passage(NamedTuple):
    """Some of a page's text, from which a snippet is cut."""

    text: str
    origin: int  # the position that it starts with
    first: int  # the earliest that the snippet may start with
    focus: int


class Snippets:
    def __init__(self, index: Index) -> None:
        self._text = index.text
        self._marks, self._page_positions = index.positions.marks.data, index.positions.page_starts.data
        units, gaps = index.units, index.gaps
        self._page_units, self._starts = units.page_units.data, units.starts.data
        self._offsets, self._openings = units.offset.data, units.opening.data
        self._page_gaps, self._gaps = gaps.page_gaps.data, gaps.offset.data

    def cut(self, places: list[Place], matches: Array, widths: Array, symbols: list[str]) -> list[Snippet]:
        """A snippet for each place. `matches` are the sorted positions to highlight.

        One of no width stands for whichever of the `symbols` lies before it.
        """
        # The header first: it mostly lies in the same block of stored text.
        read = [(self._header(place.page, place.unit), self._passage(*place)) for place in places]
        # Marks hold positions to the text only here and there; tokenising fills in the rest.
        text = "\n".join([passage.text for _, passage in read])
        tokens = Tokens(text)
        starts, ends, found, width = tokens.starts.data, tokens.ends.data, matches.data, widths.data

        def highlights(first: int, last: int, shift: int, left: int, right: int) -> Iterator[Span]:
            for match in range(bisect_left(found, first), bisect_left(found, last - shift + 1)):
                token = found[match] + shift
                if not width[match]:
                    gap = max(ends[token - 1] if token else 0, left)
                    for symbol in symbols:
                        if (start := text.find(symbol, gap, min(starts[token], right))) >= 0:
                            yield start - left, start + len(symbol) - left
                elif starts[token] >= right:
                    return
                elif starts[token] >= left:
                    yield starts[token] - left, min(ends[min(token + width[match] - 1, last)], right) - left

        snippets = []
        begin = 0
        for (page, _, _, stop), (header, (passage, origin, first, focus)) in zip(places, read, strict=True):
            end = begin + len(passage)
            shift = bisect_left(starts, begin) - origin  # a position and this make a token's number
            last = bisect_left(starts, end) - 1
            if focus + shift > last:
                snippets.append(Snippet(*header, "", []))
            else:
                before = starts[first + shift - 1] if first > origin else begin
                left, cut_left = _start(text, before, starts[first + shift], starts[focus + shift])
                to_page = self._marks[origin // MARK_EVERY] - begin
                limit = min(end, self._next_gap(page, starts[focus + shift] + to_page) - to_page)
                length = starts[min(stop + shift, last)] + 1 - left if stop else LENGTH
                right, cut_right = _stop(text, starts[focus + shift], min(left + length, limit))
                spans = sorted(highlights(first, last, shift, left, right))
                snippets.append(Snippet(*header, *_tidy(text[left:right], spans, cut_left, cut_right)))
            begin = end + 1
        return snippets

    def _header(self, page: int, unit: int) -> tuple[str, str]:
        if unit == self._page_units[page]:
            return "", ""
        start = self._offsets[unit] + len(SECTION)
        fragment, whole, rest = self._text(page, start, start + _MAX_HEADER).partition("\n")
        return fragment if whole else "", rest.partition("\n")[0]

    def _passage(self, page: int, unit: int, focus: int, until: int) -> _Passage:
        first = focus if until else max(focus - _LEAD_IN, self._starts[unit])
        if focus < 0:
            first = focus = self._starts[unit] + self._openings[unit]
        before = max(first - 1, self._starts[unit])  # shows whether `first` starts a line
        mark, following = before // MARK_EVERY, max(focus, until) // MARK_EVERY + 1
        start = self._marks[mark]
        is_last = following * MARK_EVERY >= self._page_positions[page + 1]
        stop = start + _MAX_READ if is_last else min(self._marks[following] + LENGTH, start + _MAX_READ)
        return _Passage(self._text(page, start, stop), mark * MARK_EVERY, first, focus)

    def _next_gap(self, page: int, offset: int) -> int:
        """Where the page's own text next breaks off."""
        last = self._page_gaps[page + 1]
        gap = bisect_right(self._gaps, offset, self._page_gaps[page], last)
        return self._gaps[gap] if gap < last else offset + _MAX_READ


def _start(text: str, before: int, earliest: int, focus: int) -> tuple[int, bool]:
    """Where a snippet starts, and whether in mid-sentence. `before` is the word before the earliest."""
    nearest = focus - LENGTH // 2
    if (line := text.rfind("\n", max(before, nearest), focus)) >= 0:
        return line + 1, False
    if (sentence := text.find(". ", max(before, nearest), focus)) >= 0:
        return sentence + 2, False
    return max(earliest, nearest), earliest < focus


def _stop(text: str, focus: int, right: int) -> tuple[int, bool]:
    """Where it stops, at `right` or before, and whether in mid-sentence."""
    if end := _END_OF_PROSE.search(text, focus, right):
        return end.start(), False
    if text[right - 1] == "\n":
        return right, False
    space = max(text.rfind(" ", focus, right), text.rfind("\n", focus, right))
    right = space if space > right - LENGTH // 4 else right
    return right, text[right - 1] != "."


def _tidy(text: str, spans: list[Span], cut_left: bool, cut_right: bool) -> tuple[str, list[Span]]:
    """Make the text one line without marks, and move its highlights along."""
    lead = "… " if cut_left else ""
    spaced = _LAYOUT.sub(" ", text)
    line = " ".join(spaced.split())
    has_moved = not spaced.startswith(line)
    highlights: list[Span] = []
    for start, stop in spans:
        if has_moved:
            start, stop = len(" ".join(spaced[: start + 1].split())) - 1, len(" ".join(spaced[:stop].split()))
        start, stop = start + len(lead), stop + len(lead)
        if highlights and start <= highlights[-1][1]:
            highlights[-1] = highlights[-1][0], max(stop, highlights[-1][1])
        else:
            highlights.append((start, stop))
    return f"{lead}{line} …" if cut_right else lead + line, highlights
