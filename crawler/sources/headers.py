"""The headers that a crawl sends. Their values are secrets, so no message repeats one."""

import re
from collections.abc import Mapping
from hashlib import pbkdf2_hmac

from crawler.base.errors import InlinkError

_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_ROUNDS = 100_000


def parse_header(line: str) -> tuple[str, str]:
    name, colon, value = line.partition(":")
    _check(name.strip() if colon else "", value)
    return name.strip(), value.strip()


def check_headers(headers: Mapping[str, str]) -> None:
    for name, value in headers.items():
        _check(name, value)


def _check(name: str, value: str) -> None:
    if not _NAME.fullmatch(name) or not value.isprintable():
        raise InlinkError("a header is one line of the form 'Name: value'")


def fingerprint(headers: Mapping[str, str], salt: str) -> str:
    """Tells one set of headers from another, and is slow to guess a password from."""
    secret = ascii(sorted((name.lower(), value) for name, value in headers.items()))
    return pbkdf2_hmac("sha256", secret.encode(), salt.encode(), _ROUNDS).hex() if headers else ""
