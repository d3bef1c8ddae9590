"""Follows the index folder from one rebuild to the next."""

import asyncio
import os
import time
from collections.abc import Callable, Hashable
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from aiohttp import web

from indexer.format.manifest import MANIFEST
from search.engine import Engine
from search.web.facets import Facets

T = TypeVar("T")


class Snapshot:
    """One build of the index, and whatever has been worked out from it. A request uses one throughout."""

    def __init__(self, engine: Engine) -> None:
        self.engine, self.index = engine, engine.index
        self._derived: dict[Hashable, asyncio.Task[Any]] = {}

    @cached_property
    def facets(self) -> Facets:
        return Facets(self.engine)

    async def derived(self, work: Callable[..., T], *arguments: Hashable) -> T:
        """The result of some slow work on the index. It is done once, in a thread, while searches go on."""
        key = work, arguments
        if key not in self._derived:
            self._derived[key] = asyncio.create_task(asyncio.to_thread(work, self.index, *arguments))
        result: T = await asyncio.shield(self._derived[key])
        return result

    def page(self, page_id: str) -> int:
        pages = self.index.pages_with_id(page_id)
        if len(pages) != 1:
            choices = " or ".join(self.index.ids[page] for page in pages)
            raise web.HTTPNotFound(text=f"the index has no page {page_id}" + f"; try {choices}" * bool(pages))
        return pages[0]


class Newest:
    """Holds the only lasting reference to an engine, so that an old index's memory and files are let go."""

    def __init__(self, index: Path) -> None:
        self._snapshot = Snapshot(Engine.open(index))
        self._manifest = os.fspath(self._snapshot.index.folder / MANIFEST)
        self._seen: tuple[int, ...] = ()

    def snapshot(self) -> Snapshot:
        try:
            status = os.stat(self._manifest)
        except OSError:  # the folder is being replaced, and the open files still serve
            return self._snapshot
        # The second is part of it so that an index which failed to open is tried again.
        seen = status.st_ino, status.st_mtime_ns, int(time.monotonic())
        if seen != self._seen:
            self._seen, engine = seen, self._snapshot.engine.refreshed()
            if engine is not self._snapshot.engine:
                self._snapshot = Snapshot(engine)
        return self._snapshot


NEWEST = web.AppKey("newest", Newest)


def snapshot_for(request: web.Request) -> Snapshot:
    return request.app[NEWEST].snapshot()
