"""`inlink serve` under load, against the library in one process.

    python -m benchmarks.serve SITE_FOLDER [--seconds 30] [--clients 32]

Three runs on the same queries: the library, the server, and the server while its index is built anew.
The clients run on the same machine. The site's folder is only read.
"""

import argparse
import asyncio
import itertools
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import aiohttp
import numpy as np
import psutil

from benchmarks.queries import random_queries
from benchmarks.tables import print_table
from search import Engine

INLINK = [sys.executable, "-m", "search"]
QUERIES = 3000
_AFTER_REBUILD = 5  # seconds that the clients go on for, if the rebuild outlasts their time


@dataclass
class Run:
    seconds: float = 0
    latencies: list[float] = field(default_factory=list)
    failures: int = 0
    memory: list[int] = field(default_factory=list)  # the server's, once a second

    @property
    def throughput(self) -> float:
        return len(self.latencies) / self.seconds

    def row(self, name: str) -> tuple[object, ...]:
        median, p99 = np.percentile(self.latencies, [50, 99]) * 1000
        sizes = [self.memory[0], max(self.memory), self.memory[-1]] if self.memory else []
        memory = " / ".join(f"{size / 2**20:.0f}" for size in sizes)
        return name, f"{self.throughput:,.0f}", f"{median:.1f}", f"{p99:.1f}", self.failures, memory


def crawl(site: Path, index: Path, *options: str) -> None:
    subprocess.run([*INLINK, "crawl", site, "--index", index, *options], check=True, capture_output=True)


@contextmanager
def serving(index: Path) -> Iterator[tuple[str, psutil.Process]]:
    """The server's host and port, and its process."""
    command = [*INLINK, "serve", "--index", str(index), "--port", "0"]
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            [host] = re.findall(r"http://(\S+)/", process.stderr.readline())
            yield host, process
        finally:
            process.terminate()


def library_run(engine: Engine, queries: Iterator[str], seconds: float) -> Run:
    run = Run()
    while run.seconds < seconds:
        started = time.perf_counter()
        engine.search(next(queries))
        run.latencies.append(time.perf_counter() - started)
        run.seconds += run.latencies[-1]
    return run


async def server_run(
    address: str, server: psutil.Process, queries: Iterator[str], clients: int, until: asyncio.Task[None]
) -> Run:
    run, began = Run(), time.perf_counter()

    async def client() -> None:
        async with aiohttp.ClientSession(address, timeout=aiohttp.ClientTimeout(10)) as session:
            while not until.done():
                started = time.perf_counter()
                try:
                    async with session.get("/api/search", params={"q": next(queries)}) as response:
                        await response.read()
                        run.failures += response.status != 200
                except (aiohttp.ClientError, TimeoutError):
                    run.failures += 1
                run.latencies.append(time.perf_counter() - started)

    async def watch_memory() -> None:
        while not until.done():
            run.memory.append(server.memory_info().rss)
            await asyncio.wait([until], timeout=1)

    await asyncio.gather(until, watch_memory(), *(client() for _ in range(clients)))
    run.seconds = time.perf_counter() - began
    return run


async def rebuild_within(seconds: float, site: Path, index: Path) -> None:
    """Another setting makes it another index, which the server has to switch to."""
    end = time.perf_counter() + seconds
    await asyncio.sleep(seconds / 10)
    await asyncio.to_thread(crawl, site, index, "--replace", "--teleport", "0.2")
    await asyncio.sleep(max(end - time.perf_counter(), _AFTER_REBUILD))


async def measure(site: Path, index: Path, seconds: float, clients: int) -> None:
    crawl(site, index)
    engine = Engine.open(index)
    queries = itertools.cycle(random_queries(engine.index, QUERIES, 0))
    library_run(engine, queries, seconds / 6)  # to warm up
    library = library_run(engine, queries, seconds / 3)
    with serving(index) as (host, server):
        address = f"http://{host}/"
        plans = asyncio.sleep(seconds / 6), asyncio.sleep(seconds), rebuild_within(seconds, site, index)
        _, steady, across = [
            await server_run(address, server, queries, clients, asyncio.create_task(plan)) for plan in plans
        ]
        async with aiohttp.request("GET", f"{address}api/search", params={"q": "the"}) as response:
            served = [hit["score"] for hit in (await response.json())["hits"]]
    print(f"{engine.index.size:,} pages, {clients} clients\n")
    print_table(
        ("Run", "Searches/s", "Median ms", "p99 ms", "Failed", "Resident MB: first / most / last"),
        [library.row("library"), steady.row("server"), across.row("server, across a rebuild")],
    )
    print(f"The server has {steady.throughput / library.throughput:.0%} of the library's throughput.")
    switched = served == [hit.score for hit in Engine.open(index).search("the").hits]
    print(f"The last run took {across.seconds:.0f} s, and ended on the {'new' if switched else 'OLD'} index.")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("site", type=Path, metavar="SITE_FOLDER")
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--clients", type=int, default=32)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(measure(options.site, Path(folder) / "index", options.seconds, options.clients))


if __name__ == "__main__":
    main()
