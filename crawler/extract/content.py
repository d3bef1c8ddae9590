"""From the bytes found at an address to a `Record`. Every source ends here."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache, partial
from html import escape
from itertools import chain

from xxhash import xxh3_64_intdigest

from crawler import urls
from crawler.base.arrays import digest
from crawler.base.budget import spent_on
from crawler.base.errors import Refused
from crawler.base.limits import CUT_SHORT, MAX_LINK_TEXT, MAX_URL_LENGTH, URL_TOO_LONG
from crawler.base.version import EXTRACTOR_VERSION
from crawler.extract import dates, genres
from crawler.extract.conversion import as_html
from crawler.extract.fragments import Fragments, link_fragment
from crawler.extract.marks import plain_lines
from crawler.extract.markup import Markup
from crawler.extract.media import PAGES, Media, read_text
from crawler.extract.outline import MAX_TITLE, Landmark, Outline, Written
from crawler.extract.selection import WHOLE_PAGE, Selection
from crawler.extract.tags import BLOCK_BREAK
from crawler.store import layout
from crawler.store.records import (
    ERROR_PAGE,
    NOFOLLOW,
    NOWHERE,
    SAME_PAGE,
    UNSELECTED,
    Kind,
    Link,
    Margin,
    Record,
)
from crawler.urls import Place

_MIRRORED_FROM = re.compile(r"<!-- Mirrored from (\S+) by HTTrack")
_LINE_SEARCHED = 4000  # characters of its line, for a link's text
# A page that refreshes to another is a stub if it leaves at once, or soon and with little to say.
_STUB_DELAY = 30
_STUB_LENGTH = 1000
_link = partial(tuple.__new__, Link)  # in half the time of its own constructor


@dataclass(slots=True)
class Capture:
    """Bytes as a source found them."""

    id: str
    place: Place
    media: Media
    body: bytes = b""  # may be left empty for `Media.OTHER`
    content_type: str | None = None
    robots: str = ""  # the X-Robots-Tag header
    language: str = ""  # the Content-Language header
    refresh: str = ""  # the Refresh header
    is_cut: bool = False  # whether the body lacks its end
    selection: Selection = WHOLE_PAGE

    def checksum(self) -> int:
        """Equal for two captures of an address that would give the same record."""
        headers = f"{self.content_type} {self.robots} {self.language} {self.refresh}"
        return xxh3_64_intdigest(self.body, digest(f"{EXTRACTOR_VERSION} {headers} {self.selection}"))


def read(capture: Capture) -> tuple[Record, list[str]]:
    """The record of a capture, and the hrefs that a crawler may follow from it, made absolute.

    Never raises for a bad page: the record says why it was skipped. A mirrored file gives no hrefs.
    """
    record = blank(capture.id, capture.place, Kind.FILE, CUT_SHORT if capture.is_cut else "")
    record.checksum = capture.checksum()
    robots = _robots_header(capture.robots)
    follow: list[str] = []
    try:
        if len(capture.id) > MAX_URL_LENGTH:
            raise Refused(URL_TOO_LONG)
        capture.media.check_size(len(capture.body))
        with spent_on(capture.id, len(capture.body)):
            if capture.media in PAGES:
                follow = _read_page(capture, record, robots)
            elif capture.media is not Media.OTHER:
                _read_document(capture, record)
    except Refused as refusal:
        return skipped(capture.id, capture.place, str(refusal)), []
    except Exception as error:  # a parser's own failure must cost one page, not the crawl
        return skipped(capture.id, capture.place, f"could not be parsed ({type(error).__name__})"), []
    record.language = _language(record.language or capture.language)
    if robots & {"noindex", "none"} and record.kind is not Kind.REDIRECT:
        _empty(record, Kind.NOINDEX)
    return record, follow


def blank(page_id: str, place: Place, kind: Kind, reason: str = "") -> Record:
    """A record without content."""
    return Record(page_id, kind, place.keys(), place.host, reason=reason, checksum=digest(f"{kind} {reason}"))


def skipped(page_id: str, place: Place, reason: str) -> Record:
    return blank(page_id, place, Kind.SKIPPED, reason)


def redirect(page_id: str, place: Place, href: str) -> Record:
    """The record of an address that only leads to another."""
    record = blank(page_id, place, Kind.REDIRECT)
    record.pointer = place.target(href.partition("#")[0])
    record.checksum = digest(record.pointer)
    return record


def _read_page(capture: Capture, record: Record, robots: set[str]) -> list[str]:
    html, saved_from, is_cut = as_html(capture.media, capture.body, capture.content_type, capture.id)
    record.reason = CUT_SHORT if is_cut else record.reason
    if capture.refresh:
        html = f'<meta http-equiv="refresh" content="{escape(capture.refresh)}">{html}'
    if not html or html.isspace():
        raise Refused("empty")
    markup = Markup(html, capture.selection)
    head = markup.head
    robots |= head.robots
    place = capture.place
    if place.root and (web := saved_from or _web_address(place, head.canonical, html)):
        place = Place(place.url, web, place.root)
        record.keys = list(dict.fromkeys(record.keys + place.keys()))
    for base in filter(None, (saved_from, head.base)):
        place = place.with_base(base)

    record.kind, record.language = Kind.PAGE, head.language
    destination = head.refresh and place.target(head.refresh.partition("#")[0])
    onward = [head.refresh] if destination else []  # even from a page whose links are not to be followed
    may_leave = destination and destination.partition("\n")[0] not in urls.url_keys(record.keys[0])
    if may_leave and head.refresh_delay == 0:  # whatever its body says
        return _leave(record, destination, place, onward)

    page_flags = NOFOLLOW if robots & {"nofollow", "none"} else 0
    markup.read_body()
    offsets = _set_text(record, markup.outline.write(record.id, head.title, markup.unseen))
    if may_leave and head.refresh_delay <= _STUB_DELAY and len(record.text) < _STUB_LENGTH:
        return _leave(record, destination, place, onward)
    record.links = _links(markup, place, page_flags, record.text, offsets)
    record.margins = [Margin(offsets[start], offsets[stop], *rest) for (start, stop), *rest in markup.margins]
    _describe(record, markup)
    if genres.is_error_page(record.title, record.heading, markup.outline.prose_size):
        record.reason = ERROR_PAGE
        if not genres.may_describe_an_error(record.id):
            raise Refused(ERROR_PAGE)
    elif head.canonical:
        record.pointer = place.target(head.canonical.partition("#")[0])
        record.canonical = (place.web and urls.join(place.web, head.canonical)) or ""
    if markup.is_unselected:
        record.reason = record.reason or UNSELECTED
    followed = (href for href, _, flags in markup.links if not (flags | page_flags) & NOFOLLOW)
    return _to_follow(place, chain(followed, onward))


def _leave(record: Record, destination: str, place: Place, onward: list[str]) -> list[str]:
    _empty(record, Kind.REDIRECT)
    record.pointer = destination
    return _to_follow(place, onward)


def _to_follow(place: Place, hrefs: Iterable[str]) -> list[str]:
    if place.root:
        return []
    pages = dict.fromkeys(href.partition("#")[0] for href in hrefs)
    return [url for href in pages if (url := urls.join(place.url, href))]


def _describe(record: Record, markup: Markup) -> None:
    """Fill in the page's own heading, and when it was published."""
    meta, lines = markup.head.meta, markup.outline.lines
    record.heading = layout.one_line(markup.heading)[:MAX_TITLE]
    record.is_message = genres.is_message(record.title, lines)
    in_address = dates.address_date(record.id)
    record.date = (
        markup.declared_date
        or (in_address if in_address % 100 else 0)  # if it has the day too
        or markup.marked_date
        or (record.is_message and genres.message_date(lines))
        or in_address
        or dates.modified_date(meta)
    )


