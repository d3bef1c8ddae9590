"""A host's robots.txt, as RFC 9309 has it."""

import math

from protego import Protego

from crawler.base.errors import Refused
from crawler.sources.live.fetching import AGENT, Fetcher
from crawler.sources.live.pacing import Failure
from crawler.sources.live.scope import Scope

FORBIDDEN = "forbidden by robots.txt"
_MAX_BYTES = 500 * 2**10


class Robots:
    def __init__(self, text: bytes = b"", failure: str = "") -> None:
        self.failure = failure  # why the file could not be read, in which case nothing may be requested
        self._rules = Protego.parse(text.decode("utf-8-sig", "replace"))
        self.sitemaps = list(self._rules.sitemaps)
        delay = self._rules.crawl_delay(AGENT) or 0.0
        self.delay = delay if math.isfinite(delay) else 0.0

    def allows(self, url: str) -> bool:
        return self._rules.can_fetch(url, AGENT)


async def read_robots(fetcher: Fetcher, scope: Scope) -> Robots:
    """A missing file allows everything. As the standard asks, a redirect is followed to any host."""
    try:
        text = await fetcher.get_file(f"{scope.origin}/robots.txt", _MAX_BYTES, _on_the_web)
    except (Failure, Refused) as failure:
        return Robots(failure=str(failure))
    return Robots(text or b"")


def _on_the_web(url: str) -> str | None:
    return url if url.startswith("http") and "@" not in url.split("/")[2] else None
