"""Bytes to text."""

from w3lib.encoding import html_to_unicode


def decode(body: bytes, content_type: str | None = None) -> str:
    return html_to_unicode(content_type, body)[1]


def decode_text(body: bytes, content_type: str | None) -> str:
    """The same for plain text, in which a `<meta charset>` is only talk."""
    return body.decode(html_to_unicode(content_type, body.replace(b"<", b" "))[0], "replace").removeprefix(
        "\ufeff"
    )


def encoding_of(body: bytes) -> str:
    """The codec by which `decode` reads these bytes."""
    return html_to_unicode(None, body)[0]
