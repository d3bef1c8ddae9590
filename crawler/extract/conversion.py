"""Every kind of page as HTML, so that all end in the same extraction."""

from typing import NamedTuple

from crawler import urls
from crawler.base.decoding import decode, decode_text
from crawler.extract.media import Media


class Html(NamedTuple):
    text: str
    address: str | None = None  # that the page was saved from, if the file says
    is_cut: bool = False


def as_html(media: Media, body: bytes, content_type: str | None, path: str) -> Html:
    """The converters are loaded on demand, since most sites need neither."""
    if media is Media.MHTML:
        from crawler.extract.mhtml import unpack

        page, _, is_cut = unpack(body)
        return Html(decode(page.body, page.content_type), urls.normalise(page.address), is_cut)
    text = (decode_text if media is Media.MARKDOWN else decode)(body, content_type)
    if media is Media.MARKDOWN and text.strip():
        from crawler.extract.markdown import to_html

        return Html(to_html(text, path))
    return Html(text)
