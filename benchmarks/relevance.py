"""MRR@10 of inlink and its peers on judged queries.

python -m benchmarks.relevance [--no-peers]
"""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from statistics import fmean
from typing import Any

import search
from benchmarks.sites import SETS, WORK, fetch, judged_sets
from search.cli.terminal import table
from search.evaluation.measures import measure

GROUPS = {"used for tuning": ("python", "postgres", "sqlite"), "left out of the tuning": ("django", "git")}
_VARIANTS: dict[str, dict[str, Any]] = {
    "inlink": {},
    "inlink --no-pagerank": {"pagerank": False},
    "inlink --no-anchors": {"anchors": False},
    "inlink, text only": {"anchors": False, "pagerank": False},
    "inlink --model tfidf": {"model": "tfidf"},
    "inlink --model tfidf, text only": {"model": "tfidf", "anchors": False, "pagerank": False},
}


def _engines(site: str, peers: bool) -> Iterator[tuple[str, Callable[[str], list[str]]]]:
    search.build(fetch(site), WORK / "inlink" / site, replace=True)
    engine = search.Engine.open(WORK / "inlink" / site)

    def own(options: dict[str, Any], query: str) -> list[str]:
        return [hit.id for hit in engine.search(query, snippets=False, **options).hits]

    for name, options in _VARIANTS.items():
        yield name, partial(own, options)
    if peers:
        from benchmarks.peers import Tantivy, Whoosh

        for kind in Tantivy, Whoosh:
            for anchors in False, True:
                peer = kind(engine.index, WORK / kind.__name__.lower() / site, anchors)
                yield kind.__name__ + " with an anchor field" * anchors, peer.ids


def main() -> None:
    scores: dict[str, dict[tuple[str, str], float]] = defaultdict(dict)
    for site in [site for sites in GROUPS.values() for site in sites]:
        print(site, file=sys.stderr)
        for name, rank in _engines(site, "--no-peers" not in sys.argv):
            for kind, (topics, qrels) in judged_sets(site).items():
                scores[name][site, kind] = fmean(
                    measure(rank(query), qrels[topic]).mrr for topic, query in topics.items()
                )
    for title, sites in GROUPS.items():
        rows = [
            (
                name,
                *(f"{fmean(own[site, kind] for site in sites if (site, kind) in own):.3f}" for kind in SETS),
            )
            for name, own in scores.items()
        ]
        print(f"\nMRR@10, mean over {', '.join(sites)} ({title})")
        print(table(("engine", *SETS), rows, text_columns=[0]))


if __name__ == "__main__":
    main()
