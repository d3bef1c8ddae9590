"""The pages that answer a query: Search, Compare and Why this result."""

import re

from aiohttp import web

from indexer.analysis.words import fold
from search.comparison import compare
from search.engine import Engine
from search.web import parameters as given
from search.web.responses import html_response
from search.web.snapshots import snapshot_for

routes = web.RouteTableDef()

_HITS_ON_A_PAGE = 10
_DEEPEST_RANK = _HITS_ON_A_PAGE * given.PAGE_NUMBER.most
_COMPLETIONS = 5
_LAST_WORD = re.compile(r"(?<![^\s])[^\W\d_]{2,}\Z")


@routes.get("/")
async def search(request: web.Request) -> web.Response:
    engine, query, number = snapshot_for(request).engine, given.TYPED(request), given.PAGE_NUMBER(request)
    offset = (number - 1) * _HITS_ON_A_PAGE
    results = engine.search(_finished(engine, query), _HITS_ON_A_PAGE, offset=offset)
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
    compared = compare(engine, _finished(engine, query), _HITS_ON_A_PAGE, pagerank)
    return html_response(
        "compare.html", index=engine.index, query=query, comparison=compared, pagerank=pagerank
    )


@routes.get("/why")
async def why(request: web.Request) -> web.Response:
    snapshot, query = snapshot_for(request), given.QUERY(request)
    engine, page_id = snapshot.engine, snapshot.index.ids[snapshot.page(given.PAGE_ID(request))]
    switches = given.ANCHORS(request), given.PAGERANK(request)
    searched = _finished(engine, query)
    # By id rather than by rank, so that a shared address outlives a rebuild.
    ids = [hit.id for hit in engine.search(searched, _DEEPEST_RANK, *switches, snippets=False).hits]
    if page_id not in ids:
        raise web.HTTPNotFound(text=f"that page is not among the first {_DEEPEST_RANK:,} results for {query}")
    results = engine.search(searched, 1, *switches, offset=ids.index(page_id), explain=True)
    return html_response("why.html", index=engine.index, query=query, results=results, switches=switches)


def _finished(engine: Engine, query: str) -> str:
    """While someone types, an unknown last word is more likely unfinished than misspelt."""
    last, lexicon = _LAST_WORD.search(query), engine.ranker.lexicon
    unfinished = last and not lexicon.knows(fold(last[0])) and lexicon.starting_with(fold(last[0]))
    return f"{query}*" if unfinished else query
