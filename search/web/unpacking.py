"""Turns the files that a browser could not show, or not in a sandbox, into those that they stand for."""

from base64 import b64encode
from contextlib import suppress
from io import BytesIO
from typing import BinaryIO

from crawler import urls
from crawler.base.decoding import decode
from crawler.base.errors import Refused
from crawler.base.limits import MAX_PDF_BYTES
from crawler.extract import mhtml
from crawler.extract.conversion import as_html
from crawler.extract.media import HEAD_BYTES, Media, sniff
from crawler.sources.bodies import GZIP_MAGIC, decode_body
from crawler.urls import Place
from search.web.relink import RelinkedPage

_NOTE_STYLE = """<meta name="viewport" content="width=device-width"><style>
:root { color-scheme: light dark }
body { max-width: 48em; margin: 2em auto; padding: 0 1em; font: 16px/1.55 system-ui, sans-serif }
pre { overflow: auto; padding: 1em; background: #8882 }
img { max-width: 100% }
table { border-collapse: collapse }
td, th { border: 1px solid #8886; padding: .3em .6em }
</style></head>"""


def unpacked(stream: BinaryIO, path: str, is_asset: bool) -> tuple[BinaryIO, Media]:
    """The file as it is to be shown, and what it then is. A download, such as a .tar.gz, stays packed."""
    head = stream.read(HEAD_BYTES)
    stream.seek(0)
    with suppress(Refused):
        media = sniff(decode_body(head, "gzip", HEAD_BYTES).data, path)
        is_packed = head.startswith(GZIP_MAGIC) and (is_asset or media is not Media.OTHER)
        if not is_packed and media not in (Media.MARKDOWN, Media.MHTML):
            return stream, media
        with stream:
            body = decode_body(stream.read(media.limit), "gzip", media.limit).data
        if media is Media.MARKDOWN:
            html = as_html(media, body, None, path).text.replace("</head>", _NOTE_STYLE, 1)
        elif media is Media.MHTML:
            html = _with_resources(mhtml.unpack(body))
        else:
            return BytesIO(body), media
        return BytesIO(html.encode("utf-8-sig", "replace")), Media.HTML  # the mark overrules any <meta>
    stream.close()
    return BytesIO(), Media.OTHER


def _with_resources(saved: mhtml.SavedPage) -> str:
    """The page with its pictures and styles as data: addresses."""
    parts = {urls.normalise(part.address) or part.address: part for part in saved.resources}
    room = MAX_PDF_BYTES  # one picture may be used any number of times

    def inlined(place: Place, href: str) -> str | None:
        nonlocal room
        part = parts.get(urls.join(place.url, href) or href)
        if not part or (room := room - len(part.body)) < 0:
            return None
        return f"data:{''.join(part.content_type.split())};base64,{b64encode(part.body).decode()}"

    def on_the_web(place: Place, href: str) -> str | None:
        return None if href.startswith("#") else urls.join(place.url, href)

    html = decode(saved.page.body, saved.page.content_type)
    return RelinkedPage(html, Place(saved.page.address), on_the_web, inlined).html
