"""Cuts a page's own content into *passages*: a few sentences of one section, under its heading and title."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from crawler.store.layout import LINK_LINE, SECTION, UNSEEN_LINE, one_line
from indexer.analysis.tokens import Tokens
from indexer.read.index import Index

_WORDS = 60  # after which a passage ends with its sentence
_LEAST_WORDS = 20  # of a section's last passage; fewer join the one before
_NAME_CHARACTERS = 120  # of a title or a heading
_LINK_REACH = 10  # positions after a passage, where a link on a line of its own is still its link
_LINE = re.compile(r"[^\n]*\n")
# Or as much of an endless one as a sentence might be.
_SENTENCE = re.compile(r"(?=[^\0- ])(?:.{1,400}?(?:[.!?] |[。！？]|$)|.{1,160}[\0- ]|.{1,80})")


class Passage(NamedTuple):
    text: str  # what the model reads
    start: int  # in positions, from the start of its page
    stop: int
    links: list[int]  # the pages that it links to


class _Sentence(NamedTuple):
    section: int  # the character at which that starts
    heading: str
    start: int  # in characters
    stop: int


def passages_of(index: Index, page: int) -> list[Passage]:
    """A page with no content of its own, such as a listing, has its title as its one passage."""
    text, title = index.text(page), index.pages.titles[page][:_NAME_CHARACTERS]
    sentences = list(_sentences(text, index.gaps.of(page)))
    if not sentences:
        return [Passage(title, 0, 0, [])] if title else []
    places = Tokens(text).starts.searchsorted(np.array([(each.start, each.stop) for each in sentences]))
    words = np.diff(places).ravel().tolist()
    passages = []
    for _, section in groupby(range(len(sentences)), lambda number: sentences[number].section):
        for run in _runs(list(section), words):
            heading = sentences[run[0]].heading[:_NAME_CHARACTERS]
            body = " ".join(text[sentences[number].start : sentences[number].stop] for number in run)
            names = [title] if heading in title else [heading] if title in heading else [title, heading]
            read = one_line(". ".join(filter(None, [*names, body])))
            passages.append(Passage(read, int(places[run[0], 0]), int(places[run[-1], 1]), []))
    _add_links(passages, index, page)
    return passages


def _add_links(passages: list[Passage], index: Index, page: int) -> None:
    """A link stands in the middle of its context."""
    contexts, starts = index.contexts, [passage.start for passage in passages]
    own = slice(*contexts.page_contexts[page : page + 2].tolist())
    middles = contexts.start[own].astype(np.int64) + contexts.size[own] // 2
    for middle, target in zip(middles.tolist(), contexts.target[own].tolist(), strict=True):
        passage = passages[bisect_right(starts, middle) - 1]
        if passage.start <= middle <= passage.stop + _LINK_REACH and target not in (page, *passage.links):
            passage.links.append(target)


def _sentences(text: str, gaps: list[tuple[int, int]]) -> Iterator[_Sentence]:
    """Those of the lines that are shown, are more than a link, and lie in no gap."""
    section, heading, is_heading = 0, "", False
    ahead = gaps[::-1]
    for line in _LINE.finditer(text):
        start, stop = line.start(), line.end() - 1
        while ahead and ahead[-1][1] <= start:
            ahead.pop()
        is_own = not ahead or start < ahead[-1][0]
        if text[start] == SECTION:
            section, is_heading = start, True
        elif is_heading:
            heading, is_heading = text[start:stop] if is_own and section else "", False
        elif is_own and text[start] not in (LINK_LINE, UNSEEN_LINE):
            for sentence in _SENTENCE.finditer(text, start, stop):
                yield _Sentence(section, heading, *sentence.span())


def _runs(sentences: list[int], words: list[int]) -> list[list[int]]:
    """One section's sentences, passage by passage."""
    runs: list[list[int]] = []
    size, left = 0, sum(words[number] for number in sentences)
    for number in sentences:
        if not runs or (size >= _WORDS and left >= _LEAST_WORDS):
            runs.append([])
            size = 0
        runs[-1].append(number)
        size, left = size + words[number], left - words[number]
    return runs
