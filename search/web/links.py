"""The Links page: the whole graph, or one page's place in it. Its work is done in threads."""

import asyncio
from collections import defaultdict
from functools import partial
from typing import Any

from aiohttp import web

from indexer.read.index import Index
from search.links import (
    NamedGraph,
    around_query,
    hubs_and_authorities,
    in_degree_distribution,
    neighbourhood,
    top_pages,
    whole_graph,
)
from search.web import parameters as given
from search.web.responses import html_response
from search.web.snapshots import snapshot_for

routes = web.RouteTableDef()

_LISTED = 10
_NEIGHBOURS_LISTED = 50
_BROKEN_LISTED = 25


@routes.get("/links")
async def links(request: web.Request) -> web.Response:
    snapshot, query = snapshot_for(request), given.TYPED(request)
    graph = await snapshot.derived(NamedGraph.of_index)
    respond = partial(html_response, request, index=snapshot.index)
    if given.PAGE_ID.name in request.query:
        page = snapshot.page(given.PAGE_ID(request))
        return respond(
            "neighbours.html", page=await asyncio.to_thread(neighbourhood, graph, page, _NEIGHBOURS_LISTED)
        )
    overview = await snapshot.derived(_overview)
    if query.strip():
        correct = given.CORRECT(request)
        around = await asyncio.to_thread(around_query, graph, snapshot.engine, query, correct=correct)
        overview = overview | {"hits": await asyncio.to_thread(hubs_and_authorities, around, _LISTED)}
    return respond("links.html", graph=graph, **overview)


def _overview(index: Index) -> dict[str, Any]:
    graph, broken = NamedGraph.of_index(index), index.broken_links()
    sources = defaultdict(list)
    for page, target in broken:
        sources[target].append(page)
    return {
        "top": top_pages(graph, _LISTED),
        "hits": hubs_and_authorities(whole_graph(graph), _LISTED),
        "degrees": in_degree_distribution(graph),
        "broken_count": len(broken),
        "missing_count": len(sources),
        "missing": sorted(sources.items(), key=lambda item: -len(item[1]))[:_BROKEN_LISTED],
    }
