"""Decides which of a mirror's files are served, and as what: indexed pages, and the assets that they use."""

import mimetypes
import re
import threading
from typing import BinaryIO, NamedTuple
from urllib.parse import unquote

from crawler.base.arrays import best
from crawler.base.decoding import decode
from crawler.base.limits import MAX_PAGE_BYTES
from crawler.extract.media import HEAD_BYTES, Media, sniff
from crawler.urls import Place, without_saved_query
from indexer.read.index import Index
from search.web.addresses import address, opening
from search.web.files import File, Files
from search.web.relink import relink_css, relink_html

_PAGES_SURVEYED = 200
_FONT = re.compile(r"\.(woff2?|ttf|otf)$", re.IGNORECASE)
_UNKNOWN_TYPE = "application/octet-stream"


class Content(NamedTuple):
    body: bytes | BinaryIO
    content_type: str


class Mirror:
    """A file becomes an asset when a page or stylesheet that uses it is served. Threads may share one."""

    def __init__(self, index: Index) -> None:
        self._index, self._files = index, Files(index)
        self._assets: set[File] = set()
        self._surveying, self._surveyed = threading.Lock(), False

    def answer(self, wanted: str) -> Content | str | None:
        """The content at a percent-encoded path below /site/, the address to go to instead, or nothing."""
        file = self._file_at(wanted)
        page = self._index.page_of(file.id if file else unquote(wanted.partition("?")[0]))
        if page is not None:
            page_id = self._index.ids[page]
            if file and file.id != page_id:  # a copy or a redirect
                return opening(self._index, page_id)
            return (file and self._read(file, is_page=True)) or address("/text", id=page_id)
        if file and file not in self._assets:
            self._survey()
        real = self._files.behind(file) if file and file in self._assets else None
        return real and self._read(real, is_page=False)

    def _file_at(self, wanted: str) -> File | None:
        for source, folder in self._files.folders:
            depth = source.prefix.count("/")
            *top, rest = wanted.split("/", depth)
            if unquote("".join(f"{name}/" for name in top)) == source.prefix:
                return self._files.linked(Place(folder.root_url, root=folder.root_url), f"./{rest}")
        return None

    def _read(self, file: File, is_page: bool) -> Content | None:
        stream = file.open()
        if not stream:
            return None
        media, content_type = sniff(stream.read(HEAD_BYTES), file.path), _named_type(file.location)
        stream.seek(0)
        if media is Media.PDF:
            return Content(stream, "application/pdf")
        is_text = is_page and media is Media.TEXT
        if media is not Media.HTML and content_type != "text/css" and not is_text:
            return Content(stream, content_type)
        with stream:
            body = stream.read(MAX_PAGE_BYTES)
        if media is Media.HTML:
            if not is_page:  # left out of the index, whatever tag names it
                return None
            html = relink_html(decode(body), file.place, self._link, self._asset)
            return Content(html.encode(), "text/html; charset=utf-8")
        if is_text:
            return Content(decode(body).encode(), "text/plain; charset=utf-8")
        css = relink_css(body.decode(errors="surrogateescape"), file.place, self._asset)
        return Content(css.encode(errors="surrogateescape"), content_type)

    def _find(self, place: Place, href: str) -> tuple[File | None, str]:
        path, mark, fragment = href.strip().partition("#")
        return self._files.linked(place, path) if path else None, mark + fragment

    def _link(self, place: Place, href: str) -> str | None:
        file, fragment = self._find(place, href)
        return file.address + fragment if file and self._index.page_of(file.id) is not None else None

    def _asset(self, place: Place, href: str) -> str | None:
        file, fragment = self._find(place, href)
        if not file:
            return None
        self._assets.add(file)
        return file.address + fragment

    def _survey(self) -> None:
        """Learn the assets of the leading pages, for a request that no visit to a page came before."""
        with self._surveying:
            if self._surveyed:
                return
            self._surveyed = True
            for page in best(self._index.ranks.pagerank, _PAGES_SURVEYED).tolist():
                self._look_through(self._files.by_id.get(self._index.ids[page]), is_page=True)
            seen: set[File] = set()
            while new := self._assets.copy() - seen:
                seen |= new
                for file in new:
                    if _named_type(file.location) == "text/css":
                        self._look_through(self._files.behind(file), is_page=False)

    def _look_through(self, file: File | None, is_page: bool) -> None:
        content = file and self._read(file, is_page)
        if content and not isinstance(content.body, bytes):
            content.body.close()


def _named_type(location: str) -> str:
    """By the name that the file had on the web, or else by the ending that a mirroring tool added."""
    for name in without_saved_query(location), location:
        if font := _FONT.search(name):
            return f"font/{font[1].lower()}"
        content_type, packing = mimetypes.guess_type(f"/{name}")
        if content_type and not packing and not name.endswith(".php"):
            return content_type
    return _UNKNOWN_TYPE
