"""The Links page: the whole graph, or one page's place in it. Its work is done in threads."""

import asyncio
from collections import defaultdict
from functools import partial
from typing import Any

from aiohttp import web

from indexer.reader import Index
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
from search.web.editions import edition_for
from search.web.responses import html_response

routes = web.RouteTableDef()

_LISTED = 10
_NEIGHBOURS_LISTED = 50
_BROKEN_LISTED = 25


@routes.get("/links")
async def links(request: web.Request) -> web.Response:
    edition, query = edition_for(request), given.TYPED(request)
    graph = await edition.derived(NamedGraph.of_index)
    respond = partial(html_response, index=edition.index, query=query)
    if given.PAGE_ID.name in request.query:
        page = edition.page(given.PAGE_ID(request))
        return respond(
            "neighbours.html", page=await asyncio.to_thread(neighbourhood, graph, page, _NEIGHBOURS_LISTED)
        )
    overview = await edition.derived(_overview)
    if query.strip():
        around = await asyncio.to_thread(around_query, graph, edition.engine, query)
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
