"""A folder of judged sites, and the tables of MRR@10 that the fit and the relevance benchmark print.

Each site is `NAME/site/` with, beside it, `SET.topics.tsv` and `SET.qrels` for each set of queries.
"""

import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import search
from benchmarks.sites import JUDGED, WORK, fetch
from search.cli.terminal import table
from search.evaluation.measures import measure
from search.evaluation.trec import read_qrels, read_topics

SHORT_SETS = ("names", "topic", "typo")  # any other is a set of questions
GROUPS = (*SHORT_SETS, "questions", "people's")  # the last are the question sets that are not called "task"

Scores = dict[tuple[str, str], float]  # MRR@10 by site and set


@dataclass(frozen=True)
class Judged:
    text: str
    relevant: frozenset[int]  # pages


@dataclass(frozen=True)
class JudgedSite:
    name: str
    engine: search.Engine
    sets: dict[str, list[Judged]]

    def scores(self, rank: Callable[[str], list[int]]) -> Scores:
        """`rank` gives the best pages for a query."""
        return {
            (self.name, name): fmean(
                measure(rank(query.text), dict.fromkeys(query.relevant, 1)).mrr for query in queries
            )
            for name, queries in self.sets.items()
        }

    def own_scores(self, **options: object) -> Scores:
        """With these options of `Engine.search`."""
        engine = self.engine
        return self.scores(
            lambda text: self.pages(hit.id for hit in engine.search(text, snippets=False, **options).hits)
        )

    def pages(self, ids: Iterable[str]) -> list[int]:
        return list(map(self.engine.index.page_of, ids))


def judged_sites(folder: Path | None, **options: object) -> list[JudgedSite]:
    """Index each site that has judgements, with these options of `search.build`.

    Without a folder, they are those that `benchmarks.sites` can fetch.
    """
    homes = sorted(folder.iterdir()) if folder else [fetch(name).parent for name in JUDGED]
    sites = []
    for home in homes:
        if judgements := sorted(home.glob("*.qrels")):
            print(f"indexing {home.name}", file=sys.stderr)
            index = WORK / "judged" / home.name
            search.build(home / "site", index, replace=True, **options)
            engine = search.Engine.open(index)
            sites.append(
                JudgedSite(home.name, engine, {path.stem: _read(path, engine) for path in judgements})
            )
    return sites


def judged_sets(name: str) -> dict[str, tuple[dict[str, str], dict[str, dict[str, int]]]]:
    """The topics and judgements of each of a site's sets, by id, for indexes other than its own."""
    return {
        path.stem: (read_topics(path.with_suffix(".topics.tsv")), read_qrels(path))
        for path in sorted(fetch(name).parent.glob("*.qrels"))
    }


def _read(path: Path, engine: search.Engine) -> list[Judged]:
    qrels = read_qrels(path)
    queries = []
    for topic, text in read_topics(path.with_suffix(".topics.tsv")).items():
        pages = {engine.index.page_of(page_id) for page_id, grade in qrels[topic].items() if grade > 0}
        queries.append(Judged(text, frozenset(pages - {None})))
    return queries


def is_in(name: str, group: str) -> bool:
    """Whether the set with this name belongs to one of `GROUPS`."""
    if group in SHORT_SETS:
        return name == group
    return name not in SHORT_SETS and (group == "questions" or name != "task")


def means_table(rows: Mapping[str, Scores], title: str) -> str:
    """A mean gives each set the same weight."""

    def mean(scores: Scores, group: str) -> str:
        values = [value for (_, name), value in scores.items() if is_in(name, group)]
        return f"{fmean(values):.3f}" if values else ""

    cells = [(label, *(mean(scores, group) for group in GROUPS)) for label, scores in rows.items()]
    return table((title, *GROUPS), cells, text_columns=[0])


def sets_table(sites: list[JudgedSite], columns: Mapping[str, Scores]) -> str:
    cells = [
        (site.name, name, len(queries), *(f"{scores[site.name, name]:.3f}" for scores in columns.values()))
        for site in sites
        for name, queries in site.sets.items()
    ]
    return table(("site", "set", "queries", *columns), cells, text_columns=[0, 1])
