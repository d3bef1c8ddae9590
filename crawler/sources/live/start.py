"""Follows the start URL to the page that it stands for, which settles the scope."""

import logging
from typing import NamedTuple

from crawler.base.errors import InlinkError
from crawler.base.wording import counted, duration
from crawler.sources.live import logins
from crawler.sources.live.fetching import BAD_CERTIFICATE
from crawler.sources.live.robots import Robots, read_robots
from crawler.sources.live.scope import Scope, may_share_secrets
from crawler.sources.live.traps import MAX_REDIRECTS
from crawler.sources.live.visits import Visit, Visitor
from crawler.sources.source import EXCLUDED
from crawler.store.records import UNSELECTED, Kind

_LONG_DELAY = 1.0  # seconds


class Start(NamedTuple):
    scope: Scope
    robots: Robots
    visits: dict[str, Visit]  # the redirects on the way, and then the page


async def find_start(named: str, visitor: Visitor, has_secrets: bool) -> Start:
    """Raises `InlinkError` if there is no page to start from, not even a stored one."""
    url, scope = named, Scope(named)
    robots = await _obey_robots(visitor, scope)
    visits: dict[str, Visit] = {}
    while url not in visits and len(visits) <= MAX_REDIRECTS:
        if not robots.allows(url):
            raise InlinkError(f"robots.txt forbids {url}; ask the site's owner to allow the agent inlink")
        visit = visits[url] = await visitor.visit(url, is_start=True)
        _check(url, visit, robots)
        if visit.kind is not Kind.REDIRECT or not visit.follow:
            return Start(scope, robots, visits)
        [url] = visit.follow
        moved = scope.after_redirect(url)
        if not moved or (has_secrets and not may_share_secrets(named, url)):
            raise InlinkError(
                f"{named} redirects to {url}; crawl that URL instead if it is the site you mean"
            )
        if moved.origin != scope.origin:
            robots = await _obey_robots(visitor, moved)
        scope = moved
    raise InlinkError(f"{named} redirects without end; if the site needs a cookie, give it with --header")


async def _obey_robots(visitor: Visitor, scope: Scope) -> Robots:
    robots, pacer = await read_robots(visitor.fetcher, scope), visitor.fetcher.pacer
    if robots.delay > max(pacer.delay, _LONG_DELAY):
        _announce_delay(scope, robots.delay, visitor.expected_pages or 1000)
    pacer.delay = max(pacer.delay, robots.delay)
    if robots.failure and not pacer.stopped:
        pacer.stopped = f"robots.txt could not be read ({robots.failure})"
    return robots


def _announce_delay(scope: Scope, delay: float, pages: int) -> None:
    logging.getLogger("inlink").warning(  # now: the report comes only when the wait is over
        f"the robots.txt of {scope.origin} asks for {duration(delay)} between requests (Crawl-delay), so "
        f"{counted(pages, 'page')} will take {duration(pages * delay)}; see --max-pages. After Ctrl-C, "
        "the same command goes on"
    )


def _check(url: str, visit: Visit, robots: Robots) -> None:
    if visit.reason in logins.DENIED:
        raise InlinkError(f"cannot crawl {url}: {visit.reason}; {logins.REMEDY}")
    if visit.kept or visit.reason in ("", EXCLUDED, UNSELECTED):
        return
    # A server that answers nothing at all is not a matter of robots.txt.
    reason = robots.failure if robots.failure and not robots.failure.startswith("HTTP") else visit.reason
    raise InlinkError(
        f"cannot crawl {url}: {reason}; {remedy(reason, 'check the address, or try again later')}"
    )


def remedy(reason: str, usual: str) -> str:
    if BAD_CERTIFICATE in reason:
        return (
            "check the address, and if the site has its own issuer, set SSL_CERT_FILE to that one's PEM file"
        )
    return usual
