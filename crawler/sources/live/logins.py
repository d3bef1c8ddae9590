"""Keeps a missing or expired login from passing for a site whose pages are gone."""

import re

from crawler.sources.responses import Response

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
