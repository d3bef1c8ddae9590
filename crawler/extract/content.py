"""From the bytes found at an address to a `Record`. Every source ends here."""

import re
from dataclasses import dataclass
from html import escape
from urllib.parse import unquote

import numpy as np
from xxhash import xxh3_64_intdigest

from crawler import urls
from crawler.base.arrays import digest
from crawler.base.budget import spent_on
from crawler.base.decoding import decode
from crawler.base.errors import Refused
from crawler.base.limits import MAX_LINK_TEXT, MAX_URL_LENGTH, URL_TOO_LONG
from crawler.base.version import EXTRACTOR_VERSION
from crawler.extract.markup import Markup, Section
from crawler.extract.media import Media, read_text
from crawler.extract.tags import BLOCK_BREAK
from crawler.store import layout
from crawler.store.records import NOFOLLOW, Kind, Link, Record
from crawler.urls import Place

_MIRRORED_FROM = re.compile(r"<!-- Mirrored from (\S+) by HTTrack")
# Control characters become spaces, and a block break a line end. A zero parts two sections.
_SPACES = bytes(
    [0] + [ord("\n" if chr(byte) == BLOCK_BREAK else " ") for byte in range(1, 32)] + [*range(32, 256)]
)
_MAX_TITLE = 300
# A page that refreshes to another is a stub if it leaves at once, or soon and with little to say.
_STUB_DELAY = 30
_STUB_LENGTH = 1000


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

    def checksum(self) -> int:
        """Equal for two captures of an address that would give the same record."""
        terms = f"{EXTRACTOR_VERSION} {self.content_type} {self.robots} {self.language} {self.refresh}"
        return xxh3_64_intdigest(self.body, digest(terms))


def read(capture: Capture) -> tuple[Record, list[str]]:
    """The record of a capture, and the hrefs that a crawler may follow from it, made absolute.

    Never raises for a bad page: the record says why it was skipped. A mirrored file gives no hrefs.
    """
    record = blank(capture.id, capture.place, Kind.FILE)
    record.checksum = capture.checksum()
    robots = _robots_header(capture.robots)
    follow: list[str] = []
    try:
        if len(capture.id) > MAX_URL_LENGTH:
            raise Refused(URL_TOO_LONG)
        capture.media.check_size(len(capture.body))
        with spent_on(capture.id, len(capture.body)):
            if capture.media is Media.HTML:
                follow = _read_page(capture, record, robots)
            elif capture.media is not Media.OTHER:
                _read_document(capture, record)
    except Refused as refusal:
        return skipped(capture.id, capture.place, str(refusal)), []
    except Exception as error:  # a parser's own failure must cost one page, not the crawl
        return skipped(capture.id, capture.place, f"could not be parsed ({type(error).__name__})"), []
    record.language = _language(record.language or capture.language)
    if robots & {"noindex", "none"} and record.kind is not Kind.REDIRECT:
        record.kind, record.title, record.text, record.fragments = Kind.NOINDEX, "", "", ""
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
    html = decode(capture.body, capture.content_type)
    if capture.refresh:
        html = f'<meta http-equiv="refresh" content="{escape(capture.refresh)}">{html}'
    if not html or html.isspace():
        raise Refused("empty")
    markup = Markup(html)
    robots |= markup.robots
    place = capture.place
    if place.root and (web := _web_address(place, markup, html)):
        place = Place(place.url, web, place.root)
        record.keys = list(dict.fromkeys(record.keys + place.keys()))
    if markup.base:
        place = place.with_base(markup.base)

    page_flags = NOFOLLOW if robots & {"nofollow", "none"} else 0
    record.kind, record.language = Kind.PAGE, markup.language
    record.links, link_texts = _links(markup, place, page_flags)
    _set_text(record, markup.title, markup.sections, link_texts)

    hrefs = (
        [] if page_flags or place.root else [href for href, _, flags in markup.links if not flags & NOFOLLOW]
    )
    destination = markup.refresh and place.target(markup.refresh.partition("#")[0])
    leaves = markup.refresh_delay == 0 or (
        markup.refresh_delay <= _STUB_DELAY and len(record.text) < _STUB_LENGTH
    )
    if destination and leaves and destination.partition("\n")[0] not in urls.url_keys(record.keys[0]):
        record.kind, record.pointer = Kind.REDIRECT, destination
        record.title, record.text, record.fragments, record.links = "", "", "", []
        hrefs = []
    elif markup.canonical:
        record.pointer = place.target(markup.canonical.partition("#")[0])
    if destination and not place.root:
        hrefs.append(markup.refresh)
    pages = dict.fromkeys(href.partition("#")[0] for href in hrefs)
    return [url for href in pages if (url := urls.join(place.url, href))]


