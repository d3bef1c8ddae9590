"""The links behind a score: their texts, the sentences around them, and the pages that they are on."""

import numpy as np

from crawler.base.arrays import best, containing
from indexer.read.index import Index
from indexer.read.quoting import quote
from search.results import AnchorEvidence, ContextEvidence
from search.scoring.ranker import Ranked, Ranker

_ANCHORS_NAMED = 5
_SOURCES_NAMED = 5
_CONTEXTS_NAMED = 2


def matching_anchors(index: Index, ranker: Ranker, ranked: Ranked, page: int) -> list[AnchorEvidence]:
    """The page's anchors that have the most of the query, and of those the best attested."""
    postings, scoring = ranked.retrieved.postings.of_pages(np.array([page])), ranked.scoring
    postings = postings.where(postings.votes.nonzero()[0])
    if not scoring.anchors or not len(postings.page):
        return []
    units, which = np.unique(
        containing(index.units.starts, ranker.reader.positions(postings)), return_inverse=True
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


def link_contexts(index: Index, ranked: Ranked, page: int) -> list[ContextEvidence]:
    """The words around those links to the page that have the most of the query. The first gave the score."""
    second = ranked.second_pass
    if not second or not second.links:
        return []
    links = second.links
    own = ((second.pages.take(links.target) == page) & (links.score > 0)).nonzero()[0]
    found = []
    for number in links.context[own[best(links.score[own], _CONTEXTS_NAMED)]].tolist():
        source = int(containing(index.contexts.page_contexts, np.array([number]))[0])
        start, size = int(index.contexts.start[number]), int(index.contexts.size[number])
        found.append(ContextEvidence(quote(index, source, start, start + size), index.ids[source]))
    return found
