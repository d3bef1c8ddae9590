"""inlink against its peers, side by side: from folder to index, and from query to results.

    python -m benchmarks.speed [--runs N] [--only build|size|search|whoosh] [--saved] [SITE...]

A SITE is a name in `benchmarks.sites`, or any folder of pages. Figures are saved by part and site, so they
can be measured a few at a time; `--saved` prints the tables from those, without measuring.

Needs the `bench` extra and Debian's `xapian-omega`. Run it on a quiet machine.
"""

import argparse
import compileall
import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from statistics import geometric_mean, median
from typing import NamedTuple

import numpy as np
import psutil
from pagefind.service import get_executable

import search
from benchmarks.peers import Tantivy, Whoosh
from benchmarks.queries import random_queries
from benchmarks.sites import SITES, WORK, fetch
from search.cli.terminal import table

INLINK = str(Path(sys.executable).with_name("inlink"))
QUERIES = 500
WHOOSH_QUERIES = 60  # it is slow enough to be measured on few


class Site(NamedTuple):
    name: str
    pages: Path

    @classmethod
    def given(cls, argument: str) -> "Site":
        if argument in SITES:
            return cls(argument, fetch(argument))
        if not (folder := Path(argument).resolve()).is_dir():
            raise argparse.ArgumentTypeError(f"{argument} is neither a folder nor one of {', '.join(SITES)}")
        return cls(folder.parent.name if folder.name == "site" else folder.name, folder)

    def index(self, engine: str) -> Path:
        return WORK / engine / self.name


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
    return side_by_side([(answer, queries)])[0]


def side_by_side(
    trials: list[tuple[Callable[[str], object], list[str]]], turn: int = 100
) -> list[tuple[float, float]]:
    """The `latencies` of each. They take turns, so that a slow spell of the machine slows them all."""
    times: list[list[float]] = [[] for _ in trials]
    for first in range(0, max(len(queries) for _, queries in trials), turn):
        for (answer, queries), own in zip(trials, times, strict=True):
            for query in queries[first : first + turn]:
                started = time.perf_counter()
                answer(query)
                own.append(1000 * (time.perf_counter() - started))
    return [(median(own), float(np.percentile(own, 99))) for own in times]


def compile_packages() -> None:
    """As installing from a wheel does."""
    for package in "crawler", "ranking", "indexer", "search":
        compileall.compile_dir(Path(__file__).parents[1] / package, quiet=1)


def _fresh_build(engine: str, site: Site) -> list[object]:
    pages, output = site.pages, site.index(engine)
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


def _builds(site: Site, runs: int) -> dict[str, float]:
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
        **{f"{engine}, MB on disk": megabytes(site.index(engine)) for engine in ("inlink", "omega")},
        "omega / inlink, disk": megabytes(site.index("omega")) / megabytes(site.index("inlink")),
    }


def _fresh_engine(site: Site) -> search.Engine:
    search.build(site.pages, site.index("inlink"), replace=True)
    return search.Engine.open(site.index("inlink"))


def _sizes(site: Site, runs: int) -> dict[str, float]:
    Tantivy(_fresh_engine(site).index, site.index("tantivy"))
    own, theirs = megabytes(site.index("inlink")), megabytes(site.index("tantivy"))
    return {"inlink, MB": own, "Tantivy, MB": theirs, "inlink / Tantivy": own / theirs}


def _searches(site: Site, runs: int) -> dict[str, float]:
    engine, folder = _fresh_engine(site), site.index("inlink")
    tantivy = Tantivy(engine.index, site.index("tantivy"))
    os.sync()
    queries = random_queries(engine.index, runs * QUERIES)
    rounds = []
    for run in range(runs):  # every query is asked of an engine once
        asked = queries[run::runs]
        own, fast = side_by_side([(engine.search, asked), (tantivy.snippets, asked)])
        shot = median(seconds([INLINK, "search", "--index", folder, "--", query]) for query in asked[:15])
        floor = median(seconds([sys.executable, "-c", "import numpy"]) for _ in range(15))
        rounds.append(
            {
                "inlink, median ms": own[0],
                "Tantivy, median ms": fast[0],
                "Tantivy / inlink, median": fast[0] / own[0],
                "inlink, p99 ms": own[1],
                "Tantivy, p99 ms": fast[1],
                "Tantivy / inlink, p99": fast[1] / own[1],
                "one-shot search, ms": 1000 * shot,
                "one-shot / import numpy": shot / floor,
            }
        )
    return {name: median(figures[name] for figures in rounds) for name in rounds[0]}


def _whoosh_searches(site: Site, runs: int) -> dict[str, float]:
    engine = _fresh_engine(site)
    whoosh = Whoosh(engine.index, site.index("whoosh"))
    os.sync()
    queries = random_queries(engine.index, runs * WHOOSH_QUERIES)
    own, slow = (latencies(answer, queries)[0] for answer in (engine.search, whoosh.snippets))
    return {"inlink, median ms": own, "Whoosh, median ms": slow, "Whoosh / inlink, median": slow / own}


PARTS = {"build": _builds, "size": _sizes, "search": _searches, "whoosh": _whoosh_searches}


def _print_table(part: str, by_site: dict[str, dict[str, float]]) -> None:
    rows = []
    for label in next(iter(by_site.values())):
        values = [figures[label] for figures in by_site.values()]
        mean = f"{geometric_mean(values):.2f}" if " / " in label else ""
        rows.append((label, *(f"{value:.2f}" for value in values), mean))
    print(table((part, *by_site, "geometric mean"), rows, text_columns=[0]), end="\n\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sites", nargs="*", type=Site.given, metavar="SITE")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", choices=PARTS)
    parser.add_argument("--saved", action="store_true")
    options = parser.parse_args()
    sites = options.sites or list(map(Site.given, ["postgres", "python", "jdk", "rust"]))
    compile_packages()
    (WORK / "figures").mkdir(parents=True, exist_ok=True)
    for part in [options.only] if options.only else PARTS:
        files = {site: WORK / "figures" / f"{part}-{site.name}.json" for site in sites}
        if not options.saved:
            for site, file in files.items():
                file.write_text(json.dumps(PARTS[part](site, options.runs)))
        if found := {
            site.name: json.loads(file.read_text()) for site, file in files.items() if file.exists()
        }:
            _print_table(part, found)


if __name__ == "__main__":
    main()
