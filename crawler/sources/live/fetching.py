"""One request: its headers, its deadline and its retries. No redirect is followed unasked."""

import asyncio
from collections.abc import Callable, Mapping
from itertools import count

import aiohttp
from yarl import URL

from crawler.base.version import __version__
from crawler.sources.bodies import decode_body
from crawler.sources.live.pacing import Failure, Pacer
from crawler.sources.live.scope import may_share_secrets
from crawler.sources.responses import MALFORMED, PIECE_BYTES, Response

AGENT = "inlink"
ATTEMPTS = 3
FIRST_BACKOFF = 0.5  # seconds; it doubles
PATIENCE = 20.0  # seconds of silence
MIN_BYTES_PER_SECOND = 2**13  # so that a trickle ends too
MAX_HEADERS = 1000

BAD_CERTIFICATE = "certificate not accepted"

_REDIRECTS_OF_A_FILE = 5
_OVERLOADED = (429, 503)
_OWN_HEADERS = {"user-agent": f"{AGENT}/{__version__}", "accept-encoding": "gzip, deflate, br"}
_REASONS = (
    (TimeoutError, "timed out"),
    (aiohttp.ClientConnectorDNSError, "host not found"),
    (aiohttp.ClientSSLError, "TLS handshake failed"),
    (aiohttp.ClientConnectorError, "could not connect"),
    (aiohttp.ClientResponseError, MALFORMED),
    (Exception, "connection dropped"),
)

Take = Callable[[Response, bytes], bool]  # is given each piece of a body, and says whether to go on


def open_session() -> aiohttp.ClientSession:
    """A client that keeps no cookies, uses no proxy, and leaves bodies as they were sent."""
    return aiohttp.ClientSession(
        cookie_jar=aiohttp.DummyCookieJar(),
        trust_env=False,
        auto_decompress=False,
        timeout=aiohttp.ClientTimeout(),
        max_field_size=2**16,  # for long Content-Security-Policy headers
        max_headers=MAX_HEADERS,
    )


class Fetcher:
    def __init__(
        self, session: aiohttp.ClientSession, pacer: Pacer, named: str, secrets: Mapping[str, str]
    ) -> None:
        self.pacer = pacer
        self._session, self._named = session, named
        self._secrets = {name.lower(): value for name, value in secrets.items()}

    async def get(self, url: str, take: Take, conditions: Mapping[str, str] | None = None) -> Response:
        """The server's answer. Raises `Failure` if every attempt ends in 5xx, 429 or no answer."""
        secrets = self._secrets if may_share_secrets(self._named, url) else {}
        headers = {**_OWN_HEADERS, **secrets, **(conditions or {})}
        attempts = count(1)
        while True:
            try:
                async with self.pacer.turn():
                    response = await self._request(url, headers, take)
            except aiohttp.ClientConnectorCertificateError as error:  # no other attempt would fare better
                fault = getattr(error.certificate_error, "verify_message", "unknown").rstrip(".")
                raise Failure(f"{BAD_CERTIFICATE}: {fault}") from None
            except (aiohttp.ClientError, OSError, UnicodeError) as error:  # whose text may quote a secret
                reason = next(reason for kind, reason in _REASONS if isinstance(error, kind))
                strained = True
                self.pacer.strained()
            else:
                if response.status < 500 and response.status not in (408, 429):
                    return response
                reason, strained = response.reason, response.status in _OVERLOADED
            if (attempt := next(attempts)) == ATTEMPTS or self.pacer.stopped:
                if strained:
                    self.pacer.gave_up()
                raise Failure(reason)
            await asyncio.sleep(FIRST_BACKOFF * 2 ** (attempt - 1))

    async def _request(self, url: str, headers: Mapping[str, str], take: Take) -> Response:
        clock = asyncio.get_running_loop().time
        started = clock()
        async with (
            asyncio.timeout(PATIENCE) as deadline,
            self._session.get(URL(url, encoded=True), headers=headers, allow_redirects=False) as reply,
        ):
            response = Response(url, reply.status, reply.raw_headers)
            if response.status in _OVERLOADED:
                self.pacer.strained(response.header("retry-after"))
            else:
                self.pacer.answered(clock() - started)
            while response.ok and (piece := await reply.content.read(PIECE_BYTES)) and take(response, piece):
                earned = started + len(response.raw) / MIN_BYTES_PER_SECOND
                deadline.reschedule(min(clock(), earned) + PATIENCE)
        return response

    async def get_file(self, url: str, size: int, permitted: Callable[[str], str | None]) -> bytes | None:
        """The first `size` bytes of a robots.txt or a sitemap, or None if there is none to be had.

        `permitted` gives the URL to request in place of a redirect's destination, if any.
        """

        def take(response: Response, piece: bytes) -> bool:
            response.raw += piece
            return len(response.raw) < size

        for _ in range(1 + _REDIRECTS_OF_A_FILE):
            response = await self.get(url, take)
            if response.ok:
                return decode_body(bytes(response.raw), response.codings, size).data
            if not response.destination or not (onward := permitted(response.destination)):
                break
            url = onward
        return None
