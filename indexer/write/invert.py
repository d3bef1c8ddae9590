"""Inverts some pages into a *run*: a small index of its own, which `merge` joins to the others.

No Python loop here runs over tokens. Each distinct word is analysed once, and one sort does the rest.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from crawler.base.arrays import Array, offsets, ranges
from indexer.format.columns import write_views
from indexer.format.documents import Lengths, Positions, Units
from indexer.format.fields import Field
from indexer.format.packing import packed
from indexer.format.subsets import Subset
from indexer.format.terms import PostingLists, Slots
from indexer.write.anchors import own_votes, votes
from indexer.write.contexts import PlacedLinks, contexts
from indexer.write.documents import Documents
from indexer.write.plan import Plan
from indexer.write.postings import Postings
from indexer.write.stemming import Stemming


@dataclass(frozen=True)
class Inversion:
    plan: Path
    pages: Array  # in order
    output: Path


def invert(task: Inversion) -> Path:
    plan = Plan(task.plan)
    documents = Documents(plan, task.pages.tolist())
    postings = Postings(documents)
    stemming = Stemming(postings, plan.pages.languages, plan.pages.language[task.pages])
    anchors = Subset(plan.anchors.page_anchors, task.pages).places()
    word_votes = _word_votes(plan, anchors, documents, postings)
    unit_votes = np.zeros(len(documents.is_anchor), np.uint8)
    unit_votes[documents.is_anchor] = own_votes(anchors, plan)
    positions, start = _positions(documents, postings)
    lists = PostingLists(
        slot=Slots(documents.size).of(postings.field, postings.page),
        count=postings.count,
        votes=word_votes,
        start=start,
    )
    views = [
        postings.vocabulary(),
        *stemming.tables(),
        *lists.stored(),
        positions,
        Units(
            page_units=documents.page_units,
            starts=np.append(documents.unit_start, documents.page_spans.sum()),
            offset=np.where(documents.is_anchor, 0, documents.unit_offset),
            back=documents.unit_back,
            opening=documents.unit_opening,
            name_lengths=np.minimum(documents.name_lengths, 255),
            votes=unit_votes,
        ),
        contexts(PlacedLinks.read(plan.file), task.pages, documents),
        Lengths(
            words=documents.lengths.T,
            field_words=documents.lengths.sum(axis=1),
            norms=stemming.norms(word_votes),
        ),
    ]
    return write_views(task.output, "run", views)


def retract(task: Inversion) -> Path:
    """Write only what the pages add to an index's counts of words and stems, for `merge` to take away."""
    plan = Plan(task.plan)
    postings = Postings(Documents(plan, task.pages.tolist()))
    stemming = Stemming(postings, plan.pages.languages, plan.pages.language[task.pages])
    return write_views(task.output, "retraction", [postings.vocabulary(), *stemming.tables()])


def _word_votes(plan: Plan, anchors: Array, documents: Documents, postings: Postings) -> Array:
    """For each posting in the anchor field, the votes of all those `anchors` that have its word."""
    in_anchors = (postings.field == Field.ANCHOR).nonzero()[0]
    counts = postings.count.take(in_anchors)
    tokens = postings.token.take(ranges(postings.start.take(in_anchors), counts))
    members = anchors.take(documents.unit_token[documents.is_anchor].searchsorted(tokens) - 1)
    found = np.zeros(len(postings.field), np.uint8)
    found[in_anchors] = votes(counts, members, plan)
    return found


def _positions(documents: Documents, postings: Postings) -> tuple[Positions, Array]:
    """Also gives each posting's start in them."""
    position, is_lone = documents.position.take(postings.token), postings.count == 1
    is_stored = np.ones(len(position), np.bool_)
    is_stored[postings.start.compress(is_lone)] = False
    stored_before = offsets(is_stored)
    firsts = stored_before.take(postings.page_occurrences)
    start = stored_before.take(postings.start) - firsts.take(postings.page)
    width = np.frexp(documents.page_spans - 1)[1].astype(np.int64)  # the bit length
    occurrences, bounds = packed(position.compress(is_stored), np.diff(firsts), width)
    positions = Positions(
        page_starts=offsets(documents.page_spans),
        marks=documents.marks,
        occurrences=occurrences,
        page_occurrences=bounds,
        width=width,
    )
    return positions, np.where(is_lone, position.take(postings.start), start)
