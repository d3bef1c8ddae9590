"""The JSON API. Searches run on the event loop: they take less time than a hand-over to a thread."""

import asyncio

from aiohttp import web

from search.comparison import compare
from search.links import NamedGraph
from search.web import parameters as given
from search.web.openapi import description
from search.web.profiles import profile
from search.web.responses import json_response
from search.web.snapshots import snapshot_for

routes = web.RouteTableDef()


@routes.get("/api/search")
async def search(request: web.Request) -> web.Response:
    results = snapshot_for(request).engine.search(
        given.QUERY(request),
        given.LIMIT(request),
        given.ANCHORS(request),
        given.PAGERANK(request),
        offset=given.OFFSET(request),
        model=given.MODEL(request),
        explain=given.EXPLAIN(request),
        correct=given.CORRECT(request),
    )
    return json_response(results)


@routes.get("/api/suggest")
async def suggest(request: web.Request) -> web.Response:
    query = given.QUERY(request)
    suggestions = snapshot_for(request).engine.suggest(query, given.LIMIT(request))
    return json_response({"query": query, "suggestions": suggestions})


@routes.get("/api/compare")
async def comparison(request: web.Request) -> web.Response:
    engine, query, limit = snapshot_for(request).engine, given.QUERY(request), given.LIMIT(request)
    model, correct = given.MODEL(request), given.CORRECT(request)
    return json_response(compare(engine, query, limit, given.PAGERANK(request), model=model, correct=correct))


@routes.get("/api/page")
async def page(request: web.Request) -> web.Response:
    snapshot = snapshot_for(request)
    number, limit = snapshot.page(given.PAGE_ID(request)), given.LIMIT(request)
    graph = await snapshot.derived(NamedGraph.of_index)
    return await asyncio.to_thread(lambda: json_response(profile(snapshot.index, graph, number, limit)))


@routes.get("/api/openapi.json")
@routes.get("/openapi.json")
async def openapi(request: web.Request) -> web.Response:
    return json_response(description())
