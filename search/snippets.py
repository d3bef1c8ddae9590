"""Cuts each hit's snippet from its best section, and finds the query's words in it."""

import re
from bisect import bisect_left, bisect_right

from crawler.base.arrays import Array
from crawler.store.layout import CODE_BREAK, LINK_LINE, MARKS, SECTION, UNSEEN_LINE
from indexer.analysis.tokens import Tokens
from indexer.format.documents import MARK_EVERY
from indexer.read.index import Index
from search.scoring.focus import OPENING, Place

LENGTH = 200  # characters, about
_LEAD_IN = 8  # words before the match, at most
_MAX_READ = 4000  # characters
_MAX_HEADER = 400  # characters of a section's fragment and heading

_END_OF_PROSE = re.compile(f"\n[{SECTION}{LINK_LINE}{UNSEEN_LINE}]")
_LAYOUT = f"\n{CODE_BREAK}{MARKS}".encode()
_TO_SPACES = bytes.maketrans(_LAYOUT, b" " * len(_LAYOUT))

Span = tuple[int, int]
Snippet = tuple[str, list[Span]]  # one line, and the highlights in it
# Some of a page's text; the position that it starts with; the earliest for the snippet; and the focus.
_Passage = tuple[str, int, int, int]


class Snippets:
    def __init__(self, index: Index) -> None:
        self._text = index.text
        self._marks, self._page_positions = index.positions.marks.data, index.positions.page_starts.data
        units, gaps = index.units, index.gaps
        self._page_units, self._starts = units.page_units.data, units.starts.data
        self._offsets, self._openings = units.offset.data, units.opening.data
        self._page_gaps, self._gaps = gaps.page_gaps.data, gaps.offset.data

    def header(self, page: int, unit: int) -> tuple[str, str]:
        """A section's fragment and its heading. The top of a page has neither."""
        if unit == self._page_units[page]:
            return "", ""
        start = self._offsets[unit] + len(SECTION)
        fragment, whole, rest = self._text(page, start, start + _MAX_HEADER).partition("\n")
        return fragment if whole else "", rest.partition("\n")[0]

    def cut(self, places: list[Place], matches: Array, widths: Array, symbols: list[str]) -> list[Snippet]:
        """A snippet for each place. `matches` are the sorted positions to highlight.

        One of no width stands for whichever of the `symbols` lies before it.
        """
        passages = [self._passage(*place) for place in places]
        # Marks hold positions to the text only here and there; tokenising fills in the rest.
        text = "\n".join([passage[0] for passage in passages])
        tokens, spaced = Tokens(text), text.encode().translate(_TO_SPACES).decode()
        starts, ends, found, width = tokens.starts.data, tokens.ends.data, matches.data, widths.data

        def highlights(first: int, last: int, shift: int, left: int, right: int) -> list[Span]:
            spans = []
            for match in range(bisect_left(found, first), len(found)):
                if (token := found[match] + shift) > last:
                    break
                start = starts[token]
                if not width[match]:
                    gap = max(ends[token - 1] if token else 0, left)
                    for symbol in symbols:
                        if (place := text.find(symbol, gap, min(start, right))) >= 0:
                            spans.append((place - left, place + len(symbol) - left))
                elif start >= right:
                    break
                elif start >= left:
                    stop = ends[token if token == last else token + width[match] - 1]
                    spans.append((start - left, (stop if stop < right else right) - left))
            return sorted(spans)

        snippets: list[Snippet] = []
        begin = following = 0
        for (page, _, _, stop), (passage, origin, first, focus) in zip(places, passages, strict=True):
            end = begin + len(passage)
            shift = following - origin  # a position and this make a token's number
            last = bisect_left(starts, end, following) - 1
            if focus + shift > last:
                snippets.append(("", []))
            else:
                middle, before = starts[focus + shift], starts[first + shift - 1] if first > origin else begin
                left, cut_left = _start(text, before, starts[first + shift], middle)
                to_page = self._marks[origin // MARK_EVERY] - begin
                wanted = starts[min(stop + shift, last)] + 1 if stop else left + LENGTH
                limit = min(wanted, end, self._next_gap(page, middle + to_page) - to_page)
                right, cut_right = _stop(text, middle, limit)
                spans = highlights(first, last, shift, left, right)
                snippets.append(_tidy(spaced[left:right], spans, cut_left, cut_right))
            begin, following = end + 1, last + 2  # the line end between two passages is a token
        return snippets

    def _passage(self, page: int, unit: int, focus: int, until: int) -> _Passage:
        top = self._starts[unit]
        if focus == OPENING:
            first = focus = top + self._openings[unit]
        else:
            first = focus if until else max(focus - _LEAD_IN, top)
        mark = (first - (first > top)) // MARK_EVERY  # the position before shows whether it starts a line
        following = (until or focus) // MARK_EVERY + 1
        start = self._marks[mark]
        stop = start + _MAX_READ
        if following * MARK_EVERY < self._page_positions[page + 1]:
            stop = min(self._marks[following] + LENGTH, stop)
        return self._text(page, start, stop), mark * MARK_EVERY, first, focus

    def _next_gap(self, page: int, offset: int) -> int:
        """Where the page's own text next breaks off."""
        last = self._page_gaps[page + 1]
        gap = bisect_right(self._gaps, offset, self._page_gaps[page], last)
        return self._gaps[gap] if gap < last else offset + _MAX_READ


def _start(text: str, before: int, earliest: int, focus: int) -> tuple[int, bool]:
    """Where a snippet starts, and whether in mid-sentence. `before` is the word before the earliest."""
    nearest = focus - LENGTH // 2
    bound = max(before, nearest)
    if (line := text.rfind("\n", bound, focus)) >= 0:
        return line + 1, False
    if (sentence := text.find(". ", bound, focus)) >= 0:
        return sentence + 2, False
    start = max(earliest, nearest)
    space = text.find(" ", start - 1, focus) if start else -1  # not after the apostrophe of "I've"
    return start if space < 0 else space + 1, earliest < focus


def _stop(text: str, focus: int, right: int) -> tuple[int, bool]:
    """Where it stops, at `right` or before, and whether in mid-sentence."""
    if end := _END_OF_PROSE.search(text, focus, right):
        return end.start(), False
    if text[right - 1] == "\n":
        return right, False
    space = max(text.rfind(" ", focus, right), text.rfind("\n", focus, right))
    right = space if space > right - LENGTH // 4 else right
    return right, text[right - 1] != "."


def _tidy(text: str, spans: list[Span], cut_left: bool, cut_right: bool) -> Snippet:
    """Close up the text's white space, and move its highlights along."""
    lead = "… " if cut_left else ""
    line = " ".join(text.split())
    has_moved = not text.startswith(line)
    highlights: list[Span] = []
    for start, stop in spans:
        size = stop - start
        if has_moved:
            start, size = (
                len(" ".join(text[: start + 1].split())) - 1,
                len(" ".join(text[start:stop].split())),
            )
        start += len(lead)
        if highlights and start <= highlights[-1][1]:
            highlights[-1] = highlights[-1][0], max(start + size, highlights[-1][1])
        else:
            highlights.append((start, start + size))
    return f"{lead}{line} …" if cut_right else lead + line, highlights
