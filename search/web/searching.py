"""The search page, and the description by which a browser adopts it."""

from functools import partial

from aiohttp import web

from search.web import parameters as given
from search.web.lanes import in_its_lane
from search.web.paging import Paging
from search.web.responses import TEMPLATES, html_response, json_response
from search.web.snapshots import snapshot_for

routes = web.RouteTableDef()

HITS_ON_A_PAGE = 10
DEEPEST_RANK = 1000
_COMPLETIONS = 5


@routes.get("/")
@in_its_lane
def search(request: web.Request) -> web.Response:
    snapshot, query = snapshot_for(request), given.TYPED(request)
    engine, correct, fold = snapshot.engine, given.CORRECT(request), not given.ALL(request)
    semantic = given.SEMANTIC(request)
    search = partial(
        engine.search,
        query,
        correct=correct,
        fold=fold,
        sort=given.SORT(request),
        semantic=semantic,
    )
    wanted = Paging.of(given.PAGE_NUMBER(request), DEEPEST_RANK, HITS_ON_A_PAGE)
    results = search(HITS_ON_A_PAGE, offset=wanted.start)
    count = min(results.total, DEEPEST_RANK)
    if count and not results.hits:  # beyond the end, which an estimated total does not tell
        count = len(search(DEEPEST_RANK, snippets=False).hits)
        wanted = Paging.of(wanted.number, count, HITS_ON_A_PAGE)
        results = search(HITS_ON_A_PAGE, offset=wanted.start)
    typed = query.lower().strip()
    return html_response(
        request,
        "search.html",
        index=engine.index,
        results=results,
        facets=snapshot.facets.of(query, correct, fold, semantic),
        listing=given.repeated(request, given.LISTING),
        completions=[text for text in engine.suggest(query, _COMPLETIONS) if text.lower() != typed],
        paging=Paging.of(wanted.number, count, HITS_ON_A_PAGE),
    )


@routes.get("/opensearch.xml")
async def opensearch(request: web.Request) -> web.Response:
    """Its addresses must be whole, so it believes what a proxy says of the one that the browser used."""
    scheme, host = (
        request.headers.get(f"X-Forwarded-{name}", own).partition(",")[0].strip()
        for name, own in (("Proto", request.scheme), ("Host", request.host))
    )
    text = request.app[TEMPLATES].get_template("opensearch.xml").render(scheme=scheme, host=host)
    headers = {"Cache-Control": "private"}
    return web.Response(text=text, content_type="application/opensearchdescription+xml", headers=headers)


@routes.get("/opensearch.json")
@in_its_lane
def opensearch_suggestions(request: web.Request) -> web.Response:
    query = given.QUERY(request)
    return json_response([query, snapshot_for(request).engine.suggest(query, _COMPLETIONS)])
