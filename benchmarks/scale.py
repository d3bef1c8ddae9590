"""Refreshing a real site, adding a source to it, and building and searching a million generated pages.

    python -m benchmarks.scale [--only refresh|add|build|search] [--runs N] [--pages N]

`search` uses the index that `build` leaves, and keeps Tantivy's for the next time.
A million pages need about 12 GB of disk.
"""

import argparse
import math
import random
import shutil
import time
from operator import ne
from pathlib import Path
from statistics import median
from unittest import mock

import search
from benchmarks.generate import generate
from benchmarks.peers import Tantivy
from benchmarks.queries import random_phrases, random_queries
from benchmarks.sites import WORK, fetch
from benchmarks.speed import (
    INLINK,
    compile_packages,
    latencies,
    megabytes,
    peak_megabytes,
    seconds,
    side_by_side,
)
from search.scoring import skipping

ADDED_PAGES = 100
QUERIES = 1000
COMPARED = 300  # of them are also answered without skipping


def refresh(runs: int) -> None:
    site, index = WORK / "refresh" / "site", WORK / "refresh" / "index"
    shutil.rmtree(site.parent, ignore_errors=True)
    shutil.copytree(fetch("jdk"), site, symlinks=True)
    pages = sorted(site.rglob("*.html"))
    crawl: list[object] = [INLINK, "crawl", site, "--index", index]

    def after_edits(chance: random.Random, with_links: bool) -> float:
        for page in chance.sample(pages, len(pages) // 100):
            link = f'<a href="{chance.choice(sorted(page.parent.glob("*.html"))).name}">A neighbour</a>'
            addition = f"<p>Revised. {link if with_links else ''}</p></body>"
            page.write_bytes(page.read_bytes().replace(b"</body>", addition.encode()))
        return seconds(crawl)

    rounds = [
        {
            "full build": seconds([*crawl, "--replace"]),
            "nothing changed": seconds(crawl),
            "1% of the pages have a new paragraph": after_edits(chance, False),
            "1% of the pages have a new link": after_edits(chance, True),
        }
        for chance in map(random.Random, range(runs))
    ]
    _print_against_a_full_build(rounds)


def add(runs: int) -> None:
    """The added pages are from postgres. The full build is of jdk alone."""
    source, index = WORK / "add" / "postgres", WORK / "add" / "index"
    shutil.rmtree(source.parent, ignore_errors=True)
    source.mkdir(parents=True)
    for page in random.Random(0).sample(sorted(fetch("postgres").glob("*.html")), ADDED_PAGES):
        shutil.copy(page, source)
    rounds = [
        {
            "full build": seconds([INLINK, "crawl", fetch("jdk"), "--index", index, "--replace"]),
            f"adding a source of {ADDED_PAGES} pages": seconds([INLINK, "add", source, "--index", index]),
        }
        for _ in range(runs)
    ]
    _print_against_a_full_build(rounds)


def _print_against_a_full_build(rounds: list[dict[str, float]]) -> None:
    for name in rounds[0]:
        ratio = median(times["full build"] / times[name] for times in rounds)
        print(
            f"jdk, {name}: {median(times[name] for times in rounds):.2f} s, {ratio:.1f}x as fast", flush=True
        )


def _index_of(pages: int) -> Path:
    return WORK / "inlink" / str(pages)


def build_generated(pages: int) -> None:
    source, index = WORK / "generated" / str(pages), _index_of(pages)
    if not source.exists():
        generate(source, pages)
    shutil.rmtree(index, ignore_errors=True)
    started = time.perf_counter()
    peak = peak_megabytes([INLINK, "crawl", source, "--index", index], interval=0.5)
    took = time.perf_counter() - started
    print(
        f"{pages:,} pages: {took:.0f} s, {peak:,.0f} MB at the peak, {megabytes(index):,.0f} MB on disk",
        flush=True,
    )


def search_generated(pages: int) -> None:
    index = _index_of(pages)
    engine = search.Engine.open(index)
    tantivy = Tantivy(engine.index, WORK / "tantivy" / str(pages), large=True)
    queries, hosts = random_queries(engine.index, 2 * QUERIES), engine.index.pages.hosts
    chance = random.Random(0)
    kinds = {
        "words": (queries, tantivy.snippets),
        "filtered by site": (
            [f"{each} site:{chance.choice(hosts)}" for each in queries],
            tantivy.site_snippets,
        ),
        "a phrase": (random_phrases(engine.index, 2 * QUERIES), tantivy.phrase_snippets),
    }
    for kind, (drawn, peer) in kinds.items():
        asked, others = drawn[:QUERIES], drawn[QUERIES:]
        side_by_side([(engine.search, others), (peer, others)])  # so that both have their files in memory
        own, theirs = side_by_side([(engine.search, asked), (peer, asked)])
        _print_latencies(f"{kind}, inlink", own)
        _print_latencies(f"{kind}, Tantivy", theirs)
        _compare_with_skipping_nothing(kind, engine, asked[:COMPARED])
    shot = median(seconds([INLINK, "search", "--index", index, "--", query]) for query in queries[:15])
    print(f"one-shot search: {1000 * shot:.0f} ms")


def _print_latencies(name: str, figures: tuple[float, float]) -> None:
    print("{}: median {:.2f} ms, p99 {:.1f} ms".format(name, *figures), flush=True)


def _compare_with_skipping_nothing(kind: str, engine: search.Engine, queries: list[str]) -> None:
    skipped, whole = [engine.search(query).hits for query in queries], []
    with mock.patch.object(skipping, "MIN_POSTINGS", math.inf):
        figures = latencies(lambda query: whole.append(engine.search(query).hits), queries)
    _print_latencies(f"{kind}, inlink skipping nothing", figures)
    print(f"{kind}: skipping changed the hits of {sum(map(ne, skipped, whole))} of {len(queries)} queries")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=("refresh", "add", "build", "search"))
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--pages", type=int, default=1_000_000)
    options = parser.parse_args()
    compile_packages()
    for part, measure, amount in (
        ("refresh", refresh, options.runs),
        ("add", add, options.runs),
        ("build", build_generated, options.pages),
        ("search", search_generated, options.pages),
    ):
        if options.only in (None, part):
            measure(amount)


if __name__ == "__main__":
    main()
