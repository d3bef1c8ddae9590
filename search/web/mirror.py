"""Decides which of a mirror's files are served, and as what: indexed pages, and the assets that they use."""

import mimetypes
import re
import threading
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import quote, unquote

from crawler.base.arrays import best
from crawler.base.decoding import decode, encoding_of
from crawler.base.limits import MAX_PAGE_BYTES
from crawler.extract.media import Media
from crawler.store.records import NOINDEX, UNLINKED
from crawler.urls import Place, is_absolute, without_saved_query
from indexer.read.index import Index
from search.web.addresses import Addresses
from search.web.files import File, Files
from search.web.relink import RelinkedPage, relink_css
from search.web.sandbox import PDF, Content
from search.web.unpacking import unpacked

_PAGES_SURVEYED = 200
_STUBS_FOLLOWED = 8
_FONT = re.compile(r"\.(woff2?|ttf|otf)$", re.IGNORECASE)
_XHTML, _UNKNOWN_TYPE = "application/xhtml+xml", "application/octet-stream"
_PUNCTUATION = "!#$%&'()*+,/:;=?@[]^`{|}"  # that a query or fragment keeps
_REASONS = {
    NOINDEX: "it asks search engines to leave it out (noindex)",
    UNLINKED: "the links to it ask search engines not to follow them (nofollow)",
}
_RULE = (
    "only indexed pages, and the styles and images that they use, are served; "
    "this file is missing, hidden, excluded from the crawl, or marked noindex or nofollow"
)


class Redirect(NamedTuple):
    address: str


class Refusal(NamedTuple):
    reason: str


