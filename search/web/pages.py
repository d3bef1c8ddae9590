"""The pages that answer a query: Search, Compare and Why this result."""

from functools import partial

from aiohttp import web

from search.comparison import compare
from search.web import parameters as given
from search.web.responses import html_response
from search.web.snapshots import snapshot_for

routes = web.RouteTableDef()

_HITS_ON_A_PAGE = 10
_DEEPEST_RANK = _HITS_ON_A_PAGE * given.PAGE_NUMBER.most
_COMPLETIONS = 5


@routes.get("/")
async def search(request: web.Request) -> web.Response:
    engine, query, number = snapshot_for(request).engine, given.TYPED(request), given.PAGE_NUMBER(request)
    offset = (number - 1) * _HITS_ON_A_PAGE
    results = engine.search(query, _HITS_ON_A_PAGE, offset=offset, correct=given.CORRECT(request))
    completions = [
        text for text in engine.suggest(query, _COMPLETIONS) if text.lower() != query.lower().strip()
    ]
    last = min(-(-results.total // _HITS_ON_A_PAGE), given.PAGE_NUMBER.most)
    return html_response(
        "search.html",
        index=engine.index,
        query=query,
        results=results,
        completions=completions,
        number=number,
        last=last,
    )


@routes.get("/compare")
async def comparison(request: web.Request) -> web.Response:
    engine, query, pagerank = snapshot_for(request).engine, given.TYPED(request), given.PAGERANK(request)
    compared = compare(engine, query, _HITS_ON_A_PAGE, pagerank, correct=given.CORRECT(request))
    return html_response(
        "compare.html", index=engine.index, query=query, comparison=compared, pagerank=pagerank
    )


@routes.get("/why")
async def why(request: web.Request) -> web.Response:
    snapshot, query = snapshot_for(request), given.QUERY(request)
    engine, page_id = snapshot.engine, snapshot.index.ids[snapshot.page(given.PAGE_ID(request))]
    switches = given.ANCHORS(request), given.PAGERANK(request)
    search = partial(engine.search, query, correct=given.CORRECT(request))
    # By id rather than by rank, so that a shared address outlives a rebuild.
    ids = [hit.id for hit in search(_DEEPEST_RANK, *switches, snippets=False).hits]
    if page_id not in ids:
        raise web.HTTPNotFound(text=f"that page is not among the first {_DEEPEST_RANK:,} results for {query}")
    results = search(1, *switches, offset=ids.index(page_id), explain=True)
    return html_response("why.html", index=engine.index, query=query, results=results, switches=switches)
