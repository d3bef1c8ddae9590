"""The second pass: what the places of the query's words, and the links among them, add to a few pages."""

from typing import NamedTuple

import numpy as np

from crawler.base.arrays import Array
from indexer.read.index import Index
from search.scoring.context import ScoredLinks, scored_links
from search.scoring.fetched import Fetched
from search.scoring.first_pass import Matches
from search.scoring.meaning import Meaning
from search.scoring.model import Scoring
from search.scoring.occurrences import find_occurrences, highest
from search.scoring.passages import opening_scores
from search.scoring.sections import BestSections
from search.scoring.signals import Signal


class SecondPass(NamedTuple):
    pages: Array  # in order
    parts: dict[Signal, Array]  # for each of those
    scores: Array  # with those of the first pass
    coverage: Array  # see `Model.coverage`
    sections: BestSections
    links: ScoredLinks | None


def second_pass(
    index: Index,
    matches: Matches,
    postings: Fetched,
    scoring: Scoring,
    meaning: Meaning | None,
) -> SecondPass:
    pages, scores, coverage = matches
    weights, units = scoring.weights, index.units
    found = find_occurrences(index, pages, postings, scoring)
    sections = BestSections(units, pages, found, scoring)
    parts, links = dict(sections.parts), None
    if scoring.question:
        opening = opening_scores(sections.text, index.positions.page_starts.take(pages), scoring)
        parts[Signal.OPENING] = opening * (weights.opening * scoring.question)
    covered = np.array(list(parts.values())) * coverage
    parts, scores = dict(zip(parts, covered, strict=True)), scores + np.add.reduce(covered)
    if scoring.anchors:
        links = scored_links(index, pages, postings.reader.flags(pages), found, scoring)
        # Links that name the page have been counted, and say little more.
        context = highest(links.target, len(pages), links.score) * (1 - sections.link_name)
        # The words around a link may be about something else, so they only back up the page's own case.
        context *= scores / (scores.max() or 1)
        parts[Signal.CONTEXT] = context * (weights.context * (1 + 2 * scoring.question))
        scores = scores + parts[Signal.CONTEXT]
    if meaning:
        meant = meaning.parts(pages, scores, sections.link_name, scoring)
        parts, scores = parts | meant, scores + sum(meant.values())
    return SecondPass(pages, parts, scores, coverage, sections, links)
