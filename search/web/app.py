"""The routes, and what every request passes through: the check of its host, and the wording of errors."""

import re
from collections.abc import Collection
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from crawler.base.errors import InlinkError
from search.web import api, links, originals, pages
from search.web.responses import html_response, json_response
from search.web.snapshots import NEWEST, Newest

_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
_PORT = re.compile(r":\d*$")


def make_app(index: Path, hosts: Collection[str] | None = ()) -> web.Application:
    """An application that answers to the loopback names and to `hosts`; with None, to any name."""
    app = web.Application(middlewares=[_gate(hosts)])
    app[NEWEST] = Newest(index)
    for module in api, pages, links, originals:
        app.add_routes(module.routes)
    app.router.add_static("/static", Path(__file__).with_name("static"))
    return app


def _gate(hosts: Collection[str] | None) -> Middleware:
    names = {_host_name(host) for host in (*_LOOPBACK_NAMES, *(hosts or ()))}

    @web.middleware
    async def gate(request: web.Request, handler: Handler) -> web.StreamResponse:
        # Another site can point its own name at 127.0.0.1, and its scripts would then count as ours.
        if hosts is not None and _host_name(request.headers.get("Host", "")) not in names:
            return _error(request, 403, "this host name is not allowed; add it with --allow-host NAME")
        try:
            return await handler(request)
        except InlinkError as mistake:
            return _error(request, 400, str(mistake))
        except web.HTTPError as error:
            is_worded = error.text != f"{error.status}: {error.reason}"
            response = _error(request, error.status, str(error.text) if is_worded else error.reason.lower())
            response.headers.extend(("Allow", methods) for methods in error.headers.getall("Allow", ()))
            return response

    return gate


def _host_name(host: str) -> str:
    is_bare_address = host.count(":") > 1 and "[" not in host
    return (host if is_bare_address else _PORT.sub("", host)).strip("[]").lower()


def _error(request: web.Request, status: int, message: str) -> web.Response:
    if request.path.startswith("/api/"):
        return json_response({"error": message}, status)
    return html_response("error.html", status, message=message)
