"""No request stalls the server for the others."""

import asyncio
import threading

import pytest
from aiohttp.test_utils import TestClient, TestServer
from waiting import PATIENCE

from search.engine import Engine
from search.web import lanes
from search.web.app import make_app
from search.web.settings import Settings


@pytest.mark.parametrize(
    "costly",
    [
        "/api/search?q=slow" + "+word" * 63,
        "/api/search?q=slow&offset=10000",
        "/api/instant?q=slow*",
        "/api/compare?q=slow&limit=100",
        "/?q=slow" + "灯台" * 30,
        "/why?q=slow&id=index.html",
    ],
    ids=["words", "offset", "prefix", "hits", "characters", "why"],
)
def test_ordinary_searches_pass_costly_ones_and_too_many_are_refused(demo_index, monkeypatch, costly):
    released, search = threading.Event(), Engine.search

    def held_up(engine, query, *arguments, **options):
        assert not query.startswith("slow") or released.wait(PATIENCE)
        return search(engine, "ferry", *arguments, **options)

    async def scene():
        async with TestClient(TestServer(make_app(demo_index, Settings()), host="127.0.0.1")) as client:
            waiting = [asyncio.ensure_future(client.get(costly)) for _ in range(4)]
            assert (await next(asyncio.as_completed(waiting))).status == 429
            assert (await client.get("/api/search?q=ferry")).status == 200
            released.set()
            assert sum(answer.status in (200, 404) for answer in await asyncio.gather(*waiting)) == 3

    monkeypatch.setattr(Engine, "search", held_up)
    monkeypatch.setattr(lanes, "MOST_WAITING", 3)
    asyncio.run(scene())
