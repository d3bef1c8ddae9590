"""The rules under which a browser shows a mirror's files: whatever they hold, they can read nothing here."""

import secrets
from dataclasses import dataclass
from typing import BinaryIO, Self

from search.web.addresses import Addresses
from search.web.relink import RelinkedPage

PDF = "application/pdf"

_LOADING = (
    "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; connect-src 'none'; form-action 'self'"
)
# Without allow-same-origin a page belongs to no origin, and all that this server has is foreign to it.
_SANDBOX = (
    "sandbox allow-scripts allow-forms allow-modals allow-downloads allow-popups "
    f"allow-popups-to-escape-sandbox allow-top-navigation-by-user-activation; {_LOADING}"
)
_HEADERS = {
    "Cache-Control": "no-cache",
    "Content-Disposition": "inline",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True)
class Content:
    body: bytes | BinaryIO
    content_type: str
    policy: str = _SANDBOX

    @classmethod
    def of_page(cls, page: RelinkedPage, encoding: str, content_type: str, addresses: Addresses) -> Self:
        """Browsers show no PDF within a sandbox. A page that frames one loses its scripts instead, and so
        does one with frames that has no scripts to lose.
        """
        frames_pdf = any(
            url.partition("#")[0].partition("?")[0].lower().endswith(".pdf") for url in page.framed
        )
        policy, nonce = _SANDBOX, ""
        if frames_pdf or (page.framed and not page.has_scripts):
            secret = secrets.token_urlsafe()
            policy, nonce = f"script-src 'nonce-{secret}'; {_LOADING}", f' nonce="{secret}"'
        html = page.starting_with(f'<script src="{addresses.at("/static/mirrored.js")}"{nonce}></script>')
        return cls(html.encode(encoding, "xmlcharrefreplace"), content_type, policy)

    @property
    def headers(self) -> dict[str, str]:
        headers = {**_HEADERS, "Content-Type": self.content_type}
        if self.content_type != PDF:  # browsers show one apart from the site by themselves
            headers["Content-Security-Policy"] = self.policy
        if self.content_type.startswith("font/"):  # a page without an origin gets no font otherwise
            headers["Access-Control-Allow-Origin"] = "*"
        return headers
