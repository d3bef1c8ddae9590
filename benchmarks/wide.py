"""Every kind of query through every interface, and every kind of build, each at two sizes.

    python -m benchmarks.wide [--only queries|meaning|builds] [SITE...]

The two sizes are generated. Queries are also asked of each SITE, which `benchmarks.speed` describes.
Needs the `bench` extra, and a clone with its history, for the code that wrote format 1.
"""

import argparse
import shutil
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Collection
from pathlib import Path

import search
from benchmarks import interfaces, shapes
from benchmarks.generate import generate
from benchmarks.kinds import kinds_of
from benchmarks.serve import INLINK
from benchmarks.sites import WORK
from benchmarks.speed import Site, compile_packages, seconds, side_by_side
from benchmarks.tables import print_table

SIZES, EMBEDDED_SIZES = (1_000, 10_000), (100, 1_000)  # pages
# How many of each kind are asked.
QUERIES = {interfaces.library: 150, interfaces.http: 50, interfaces.mcp: 20, interfaces.command: 3}
TURN = 15  # queries of one kind in a row
FORMAT_1 = "17dc073"  # the commit of 0.1.0
FOLDER = WORK / "wide"

Figures = dict[str, dict[str, float]]  # by row, and then by column


def _print(title: str, figures: Figures, base: str = "") -> None:
    """The first two columns are the two sizes. Figures are also given as multiples of the `base` row's."""
    small, large, *others = next(iter(figures.values()))

    def cell(row: dict[str, float], column: str) -> str:
        if column not in row:
            return ""
        times = f" ({row[column] / figures[base][column]:.1f}x)" if base else ""
        return f"{row[column]:.{2 - (row[column] >= 10) - (row[column] >= 100)}f}{times}"

    rows = []
    for name, row in figures.items():
        growth = f"{row[large] / row[small]:.1f}" if {small, large} <= row.keys() else ""
        rows.append((name, cell(row, small), cell(row, large), growth, *(cell(row, each) for each in others)))
    print_table((title, small, large, "Growth", *others), rows)


def _source(write: Callable[[Path, int], None], size: int, suffix: str = "") -> Path:
    path = FOLDER / f"{write.__name__}-{size}{suffix}"
    if not path.exists():
        write(path, size)
    return path


def _ask(indexes: dict[str, Path], title: str = "", only: Collection[str] = ()) -> None:
    count = max(QUERIES.values())
    kinds = {name: kinds_of(search.Engine.open(index).index, count) for name, index in indexes.items()}
    for interface, count in QUERIES.items():
        figures: Figures = defaultdict(dict)
        for column, index in indexes.items():
            with interface(index) as asker:
                trials = {
                    name: (ask, kind.queries[:count])
                    for name, kind in kinds[column].items()
                    if (not only or name in only) and (ask := asker(kind))
                }
                for name, (middle, _) in zip(trials, side_by_side([*trials.values()], TURN), strict=True):
                    figures[name][column] = middle
        _print(
            f"{title}{interface.__name__}, median ms", figures, "plain" * (interface is interfaces.library)
        )


def queries(sites: list[Site]) -> None:
    sources = {f"{size:,} pages": _source(shapes.as_html, size) for size in SIZES}
    sources |= {site.name: site.pages for site in sites}
    indexes = {name: FOLDER / "indexes" / name for name in sources}
    for name, source in sources.items():
        search.build(source, indexes[name])
    _ask(indexes)


def meaning(sites: list[Site]) -> None:
    indexes = {f"{size:,} pages": FOLDER / "indexes" / f"embedded-{size}" for size in EMBEDDED_SIZES}
    builds = {
        name: seconds([*INLINK, "crawl", _source(shapes.as_html, size), "--index", index, "--semantic"])
        for size, (name, index) in zip(EMBEDDED_SIZES, indexes.items(), strict=True)
    }
    _print("`--semantic`, seconds", {"a build": builds})
    _ask(indexes, "`--semantic`: ", ("plain", "`after:`", "phrase", "typo", "the search page"))


def _format_1(source: Path, index: Path) -> None:
    if not (code := FOLDER / f"{FORMAT_1}.zip").exists():
        subprocess.run(["git", "archive", "-o", code, FORMAT_1], cwd=Path(__file__).parents[1], check=True)
    script = f"import sys; sys.path.insert(0, {str(code)!r}); import search; search.build(*sys.argv[1:])"
    subprocess.run([sys.executable, "-c", script, source, index], check=True)


def _builds(size: int) -> dict[str, float]:
    index, site = FOLDER / f"built-{size}", FOLDER / f"changing-{size}"

    def run(*arguments: object) -> float:
        return seconds([*INLINK, *arguments, "--index", index])

    def fresh(source: Path) -> float:
        shutil.rmtree(index, ignore_errors=True)
        return run("crawl", source)

    figures = {
        "Markdown": fresh(_source(shapes.as_markdown, size)),
        "a ZIM file": fresh(_source(shapes.as_zim, size, ".zim")),
        "WARC files, of longer pages": fresh(_source(generate, size)),
        "one page, of ten times as many sections": fresh(_source(shapes.one_long_page, size)),
        "`show` of that page": run("show", "a.html"),
        "HTML": fresh(shutil.copytree(_source(shapes.as_html, size), site)),
        "`check`": run("check"),
        "`graph`": run("graph"),
    }
    pages = sorted(site.rglob("*.html"))
    for page in pages[::100]:
        page.write_text(f"{page.read_text()}<p>Edited.")
    figures["a refresh, 1% edited"] = run("crawl")
    for page in pages[1::100]:
        page.unlink()
    figures["a refresh, 1% deleted"] = run("crawl")
    shutil.rmtree(index)
    _format_1(site, index)
    return figures | {"the upgrade from format 1": run("sources")}


def builds(sites: list[Site]) -> None:
    by_size = {f"{size:,} pages": _builds(size) for size in SIZES}
    names = next(iter(by_size.values()))
    _print("command, seconds", {name: {size: row[name] for size, row in by_size.items()} for name in names})


def main() -> None:
    parts = {part.__name__: part for part in (queries, meaning, builds)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sites", nargs="*", type=Site.given, metavar="SITE")
    parser.add_argument("--only", choices=parts)
    options = parser.parse_args()
    sites = options.sites or list(map(Site.given, ["python", "jdk", "handbook"]))
    compile_packages()
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir(parents=True)
    for name in [options.only] if options.only else parts:
        parts[name](sites)


if __name__ == "__main__":
    main()
