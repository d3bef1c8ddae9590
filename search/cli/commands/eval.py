"""`inlink eval`"""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict, replace
from pathlib import Path

from crawler.base.wording import counted, some_of
from search.cli import commands
from search.cli.terminal import fit, print_json, table, tell
from search.engine import Engine
from search.evaluation.measures import CUTOFF, Change, Evaluation, evaluate
from search.evaluation.trec import read_qrels, read_topics

_LABELS = {
    "text": "text only",
    "anchors": "+ anchors",
    "pagerank": "+ PageRank",
    "both": "+ both",
    "semantic": "+ both + meaning",
}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("topics", type=Path, metavar="TOPICS", help="a file of `id<TAB>query` lines")
    parser.add_argument("qrels", type=Path, metavar="QRELS", help="a file of `id 0 page grade` lines")
    commands.add_index(parser)
    commands.add_json(parser)
    commands.add_limit(parser)
    commands.add_model(parser)


def run(options: Namespace) -> None:
    topics, qrels = read_topics(options.topics), read_qrels(options.qrels)
    result = evaluate(Engine.open(options.index), topics, qrels, options.model, dict(options.weight))
    result = replace(result, helped=result.helped[: options.limit], hurt=result.hurt[: options.limit])
    if options.json:
        print_json(asdict(result))
    else:
        _show(result)
    _warn(result.missing, "judged page", "not in the index, so no ranking can find them")
    _warn(result.unjudged_topics, "topic", "without judgements, left out")
    _warn(result.unknown_topics, "judged topic", "not in the topics file, left out")


def _show(result: Evaluation) -> None:
    rows = []
    for variant in result.variants:
        measures = (f"{value:.3f}" for value in (variant.mrr_at_10, variant.success_at_1, variant.ndcg_at_10))
        p_value = (
            ""
            if variant.p_value is None
            else "<0.001"
            if variant.p_value < 0.001
            else f"{variant.p_value:.3f}"
        )
        against = ("", "", "") if variant.name == "text" else (variant.wins, variant.losses, p_value)
        rows.append((_LABELS[variant.name], *measures, *against))
    print(table(("ranking", "MRR@10", "success@1", "nDCG@10", "wins", "losses", "p"), rows, text_columns=[0]))
    print(f"\nQueries: {result.queries:,}. Model: {result.model}. Wins, losses and p (paired t-test) compare")
    has_meaning = result.variants[-1].name == "semantic"
    print(f"reciprocal ranks with text only{', but those of meaning with + both' * has_meaning}.")
    for verb, changes in ("helped", result.helped), ("hurt", result.hurt):
        if changes:
            print("\n" + table(("text only", "+ anchors", f"anchors {verb} most"), map(_change_row, changes)))


def _change_row(change: Change) -> tuple[object, ...]:
    below = f">{CUTOFF}"
    return (
        change.rank_without or below,
        change.rank_with or below,
        fit(f"{change.topic}: {change.query}", 56).rstrip(),
    )


def _warn(names: list[str], noun: str, fate: str) -> None:
    if names:
        tell(f"warning: {counted(len(names), noun)} {fate}: {some_of(names, 5)}")
