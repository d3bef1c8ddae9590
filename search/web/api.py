"""The JSON API."""

import asyncio

from aiohttp import web

from crawler.base.errors import InlinkError
from search.comparison import compare
from search.inventory import Inventory, list_sources
from search.links import NamedGraph
from search.links.broken import BrokenLinks, broken_links
from search.results import Hit, Other
from search.web import parameters as given
from search.web.addresses import ADDRESSES, WEB
from search.web.instant import instant
from search.web.lanes import in_its_lane
from search.web.openapi import description
from search.web.profiles import profile
from search.web.responses import json_response
from search.web.settings import SETTINGS
from search.web.snapshots import snapshot_for

search_routes, analysis_routes = web.RouteTableDef(), web.RouteTableDef()


@search_routes.get("/api/search")
@in_its_lane
def search(request: web.Request) -> web.Response:
    engine, explain, public = (
        snapshot_for(request).engine,
        given.EXPLAIN(request),
        request.app[SETTINGS].public,
    )
    if explain and public:
        raise InlinkError("this server gives no explanations; leave out explain")
    results = engine.search(
        given.QUERY(request),
        given.LIMIT(request),
        given.ANCHORS(request),
        given.PAGERANK(request),
        offset=given.OFFSET(request),
        model=given.MODEL(request),
        explain=explain,
        fold=not given.ALL(request),
        sort=given.SORT(request),
        correct=given.CORRECT(request),
        semantic=given.SEMANTIC(request),
    )
    if public:  # a file's URL is a path of this disk, and a warning may name one
        results.warning = None
        pages: list[Hit | Other] = [*results.hits, *(other for hit in results.hits for other in hit.others)]
        for page in pages:
            if not page.url.startswith(WEB):
                page.url = request.app[ADDRESSES].of_page(engine.index, page.id, page.url)
    return json_response(results)


@search_routes.get("/api/instant")
@in_its_lane
def instant_results(request: web.Request) -> web.Response:
    engine = snapshot_for(request).engine
    results = engine.search(
        given.QUERY(request),
        given.LIMIT(request),
        correct=given.CORRECT(request),
        semantic=given.SEMANTIC(request),
    )
    return json_response(instant(engine.index, results, request.app[SETTINGS].base_path))


@search_routes.get("/api/suggest")
@in_its_lane
def suggest(request: web.Request) -> web.Response:
    query = given.QUERY(request)
    suggestions = snapshot_for(request).engine.suggest(query, given.LIMIT(request))
    return json_response({"query": query, "suggestions": suggestions})


@analysis_routes.get("/api/compare")
@in_its_lane
def comparison(request: web.Request) -> web.Response:
    compared = compare(
        snapshot_for(request).engine,
        given.QUERY(request),
        given.LIMIT(request),
        given.PAGERANK(request),
        without=given.WITHOUT(request),
        model=given.MODEL(request),
        correct=given.CORRECT(request),
        semantic=given.SEMANTIC(request),
    )
    return json_response(compared)


@analysis_routes.get("/api/sources")
async def sources(request: web.Request) -> web.Response:
    return json_response(Inventory(list_sources(snapshot_for(request).index)))


@analysis_routes.get("/api/broken")
async def broken(request: web.Request) -> web.Response:
    offset, limit = given.PLACE(request), given.LIMIT(request)
    links = await snapshot_for(request).derived(broken_links)
    return json_response(BrokenLinks(len(links), links[offset : offset + limit]))


@analysis_routes.get("/api/page")
async def page(request: web.Request) -> web.Response:
    snapshot = snapshot_for(request)
    number, limit = snapshot.page(given.PAGE_ID(request)), given.LIMIT(request)
    graph = await snapshot.derived(NamedGraph.of_index)
    fragment, addresses = given.SECTION(request), request.app[ADDRESSES]
    found = await asyncio.to_thread(profile, snapshot.index, graph, number, fragment, limit, addresses)
    return await asyncio.to_thread(json_response, found)


@search_routes.get("/api/openapi.json")
@search_routes.get("/openapi.json")
async def openapi(request: web.Request) -> web.Response:
    return json_response(description(request.app[SETTINGS].base_path, request.app[SETTINGS].public))
