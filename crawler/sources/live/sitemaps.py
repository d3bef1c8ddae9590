"""The URLs that a site lists in its sitemaps."""

import re
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO

from lxml import etree

from crawler import urls
from crawler.base.errors import Refused
from crawler.sources.bodies import decode_body
from crawler.sources.live.fetching import Fetcher
from crawler.sources.live.pacing import Failure
from crawler.sources.live.robots import Robots
from crawler.sources.live.scope import Scope
from crawler.store.records import Skip

MAX_SITEMAPS = 1000
_MAX_BYTES = 50 * 2**20  # the protocol's own limit
_BARE_AMPERSAND = re.compile(
    rb"(<!\[CDATA\[.*?(?:]]>|\Z))|&(?!(?:amp|apos|quot|lt|gt|#\d+|#x[0-9A-Fa-f]+);)", re.DOTALL
)


class Sitemaps:
    """Those that robots.txt names on the same host, and the sitemap.xml in the scope's folder."""

    def __init__(self, fetcher: Fetcher, scope: Scope, robots: Robots) -> None:
        self._fetcher, self._scope, self._robots = fetcher, scope, robots
        self.pages: dict[str, None] = {}  # within the scope, in order
        self.skips: list[Skip] = []
        self.failed = False  # for a reason that may pass, so that `pages` may lack some

    async def read(self) -> None:
        guess = f"{self._scope.folder}sitemap.xml"
        named = [urls.join(self._scope.origin, href) for href in self._robots.sitemaps]
        queue = list(dict.fromkeys([*filter(None, named), guess]))
        seen = set(queue)
        for number, sitemap in enumerate(queue):  # it grows
            try:
                if number >= MAX_SITEMAPS:
                    raise Refused(f"more than {MAX_SITEMAPS:,} sitemaps")
                for is_sitemap, url in _entries(sitemap, await self._fetch(sitemap)):
                    if is_sitemap and url not in seen:
                        seen.add(url)
                        queue.append(url)
                    elif not is_sitemap and (page := self._scope.within(url)):
                        self.pages[page] = None
            except (Failure, Refused) as problem:
                self.failed |= isinstance(problem, Failure)
                if sitemap != guess or guess in named:
                    self.skips.append(Skip(sitemap, f"sitemap not read ({problem})"))

    async def _fetch(self, sitemap: str) -> bytes:
        if not (url := self._permitted(sitemap)):
            raise Refused("on another host, or forbidden")
        body = await self._fetcher.get_file(url, _MAX_BYTES, self._permitted)
        if body is None:
            raise Refused("missing")
        return decode_body(body, "gzip", _MAX_BYTES).data  # in case it is a .gz file

    def _permitted(self, url: str) -> str | None:
        own = self._scope.on_host(url)
        return own if own and self._robots.allows(own) else None


def _entries(sitemap: str, body: bytes) -> Iterator[tuple[bool, str]]:
    """Each URL in an XML, RSS, Atom or plain-text sitemap, and whether it is that of another sitemap."""
    body = body.removeprefix(b"\xef\xbb\xbf").lstrip()
    if not body.startswith(b"<"):
        lines = (urls.normalise(line.decode(errors="replace")) for line in BytesIO(body))
        yield from ((False, url) for url in lines if url)
        return
    body = _BARE_AMPERSAND.sub(lambda found: found[1] or b"&amp;", body)  # or the parser would lose the rest
    tags = ("{*}url", "{*}sitemap", "{*}item", "{*}entry")
    entries = etree.iterparse(BytesIO(body), tag=tags, recover=True, resolve_entities=False)
    with suppress(etree.XMLSyntaxError):  # what came before the fault still holds
        for _, entry in entries:
            if (href := _address_in(entry)) and (url := urls.join(sitemap, href)):
                yield entry.tag.endswith("sitemap"), url
            entry.clear()


def _address_in(entry: etree._Element) -> str:
    """A sitemap has it in `loc`, RSS in `link`, and Atom in the `href` of a `link`."""
    links = (link for link in entry.iterchildren("{*}link") if link.get("rel", "alternate") == "alternate")
    return str(entry.findtext("{*}loc") or next((link.get("href") or link.text or "" for link in links), ""))
