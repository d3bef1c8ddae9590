"""Each page's best section: which it is, and what it adds to the page's score."""

from functools import partial
from typing import NamedTuple

import numpy as np

from crawler.base.arrays import Array
from indexer.format.documents import Units
from search.scoring.model import Scoring
from search.scoring.names import name_likeness
from search.scoring.occurrences import Occurrences, first_highest, highest
from search.scoring.passages import passage_scores, proximity_scores, section_scores
from search.scoring.signals import Signal


class BestSections(NamedTuple):
    """For each page that was asked about, in the order of the pages."""

    parts: dict[Signal, Array]
    # The best that the page has in any section.
    name: Array
    link_name: Array
    passage: Array
    unit: list[int]
    found: Occurrences


def best_sections(units: Units, pages: Array, found: Occurrences, scoring: Scoring) -> BestSections:
    weights, question = scoring.weights, scoring.question
    name, link_name = name_likeness(units, found, scoring)
    proximity = proximity_scores(found, scoring)
    passage = passage_scores(found, len(pages), scoring)
    parts = {
        Signal.NAME: name * weights.whole_name,
        Signal.LINK_NAME: link_name * weights.whole_anchor,
        Signal.SECTION: section_scores(found, scoring) * (weights.section * (1 - question)),
        Signal.PASSAGE: passage * (weights.passage * question / (passage.max(initial=0) or 1)),
        Signal.PROXIMITY: proximity * weights.proximity,
    }
    by_section = np.array(list(parts.values()))
    winners = first_highest(found.section_page, len(pages), np.add.reduce(by_section))
    won = found.section_page.take(winners)  # a page may have none: a filter alone may have let it in
    by_page = np.zeros((len(parts), len(pages)))
    by_page[:, won] = by_section.take(winners, axis=1)
    unit = units.page_units.take(pages).astype(np.int64)
    unit[won] = found.sections.take(winners)
    best = partial(highest, found.section_page, len(pages))
    return BestSections(
        dict(zip(parts, by_page, strict=True)),
        best(name),
        best(link_name),
        best(passage),
        unit.tolist(),
        found,
    )
