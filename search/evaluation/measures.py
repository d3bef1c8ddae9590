"""Measures the ranking variants on judged queries."""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple, TypeVar

from crawler.base.errors import InlinkError
from search.engine import Engine
from search.evaluation.trec import possible_page_ids
from search.query.parser import Clause, parse
from search.scoring.models import DEFAULT_MODEL, ranking_for
from search.weights import WeightChanges

CUTOFF = 10
# Whether each uses anchors, PageRank and meaning; and the one that it is compared with.
VARIANTS = {
    "text": ((False, False, False), "text"),
    "anchors": ((True, False, False), "text"),
    "pagerank": ((False, True, False), "text"),
    "both": ((True, True, False), "text"),
    "semantic": ((True, True, True), "both"),
}

Page = TypeVar("Page", bound=Hashable)


class Measures(NamedTuple):
    mrr: float
    success: float
    ndcg: float


@dataclass(frozen=True)
class Variant:
    name: str
    mrr_at_10: float
    success_at_1: float
    ndcg_at_10: float
    # In reciprocal rank, against the variant that `VARIANTS` names.
    wins: int
    losses: int
    p_value: float | None


@dataclass(frozen=True)
class Change:
    """How anchor text moved a query's first relevant page. A rank of None is below the cutoff."""

    topic: str
    query: str
    rank_without: int | None
    rank_with: int | None


@dataclass(frozen=True)
class Evaluation:
    queries: int
    model: str
    variants: list[Variant]
    helped: list[Change]
    hurt: list[Change]
    missing: list[str]  # judged ids that are not in the index
    unjudged_topics: list[str]  # left out
    unknown_topics: list[str]  # judged, but not among the topics; left out


def measure(ranked: Sequence[Page], grades: Mapping[Page, int]) -> Measures:
    """As trec_eval has them: a grade of 1 or more is relevant, and is also the gain."""
    gains = [max(grades.get(page, 0), 0) for page in ranked[:CUTOFF]]
    first = next((rank for rank, gain in enumerate(gains, 1) if gain), math.inf)
    ideal = _discounted(sorted((grade for grade in grades.values() if grade > 0), reverse=True)[:CUTOFF])
    return Measures(1 / first, float(first == 1), _discounted(gains) / ideal if ideal else 0.0)


def _discounted(gains: list[int]) -> float:
    return sum(gain / math.log2(rank + 1) for rank, gain in enumerate(gains, 1))


def paired_p_value(differences: list[float]) -> float | None:
    """Two-sided paired t-test. None with too few queries to say."""
    from scipy.stats import ttest_1samp  # slow to load

    if len(differences) < 2:
        return None
    if len(set(differences)) == 1:  # the test is undefined without any spread
        return float(not differences[0])
    return float(ttest_1samp(differences, 0).pvalue)


def evaluate(
    engine: Engine,
    topics: Mapping[str, str],
    qrels: Mapping[str, Mapping[str, int]],
    model: str = DEFAULT_MODEL,
    weights: WeightChanges = None,
) -> Evaluation:
    judged = [topic for topic in topics if topic in qrels]
    if not judged:
        raise InlinkError("no topic has judgements; the first column of both files must have the same ids")
    pages = {topic: _judged_pages(engine, parse(topics[topic]).clauses, qrels[topic]) for topic in judged}
    found = [page for own in pages.values() for page in own.values()]
    missing = sorted({page for page in found if isinstance(page, str)})
    if all(isinstance(page, str) for page in found):
        raise InlinkError(
            f"no judged page is in the index: {missing[0]} should be an id such as {engine.index.ids[0]}"
        )
    rankings = {name: ranking_for(model, weights, *switches) for name, (switches, _) in VARIANTS.items()}
    if not (rankings["semantic"].semantic and engine.index.manifest.model) or engine.ranker.interpreter.fault:
        del rankings["semantic"]
    results: dict[str, list[Measures]] = {name: [] for name in rankings}
    for topic in judged:
        grades = {
            pages[topic][written]: grade
            for written, grade in sorted(qrels[topic].items(), key=lambda item: item[1])
        }
        for name, ranking in rankings.items():
            parsed, _ = engine.understand(topics[topic], semantic=ranking.semantic)
            ranked = engine.ranker.rank(parsed.clauses, ranking, CUTOFF)
            results[name].append(measure(ranked.pages, grades))
    moves = [
        (after.mrr - before.mrr, Change(topic, topics[topic], _rank(before), _rank(after)))
        for topic, before, after in zip(judged, results["text"], results["anchors"], strict=True)
    ]
    return Evaluation(
        len(judged),
        model,
        [_variant(name, measures, results[VARIANTS[name][1]]) for name, measures in results.items()],
        [change for gain, change in sorted(moves, key=lambda move: -move[0]) if gain > 0],
        [change for gain, change in sorted(moves, key=lambda move: move[0]) if gain < 0],
        missing,
        [topic for topic in topics if topic not in qrels],
        [topic for topic in qrels if topic not in topics],
    )


def _judged_pages(engine: Engine, clauses: list[Clause], ids: Iterable[str]) -> dict[str, int | str]:
    """The page that each judgement is about, or the id itself if there is not just one.

    If an id without its source's name fits several, the query's filters may tell which.
    """
    judged: dict[str, int | str] = {}
    for written in ids:
        pages = next(filter(None, map(engine.index.pages_with_id, possible_page_ids(written))), [])
        if len(pages) > 1:
            allowed = engine.ranker.matcher.allowed([each for each in clauses if each.is_filter], True)
            pages = [page for page in pages if allowed is None or allowed[page]]
        judged[written] = pages[0] if len(pages) == 1 else written
    return judged


def _rank(measures: Measures) -> int | None:
    return round(1 / measures.mrr) if measures.mrr else None


def _variant(name: str, measures: list[Measures], baseline: list[Measures]) -> Variant:
    mrr, success, ndcg = map(fmean, zip(*measures, strict=True))
    gains = [own.mrr - base.mrr for own, base in zip(measures, baseline, strict=True)]
    p_value = None if measures is baseline else paired_p_value(gains)
    return Variant(
        name, mrr, success, ndcg, sum(gain > 0 for gain in gains), sum(gain < 0 for gain in gains), p_value
    )
