"""Ends the parts of a site that never end.

No count of URLs can tell a calendar from a catalogue, so a trap is known by what its pages say: the same
thing over and over, while each leads on to addresses not seen before.
"""

import re
from collections import Counter
from typing import NamedTuple

from crawler import urls
from crawler.base.arrays import digest
from crawler.store.layout import read_label, without_address
from crawler.store.records import Record

MAX_COPIES = 20  # at one path, under different queries
MAX_LOOKALIKES = 1000
MAX_REDIRECTS = 20

REPEATING_PATH = "trap: a path that repeats itself"
REPEATING_PAGES = "trap: linked only from pages that repeat each other"
ENDLESS_REDIRECTS = f"trap: more than {MAX_REDIRECTS} redirects in a row"

_MAX_SAME_SEGMENT = 4
_SESSION = re.compile(
    r"(?:phpsessid|jsessionid|aspsessionid\w*|cfid|cftoken|oscsid|zenid)=.*"
    r"|(?:sid|sessid|session|session_?id)=[\w-]{16,}",  # a short one is likely the number of a story
    re.IGNORECASE,
)
_SESSION_IN_PATH = re.compile(r";jsessionid=[^/;]*|/\(S\(\w+\)\)", re.IGNORECASE)
_WORD = re.compile(r"\w+")
_DATE_WORDS = {
    form
    for word in (
        "january february march april may june july august september october november december "
        "monday tuesday wednesday thursday friday saturday sunday"
    ).split()
    for form in (word, word[:3])
}


class Likeness(NamedTuple):
    """Digests that are equal for pages that repeat each other."""

    copy: int  # of its path and its text
    lookalike: int  # of its words, apart from numbers, dates and those of its own address


def likeness(record: Record) -> Likeness:
    # Of a noindex page, only the links are left.
    text = without_address(record.text) or " ".join(read_label(link.label)[0] for link in record.links)
    words = set(_WORD.findall(" ".join(set(text.lower().split()))))
    words -= _DATE_WORDS.union(_WORD.findall(urls.key(record.id).lower()))
    wording = " ".join(sorted(word for word in words if not word[0].isdigit()))
    return Likeness(digest(f"{record.id.partition('?')[0]} {text}"), digest(wording))


class Repetition:
    """Counts the pages that lead to new addresses. Those that do not can be any number, however alike."""

    def __init__(self) -> None:
        self._copies: Counter[int] = Counter()
        self._lookalikes: Counter[int] = Counter()

    def allows_more(self, page: Likeness) -> bool:
        self._copies[page.copy] += 1
        self._lookalikes[page.lookalike] += 1
        return self._copies[page.copy] <= MAX_COPIES and self._lookalikes[page.lookalike] <= MAX_LOOKALIKES


def repeats_itself(url: str) -> bool:
    """Whether the path has grown as it does when a relative link is served at every depth."""
    segments = [segment for segment in url.partition("?")[0].split("/")[3:] if not segment.isdigit()]
    return len(segments) > _MAX_SAME_SEGMENT and max(Counter(segments).values()) > _MAX_SAME_SEGMENT


def without_session(url: str) -> str:
    path, mark, query = url.partition("?")
    kept = [parameter for parameter in query.split("&") if not _SESSION.fullmatch(parameter)]
    return _SESSION_IN_PATH.sub("", path) + (mark + "&".join(kept) if kept else "")
