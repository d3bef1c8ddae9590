"""Opens a hit: a mirror's own file in a sandbox, or the text that the index stores."""

import asyncio

from aiohttp import web
from yarl import URL

from search.reading.pages import sections_of
from search.web import parameters as given
from search.web.addresses import ADDRESSES, MIRROR
from search.web.mirror import Mirror, Redirect, Refusal
from search.web.responses import html_response
from search.web.snapshots import snapshot_for

routes = web.RouteTableDef()


@routes.get(MIRROR + "{path:(?s:.*)}")
async def mirrored(request: web.Request) -> web.Response:
    addresses = request.app[ADDRESSES]
    mirror = await snapshot_for(request).derived(Mirror, addresses)
    found = await asyncio.to_thread(mirror.answer, addresses.below(MIRROR, request) or "")
    if isinstance(found, Refusal):
        raise web.HTTPNotFound(text=found.reason)
    if isinstance(found, Redirect):
        raise web.HTTPFound(URL(found.address, encoded=True))
    return web.Response(body=found.body, headers=found.headers)


@routes.get("/text")
async def stored_text(request: web.Request) -> web.Response:
    snapshot = snapshot_for(request)
    index, page = snapshot.index, snapshot.page(given.PAGE_ID(request))

    def render() -> web.Response:  # a page may have megabytes of text
        return html_response(request, "text.html", index=index, page=page, sections=sections_of(index, page))

    return await asyncio.to_thread(render)
