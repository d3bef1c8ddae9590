"""The ways to ask an index. For a kind of query, each gives a function that asks one, or else None."""

import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

import search
from benchmarks.kinds import Kind
from benchmarks.serve import INLINK, serving
from benchmarks.speed import seconds

Asker = Callable[[Kind], Callable[[str], object] | None]


@contextmanager
def library(index: Path) -> Iterator[Asker]:
    def asker(kind: Kind) -> Callable[[str], object] | None:
        engine, given = (
            search.Engine.open(index),
            dict(kind.options),
        )  # so that no kind warms another's caches
        options: dict[str, Any] = {
            "fold": "all" not in given,
            "sort": given.get("sort", "score"),
            "explain": "explain" in given,
        }
        return {
            "search": partial(engine.search, **options),
            "compare": partial(search.compare, engine),
            "suggest": engine.suggest,
            "show": partial(search.read, engine),
        }.get(kind.call)

    yield asker


@contextmanager
def http(index: Path) -> Iterator[Asker]:
    def get(kind: Kind, query: str) -> None:
        path = {"show": "/api/page", "page": "/"}.get(kind.call, f"/api/{kind.call}")
        parameters = urlencode([("id" if kind.call == "show" else "q", query), *kind.options])
        connection.request("GET", f"{path}?{parameters}")
        reply = connection.getresponse()
        if reply.read() and reply.status != 200:
            raise RuntimeError(f"{path}?{parameters}: HTTP {reply.status}")

    with serving(index) as (address, _), closing(HTTPConnection(address)) as connection:
        yield lambda kind: partial(get, kind)


@contextmanager
def mcp(index: Path) -> Iterator[Asker]:
    def call(tool: str, parameter: str, query: str) -> None:
        if (result := portal.call(client.call_tool, tool, {parameter: query})).is_error:
            raise RuntimeError(f"{tool} {query!r}: {result.content}")

    tools = {"search": partial(call, "search", "query"), "show": partial(call, "read", "id")}
    program, *arguments = *INLINK, "mcp", "--index", str(index)
    server = StdioServerParameters(command=program, args=arguments, env=dict(os.environ))
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:
        yield lambda kind: None if kind.options else tools.get(kind.call)


@contextmanager
def command(index: Path) -> Iterator[Asker]:
    def run(kind: Kind, query: str) -> None:
        flags = [f"--{name}" if value == "true" else f"--{name}={value}" for name, value in kind.options]
        seconds([*INLINK, kind.call, *flags, "--index", index, "--", query])

    yield lambda kind: None if kind.call in ("suggest", "page") else partial(run, kind)
