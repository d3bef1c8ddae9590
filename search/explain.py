"""Breaks a score into parts that add up to it, and names the anchors behind it."""

import numpy as np

from crawler.arrays import Array, distinct
from indexer.fields import Field
from indexer.reader import Index
from search.pages import Ranking
from search.ranker import Ranked, Ranker
from search.results import AnchorEvidence, Explanation, Part
from search.sections import SIGNALS

_ANCHORS_NAMED = 5
_SOURCES_NAMED = 5


def explain(index: Index, ranker: Ranker, ranked: Ranked, ranking: Ranking, number: int) -> Explanation:
    """Explain the score of `ranked.pages[number]`."""
    page, place, step_one = ranked.pages[number], ranked.places[number], ranked.step_one
    postings = ranked.postings.where((ranked.postings.page == page).nonzero()[0])
    column = step_one.columns[place : place + 1]
    own, called = step_one.own[:, column], step_one.called[:, column]
    factor = ranker.pages.page_factors(np.array([page]), ranking)
    # Anchors are credited with what they add to the page's own text.
    alone, together = (
        (ranker.pages.term_scores(own, votes, ranked.shares, ranking) * factor).ravel()
        for votes in (0.0, called)
    )
    field = postings.slot >> ranker.reader.page_bits
    parts = []
    for term, (text, both) in enumerate(zip(alone.tolist(), together.tolist(), strict=True)):
        counts = np.bincount(field, postings.count_ * (postings.term == term), len(Field))
        name = ranked.terms[term].text
        parts += [Part(f"text: {name}", text, _counts(counts)), Part(f"anchors: {name}", both - text)]
    parts.append(
        Part("anchor consensus", float(ranker.pages.consensus(called, ranked.terms, ranking)[1].sum()))
    )
    if number < len(ranked.signals):
        parts += [
            Part(name, score)
            for name, score in zip(
                (*SIGNALS, "cited by other hits"), ranked.signals[number].tolist(), strict=True
            )
        ]
    links = f"trust {index['page.trust'][page]:.2g}, PageRank {index['page.pagerank'][page]:.2g}"
    parts.append(Part("links", float(step_one.link[place]), links))
    anchors = matching_anchors(index, ranker, ranked, page) if ranking.anchors else []
    return Explanation([part for part in parts if part.score], anchors)


def _counts(counts: Array) -> str:
    return ", ".join(
        f"{counts[field]:.0f} in {field.name.lower()}"
        for field in Field
        if counts[field] and field != Field.ANCHOR
    )


def matching_anchors(index: Index, ranker: Ranker, ranked: Ranked, page: int) -> list[AnchorEvidence]:
    """The page's anchors that have the most of the query, and of those the best attested."""
    postings = ranked.postings.where(
        ((ranked.postings.page == page) & (ranked.postings.votes > 0)).nonzero()[0]
    )
    counts, starts = postings.count_.astype(np.int64), index["unit.start"]
    units = starts.searchsorted(ranker.reader.positions(postings, counts).astype(starts.dtype), "right") - 1
    unit, term = np.divmod(
        distinct(units * len(ranked.terms) + postings.term.repeat(counts)), max(len(ranked.terms), 1)
    )
    units, which = np.unique(unit, return_inverse=True)
    order = np.lexsort(
        (-index["unit.votes"][units].astype(np.int64), -np.bincount(which, ranked.shares[term]))
    )
    return [
        AnchorEvidence(
            text, fragment, votes, len(sources), [index.ids[source] for source in sources[:_SOURCES_NAMED]]
        )
        for text, fragment, votes, sources in index.anchors(page, units[order[:_ANCHORS_NAMED]].tolist())
    ]
