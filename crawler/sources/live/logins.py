"""Keeps a missing or expired login from passing for a site whose pages are gone."""

import re
from collections.abc import Mapping

from crawler.base.errors import InlinkError
from crawler.sources.responses import Response
from crawler.store.reading import Reading
from crawler.store.records import Kind
from crawler.store.shards import StoredRecord

TO_LOGIN = "redirects to a login page"
DENIED = ("HTTP 401", "HTTP 403", TO_LOGIN)
REMEDY = "if the site needs a login, give it with --header, which is never stored"

_LOGIN = re.compile(r"(?<![a-z])(?:log[-_]?[io]n|sign[-_]?in|sso|authorize)(?![a-z])", re.IGNORECASE)
_LOGOUT = re.compile(
    r"[/=](?:log|sign)[-_]?(?:out|off)(?:\.(?:php|aspx?|jsp|do))?/?(?:$|[?&])", re.IGNORECASE
)


def denial(response: Response) -> str:
    """Why the response looks like a locked door, if it does."""
    asked, offered = (url.partition("?")[0] for url in (response.url, response.destination or ""))
    if len(_LOGIN.findall(offered)) > len(_LOGIN.findall(asked)):
        return TO_LOGIN
    return response.reason if response.reason in DENIED else ""


def logs_out(url: str) -> bool:
    return bool(_LOGOUT.search(url))


def check_losses(site: str, previous: Mapping[str, StoredRecord], reading: Reading) -> None:
    """Object if most pages have vanished for no stated reason, as when a login form takes their place."""
    pages = {url: old for url, old in previous.items() if old.kind is Kind.PAGE}
    if any(skip.id in pages for skip in reading.skips):  # an option or robots.txt has closed a way in
        return
    now = reading.records
    explained = sum(url in now and now[url].kind in (Kind.SKIPPED, Kind.NOINDEX) for url in pages)
    before, after = _distinct_pages(pages), _distinct_pages(now)
    loss = f"{site} now shows {after:,} of the {before:,} pages that it had"
    if 10 * (after + explained) <= before > 0:
        raise InlinkError(f"{loss}, so the index is unchanged; {REMEDY}; if they are gone, add --replace")
    if 2 * (after + explained) <= before > 0:
        reading.warnings.append(f"{loss}; {REMEDY}")


def _distinct_pages(records: Mapping[str, StoredRecord]) -> int:
    return len({int(page.shard["content"][page.row]) for page in records.values() if page.kind is Kind.PAGE})
