"""Where the server stands, and what it offers to whom. The defaults are the most closed."""

import re
from collections.abc import Collection
from dataclasses import dataclass

import ada_url
from aiohttp import web

from crawler.base.errors import InlinkError

ANY_ORIGIN = "*"
_SEGMENT = re.compile(r"(?!\.+$)[\w.~-]+", re.ASCII)


@dataclass(frozen=True)
class Settings:
    base_path: str = ""  # "/search", or nothing at the root of a host
    public: bool = False  # search alone, and no path of the server's disk
    origins: Collection[str] = ()  # whose pages may call the API
    hosts: Collection[str] | None = ()  # answered besides the loopback names; None for any


SETTINGS = web.AppKey("settings", Settings)


def tidy_base_path(typed: str) -> str:
    segments = [segment for segment in typed.strip().split("/") if segment]
    if not all(map(_SEGMENT.fullmatch, segments)):
        raise InlinkError(f"--base-path {typed} is not a plain path; give one such as /search/")
    return "".join(f"/{segment}" for segment in segments)


def tidy_origin(typed: str) -> str:
    """As a browser writes it in the Origin header. Never "null", which is what mirrored pages send."""
    if typed == ANY_ORIGIN:
        return typed
    url = ada_url.URL(typed) if ada_url.check_url(typed) else None
    if not url or url.protocol not in ("http:", "https:") or url.pathname != "/" or "*" in url.host:
        raise InlinkError(f"--allow-origin {typed} is not an origin; give one such as https://example.org")
    return url.origin
