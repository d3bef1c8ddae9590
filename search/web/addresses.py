"""Where the web pages' links lead. No address from a crawled page becomes a link except through here."""

import os
from dataclasses import dataclass
from urllib.parse import quote, unquote_to_bytes, urlencode

from aiohttp import web

from crawler.sources.source import Originals
from indexer.read.index import Index
from search.results import Hit
from search.web.text_fragments import text_directive

MIRROR = "/site/"
WEB = ("http://", "https://")


@dataclass(frozen=True)
class Addresses:
    base_path: str
    prefers_site: bool  # a folder's pages open under its --base-url, rather than from this server

    def at(self, path: str, **parameters: object) -> str:
        """An address on this server, without the parameters that are empty."""
        given = {name: value for name, value in parameters.items() if value not in (None, "")}
        return self.base_path + (f"{path}?{urlencode(given, safe='/')}" if given else path)

    def below(self, folder: str, request: web.Request) -> str | None:
        """The rest of a request's address, if it lies in this folder, with or without the base path."""
        asked = request.rel_url.raw_path_qs
        return next(
            (asked.removeprefix(top) for top in (self.at(folder), folder) if asked.startswith(top)), None
        )

    def in_mirror(self, prefix: str, location: str) -> str:
        return self.at(MIRROR + quote(prefix) + location)

    def of_page(self, index: Index, page_id: str, url: str = "", query: str = "") -> str:
        """The address that opens a page, at the section that `url` names."""
        page = index.page_named(page_id)
        originals, fragment = index.source(page).originals_of(page_id), "".join(url.partition("#")[1:])
        is_served = originals is Originals.FILES
        if (originals is Originals.WEB or (is_served and self.prefers_site)) and index.url(page).startswith(
            WEB
        ):
            return index.url(page) + fragment
        if is_served and _is_still_there(index, page):
            return self.in_mirror(index.source(page).prefix, index.location(page)) + fragment
        return self.at("/text", id=page_id, q=query) + fragment

    def of_hit(self, index: Index, hit: Hit, query: str) -> str:
        """The address that opens a hit at its section or, if that has no id, at the match itself."""
        address, directive = self.of_page(index, hit.id, hit.url, query), text_directive(index, hit)
        return f"{address}#{directive}" if directive and "#" not in address else address + directive


def _is_still_there(index: Index, page: int) -> bool:
    """Whether the page's file exists, or the one file that its whole source is."""
    source = os.fsencode(index.source(page).location)
    return os.path.exists(os.path.join(source, unquote_to_bytes(index.location(page)))) or os.path.isfile(
        source
    )


ADDRESSES = web.AppKey("addresses", Addresses)
