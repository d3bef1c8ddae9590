"""Breaks a score into parts that add up to it, and names the anchors behind it."""

from collections.abc import Sequence

import numpy as np

from crawler.base.arrays import holders
from indexer.format.fields import Field
from indexer.read.index import Index
from indexer.read.postings import Postings
from search.results import AnchorEvidence, Explanation, Part
from search.scoring.model import Scoring
from search.scoring.ranker import Ranked, Ranker
from search.scoring.signals import SIGNALS

_ANCHORS_NAMED = 5
_SOURCES_NAMED = 5


def explain(index: Index, ranker: Ranker, ranked: Ranked, number: int) -> Explanation:
    """Explain the score of `ranked.pages[number]`."""
    page, scoring = ranked.pages[number], ranked.scoring
    postings = ranked.postings.where((ranked.postings.page == page).nonzero()[0])
    parts = _term_parts(index, ranker, page, postings, scoring) if len(postings.page) else []
    cited = 0.0
    if (second_pass := ranked.second_pass) and number < len(second_pass.columns):
        column = second_pass.columns[number]
        parts += map(Part, SIGNALS, second_pass.sections.signals[:, column].tolist())
        cited = float(second_pass.cited[column])
    links = f"trust {index.ranks.trust[page]:.2g}, PageRank {index.ranks.pagerank[page]:.2g}"
    parts.append(Part("links", float(ranker.first_pass.link_scores(np.array([page]), scoring)[0]), links))
    if ranked.factors is not None:
        gain = float(ranked.factors[page] - 1) * sum(part.score for part in parts)
        parts.append(Part("the query names its source", gain))
    parts.append(Part("cited by other hits", cited))
    return Explanation([part for part in parts if part.score], matching_anchors(index, ranker, ranked, page))


def _term_parts(index: Index, ranker: Ranker, page: int, postings: Postings, scoring: Scoring) -> list[Part]:
    pages, model = np.array([page]), scoring.model
    table = ranker.first_pass.frequencies(postings, scoring)
    column = [page if table.pages is None else 0]
    text_tf, anchor_tf = table.text_tf[:, column], table.anchor_tf[:, column]
    # Anchors are credited with what they add to the page's own text.
    alone, together = (
        (model.term_scores(text_tf, tf, scoring) / model.norms(pages, scoring)).ravel().tolist()
        for tf in (0.0, anchor_tf)
    )
    cells = postings.term * len(Field) + index.slots.field(postings.slot)
    counts = np.bincount(cells, postings.counts, len(alone) * len(Field)).reshape(-1, len(Field))
    parts = []
    for term, text, both, found in zip(scoring.terms, alone, together, counts.tolist(), strict=True):
        parts += [
            Part(f"text: {term.text}", text, _counts(found)),
            Part(f"anchors: {term.text}", both - text),
        ]
    return [*parts, Part("anchor consensus", float(model.consensus(anchor_tf, scoring)[1].sum()))]


def _counts(counts: Sequence[float]) -> str:
    own = (field for field in Field if field not in (Field.ANCHOR, Field.FRAGMENT))
    return ", ".join(f"{counts[field]:.0f} in {field.name.lower()}" for field in own if counts[field])


def matching_anchors(index: Index, ranker: Ranker, ranked: Ranked, page: int) -> list[AnchorEvidence]:
    """The page's anchors that have the most of the query, and of those the best attested."""
    postings, scoring = ranked.postings, ranked.scoring
    postings = postings.where((postings.page == page).nonzero()[0])
    postings = postings.where(postings.votes.nonzero()[0])
    if not scoring.anchors or not len(postings.page):
        return []
    units, which = np.unique(
        holders(index.units.starts, ranker.reader.positions(postings)), return_inverse=True
    )
    has = np.zeros((len(units), len(scoring.terms)))
    has[which, postings.term.repeat(postings.counts.astype(np.int64))] = 1
    order = np.lexsort((-index.units.votes[units].astype(np.int64), -has.dot(scoring.shares)))
    return [
        AnchorEvidence(
            text, fragment, votes, len(sources), [index.ids[source] for source in sources[:_SOURCES_NAMED]]
        )
        for text, fragment, votes, sources in index.anchors(page, units[order[:_ANCHORS_NAMED]].tolist())
    ]
