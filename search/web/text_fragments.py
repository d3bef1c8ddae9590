"""Has a browser scroll to a hit's match and mark it, on any site, by the address alone (`#:~:text=`)."""

import re
from urllib.parse import quote

from crawler.store.layout import read_sections
from indexer.read.index import Index
from search.results import Hit

_CONTEXT = 4  # words on either side, which tell the match from earlier ones
_REACH = 400  # characters in which they are looked for
_FIRST_SCREEN = 300  # characters
# Browsers match whole words only, and these end a word in any script.
_WORD = re.compile(r"[^\s。，、；！？]+[。，、；！？]*")


def text_directive(index: Index, hit: Hit) -> str:
    """What follows the hit's #fragment; nothing if that alone brings the match into view."""
    sections = read_sections(index.text(index.page_named(hit.id)))
    fragments = {""}
    for number, section in enumerate(sections):
        fragment, heading = (section.address, section.heading) if number else ("", "")
        has_own_id = fragment not in fragments  # else it has none, or that of an enclosing section
        fragments.add(fragment)
        if heading != hit.section:
            continue
        text = "\n".join(section.blocks)
        match = _snippet_in(text, hit)
        if match is None:  # another section has the same heading
            continue
        is_top = number <= 1 and heading in hit.title
        if has_own_id or (is_top and (not match or match.start < _FIRST_SCREEN)):
            return ""
        # The words after a heading tell it from its entry in a table of contents.
        return _directive(text, match) if match else _written("", heading, _opening(text, 0))
    return ""


def _snippet_in(text: str, hit: Hit) -> range | None:
    """From the snippet's first highlight to its last; empty without any, and None if it is not here."""
    start, stop = (hit.highlights[0][0], hit.highlights[-1][1]) if hit.highlights else (0, 0)
    marked = hit.snippet[start:stop].split()
    following = hit.snippet[stop:].strip("… ").split()[:_CONTEXT]
    spaced = r"\s+".join  # a snippet has single spaces, where code has any
    found = re.search(rf"({spaced(map(re.escape, marked))})\s*{spaced(map(re.escape, following))}", text)
    return found and range(*found.span(1))


def _directive(text: str, match: range) -> str:
    """The match, as far as its first block goes: no term of a directive may span two."""
    first = max(text.rfind("\n", 0, match.start) + 1, match.start - _REACH)
    words = list(_WORD.finditer(text[first : match.stop + _REACH].partition("\n")[0]))
    before = [word for word in words if first + word.end() <= match.start]
    marked = [word for word in words[len(before) :] if first + word.start() < match.stop]
    if not marked:  # a highlighted sign
        return ""
    return _written(_spanned(before[-_CONTEXT:]), _spanned(marked), _opening(text, first + marked[-1].end()))


def _opening(text: str, start: int) -> str:
    """The next few words, all of one block."""
    line = text[start : start + _REACH].lstrip().partition("\n")[0]
    return _spanned(list(_WORD.finditer(line))[:_CONTEXT])


def _spanned(words: list[re.Match[str]]) -> str:
    return words[0].string[words[0].start() : words[-1].end()] if words else ""


def _written(before: str, marked: str, after: str) -> str:
    before, marked, after = (quote(term, safe="").replace("-", "%2D") for term in (before, marked, after))
    # The second holds if the page shows the words around the match otherwise, as it may a formula.
    return f":~:text={before and f'{before}-,'}{marked}{after and f',-{after}'}&text={marked}"
