"""Breaks a score into parts that add up to it, and names the anchors behind it."""

from collections.abc import Sequence

import numpy as np

from crawler.base.arrays import holders
from indexer.format.fields import Field
from indexer.read.index import Index
from indexer.read.postings import Postings
from search.results import AnchorEvidence, Explanation, Part
from search.scoring.first_pass import consensus, term_scores
from search.scoring.models import Scoring
from search.scoring.ranker import Ranked, Ranker
from search.scoring.signals import SIGNALS

_ANCHORS_NAMED = 5
_SOURCES_NAMED = 5


def explain(index: Index, ranker: Ranker, ranked: Ranked, number: int) -> Explanation:
    """Explain the score of `ranked.pages[number]`."""
    page, scoring = ranked.pages[number], ranked.scoring
    postings = ranked.postings.where((ranked.postings.page == page).nonzero()[0])
    parts = _term_parts(ranker, page, postings, scoring) if len(postings.page) else []
    if (step_two := ranked.step_two) and number < len(step_two.columns):
        column = step_two.columns[number]
        parts += map(Part, SIGNALS, step_two.sections.signals[:, column].tolist())
        parts.append(Part("cited by other hits", float(step_two.cited[column])))
    links = f"trust {index['page.trust'][page]:.2g}, PageRank {index['page.pagerank'][page]:.2g}"
    parts.append(Part("links", float(ranker.pages.link_scores(np.array([page]), scoring)[0]), links))
    # Step one was rounded to single precision. The largest part takes up the difference.
    max(parts, key=lambda part: part.score).score += ranked.scores[number] - sum(part.score for part in parts)
    return Explanation([part for part in parts if part.score], matching_anchors(index, ranker, ranked, page))


def _term_parts(ranker: Ranker, page: int, postings: Postings, scoring: Scoring) -> list[Part]:
    table = ranker.pages.frequencies(postings, scoring)
    column = [page if table.pages is None else 0]
    own, called = table.own[:, column], table.called[:, column]
    norm = ranker.pages.norms(np.array([page]), scoring)
    # Anchors are credited with what they add to the page's own text.
    alone, together = ((term_scores(own, votes, scoring) / norm).ravel().tolist() for votes in (0.0, called))
    cells = postings.term * len(Field) + (postings.slot >> ranker.reader.page_bits)
    counts = np.bincount(cells, postings.counts, len(alone) * len(Field)).reshape(-1, len(Field))
    parts = []
    for term, text, both, found in zip(scoring.terms, alone, together, counts.tolist(), strict=True):
        parts += [
            Part(f"text: {term.text}", text, _counts(found)),
            Part(f"anchors: {term.text}", both - text),
        ]
    return [*parts, Part("anchor consensus", float(consensus(called, scoring)[1].sum()))]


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
        holders(index["unit.start"], ranker.reader.positions(postings)), return_inverse=True
    )
    has = np.zeros((len(units), len(scoring.terms)))
    has[which, postings.term.repeat(postings.counts.astype(np.int64))] = 1
    order = np.lexsort((-index["unit.votes"][units].astype(np.int64), -has.dot(scoring.shares)))
    return [
        AnchorEvidence(
            text, fragment, votes, len(sources), [index.ids[source] for source in sources[:_SOURCES_NAMED]]
        )
        for text, fragment, votes, sources in index.anchors(page, units[order[:_ANCHORS_NAMED]].tolist())
    ]
