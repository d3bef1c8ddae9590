"""Opens a hit: a mirror's own file in a sandbox, or the text that the index stores."""

import asyncio

from aiohttp import web

from search.web import parameters as given
from search.web.addresses import MIRROR
from search.web.mirror import Mirror
from search.web.profiles import stored_sections
from search.web.responses import html_response
from search.web.snapshots import snapshot_for

routes = web.RouteTableDef()

# Without allow-same-origin a page belongs to no origin, so its scripts can read nothing that is served here.
_SANDBOX = (
    "sandbox allow-scripts allow-popups allow-downloads; "
    "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; connect-src 'none'; form-action 'none'"
)
_HEADERS = {
    "Cache-Control": "no-cache",
    "Content-Disposition": "inline",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


@routes.get(MIRROR + "{path:(?s:.*)}")
async def mirrored(request: web.Request) -> web.Response:
    snapshot = snapshot_for(request)
    mirror = await snapshot.derived(Mirror)
    wanted = request.rel_url.raw_path_qs.removeprefix(MIRROR)
    found = await asyncio.to_thread(mirror.answer, wanted)
    if found is None:
        raise web.HTTPNotFound(text="only indexed pages, and the styles and images they use, are served")
    if isinstance(found, str):
        raise web.HTTPFound(found)
    headers = {**_HEADERS, "Content-Type": found.content_type}
    if found.content_type != "application/pdf":  # browsers show one apart from the site, but not in a sandbox
        headers["Content-Security-Policy"] = _SANDBOX
    if found.content_type.startswith("font/"):  # a page without an origin gets no font otherwise
        headers["Access-Control-Allow-Origin"] = "*"
    return web.Response(body=found.body, headers=headers)


@routes.get("/text")
async def stored_text(request: web.Request) -> web.Response:
    snapshot = snapshot_for(request)
    index, page = snapshot.index, snapshot.page(given.PAGE_ID(request))

    def render() -> web.Response:  # a page may have megabytes of text
        return html_response("text.html", index=index, page=page, sections=stored_sections(index, page))

    return await asyncio.to_thread(render)
