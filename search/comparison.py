"""The same query ranked with and without one kind of evidence."""

from dataclasses import asdict, dataclass
from typing import Any

from crawler.base.errors import InlinkError
from search.engine import Engine
from search.results import AnchorEvidence, ContextEvidence, Explanation, Part, Results
from search.scoring.explain import explain
from search.scoring.models import DEFAULT_MODEL, ranking_for
from search.weights import WeightChanges

_DEPTH = 1000  # how far down the other ranking a page is looked for at first
CONTRASTS = {"anchors": "anchor text", "pagerank": "PageRank"}  # what the first ranking may lack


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
) -> Comparison:
    parsed, corrected = engine.understand(query, correct)
    if without not in CONTRASTS:
        raise InlinkError(f"cannot compare without {without!r}; choose {' or '.join(CONTRASTS)}")
    if without == "pagerank" and not pagerank:
        raise InlinkError("neither ranking would have PageRank; switch it on, or compare without anchors")
    full = ranking_for(model, weights, True, pagerank)
    lacking = full._replace(anchors=without != "anchors", pagerank=pagerank and without != "pagerank")
    rankings = [engine.ranker.rank(parsed.clauses, each, max(limit, _DEPTH)) for each in (lacking, full)]
    listed = dict.fromkeys(rankings[1].pages[:limit] + rankings[0].pages[:limit])
    for side, ranking in enumerate((lacking, full)):
        if len(rankings[side].pages) >= _DEPTH and not listed.keys() <= set(rankings[side].pages):
            rankings[side] = engine.ranker.rank(parsed.clauses, ranking, engine.index.size)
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
            ranked.total,
            engine.hits(ranked, range(limit)),
            ranked.is_estimate,
            parsed.truncated,
            engine.ranker.matcher.unmatched_filters(parsed.clauses),
        )
        for ranked in rankings
    ]
    return Comparison(query, corrected, without, results[0], results[1], moves)
