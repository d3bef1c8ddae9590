"""The Links page: the whole graph, one page's place in it, or all of one list. It works in threads."""

import asyncio
from collections.abc import Sequence
from typing import Any

from aiohttp import web

from indexer.read.index import Index
from search.links import (
    BrokenLink,
    HubsAndAuthorities,
    NamedGraph,
    Neighbourhood,
    around_query,
    broken_links,
    by_target,
    hubs_and_authorities,
    in_degree_distribution,
    neighbourhood,
    top_pages,
    whole_graph,
)
from search.web import parameters as given
from search.web.paging import Paging
from search.web.responses import html_response
from search.web.snapshots import Snapshot, snapshot_for

routes = web.RouteTableDef()

_LISTED = 10
_NEIGHBOURS_LISTED = 25
_ROWS_ON_A_PAGE = 50
_SUBJECT = given.PAGE_ID, given.LINK_TEXT, given.TARGET  # what a list may be about


@routes.get("/links")
async def links(request: web.Request) -> web.Response:
    snapshot = snapshot_for(request)
    view = _View(request, snapshot, await snapshot.derived(NamedGraph.of_index))
    if name := given.LIST(request):
        wanted = max(given.PAGE_NUMBER(request), 1)
        rows = await view.first(name, (wanted + 2) * _ROWS_ON_A_PAGE)  # as far as the pager looks
        paging = Paging.of(wanted, len(rows), _ROWS_ON_A_PAGE)
        rows, subject = rows[paging.start : paging.stop], given.repeated(request, _SUBJECT)
        return view.respond("list.html", name=name, rows=rows, paging=paging, subject=subject)
    if given.PAGE_ID.name in request.query:
        return view.respond("neighbours.html", page=await view.neighbours(_NEIGHBOURS_LISTED))
    overview = await snapshot.derived(_overview)
    if given.TYPED(request).strip():
        overview = overview | {"hits": await view.hits(_LISTED + 1)}
    return view.respond("links.html", listed=_LISTED, broken=await snapshot.derived(_broken), **overview)


class _View:
    """The graph as one request asks for it."""

    def __init__(self, request: web.Request, snapshot: Snapshot, graph: NamedGraph) -> None:
        self._request, self._snapshot, self._graph = request, snapshot, graph

    def respond(self, template: str, **values: Any) -> web.Response:
        return html_response(self._request, template, index=self._snapshot.index, graph=self._graph, **values)

    async def first(self, name: str, limit: int) -> Sequence[object]:
        """The beginning of one of `given.LIST`'s lists."""
        if name == "pagerank":
            return await asyncio.to_thread(top_pages, self._graph, limit)
        if name in ("authorities", "hubs"):
            hits = await self.hits(limit)
            return hits.hubs if name == "hubs" else hits.authorities
        if name == "broken":
            broken, target = await self._snapshot.derived(_broken), given.TARGET(self._request)
            return broken.get(target, []) if target else list(broken.values())
        page = await self.neighbours(limit)
        return page.anchors if name == "names" else page.linked_from if name == "from" else page.links_to

    async def neighbours(self, limit: int) -> Neighbourhood:
        page, text = self._snapshot.page(given.PAGE_ID(self._request)), given.LINK_TEXT(self._request)
        return await asyncio.to_thread(neighbourhood, self._graph, page, limit, text)

    async def hits(self, limit: int) -> HubsAndAuthorities:
        query, correct = given.TYPED(self._request), given.CORRECT(self._request)

        def work() -> HubsAndAuthorities:
            if query.strip():
                return hubs_and_authorities(
                    around_query(self._graph, self._snapshot.engine, query, correct=correct), limit
                )
            return hubs_and_authorities(whole_graph(self._graph), limit)

        return await asyncio.to_thread(work)


def _overview(index: Index) -> dict[str, Any]:
    """The lists have one more than is shown, which tells whether they go on."""
    graph = NamedGraph.of_index(index)
    return {
        "top": top_pages(graph, _LISTED + 1),
        "hits": hubs_and_authorities(whole_graph(graph), _LISTED + 1),
        "degrees": in_degree_distribution(graph),
    }


def _broken(index: Index) -> dict[str, list[BrokenLink]]:
    return by_target(broken_links(index))