def _web_address(place: Place, markup: Markup, html: str) -> str | None:
    """Where a mirrored file says that it came from."""
    if comment := _MIRRORED_FROM.search(html, 0, 2000):
        return urls.normalise(comment[1] if "://" in comment[1] else f"http://{comment[1]}")
    if not place.web and (canonical := urls.normalise(markup.canonical)):
        # Believed only if it ends in the file's own path: templates often name the home page everywhere.
        forms = urls.file_keys(urls.key(f"file:///{place.url.removeprefix(place.root)}"))
        if urls.key(canonical).endswith(tuple(filter(None, forms))):
            return canonical
    return None


def _links(markup: Markup, place: Place, page_flags: int) -> tuple[list[Link], set[str]]:
    """The page's links to other pages, and the text of all its links."""
    links: list[Link] = []
    texts = set()
    targets = {"": place.target("") if markup.base else ""}  # most links share a path with another
    for href, raw_text, flags in markup.links:
        text = " ".join(raw_text.split())
        texts.add(text)
        path, _, fragment = href.strip().partition("#")
        target = targets.get(path)
        if target is None:
            target = targets[path] = place.target(path)
        if target:
            if len(text) > MAX_LINK_TEXT:
                text = text[:MAX_LINK_TEXT].rsplit(" ", 1)[0]
            if not fragment.isalnum():
                fragment = fragment and urls.fragment_name(unquote(fragment))
            links.append(Link(target, layout.write_label(text, fragment), flags | page_flags))
    return links, texts


def _read_document(capture: Capture, record: Record) -> None:
    if capture.media is Media.PDF:
        from crawler.extract.pdf import read_pdf  # slow to load, and most sites have no PDF

        title, pages = read_pdf(capture.body)
        sections = [Section()]
        for number, page in enumerate(pages, 1):  # "#page=3" opens a PDF at that page
            sections.append(Section(f"page={number}", [f"page={number}"], [BLOCK_BREAK, page]))
    else:
        title, paragraphs = "", read_text(capture.body, capture.content_type)
        sections = [Section(pieces=[BLOCK_BREAK, BLOCK_BREAK.join(paragraphs)])]
    for section in sections:
        section.pieces = [piece.replace("\0", " ") for piece in section.pieces]
    record.kind = Kind.DOCUMENT
    _set_text(record, title.replace("\0", " "), sections, set())


def _set_text(record: Record, title: str, sections: list[Section], link_texts: set[str]) -> None:
    title = " ".join(title.split())[:_MAX_TITLE]
    lead, *others = sections
    lead.pieces.insert(0, title)
    if others and others[0].tag == "h1":  # the page's own heading: links to it are links to the page
        lead.ids += others[0].ids
        others[0].fragment, others[0].ids = "", []
    _inherit_fragments(others)
    laid_out = []
    first_heading = ""
    for section, text in zip(sections, _tidy(["".join(section.pieces) for section in sections]), strict=True):
        heading, *blocks = text.split("\n")
        address = urls.address_words(record.id) if section is lead else urls.fragment_name(section.fragment)
        laid_out.append(layout.Section(address, heading, layout.mark_links(blocks, link_texts)))
        first_heading = first_heading or heading
    record.title = first_heading[:_MAX_TITLE]
    record.text = layout.write_sections(laid_out)
    record.fragments = "\n".join([urls.fragment_names(section.ids) for section in sections])


def _inherit_fragments(sections: list[Section]) -> None:
    """A subsection that cannot be linked to is reached through the section that it lies in."""
    enclosing: list[Section] = []
    for section in sections:
        if section.tag.startswith("h"):
            while enclosing and enclosing[-1].tag >= section.tag:
                enclosing.pop()
            section.fragment = section.fragment or (enclosing[-1].fragment if enclosing else "")
            enclosing.append(section)


def _tidy(texts: list[str]) -> list[str]:
    """Collapse white space as a browser does, with one line end for each run of block breaks."""
    raw = "\0".join(texts).replace("\xa0", " ").encode(errors="replace").translate(_SPACES)
    data = np.frombuffer(b"\0" + raw + b"\0", np.uint8)
    data = data[1:][(data[1:] != ord(" ")) | (data[:-1] > ord(" "))]
    before, after = data[:-1], data[1:]
    kept = (before > ord(" ")) | (after > ord(" ")) | (before == 0)
    return str(before[kept].data, "utf-8").split("\0")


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


def _language(tag: str) -> str:
    """The language proper of a tag such as "pt-BR"."""
    match = re.match(r"\s*([A-Za-z]{2,3})(?![A-Za-z])", tag)
    return match[1].lower() if match else ""
