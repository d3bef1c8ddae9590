"""Judged sites as ZIM files: whether they answer as their folders do, and Kiwix's own search as a peer.

python -m benchmarks.zim [NAME...]
"""

import mimetypes
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import fmean

from libzim.reader import Archive
from libzim.search import Query, Searcher
from libzim.suggestion import SuggestionSearcher
from libzim.writer import Creator, FileProvider, Hint, Item
from selectolax.lexbor import LexborHTMLParser

import search
from benchmarks.judged import judged_sets
from benchmarks.sites import WORK, fetch
from search.cli.terminal import table
from search.evaluation.measures import measure

_RUNS = 5


class _File(Item):
    """As zimwriterfs adds it: a page goes by its `<title>`, and is indexed in full."""

    def __init__(self, folder: Path, path: Path) -> None:
        super().__init__()
        self._folder, self._path = folder, path

    def get_path(self) -> str:
        return self._path.relative_to(self._folder).as_posix()

    def get_title(self) -> str:
        title = self._is_page() and LexborHTMLParser(self._path.read_bytes()).css_first("title")
        return " ".join(title.text().split()) if title else ""

    def get_mimetype(self) -> str:
        return mimetypes.guess_type(self._path)[0] or "application/octet-stream"

    def get_contentprovider(self) -> FileProvider:
        return FileProvider(self._path)

    def get_hints(self) -> dict[Hint, int]:
        return {Hint.FRONT_ARTICLE: self._is_page()}

    def _is_page(self) -> bool:
        return self.get_mimetype() == "text/html"


def write_zim(folder: Path, path: Path, with_search: bool) -> None:
    with Creator(path).config_indexing(with_search, "eng") as creator:
        creator.set_mainpath("index.html")
        for file in sorted(filter(Path.is_file, folder.rglob("*"))):
            creator.add_item(_File(folder, file))


def _zim_of(site: str) -> Path:
    folder, path = fetch(site), WORK / "zim" / f"{site}.zim"
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        write_zim(folder, path, with_search=True)
    return path


def _kiwix(path: Path) -> dict[str, Callable[[str], list[str]]]:
    archive = Archive(path)

    def in_text(query: str) -> list[str]:
        return list(Searcher(archive).search(Query().set_query(query)).getResults(0, 10))

    def in_titles_first(query: str) -> list[str]:  # as a reader sees them, who is offered titles while typing
        titles = SuggestionSearcher(archive).suggest(query).getResults(0, 10)
        return list(dict.fromkeys([*titles, *in_text(query)]))[:10]

    return {"Kiwix": in_text, "Kiwix, titles first": in_titles_first}


def _inlink(source: Path, index: Path) -> tuple[Callable[[str], list[str]], float]:
    """Its ranking, and the seconds of its quickest build."""
    seconds = []
    for _ in range(_RUNS):
        started = time.perf_counter()
        search.build(source, index, replace=True)
        seconds.append(time.perf_counter() - started)
    engine = search.Engine.open(index)
    return lambda query: [hit.id for hit in engine.search(query, snippets=False).hits], min(seconds)


def main() -> None:
    for site in sys.argv[1:] or ["postgres"]:
        zim, sets = _zim_of(site), judged_sets(site)
        of_folder, folder_seconds = _inlink(fetch(site), WORK / "zim" / f"{site}-folder")
        of_zim, zim_seconds = _inlink(zim, WORK / "zim" / f"{site}-zim")
        queries = [query for topics, _ in sets.values() for query in topics.values()]
        alike = sum(of_folder(query) == of_zim(query) for query in queries)
        print(f"\n{site}: built in {folder_seconds:.2f} s as a folder, {zim_seconds:.2f} s as a ZIM file")
        print(f"The same ten hits for {alike} of {len(queries)} queries. MRR@10:")
        rows = []
        for name, rank in {"inlink, folder": of_folder, "inlink, ZIM": of_zim, **_kiwix(zim)}.items():
            means = (
                fmean(measure(rank(query), qrels[topic]).mrr for topic, query in topics.items())
                for topics, qrels in sets.values()
            )
            rows.append((name, *(f"{mean:.3f}" for mean in means)))
        print(table(("engine", *sets), rows, text_columns=[0]))


if __name__ == "__main__":
    main()
