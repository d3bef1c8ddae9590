"""Finds the day on which a page was published: in its metadata, its markup or its address.

`crawler.base.days` says how a date is held.
"""

import re
from calendar import monthrange
from collections.abc import Mapping

from selectolax.lexbor import LexborNode

from crawler.extract.nodes import select

_PUBLISHED = (
    "article:published_time datepublished citation_publication_date citation_date dcterms.issued "
    "dc.date.issued dcterms.date dc.date pubdate publishdate publish_date publish-date og:published_time "
    "date dcterms.created"
).split()
_MODIFIED = "article:modified_time datemodified og:updated_time dcterms.modified".split()
_LINKED_DATA = re.compile(r'"datePublished"\s*:\s*"([^"]{6,40})"')
_DATED_CLASS = re.compile(
    r"(?:^|[\s_-])(?:post|entry|article|pub|publish(?:ed)?)?date\b|\bpublished\b", re.IGNORECASE
)
_SELECTORS = {"datePublished": "[itemprop=datePublished]", "published": ".published"}
WORDS = set(_SELECTORS)
_LOOKED_AT = 20
_BYLINE = range(-3, 5)  # lines from the heading
_MOST_ON_A_PAGE = 2  # different dates, one for publishing and one for a change; more make it a list

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_YEAR, _DAY = r"(?<!\d)(?P<year>1[6-9]\d\d|20\d\d)", r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"{_YEAR}\s?[-/.年]\s?(?P<month>\d\d?)\s?[-/.月]\s?(?P<day>\d\d?)(?!\d)",
        rf"\b{_MONTH} +{_DAY},? (?:[\d:]{{5,8}} (?:[a-z]{{2,5}} )?)?{_YEAR}\b",  # also as `date` prints it
        rf"\b{_DAY} {_MONTH},? {_YEAR}\b",
        rf"^{_YEAR}-(?P<month>\d\d)$",
    )
]
_ADDRESS_YEAR = r"(?:^|[/_-])(?P<year>19[789]\d|20\d\d)"
_ADDRESS_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"{_ADDRESS_YEAR}([-/_])(?P<month>\d\d?)\2(?P<day>\d\d?)(?![\da-z])",
        rf"{_ADDRESS_YEAR}/(?P<month>\d\d)/(?!page/)[^/]*[a-z]",
        rf"{_ADDRESS_YEAR}[-/]{_MONTH}/.",
    )
]


def read_date(text: str) -> int:
    """The date that a short text has, in one of the forms that cannot be misread."""
    return _first_date(_FORMS, text[:200].strip())


def address_date(page_id: str) -> int:
    return _first_date(_ADDRESS_FORMS, page_id) if "20" in page_id or "19" in page_id else 0


def declared_date(meta: Mapping[str, str], html: str, words: set[str]) -> int:
    """The date of publication in the page's metadata."""
    texts = [meta[name] for name in _PUBLISHED if name in meta]
    if not texts and "datePublished" in words:
        texts = _LINKED_DATA.findall(html)
    dates = set(map(read_date, texts)) - {0}
    return min(dates) if 0 < len(dates) <= _MOST_ON_A_PAGE else 0


def modified_date(meta: Mapping[str, str]) -> int:
    return next(filter(None, (read_date(meta[name]) for name in _MODIFIED if name in meta)), 0)


def dated_nodes(body: LexborNode, words: set[str], tags: set[str]) -> list[tuple[LexborNode, str]]:
    """The first few elements that are marked as dates, each with its text."""
    found = []
    selectors = ["[class*=date]", *tags & {"time"}, *(_SELECTORS[word] for word in words & WORDS)]
    for node in select(body, selectors)[:_LOOKED_AT]:
        given = node.attributes.get
        if node.tag == "time" or given("itemprop") or _DATED_CLASS.search(given("class") or ""):
            found.append(
                (node, given("datetime") or given("content") or " ".join(node.text_lexbor()[:400].split()))
            )
    return found


def marked_date(texts: list[str], distances: list[int]) -> int:
    """Given such texts, and how many lines below the page's heading each stands.

    Far from the heading, a date that has company may be a comment's, or that of an entry in a list.
    """
    is_alone = len(set(texts)) <= _MOST_ON_A_PAGE
    near = (text for text, distance in zip(texts, distances, strict=True) if is_alone or distance in _BYLINE)
    return next(filter(None, map(read_date, near)), 0)


def _first_date(forms: list[re.Pattern[str]], text: str) -> int:
    for form in forms:
        if match := form.search(text):
            year, name, day = int(match["year"]), match["month"].lower(), match.groupdict().get("day")
            month = int(name) if name.isdigit() else _MONTHS.index(name[:3]) + 1
            if 1 <= month <= 12 and (day is None or 1 <= int(day) <= monthrange(year, month)[1]):
                return year * 10000 + month * 100 + int(day or 0)
    return 0
