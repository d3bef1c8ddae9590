"""Finds the files that are another form of a page beside them: its Markdown source, or a packed copy."""

import re
from collections.abc import Iterator

from crawler.sources.source import EXCLUDED
from crawler.sources.walk import Entry
from crawler.urls import MARKDOWN_NAME

_PACKED_PAGE = re.compile(r"(.*\.(?:x?html?|md))\.gz", re.DOTALL)


def with_twins(entries: list[Entry]) -> Iterator[Entry]:
    """The entries, with each such file standing for its page as a symlink would."""
    present = {entry.path for entry in entries if not entry.skip and not entry.real}
    excluded = {entry.path for entry in entries if entry.skip == EXCLUDED}
    for entry in entries:
        if entry.path not in present or not (forms := _better_forms(entry.path)):
            yield entry
        elif twin := next(filter(present.__contains__, forms), ""):
            yield Entry(entry.path, stamp=twin, real=twin)
        else:
            yield entry._replace(skip=EXCLUDED) if entry.path.removesuffix(".gz") in excluded else entry


def _better_forms(path: str) -> list[str]:
    if path.endswith(".gz"):
        return [packed[1]] if (packed := _PACKED_PAGE.fullmatch(path)) else []
    if ending := MARKDOWN_NAME.search(path):
        stem = path[: ending.start()].removesuffix(".html")
        return [f"{stem}.html", f"{stem}.htm", f"{stem}/index.html", f"{stem}.html.gz"]
    return []
