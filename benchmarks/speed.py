"""inlink against its peers, side by side: from folder to index, and from query to results.

    python -m benchmarks.speed [--runs N] [--only build|search] [SITE...]

Needs the `bench` extra and Debian's `xapian-omega`. Run it on a quiet machine.
"""

import argparse
import compileall
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from statistics import geometric_mean, median

import numpy as np
import psutil
from pagefind.service import get_executable

import search
from benchmarks.peers import Tantivy, Whoosh
from benchmarks.queries import random_queries
from benchmarks.sites import WORK, fetch
from search.cli.terminal import table

INLINK = str(Path(sys.executable).with_name("inlink"))
QUERIES = 500
WHOOSH_QUERIES = 60  # it is slow enough to be measured on few


def seconds(command: list[object]) -> float:
    started = time.perf_counter()
    subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return time.perf_counter() - started


def peak_megabytes(command: list[object], interval: float = 0.05) -> float:
    """The most memory that the command and its children hold at once. Pages that they share count once."""
    peak = 0
    with psutil.Popen(
        list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(
                    peak, sum(each.memory_full_info().pss for each in [process, *process.children(True)])
                )
            time.sleep(interval)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, str(command))
    return peak / 1e6


def megabytes(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 1e6


def latencies(answer: Callable[[str], object], queries: list[str]) -> tuple[float, float]:
    """The median and the 99th percentile, in milliseconds."""
    times = []
    for query in queries:
        started = time.perf_counter()
        answer(query)
        times.append(1000 * (time.perf_counter() - started))
    return median(times), float(np.percentile(times, 99))


def _fresh_build(engine: str, site: str) -> list[object]:
    pages, output = fetch(site), WORK / engine / site
    shutil.rmtree(output, ignore_errors=True)
    output.parent.mkdir(parents=True, exist_ok=True)
    for file in pages.rglob("*.html"):  # so that every engine finds them in memory
        with suppress(OSError):
            file.read_bytes()
    os.sync()  # so that no engine waits for the writes of the one before
    return {
        "inlink": [INLINK, "crawl", pages, "--index", output],
        "pagefind": [get_executable(), "--site", pages, "--output-path", output],
        "omega": ["omindex", "--db", output, "--url", "/", pages],
    }[engine]


def _builds(site: str, runs: int) -> dict[str, float]:
    engines = "inlink", "pagefind", "omega"
    memory = {
        engine: peak_megabytes(_fresh_build(engine, site)) for engine in engines[:2]
    }  # also warms the cache
    rounds = [{engine: seconds(_fresh_build(engine, site)) for engine in engines} for _ in range(runs)]
    return {
        **{f"{engine}, s": median(times[engine] for times in rounds) for engine in engines},
        "faster peer / inlink": median(
            min(times["pagefind"], times["omega"]) / times["inlink"] for times in rounds
        ),
        **{f"{engine}, peak MB": peak for engine, peak in memory.items()},
        "pagefind / inlink, memory": memory["pagefind"] / memory["inlink"],
        **{f"{engine}, MB on disk": megabytes(WORK / engine / site) for engine in ("inlink", "omega")},
        "omega / inlink, disk": megabytes(WORK / "omega" / site) / megabytes(WORK / "inlink" / site),
    }


def _searches(site: str, runs: int) -> dict[str, float]:
    folder = WORK / "inlink" / site
    search.build(fetch(site), folder, replace=True)
    engine = search.Engine.open(folder)
    tantivy, whoosh = (kind(engine.index, WORK / kind.__name__.lower() / site) for kind in (Tantivy, Whoosh))
    os.sync()
    queries = random_queries(engine.index, runs * QUERIES)
    rounds = []
    for run in range(runs):  # every query is asked of an engine once
        asked = queries[run::runs]
        own, fast = latencies(engine.search, asked), latencies(tantivy.snippets, asked)
        slow = latencies(whoosh.snippets, asked[:WHOOSH_QUERIES])
        shot = median(seconds([INLINK, "search", "--index", folder, "--", query]) for query in asked[:15])
        floor = median(seconds([sys.executable, "-c", "import numpy"]) for _ in range(15))
        rounds.append(
            {
                "inlink, median ms": own[0],
                "Tantivy, median ms": fast[0],
                "Whoosh, median ms": slow[0],
                "Tantivy / inlink, median": fast[0] / own[0],
                "Whoosh / inlink, median": slow[0] / own[0],
                "inlink, p99 ms": own[1],
                "Tantivy, p99 ms": fast[1],
                "Tantivy / inlink, p99": fast[1] / own[1],
                "one-shot search, ms": 1000 * shot,
                "one-shot / import numpy": shot / floor,
                "Tantivy, MB on disk": megabytes(WORK / "tantivy" / site),
            }
        )
    return {name: median(figures[name] for figures in rounds) for name in rounds[0]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", nargs="*", default=["postgres", "python", "jdk", "rust"])
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", choices=("build", "search"))
    options = parser.parse_args()
    for package in "crawler", "ranking", "indexer", "search":  # as installing from a wheel does
        compileall.compile_dir(Path(__file__).parents[1] / package, quiet=1)
    for name, measure in ("build", _builds), ("search", _searches):
        if options.only in (None, name):
            figures = [measure(site, options.runs) for site in options.sites]
            rows = []
            for label in figures[0]:
                values = [each[label] for each in figures]
                rows.append(
                    (
                        label,
                        *(f"{value:.2f}" for value in values),
                        f"{geometric_mean(values):.2f}" * (" / " in label),
                    )
                )
            print(
                table((name, *options.sites, "geometric mean"), rows, text_columns=[0]),
                end="\n\n",
                flush=True,
            )


if __name__ == "__main__":
    main()