class Mirror:
    """A file becomes an asset when a page or stylesheet that uses it is served. Threads may share one."""

    def __init__(self, index: Index, addresses: Addresses) -> None:
        self._index, self._addresses, self._files = index, addresses, Files(index)
        self._assets: set[File] = set()
        self._withheld: set[File] = set()  # linked, so that it is no secret that they exist
        self._surveying, self._surveyed = threading.Lock(), False

    def answer(self, wanted: str) -> Content | Redirect | Refusal:
        """What is at a percent-encoded path below /site/."""
        path, mark, query = wanted.partition("?")
        file = self._files.at(wanted)
        page = self._index.page_of(file.id if file else unquote(path))
        if page is not None:
            page_id = self._index.ids[page]
            if file and file.id != page_id:  # a copy or a redirect
                return Redirect(self._onward(file, page_id, mark + query))
            return (file and self._read(file, is_page=True)) or Redirect(
                self._addresses.at("/text", id=page_id)
            )
        if not file and len(pages := self._index.pages_with_id(unquote(path))) == 1:  # an older bookmark
            return Redirect(self._addresses.of_page(self._index, self._index.ids[pages[0]]))
        if file and file not in self._assets and file not in self._withheld:
            self._survey()
        real = self._files.behind(file) if file and file in self._assets else None
        return (real and self._read(real, is_page=False)) or Refusal(self._why_not(file))

    def _onward(self, alias: File, page_id: str, query: str) -> str:
        """The page's address, with the query and the fragment that redirect stubs on the way to it give."""
        query, fragment = query if alias.takes_queries else "", ""
        stub: File | None = alias
        for _ in range(_STUBS_FOLLOWED):
            stream = stub.open() if stub and stub.id != page_id else None
            if not (stub and stream):
                break
            with stream:
                refresh = self._relinked(decode(stream.read(MAX_PAGE_BYTES)), stub).refresh
            path, own_query, own_fragment = _parts(refresh)
            query, fragment = own_query or query, own_fragment or fragment
            stub = self._files.at(path.removeprefix(self._addresses.in_mirror("", ""))) if path else None
        address = self._addresses.of_page(self._index, page_id)
        return address + ("" if "?" in address else query) + fragment

    def _why_not(self, file: File | None) -> str:
        if file and file in self._withheld:
            left_out = self._index.leftovers
            if reason := dict(zip(left_out.skipped_ids, left_out.skip_reasons, strict=True)).get(file.id):
                return f"the index leaves out {file.id}, so it is not served: {_REASONS.get(reason, reason)}"
        return _RULE

    def _read(self, file: File, is_page: bool) -> Content | None:
        stream = file.open()
        if not stream:
            return None
        stream, media = unpacked(stream, file.path, is_asset=not is_page)
        content_type = _named_type(file.location if is_page else file.location.removesuffix(".gz"))
        if media is Media.PDF:
            return Content(stream, PDF)
        is_text = is_page and media is Media.TEXT
        if media is not Media.HTML and content_type != "text/css" and not is_text:
            return Content(stream, content_type)
        with stream:
            body = stream.read(MAX_PAGE_BYTES)
        if media is Media.HTML:
            # One that was left out of the index stays out, whatever tag names it.
            return (
                self._page(body, file, _XHTML if content_type == _XHTML else "text/html") if is_page else None
            )
        if is_text:
            return Content(decode(body).encode(), "text/plain; charset=utf-8")
        css = relink_css(body.decode(errors="surrogateescape"), file.place, self._asset)
        return Content(css.encode(errors="surrogateescape"), content_type)

    def _page(self, body: bytes, file: File, content_type: str) -> Content:
        """In its own encoding, by which a browser also reads its scripts and styles."""
        html, encoding = body.decode("latin-1"), "latin-1"  # which keeps every byte
        with suppress(UnicodeError):
            html, encoding = body.decode(found := encoding_of(body)), found
        if encoding == "utf-8" and not body.isascii():  # which browsers do not guess
            content_type += "; charset=utf-8"
        return Content.of_page(self._relinked(html, file), encoding, content_type, self._addresses)

    def _relinked(self, html: str, file: File) -> RelinkedPage:
        return RelinkedPage(html, file.place, self._link, self._asset)

    def _find(self, place: Place, href: str) -> tuple[File | None, str | None]:
        """The file that an href means, and its address here."""
        path, query, fragment = _parts(href.strip())
        file = self._files.linked(place, path + query) if path + query else None
        if not file:
            return None, None
        rest = quote((query if file.takes_queries else "") + fragment, _PUNCTUATION, errors="replace")
        return file, self._addresses.in_mirror(file.source.prefix, file.location) + rest

    def _link(self, place: Place, href: str) -> str | None:
        file, address = self._find(place, href)
        if file and self._index.page_of(file.id) is None:
            if is_absolute(href.strip()):  # the site itself has it
                return None
            self._withheld.add(file)
        return address

    def _asset(self, place: Place, href: str) -> str | None:
        file, address = self._find(place, href)
        if file:
            self._assets.add(file)
        return address

    def _survey(self) -> None:
        """Learn the assets of the leading pages, for a request that no visit to a page came before."""
        with self._surveying:
            if self._surveyed:
                return
            self._surveyed = True
            for page in best(self._index.ranks.pagerank, _PAGES_SURVEYED).tolist():
                self._look_through(self._file_of(page), is_page=True)
            seen: set[File] = set()
            while new := self._assets.copy() - seen:
                seen |= new
                for file in new:
                    if _named_type(file.location) == "text/css":
                        self._look_through(self._files.behind(file), is_page=False)

    def _file_of(self, page: int) -> File | None:
        return self._files.at(quote(self._index.source(page).prefix) + self._index.location(page))

    def _look_through(self, file: File | None, is_page: bool) -> None:
        content = file and self._read(file, is_page)
        if content and not isinstance(content.body, bytes):
            content.body.close()


def _parts(href: str) -> tuple[str, str, str]:
    """Its path, its query and its fragment, the last two with their marks."""
    rest, *fragment = href.partition("#")
    path, *query = rest.partition("?")
    return path, "".join(query), "".join(fragment)


def _named_type(location: str) -> str:
    """By the name that the file had on the web, or else by the ending that a mirroring tool added."""
    for name in without_saved_query(location), location:
        if font := _FONT.search(name):
            return f"font/{font[1].lower()}"
        content_type, packing = mimetypes.guess_type(f"/{name}")
        if content_type and not packing and not name.endswith(".php"):
            return content_type
    return _UNKNOWN_TYPE
