"""Tell what a file is from its first bytes, whatever its name, and read those that are not HTML."""

import re
from enum import StrEnum

from crawler.base.decoding import decode, decode_text
from crawler.base.errors import Refused
from crawler.base.limits import MAX_PAGE_BYTES, MAX_PDF_BYTES, TOO_LARGE
from crawler.urls import MARKDOWN_NAME

HEAD_BYTES = 4096  # enough for `sniff`

_BINARY = re.compile(rb"[\x00-\x06\x0e-\x19]")
_STRAY_BYTES = 8  # of those, that a text may have
_VAGUE_TYPES = ("", "text/plain", "application/octet-stream")
_PROLOGUE = re.compile(r"(?:\s+|<\?xml[^>]*>|<!--.*?-->)*+", re.DOTALL)
_HTML_START = re.compile(
    r"<(?:!doctype\s+html|html|head|body|title|meta|link|base|script|style|div|p|a|b|br|h[1-6]|table|center"
    r"|font|frameset|iframe|main|article|section|nav|header|ul|pre|span|img)[\s>/]",
    re.IGNORECASE,
)
_HTML_DOCUMENT = re.compile(r"^\s*<(?:!doctype\s+html|html[\s>])", re.IGNORECASE | re.MULTILINE)
_HTML_NAME = re.compile(r"\.[sx]?html?$", re.IGNORECASE)
# Text that is not prose, or whose markup is not a page's.
_ASSET_NAME = re.compile(
    r"\.(?:css|[cm]?js|json|map|svg|xml|xsl|rss|atom|vue|jsx|tsx?|wasm)(?:$|[?@])", re.IGNORECASE
)
_PDF_START = 1029  # PDFium looks this far for the mark, since servers and scripts put junk before it
_PDF_FIRST = re.compile(rb"[\s\0\xef\xbb\xbf]*%PDF-")
_PDF_NAME = re.compile(r"\.pdf\b(?!\.| text/html)|application/pdf", re.IGNORECASE)
_TEXT_NAME = re.compile(r"\.(?:txt|text|rst)$", re.IGNORECASE)
_MHTML_NAME = re.compile(r"\.mht(?:ml)?$", re.IGNORECASE)
_MIME_HEADER = re.compile(rb"^content-type:", re.IGNORECASE | re.MULTILINE)
_SAVED_BY_A_BROWSER = re.compile(rb"From: .?Saved by ")
_PARAGRAPH_BREAK = re.compile(r"\n\s*\n")


class Media(StrEnum):
    HTML = "html"
    MARKDOWN = "markdown"
    MHTML = "mhtml"
    PDF = "pdf"
    TEXT = "text"
    OTHER = "other"

    @property
    def limit(self) -> int:
        """The most bytes that are read of such a file."""
        return MAX_PDF_BYTES if self in (Media.PDF, Media.MHTML) else MAX_PAGE_BYTES

    def check_size(self, size: int) -> None:
        if size > self.limit:
            raise Refused(TOO_LARGE)


PAGES = frozenset({Media.HTML, Media.MARKDOWN, Media.MHTML})  # the others count only if a link leads to them


def sniff(head: bytes, name: str, content_type: str | None = None) -> Media:
    """What the file called `name`, which starts with `head`, holds."""
    head, name = head[:HEAD_BYTES], name.removesuffix(".gz")
    declared = (content_type or "").partition(";")[0].strip().lower()
    if b"%PDF-" in head[:_PDF_START] and (_PDF_FIRST.match(head) or _PDF_NAME.search(f"{name} {declared}")):
        return Media.PDF
    if _SAVED_BY_A_BROWSER.match(head) or (_MHTML_NAME.search(name) and _MIME_HEADER.search(head)):
        return Media.MHTML
    named_html = declared in ("text/html", "application/xhtml+xml") or (
        not declared and _HTML_NAME.search(name)
    )
    wide = head.startswith((b"\xff\xfe", b"\xfe\xff"))
    if named_html and (wide or head.lstrip()[:1] == b"<" or not _BINARY.search(head)):
        return Media.HTML
    is_markdown = declared == "text/markdown" or (declared in _VAGUE_TYPES and MARKDOWN_NAME.search(name))
    if is_markdown and (wide or len(_BINARY.findall(head)) <= _STRAY_BYTES):
        # A mirror of a code host has the rendered page under the file's name.
        return Media.HTML if _HTML_DOCUMENT.match(decode(head)) else Media.MARKDOWN
    if not head or (not wide and _BINARY.search(head)):
        return Media.OTHER
    text = decode(head)
    start = prologue.end() if (prologue := _PROLOGUE.match(text)) else 0
    if _HTML_DOCUMENT.match(text[start:]) and declared != "text/plain":
        return Media.HTML
    if _ASSET_NAME.search(name) or declared not in _VAGUE_TYPES:
        return Media.OTHER
    if declared.startswith("text/") or _TEXT_NAME.search(name):
        return Media.TEXT
    # A server's warning may come before the page, and a long comment may hide its start.
    if _HTML_START.match(text, start) or text.startswith("<!--", start) or _is_late_html(text, name):
        return Media.HTML
    return Media.OTHER if text.startswith("<", start) else Media.TEXT


def _is_late_html(text: str, name: str) -> bool:
    scripted = re.search(r"(?:^|/)[^./]*$|\.(?:php|aspx?|jsp|cgi|cfm)\b", name, re.IGNORECASE)
    return bool(scripted and _HTML_DOCUMENT.search(text))


def read_text(body: bytes, content_type: str | None) -> list[str]:
    """The paragraphs of a plain-text file."""
    return _PARAGRAPH_BREAK.split(decode_text(body, content_type).replace("\r\n", "\n").replace("\r", "\n"))
