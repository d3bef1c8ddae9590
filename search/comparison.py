"""The same query ranked with and without anchor text."""

from dataclasses import asdict, dataclass
from typing import Any

from search.engine import Engine
from search.results import AnchorEvidence, Results
from search.scoring.explain import matching_anchors
from search.scoring.models import DEFAULT_MODEL, ranking_for
from search.weights import WeightChanges

DEPTH = 1000  # how far down the other ranking a page is looked for


@dataclass(slots=True)
class Move:
    id: str
    title: str
    # None: the page does not match, or lies below `DEPTH`.
    rank_without: int | None
    rank_with: int | None
    anchors: list[AnchorEvidence]


@dataclass(slots=True)
class Comparison:
    query: str
    corrected: str | None
    without_anchors: Results
    with_anchors: Results
    moves: list[Move]  # for every page in either list

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def compare(
    engine: Engine,
    query: str,
    limit: int = 10,
    pagerank: bool = True,
    *,
    model: str = DEFAULT_MODEL,
    weights: WeightChanges = None,
    correct: bool = True,
) -> Comparison:
    parsed, corrected = engine.understand(query, correct)
    rankings = [ranking_for(model, weights, anchors, pagerank) for anchors in (False, True)]
    without, with_ = (engine.ranker.rank(parsed.clauses, ranking, max(limit, DEPTH)) for ranking in rankings)
    ranks = [{page: rank for rank, page in enumerate(ranked.pages, 1)} for ranked in (without, with_)]
    index = engine.index
    moves = [
        Move(
            index.ids[page],
            index.title(page),
            ranks[0].get(page),
            ranks[1].get(page),
            matching_anchors(index, engine.ranker, with_, page),
        )
        for page in dict.fromkeys(with_.pages[:limit] + without.pages[:limit])
    ]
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
        for ranked in (without, with_)
    ]
    return Comparison(query, corrected, results[0], results[1], moves)