def _empty(record: Record, kind: Kind) -> None:
    record.kind, record.reason, record.margins = kind, "", []
    record.title = record.heading = record.text = record.fragments = ""


def _web_address(place: Place, canonical: str, html: str) -> str | None:
    """Where a mirrored file says that it came from."""
    if comment := _MIRRORED_FROM.search(html, 0, 2000):
        return urls.normalise(comment[1] if "://" in comment[1] else f"http://{comment[1]}")
    if canonical and not place.web and (url := urls.normalise(canonical)):
        # Believed only if it ends in the file's own path: templates often name the home page everywhere.
        forms = urls.file_keys(urls.key(f"file:///{place.url.removeprefix(place.root)}"))
        if urls.key(url).endswith(tuple(filter(None, forms))):
            return url
    return None


def _links(markup: Markup, place: Place, page_flags: int, page_text: str, offsets: list[int]) -> list[Link]:
    """The page's links to other pages, and those within it that lead nowhere."""
    links: list[Link] = []
    targets = {"": place.target("") if markup.head.base else ""}  # most links share a path with another
    own_fragments, line_count = Fragments(markup.ids), len(offsets) - 1
    for (href, text, flags), line in markup.links.items():
        path, _, fragment = href.strip().partition("#")
        target = targets.get(path)
        if target is None:
            target = targets[path] = place.target(path)
        if not target and (path or fragment in own_fragments):
            continue
        if len(text) > MAX_LINK_TEXT:
            text = text[:MAX_LINK_TEXT].rsplit(" ", 1)[0]
        label = layout.write_label(text, fragment and link_fragment(fragment))
        if not target:
            links.append(Link("", label, SAME_PAGE))
            continue
        offset = NOWHERE
        if text and line is not None and line < line_count:
            start, stop = offsets[line], offsets[line + 1]
            if stop - start > _LINE_SEARCHED:
                stop = start + _LINE_SEARCHED
            offset = page_text.find(text, start, stop)
            if offset < 0:
                offset = start
        links.append(_link((target, label, flags | page_flags, offset)))
    return links


def _read_document(capture: Capture, record: Record) -> None:
    if capture.media is Media.PDF:
        from crawler.extract.pdf import read_pdf  # slow to load, and most sites have no PDF

        title, pages = read_pdf(capture.body)
        lines: list[str] = []
        starts: list[Landmark] = []
        for number, page in enumerate(pages, 1):  # "#page=3" opens a PDF at that page
            starts.append((len(lines), f"page={number}", "page"))
            lines += ["", *plain_lines(page)]  # the first is its heading
    else:
        title, starts = "", []
        lines = plain_lines(BLOCK_BREAK.join(read_text(capture.body, capture.content_type)))
    record.kind, record.date = Kind.DOCUMENT, dates.address_date(record.id)
    _set_text(record, Outline(lines, starts).write(record.id, title))


def _set_text(record: Record, written: Written) -> list[int]:
    record.title, record.text, record.fragments, offsets = written
    return offsets


def _robots_header(header: str) -> set[str]:
    """The directions in X-Robots-Tag that are meant for every crawler, or for this one."""
    directions = set()
    for line in header.lower().splitlines():
        agent, colon, rest = line.partition(":")
        if (
            colon
            and "," not in agent
            and agent.strip() != "unavailable_after"
            and not agent.startswith("max-")
        ):
            line = rest if agent.strip() == "inlink" else ""
        directions.update(line.replace(",", " ").split())
    return directions


@lru_cache(maxsize=256)
def _language(tag: str) -> str:
    """The language proper of a tag such as "pt-BR"."""
    match = re.match(r"\s*([A-Za-z]{2,3})(?![A-Za-z])", tag)
    return match[1].lower() if match else ""
