"""The second pass: what the places of the query's words, and the links among them, add to a few pages."""

from typing import NamedTuple

from crawler.base.arrays import Array
from indexer.read.index import Index
from indexer.read.postings import PostingReader, Postings
from search.scoring.citations import citations, link_credit
from search.scoring.context import ScoredLinks, scored_links
from search.scoring.meaning import Meaning
from search.scoring.model import Scoring
from search.scoring.occurrences import find_occurrences, highest
from search.scoring.passages import opening_scores
from search.scoring.sections import BestSections, best_sections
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
    reader: PostingReader,
    pages: Array,
    scores: Array,
    coverage: Array,
    postings: Postings,
    scoring: Scoring,
    meaning: Meaning | None,
) -> SecondPass:
    """`pages` are in order, and have these `scores` and this `coverage` from the first pass."""
    weights, units = scoring.weights, index.units
    found = find_occurrences(index, reader, pages, postings, scoring)
    sections = best_sections(units, pages, found, scoring)
    opening = opening_scores(found, index.positions.page_starts.take(pages), scoring)
    parts = {**sections.parts, Signal.OPENING: opening * (weights.opening * scoring.question)}
    links, credit = None, link_credit(index, pages)
    unnamed = 1 - sections.link_name  # links that name the page have been counted, and say little more
    if scoring.anchors:
        links = scored_links(index, pages, reader.flags(pages), credit, found, scoring)
        parts[Signal.CONTEXT] = highest(links.target, len(pages), links.score) * unnamed * weights.context
    parts = {signal: part * coverage for signal, part in parts.items()}
    scores = scores + sum(parts.values())
    if scoring.pagerank:
        parts[Signal.CITED] = citations(index, pages, scores, credit) * unnamed * coverage * weights.cited
        scores += parts[Signal.CITED]
    if meaning:
        meant = meaning.parts(pages, scores, scoring)
        parts, scores = parts | meant, scores + sum(meant.values())
    return SecondPass(pages, parts, scores, coverage, sections, links)
