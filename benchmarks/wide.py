"""Every kind of query through every interface, and builds of odd shapes at two sizes.

python -m benchmarks.wide [SITE...]
"""

import http.client
import random
import re
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from urllib.parse import urlencode

import search
from benchmarks.generate import generate
from benchmarks.queries import plain_text, random_queries
from benchmarks.sites import WORK, fetch
from benchmarks.speed import INLINK, latencies, seconds
from indexer.read.index import Index
from search.cli.terminal import table

QUERIES = 200
COMMANDS = 7  # of those, through the command


def _kinds(index: Index) -> dict[str, list[str]]:
    """Queries by kind. Those for explain, compare and completion are told apart by how they are asked."""
    chance = random.Random(1)
    texts = [plain_text(index, chance.randrange(index.size))[1] for _ in range(10 * QUERIES)]
    pages = [words for text in texts if len(words := re.findall("[a-z]+", text.lower())) > 30][:QUERIES]
    long = [max(chance.sample(words, 4), key=len) for words in pages]
    plain = random_queries(index, 3 * QUERIES)
    kinds = {
        "plain": plain[0::3],
        "phrase": [f'"{" ".join(words[(at := chance.randrange(28)) : at + 3])}"' for words in pages],
        "signs": ["+{} {} -{}".format(*chance.sample(words, 3)) for words in pages],
        "path:": [
            f"{words[9]} path:{index.ids[chance.randrange(index.size)].partition('/')[0]}" for words in pages
        ],
        "prefix": [f"{word[:3]}*" for word in long],
        "typo": [f"{word[:3]}q{word[3:]}" for word in long],
        "30 words": [" ".join(chance.sample(words, 30)) for words in pages],
        "Chinese": [
            chance.choice(runs) for text in texts if (runs := re.findall("[\u4e00-\u9fff]{2,5}", text))
        ][:QUERIES],
        "explain": plain[1::3],
        "compare": plain[2::3],
        "completion": [word[: chance.randint(1, 5)] for word in long],
    }
    return {kind: queries for kind, queries in kinds.items() if len(queries) > 20}


@contextmanager
def _server(index: Path) -> Iterator[http.client.HTTPConnection]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [INLINK, "serve", "--index", str(index), "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as server:
        try:
            assert server.stdout
            server.stdout.readline()  # it says where it listens
            yield http.client.HTTPConnection("127.0.0.1", port, timeout=60)
        finally:
            server.terminate()


def _get(connection: http.client.HTTPConnection, kind: str, query: str) -> None:
    path = {"compare": "compare", "completion": "suggest"}.get(kind, "search")
    connection.request(
        "GET", f"/api/{path}?{urlencode({'q': query} | ({'explain': 'true'} if kind == 'explain' else {}))}"
    )
    reply = connection.getresponse()
    if reply.read() and reply.status != 200:
        raise RuntimeError(f"{kind} {query!r}: HTTP {reply.status}")


def queries_on(site: str) -> None:
    index = WORK / "inlink" / site
    search.build(fetch(site), index, replace=True)
    engine = search.Engine.open(index)
    ways: dict[str, Callable[[str], object]] = {
        "explain": partial(engine.search, explain=True),
        "compare": partial(search.compare, engine),
        "completion": engine.suggest,
    }
    rows, plain = [], 0.0
    with _server(index) as connection:
        for kind, queries in _kinds(engine.index).items():
            library, p99 = latencies(ways.get(kind, engine.search), queries)
            plain = plain or library
            served = latencies(partial(_get, connection, kind), queries)[0]
            words = {"explain": ["search", "--explain"], "compare": ["compare"]}.get(kind, ["search"])
            shots = [seconds([INLINK, *words, "--index", index, "--", query]) for query in queries[:COMMANDS]]
            command = "" if kind == "completion" else f"{1000 * median(shots):.0f}"
            rows.append(
                (kind, f"{library:.2f}", f"{library / plain:.1f}", f"{p99:.1f}", f"{served:.2f}", command)
            )
    print(table((f"{site}, ms", "library", "x plain", "p99", "HTTP", "command"), rows, text_columns=[0]))
    print(f"check: {seconds([INLINK, 'check', '--index', index]):.2f} s\n", flush=True)


def _tiny_pages(folder: Path, count: int) -> None:
    for number in range(count):
        path = folder / f"{number // 1000}" / f"{number}.html"
        path.parent.mkdir(parents=True, exist_ok=True)
        link = f'<a href="/{number // 2000}/{number // 2}.html">note {number // 2}</a>'
        path.write_text(f"<!DOCTYPE html><title>Note {number}</title><p>Item w{number % 997} follows {link}.")


def _one_long_page(folder: Path, sections: int) -> None:
    folder.mkdir(parents=True)
    parts = (
        f'<h2 id=s{n}>Part {n}</h2><p>About w{n % 997}, see <a href="b.html#s{n}">item {n}</a>.'
        for n in range(sections)
    )
    (folder / "a.html").write_text("".join(parts))
    (folder / "b.html").write_text("<title>Other</title>")


def builds() -> None:
    shapes = [
        ("tiny pages", _tiny_pages, (3, 5_000, 50_000)),
        ("pages in WARC files", generate, (2_000, 20_000)),
    ]
    rows = []
    for name, write, sizes in [*shapes, ("sections on one page", _one_long_page, (15_000, 150_000))]:
        for size in sizes:
            folder = WORK / "shapes"
            shutil.rmtree(folder, ignore_errors=True)
            write(folder / "site", size)
            time.sleep(0.1)
            crawl: list[object] = [INLINK, "crawl", folder / "site", "--index", folder / "index", "--replace"]
            rows.append((f"{size:,} {name}", f"{median(seconds(crawl) for _ in range(3)):.2f}"))
    search.build(pages := fetch("python"), WORK / "inlink" / "python")
    names = [pages.with_name(f"names.{kind}") for kind in ("topics.tsv", "qrels")]
    rows.append(
        (
            "eval, 500 queries",
            f"{seconds([INLINK, 'eval', *names, '--index', WORK / 'inlink' / 'python']):.2f}",
        )
    )
    print(table(("work", "seconds"), rows, text_columns=[0]))


if __name__ == "__main__":
    for each in sys.argv[1:] or ["python", "jdk", "handbook"]:
        queries_on(each)
    builds()
