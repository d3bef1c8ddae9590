"""From an HTTP response to a `Record`, whether it comes from a server or from a WARC file."""

from collections.abc import Callable, Collection, Iterable

from crawler import urls
from crawler.base.errors import Refused
from crawler.extract import content
from crawler.extract.media import HEAD_BYTES, Media, sniff
from crawler.extract.selection import Selection
from crawler.sources.bodies import Body, decode_body
from crawler.sources.walk import display_name
from crawler.store.records import Record
from crawler.urls import Place

PIECE_BYTES = 2**17  # in which to read a body
MALFORMED = "malformed reply"

_PEEK_BYTES = 4 * HEAD_BYTES  # as sent: enough to decode a head from
_READABLE = frozenset(Media) - {Media.OTHER}
_REDIRECTS = (301, 302, 303, 307, 308)
_WHOLE = (200, 201, 202, 203)
_ABOUT_THE_PAGE = ("x-robots-tag", "content-language", "refresh")


class Response:
    """A status and headers, and as much of the body as `take` asked for."""

    def __init__(self, url: str, status: int, headers: Iterable[tuple[bytes, bytes]]) -> None:
        self.url, self.status = url, status
        self.headers: dict[str, list[str]] = {}
        for name, value in headers:
            text = display_name(value.decode(errors="surrogateescape")).strip()
            self.headers.setdefault(name.decode("latin-1").lower(), []).append(text)
        self.codings = " ".join(self.headers.get("content-encoding", []))
        self.raw = bytearray()
        self.is_cut = False  # whether the body is known to lack its end
        self._media: Media | None = None

    def header(self, name: str) -> str:
        return self.headers.get(name, [""])[-1]

    @property
    def ok(self) -> bool:
        return self.status in _WHOLE

    @property
    def robots(self) -> str:
        return "\n".join(self.headers.get("x-robots-tag", []))

    @property
    def reason(self) -> str:
        return f"HTTP {self.status}" if self.status else MALFORMED

    @property
    def destination(self) -> str | None:
        """Where it redirects to."""
        location = self.status in _REDIRECTS and self.header("location")
        return urls.join(self.url, location) if location else None

    def take(self, piece: bytes, wanted: Collection[Media] = _READABLE) -> bool:
        """Add a piece of the body as sent, and say whether the rest is worth reading."""
        self.raw += piece
        try:
            return len(self.raw) < _PEEK_BYTES or (self.media in wanted and self._size <= self.media.limit)
        except Refused:  # Zstandard gives nothing before its first block is whole. Else `capture` will say so
            return len(self.raw) < 2 * PIECE_BYTES

    def revise(self, later: "Response") -> None:
        """Take on what a later reply with the same body says about the page. A 304 has only the changes."""
        for name in _ABOUT_THE_PAGE:
            if name in later.headers or later.status != 304:
                self.headers[name] = later.headers.get(name, [""])

    @property
    def declared_size(self) -> int:
        declared = self.header("content-length")
        return int(declared) if declared.isdecimal() and len(declared) < 20 else 0

    @property
    def _size(self) -> int:
        return max(len(self.raw), self.declared_size)

    @property
    def media(self) -> Media:
        if self._media is None:
            head = self._decoded(HEAD_BYTES).data
            self._media = sniff(head, self.url.partition("?")[0], self.header("content-type"))
        return self._media

    def _decoded(self, size: int) -> Body:
        """A page that is stored gzipped is often sent so without a word."""
        return decode_body(bytes(self.raw), f"gzip {self.codings}", size)

    def capture(self, selection: Selection) -> content.Capture:
        """The decoded body. Raises `Refused` if it is too large or damaged."""
        body, ended = b"", True
        if self.media is not Media.OTHER:
            self.media.check_size(self._size)
            body, ended = self._decoded(self.media.limit + 1)
        return content.Capture(
            self.url,
            Place(self.url),
            Media.HTML if self.header("refresh") and not self.raw else self.media,
            body,
            self.header("content-type") or None,
            self.robots,
            self.header("content-language"),
            self.header("refresh"),
            is_cut=bool(body) and (self.is_cut or not ended),
            selection=selection,
        )

    def record(
        self, selection: Selection, amend: Callable[[content.Capture], content.Capture] = lambda same: same
    ) -> tuple[Record, list[str]]:
        """As `content.read`, for any status."""
        if destination := self.destination:
            return content.redirect(self.url, Place(self.url), destination), [destination]
        if not self.ok:
            return skipped_url(self.url, self.reason), []
        try:
            return content.read(amend(self.capture(selection)))
        except Refused as refusal:
            return skipped_url(self.url, str(refusal)), []


def skipped_url(url: str, reason: str) -> Record:
    return content.skipped(url, Place(url), reason)


def glob_path(url: str) -> str:
    """What --include and --exclude see of a URL: the path that a mirror of its host would give it."""
    path, mark, query = urls.key(url).partition("?")
    return f"{path.partition('/')[2]}{'index.html' * path.endswith('/')}{mark}{query}"
