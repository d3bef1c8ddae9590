"""The pages that explain a ranking: Compare, and Why this result."""

from functools import partial

from aiohttp import web

from search.comparison import compare
from search.web import parameters as given
from search.web.lanes import in_its_lane
from search.web.responses import html_response
from search.web.searching import DEEPEST_RANK, HITS_ON_A_PAGE
from search.web.snapshots import snapshot_for

routes = web.RouteTableDef()


@routes.get("/compare")
@in_its_lane
def comparison(request: web.Request) -> web.Response:
    engine, query, pagerank = snapshot_for(request).engine, given.TYPED(request), given.PAGERANK(request)
    compared = compare(engine, query, HITS_ON_A_PAGE, pagerank, correct=given.CORRECT(request))
    return html_response(request, "compare.html", index=engine.index, comparison=compared, pagerank=pagerank)


@routes.get("/why")
@in_its_lane
def why(request: web.Request) -> web.Response:
    snapshot, query = snapshot_for(request), given.QUERY(request)
    engine, page_id = snapshot.engine, snapshot.index.ids[snapshot.page(given.PAGE_ID(request))]
    switches = given.ANCHORS(request), given.PAGERANK(request)
    search = partial(engine.search, query, correct=given.CORRECT(request))
    # By id rather than by rank, so that a shared address outlives a rebuild.
    ids = [hit.id for hit in search(DEEPEST_RANK, *switches, snippets=False).hits]
    if page_id not in ids:
        raise web.HTTPNotFound(text=f"that page is not among the first {DEEPEST_RANK:,} results for {query}")
    results = search(1, *switches, offset=ids.index(page_id), explain=True)
    return html_response(request, "why.html", index=engine.index, results=results, switches=switches)
