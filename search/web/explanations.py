"""The pages that explain a ranking: Compare, and Why this result."""

from functools import partial
from typing import Any

from aiohttp import web

from search.comparison import CONTRASTS, compare, contrasts_of
from search.query.parser import parse
from search.web import parameters as given
from search.web.lanes import in_its_lane
from search.web.reasons import reasons
from search.web.responses import html_response
from search.web.searching import DEEPEST_RANK, HITS_ON_A_PAGE
from search.web.snapshots import snapshot_for

routes = web.RouteTableDef()


@routes.get("/compare")
@in_its_lane
def comparison(request: web.Request) -> web.Response:
    engine, query, without = snapshot_for(request).engine, given.TYPED(request), given.WITHOUT(request)
    pagerank, correct = given.PAGERANK(request) or without == "pagerank", given.CORRECT(request)
    semantic = given.SEMANTIC(request) or without == "semantic"
    return html_response(
        request,
        "compare.html",
        index=engine.index,
        comparison=compare(
            engine, query, HITS_ON_A_PAGE, pagerank, without=without, correct=correct, semantic=semantic
        ),
        contrasts=contrasts_of(engine),
        has_exclusion=any(clause.excludes and clause.words for clause in parse(query).clauses),
    )


@routes.get("/why")
@in_its_lane
def why(request: web.Request) -> web.Response:
    snapshot, query = snapshot_for(request), given.QUERY(request)
    engine, page_id = snapshot.engine, snapshot.index.ids[snapshot.page(given.PAGE_ID(request))]
    switches: dict[str, Any] = {
        "anchors": given.ANCHORS(request),
        "pagerank": given.PAGERANK(request),
        "semantic": given.SEMANTIC(request),
    }
    search = partial(
        engine.search, query, correct=given.CORRECT(request), fold=not given.ALL(request), **switches
    )
    # By id rather than by rank, so that a shared address outlives a rebuild.
    ids = [hit.id for hit in search(limit=DEEPEST_RANK, snippets=False).hits]
    if page_id not in ids:
        raise web.HTTPNotFound(text=f"that page is not among the first {DEEPEST_RANK:,} results for {query}")
    results = search(limit=1, offset=ids.index(page_id), explain=True)
    [explanation] = filter(None, (hit.explanation for hit in results.hits))
    lacking = [CONTRASTS[name] for name, is_on in switches.items() if not is_on]
    return html_response(
        request,
        "why.html",
        index=engine.index,
        results=results,
        reasons=reasons(explanation.parts),
        lacking=lacking,
    )
