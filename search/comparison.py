"""The same query ranked with and without one kind of evidence."""

from dataclasses import asdict, dataclass
from typing import Any

from crawler.base.errors import InlinkError
from search.engine import Engine
from search.results import AnchorEvidence, ContextEvidence, Explanation, Part, Results
from search.scoring.explain import explain
from search.scoring.models import DEFAULT_MODEL, Ranking, ranking_for
from search.scoring.ranker import Ranked
from search.weights import WeightChanges

_DEPTH = 1000  # how far down the other ranking a page is looked for at first
# What the first ranking may lack, by the switches of a `Ranking`.
CONTRASTS = {"anchors": "anchor text", "pagerank": "PageRank", "semantic": "meaning"}


@dataclass(slots=True)
class Move:
    id: str
    title: str
    # None: the page is not among the results, however far down.
    rank_without: int | None
    rank_with: int | None
    # The links that have words of the query, if it is anchor text that is compared.
    anchors: list[AnchorEvidence]
    contexts: list[ContextEvidence]
    gains: list[Part]  # the parts of its score that the first ranking lacks, the largest first


@dataclass(slots=True)
class Comparison:
    query: str
    corrected: str | None
    without: str  # one of `CONTRASTS`
    # The rankings without and with that, whichever it is.
    without_anchors: Results
    with_anchors: Results
    moves: list[Move]  # for every page in either list

    @property
    def contrast(self) -> str:
        """What is compared, in words."""
        return CONTRASTS[self.without]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def compare(
    engine: Engine,
    query: str,
    limit: int = 10,
    pagerank: bool = True,
    *,
    without: str = "anchors",
    model: str = DEFAULT_MODEL,
    weights: WeightChanges = None,
    correct: bool = True,
    semantic: bool = True,
) -> Comparison:
    full = ranking_for(model, weights, True, pagerank, semantic)
    _check(engine, without, full)
    sides = full._replace(**{without: False}), full  # type: ignore[arg-type]
    understood = [engine.understand(query, correct, side.semantic) for side in sides]

    def rank(side: int, depth: int) -> Ranked:
        return engine.ranker.rank(understood[side][0].clauses, sides[side], depth)

    rankings = [rank(side, max(limit, _DEPTH)) for side in (0, 1)]
    listed = dict.fromkeys(rankings[1].pages[:limit] + rankings[0].pages[:limit])
    for side, ranked in enumerate(rankings):
        if len(ranked.pages) >= _DEPTH and not listed.keys() <= set(ranked.pages):
            rankings[side] = rank(side, engine.index.size)
    ranks = [{page: rank for rank, page in enumerate(ranked.pages, 1)} for ranked in rankings]

    def move(page: int) -> Move:
        index, before, after = engine.index, ranks[0].get(page), ranks[1].get(page)
        why = explain(index, engine.ranker, rankings[1], after - 1) if after else Explanation([], [], [])
        gains = sorted((part for part in why.parts if part.kind == without), key=lambda part: -part.score)
        evidence = (why.anchors, why.contexts) if without == "anchors" else ([], [])
        return Move(index.ids[page], index.title(page), before, after, *evidence, gains)

    moves = list(map(move, listed))
    results = [
        Results(
            query,
            corrected,
            ranked.retrieved.total,
            engine.hits(ranked, range(limit)),
            ranked.retrieved.is_estimate,
            parsed.truncated,
            engine.ranker.matcher.unmatched_filters(parsed.clauses),
        )
        for ranked, (parsed, corrected) in zip(rankings, understood, strict=True)
    ]
    results[1].warning = engine.ranker.interpreter.fault if full.semantic else None
    return Comparison(query, results[1].corrected, without, results[0], results[1], moves)


def contrasts_of(engine: Engine) -> dict[str, str]:
    """Those of `CONTRASTS` that its index has."""
    return {
        name: words for name, words in CONTRASTS.items() if name != "semantic" or engine.index.manifest.model
    }


def _check(engine: Engine, without: str, full: Ranking) -> None:
    if without not in CONTRASTS:
        raise InlinkError(f"cannot compare without {without!r}; choose {' or '.join(CONTRASTS)}")
    if without not in contrasts_of(engine):
        raise InlinkError("this index has no vectors; add them with `inlink crawl --semantic`")
    if not getattr(full, without):
        remedy = "switch it on" if without == "pagerank" else f"switch it on, under the model {DEFAULT_MODEL}"
        raise InlinkError(
            f"neither ranking would have {CONTRASTS[without]}; {remedy}, or compare without anchors"
        )
