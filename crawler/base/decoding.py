"""Bytes to text."""

from w3lib.encoding import html_to_unicode


def decode(body: bytes, content_type: str | None = None) -> str:
    return html_to_unicode(content_type, body)[1]


def encoding_of(body: bytes) -> str:
    """The codec by which `decode` reads these bytes."""
    return html_to_unicode(None, body)[0]
