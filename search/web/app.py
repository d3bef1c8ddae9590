"""The routes, and what every request passes through: its host and origin, and the wording of errors."""

import re
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from crawler.base.errors import InlinkError
from search.web import api, explanations, links, originals, searching
from search.web.addresses import ADDRESSES, Addresses
from search.web.lanes import SLOW_LANE, SlowLane
from search.web.responses import TEMPLATES, html_response, json_response, templates_for
from search.web.settings import ANY_ORIGIN, SETTINGS, Settings
from search.web.snapshots import NEWEST, Newest

_SEARCH = searching.routes, originals.routes, api.search_routes
_ANALYSIS = explanations.routes, links.routes, api.analysis_routes
_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
_PORT = re.compile(r":\d*$")


def make_app(index: Path, settings: Settings) -> web.Application:
    app = web.Application(
        middlewares=[_gate(settings), *([_share] if settings.origins else []), _word_errors]
    )
    app[NEWEST], app[SETTINGS], app[SLOW_LANE] = Newest(index), settings, SlowLane()
    app[ADDRESSES] = Addresses(settings.base_path, prefers_site=settings.public)
    app[TEMPLATES] = templates_for(app[ADDRESSES], settings.public)
    tables = _SEARCH if settings.public else _SEARCH + _ANALYSIS
    routes = [route for table in tables for route in table if isinstance(route, web.RouteDef)]
    for prefix in dict.fromkeys([settings.base_path, ""]):  # some proxies take the base path off
        app.add_routes(web.get(prefix + route.path, route.handler) for route in routes)
        app.router.add_static(f"{prefix}/static", Path(__file__).with_name("static"))
    if settings.base_path:
        app.router.add_get(settings.base_path, searching.search)
    return app


def _gate(settings: Settings) -> Middleware:
    names = {_host_name(host) for host in (*_LOOPBACK_NAMES, *(settings.hosts or ()))}

    @web.middleware
    async def gate(request: web.Request, handler: Handler) -> web.StreamResponse:
        # Another site can point its own name at 127.0.0.1, and its scripts would then count as ours.
        if settings.hosts is not None and _host_name(request.headers.get("Host", "")) not in names:
            return _error(request, 403, "this host name is not allowed; add it with --allow-host NAME")
        return await handler(request)

    return gate


def _host_name(host: str) -> str:
    is_bare_address = host.count(":") > 1 and "[" not in host
    return (host if is_bare_address else _PORT.sub("", host)).strip("[]").lower()


@web.middleware
async def _share(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Lets pages of the allowed origins read the API's answers, and nothing else."""
    if not _is_for_api(request):
        return await handler(request)
    response = web.Response(status=204) if request.method == "OPTIONS" else await handler(request)
    origin, allowed = request.headers.get("Origin"), request.app[SETTINGS].origins
    response.headers["Vary"] = "Origin"
    if origin and (origin in allowed or ANY_ORIGIN in allowed):
        response.headers.update({"Access-Control-Allow-Origin": origin, "Access-Control-Allow-Headers": "*"})
    return response


@web.middleware
async def _word_errors(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except InlinkError as mistake:
        return _error(request, 400, str(mistake))
    except web.HTTPError as error:
        is_worded = error.text != f"{error.status}: {error.reason}"
        response = _error(request, error.status, str(error.text) if is_worded else error.reason.lower())
        response.headers.extend(("Allow", methods) for methods in error.headers.getall("Allow", ()))
        return response


def _is_for_api(request: web.Request) -> bool:
    return request.app[ADDRESSES].below("/api/", request) is not None


def _error(request: web.Request, status: int, message: str) -> web.Response:
    if _is_for_api(request):
        return json_response({"error": message}, status)
    return html_response(request, "error.html", status, message=message)
