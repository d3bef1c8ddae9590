"""Gives each page a title that tells it from the site's other pages."""

import re
from collections import Counter
from collections.abc import Iterable

_SEPARATOR = re.compile(r"\s+(?:[-–—|·•»«/~]|::|--)\s+|\s*[|｜]\s*")
_LABEL = re.compile(r"\[[^\]]{1,40}\]\s*|[^:]{1,60}: ")  # "[list] Subject", "Library: Class"
_MIN_PAGES = 3
_SAYS_NOTHING = {
    "",
    "untitled",
    "untitled document",
    "untitled page",
    "no title",
    "document",
    "new page",
    "title",
}


def clean_titles(titles: list[str], headings: list[str], groups: Iterable[list[int]]) -> list[str]:
    """`groups` are the pages that share a template, and so perhaps a name for their site."""
    cleaned = list(titles)
    for pages in groups:
        own = _without_site_name([titles[page] for page in pages])
        uses = Counter(own)
        names: dict[str, set[str]] = {}
        for page, title in zip(pages, own, strict=True):
            if uses[title] >= _MIN_PAGES and 2 * uses[title] >= len(pages):
                names.setdefault(title, set()).add(headings[page])
        for page, title in zip(pages, own, strict=True):
            says_nothing = title.lower() in _SAYS_NOTHING or len(names.get(title, ())) > 1
            cleaned[page] = (says_nothing and headings[page]) or title
    return cleaned


def _without_site_name(titles: list[str]) -> list[str]:
    """The site's name is the longest start or end that most titles have. Its front page may have no more."""
    distinct = set(titles)
    gaps = [gap for title in distinct for gap in _SEPARATOR.finditer(title)]
    ends = Counter([gap.string[gap.start() :] for gap in gaps])
    starts = Counter([gap.string[: gap.end()] for gap in gaps])
    starts.update(label[0] for title in distinct if (label := _LABEL.match(title)))
    common_ends, common_starts = (
        sorted(
            (part for part, count in parts.items() if _is_common(count, len(distinct))), key=len, reverse=True
        )
        for parts in (ends, starts)
    )
    if common_ends:
        return [
            next((title.removesuffix(end) for end in common_ends if title.endswith(end)), title) or title
            for title in titles
        ]
    if common_starts:
        return [
            next((title.removeprefix(start) for start in common_starts if title.startswith(start)), title)
            or title
            for title in titles
        ]
    return titles


def _is_common(count: int, size: int) -> bool:
    return count >= 2 and 2 * count > size
