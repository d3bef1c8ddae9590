"""Refreshing a real site, and building and searching up to a million generated pages.

    python -m benchmarks.scale [--only refresh|million] [--pages N]

A million pages need about 12 GB of disk.
"""

import argparse
import random
import shutil
import time
from statistics import median
from unittest import mock

import search
from benchmarks.generate import generate
from benchmarks.peers import Tantivy
from benchmarks.queries import random_queries
from benchmarks.sites import WORK, fetch
from benchmarks.speed import INLINK, latencies, megabytes, peak_megabytes, seconds
from search.scoring import skipping

RUNS = 7
QUERIES = 1000


def refresh() -> None:
    site, index = WORK / "refresh" / "site", WORK / "refresh" / "index"
    shutil.rmtree(site.parent, ignore_errors=True)
    shutil.copytree(fetch("jdk"), site, symlinks=True)
    pages = sorted(site.rglob("*.html"))
    crawl: list[object] = [INLINK, "crawl", site, "--index", index]
    rounds = []
    for run in range(RUNS):
        full, idle = seconds([*crawl, "--replace"]), seconds(crawl)
        for page in random.Random(run).sample(pages, len(pages) // 100):
            page.write_bytes(page.read_bytes().replace(b"</body>", b"<p>Revised.</p></body>"))
        rounds.append((full, idle, seconds(crawl)))
    full, idle, changed = map(median, zip(*rounds, strict=True))
    print(f"jdk: full build {full:.2f} s")
    print(f"  nothing changed: {idle:.2f} s, {full / idle:.1f}x as fast")
    print(f"  1% changed: {changed:.2f} s, {full / changed:.1f}x as fast")


def million(pages: int) -> None:
    for size in pages // 10, pages:
        source, index = WORK / "generated" / str(size), WORK / "inlink" / str(size)
        if not source.exists():
            generate(source, size)
        shutil.rmtree(index, ignore_errors=True)
        started = time.perf_counter()
        peak = peak_megabytes([INLINK, "crawl", source, "--index", index], interval=0.5)
        took = time.perf_counter() - started
        print(
            f"{size:,} pages: {took:.0f} s, {peak:,.0f} MB at the peak, {megabytes(index):,.0f} MB on disk",
            flush=True,
        )

    engine = search.Engine.open(index)
    queries = random_queries(engine.index, 2 * QUERIES)
    tantivy = Tantivy(engine.index, WORK / "tantivy" / str(pages))
    for name, answer in ("inlink", engine.search), ("Tantivy", tantivy.snippets):
        latencies(answer, queries[QUERIES:])  # other queries, so that both have their files in memory
        print("{}: median {:.2f} ms, p99 {:.1f} ms".format(name, *latencies(answer, queries[:QUERIES])))
    skipped = [engine.search(query).hits for query in queries[:QUERIES]]
    with mock.patch.object(skipping, "MIN_PAGES", pages + 1):
        print(
            "inlink, skipping nothing: median {:.2f} ms, p99 {:.1f} ms".format(
                *latencies(engine.search, queries[:QUERIES])
            )
        )
        differ = sum(hits != engine.search(query).hits for query, hits in zip(queries, skipped, strict=False))
    print(f"queries whose hits skipping changed: {differ} of {QUERIES}")
    shot = median(seconds([INLINK, "search", "--index", index, "--", query]) for query in queries[:15])
    print(f"one-shot search: {1000 * shot:.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=("refresh", "million"))
    parser.add_argument("--pages", type=int, default=1_000_000)
    options = parser.parse_args()
    if options.only != "million":
        refresh()
    if options.only != "refresh":
        million(options.pages)


if __name__ == "__main__":
    main()
