"""Keeps a costly search from holding up the others.

An ordinary search takes less time than a hand-over to a thread, so it runs on the event loop. The limits on a
query and its parameters bound every other, but that can still be a thousand times as much. Those take turns
in one thread, so that any number of them leave the loop free.
"""

import asyncio
import re
from collections.abc import Callable
from functools import wraps

from aiohttp import web
from aiohttp.typedefs import Handler

from search.web import parameters as given

MOST_WAITING = 256
_FEW_WORDS, _FEW_HITS, _FEW_PAGES = 10, 20, 10
_WORD = re.compile(r"[A-Za-z0-9\u00c0-\u07ff]+|\S")  # in other scripts, each character may be a term


class SlowLane:
    def __init__(self) -> None:
        self._turn, self._waiting = asyncio.Lock(), 0

    async def run(self, answer: Callable[[web.Request], web.Response], request: web.Request) -> web.Response:
        if self._waiting >= MOST_WAITING:
            raise web.HTTPTooManyRequests(text="too many costly searches are waiting; try again in a moment")
        self._waiting += 1
        try:
            async with self._turn:
                return await asyncio.to_thread(answer, request)
        finally:
            self._waiting -= 1


SLOW_LANE = web.AppKey("slow lane", SlowLane)


def in_its_lane(answer: Callable[[web.Request], web.Response]) -> Handler:
    @wraps(answer)
    async def handler(request: web.Request) -> web.Response:
        return await request.app[SLOW_LANE].run(answer, request) if _is_costly(request) else answer(request)

    return handler


def _is_costly(request: web.Request) -> bool:
    query = given.TYPED(request)
    return (
        "*" in query
        or len(_WORD.findall(query)) > _FEW_WORDS
        or given.LIMIT(request) > _FEW_HITS
        or given.OFFSET(request) > _FEW_PAGES * _FEW_HITS
        or given.PAGE_NUMBER(request) > _FEW_PAGES
        or given.EXPLAIN(request)
        or given.PAGE_ID.name in request.query  # whose rank is looked for, far down
    )
