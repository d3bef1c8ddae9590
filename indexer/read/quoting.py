"""From positions back to the stored text."""

import re

from crawler.store.layout import SECTION, one_line, without_address
from indexer.analysis.tokens import Tokens
from indexer.format.documents import MARK_EVERY
from indexer.read.index import Index

_CHARACTERS = 40  # that are read for each position
_SENTENCE_END = re.compile(r"[.!?。]\s|[\x00-\x1f]")
_REACH = 150  # characters by which a quotation may grow at each end


def quote(index: Index, page: int, start: int, stop: int) -> str:
    """The words at these positions of a page, as one line, and as whole sentences where those are short."""
    mark = max(start - MARK_EVERY, 0) // MARK_EVERY
    first, last = start - mark * MARK_EVERY, stop - 1 - mark * MARK_EVERY
    offset = int(index.positions.marks[index.positions.page_starts[page] // MARK_EVERY + mark])
    text = index.text(page, offset, offset + _CHARACTERS * last + _REACH)
    tokens = Tokens(text)
    left, right = int(tokens.starts.take(first, mode="clip")), int(tokens.ends.take(last, mode="clip"))
    before = [end.end() for end in _SENTENCE_END.finditer(text, max(left - _REACH, 0), left)]
    after = _SENTENCE_END.search(text, right - 1, right + _REACH)
    left, right = before[-1] if before else left, after.end() if after else right
    opens_section = SECTION in text[max(left - 1, 0) : left + 1]
    lines = (without_address(text[left:right]) if opens_section else text[left:right]).split("\n")
    return "… " * (not before) + " · ".join(filter(None, map(one_line, lines))) + " …" * (not after)
