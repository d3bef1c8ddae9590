"""Opens the single file in which a browser saves a page with its pictures (RFC 2557)."""

import email
import re
from email.message import Message
from typing import NamedTuple

from crawler.base.errors import Refused

_SOFT_BREAK = re.compile(rb"=(?:[ \t]++\r?\n|\r(?!\n))")  # as an editor may leave one


class Part(NamedTuple):
    address: str  # where it was saved from
    content_type: str
    body: bytes


class SavedPage(NamedTuple):
    page: Part
    resources: list[Part]
    is_cut: bool


def unpack(data: bytes) -> SavedPage:
    data = _SOFT_BREAK.sub(b"=\r\n", data.removeprefix(b"\xef\xbb\xbf").lstrip())
    message = email.message_from_bytes(data)
    leaves = [each for each in message.walk() if not each.is_multipart()]
    pages = [each for each in leaves if each.get_content_type() in ("text/html", "application/xhtml+xml")]
    if not pages:
        raise Refused("MHTML file without a page")
    start = message.get_param("start")
    root = next((each for each in pages if start and each["Content-ID"] == start), pages[0])
    is_cut = bool(message.defects) and root is leaves[-1]
    return SavedPage(_part(root), [_part(each) for each in leaves if each is not root], is_cut)


def _part(message: Message) -> Part:
    address = message["Content-Location"] or f"cid:{str(message['Content-ID']).strip('<>')}"
    body = message.get_payload(decode=True)
    return Part(
        "".join(str(address).split()), str(message["Content-Type"]), body if isinstance(body, bytes) else b""
    )
