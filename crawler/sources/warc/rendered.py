"""What a browser showed of a page once its scripts had run.

A browser-based crawler stores the page as it was sent, which may be an empty shell. What it saw it stores
apart: as a record called `urn:text:URL`, or in a WACZ file's list of pages.
"""

import re
from dataclasses import replace
from html import escape, unescape

from crawler.base.decoding import decode
from crawler.extract.content import Capture
from crawler.extract.media import Media

RENDERING = re.compile(r"urn:(text|textFinal|title):(.+)")

_NOT_TEXT = re.compile(r"<(script|style|template)\b.*?(?:</\1|\Z)|<[^<>]*>", re.DOTALL | re.IGNORECASE)
_WORD = re.compile(r"\w+")


def rendering_records(page: dict[str, str]) -> bytes:
    """An entry of a list of pages, as WARC records."""
    records = []
    for part in "title", "text":
        if block := page.get(part, "").encode(errors="replace"):
            head = (
                f"WARC/1.1\r\nWARC-Type: resource\r\nWARC-Target-URI: urn:{part}:{page['url']}\r\n"
                f"WARC-Date: {''.join(page.get('ts', '').split())}\r\nContent-Length: {len(block)}\r\n\r\n"
            )
            records += [head.encode(errors="replace"), block, b"\r\n\r\n"]
    return b"".join(records)


def with_rendering(title: str, text: str, capture: Capture) -> Capture:
    """The page with the title that it came to have, and with the lines that its scripts added."""
    if capture.media is not Media.HTML or not (title or text):
        return capture
    html = decode(capture.body, capture.content_type)
    sent = set(_WORD.findall(unescape(_NOT_TEXT.sub(" ", html)).lower()))
    added = [f"<p>{escape(line)}</p>" for line in text.splitlines() if _is_new(line, sent)]
    if _is_new(title, sent) and not title.startswith(("http://", "https://")):  # which stands for none
        html = f"<title>{escape(title)}</title>{html}"  # the first one counts
    body = "".join([html, *added]).encode(errors="replace")
    return replace(capture, body=body, content_type="text/html; charset=utf-8")


def _is_new(line: str, sent: set[str]) -> bool:
    words = _WORD.findall(line.lower())
    return 5 * sum(word not in sent for word in words) > len(words)  # tags may split a few
