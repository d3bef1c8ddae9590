"""Where the web pages' links lead. No address from a crawled page becomes a link except through here."""

from urllib.parse import quote, urlencode

from crawler.sources.source import Originals
from indexer.read.index import Index

MIRROR = "/site/"
_WEB = ("http://", "https://")


def address(path: str, **parameters: object) -> str:
    """An address on this server, without the parameters that are empty."""
    given = {name: value for name, value in parameters.items() if value not in (None, "")}
    return f"{path}?{urlencode(given, safe='/')}" if given else path


def in_mirror(prefix: str, location: str) -> str:
    return MIRROR + quote(prefix) + location


def opening(index: Index, page_id: str, url: str = "") -> str:
    """The address that opens a page, at the section that a hit's `url` names."""
    page = index.page_of(page_id)
    assert page is not None
    source, fragment = index.source(page), "".join(url.partition("#")[1:])
    originals = source.originals_of(page_id)
    if originals is Originals.FILES:
        return in_mirror(source.prefix, index.location(page)) + fragment
    if originals is Originals.WEB and index.url(page).startswith(_WEB):
        return index.url(page) + fragment
    return address("/text", id=page_id) + fragment
