"""What a manual's judged figures lose when it shares an index with others.

python -m benchmarks.manuals
"""

import shutil
from statistics import fmean

import search
from benchmarks.judged import judged_sets
from benchmarks.sites import WORK, fetch
from search.cli.terminal import table
from search.evaluation.measures import measure

MANUALS = ("python", "postgres", "sqlite")


def _mrr(engine: search.Engine, manual: str, kind: str, before: str = "") -> str:
    topics, qrels = judged_sets(manual)[kind]

    def ranked(query: str) -> list[str]:
        hits = engine.search(f"{before} {query}", snippets=False).hits
        return [hit.id.removeprefix(f"{manual}/") if hit.source == manual else "" for hit in hits]

    return f"{fmean(measure(ranked(query), qrels[topic]).mrr for topic, query in topics.items()):.3f}"


def main() -> None:
    folder = WORK / "manuals"
    shutil.rmtree(folder, ignore_errors=True)
    for manual in MANUALS:
        for index in manual, "together":
            search.add(fetch(manual), folder / index, name=manual)
    together, rows = search.Engine.open(folder / "together"), []
    for manual in MANUALS:
        alone = search.Engine.open(folder / manual)
        for kind in judged_sets(manual):
            shared = [_mrr(together, manual, kind, before) for before in (f"in:{manual}", manual, "")]
            rows.append((manual, kind, _mrr(alone, manual, kind), *shared))
    print("MRR@10")
    print(table(("manual", "set", "alone", "in:NAME", "NAME as a word", "no name"), rows, (0, 1)))


if __name__ == "__main__":
    main()
