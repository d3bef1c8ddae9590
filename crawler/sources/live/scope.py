"""Which URLs belong to a crawl: those on the start URL's host, under its folder."""

import re
from urllib.parse import urlsplit

from crawler import urls

_FILE_NAME = re.compile(r"\.[A-Za-z][A-Za-z0-9]{1,4}$")  # "v1.2" and "3.x" are folders
_CLIMBING = re.compile(r"[/\\]\.\.(?:[/\\;]|$)")  # left by "..%2F", which some servers obey


class Scope:
    def __init__(self, start: str) -> None:
        self.start = start
        parts = urlsplit(start)
        self.origin = f"{parts.scheme}://{parts.netloc}"
        folder, _, name = parts.path.rpartition("/")
        self.folder = (
            self.origin + (folder if _FILE_NAME.search(name) else parts.path.removesuffix("/")) + "/"
        )
        self._prefix = urls.key(self.folder)
        self._site = _site(start)

    def on_host(self, url: str) -> str | None:
        """The URL as this origin serves it. Sites often link to themselves by "http:", or without "www."."""
        return f"{self.origin}/{url.split('/', 3)[3]}" if _site(url) == self._site else None

    def within(self, url: str) -> str | None:
        """The same, if it also lies under the folder."""
        own = self.on_host(url)
        path = urls.key(own).partition("?")[0] if own else ""
        return own if f"{path}/".startswith(self._prefix) and not _CLIMBING.search(path) else None

    def after_redirect(self, destination: str) -> "Scope | None":
        """The scope to go on with when the start URL redirects, or None if that leads elsewhere."""
        if destination == f"{self.start}/":  # a folder, whatever its name looked like
            return Scope(destination)
        old, new = urlsplit(self.start), urlsplit(destination)
        same_name = (old.hostname or "").removeprefix("www.") == (new.hostname or "").removeprefix("www.")
        same_service = (old.scheme, old.port) == (new.scheme, new.port)
        if not same_name or "@" in new.netloc or not (same_service or is_upgrade(self.start, destination)):
            return None
        moved = Scope(f"{new.scheme}://{new.netloc}{self.start.removeprefix(self.origin)}")
        return moved if moved.within(destination) else None


def is_upgrade(url: str, other: str) -> bool:
    return url.startswith("http:") and other.startswith("https:")


def may_share_secrets(named: str, url: str) -> bool:
    """Whether headers that the user gave for the `named` URL may be sent with `url`."""
    old, new = urlsplit(named), urlsplit(url)
    return old[:2] == new[:2] or (is_upgrade(named, url) and old.hostname == new.hostname)


def _site(url: str) -> str:
    return url.split("/", 3)[2].rpartition("@")[2].removeprefix("www.")
