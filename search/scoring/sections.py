"""Each page's best section: which it is, and what it adds to the page's score."""

from functools import cached_property

import numpy as np

from crawler.base.arrays import Array
from indexer.format.documents import Units
from search.scoring.model import Scoring
from search.scoring.names import name_likeness
from search.scoring.occurrences import Occurrences, first_highest, highest
from search.scoring.passages import RunningText, passage_scores, proximity_scores, section_scores
from search.scoring.signals import Signal


class BestSections:
    """Its arrays have an entry for each page that was asked about, in the order of the pages."""

    def __init__(self, units: Units, pages: Array, found: Occurrences, scoring: Scoring) -> None:
        self.found, self.text, self._count = found, RunningText.among(found), len(pages)
        weights, question = scoring.weights, scoring.question
        self._name, self._link_name = name_likeness(units, found, scoring)
        self._passage = passage = passage_scores(self.text, found.section_page, len(pages), scoring)
        signals = {
            Signal.NAME: (self._name, weights.whole_name),
            Signal.LINK_NAME: (self._link_name, weights.whole_anchor),
            Signal.SECTION: (section_scores(found, scoring), weights.section * (1 - question)),
            Signal.PASSAGE: (passage, weights.passage * question / (passage.max(initial=0) or 1)),
            Signal.PROXIMITY: (proximity_scores(self.text, len(found.sections), scoring), weights.proximity),
        }
        # One more section, with nothing in it, is that of any page that a filter or meaning has let in.
        by_section = np.zeros((len(signals), len(found.sections) + 1))
        for row, (scores, weight) in enumerate(signals.values()):
            np.multiply(scores, weight, by_section[row, :-1])
        self.section = first_highest(found.section_page, len(pages), np.add.reduce(by_section)[:-1])
        self.parts = dict(zip(signals, by_section.take(self.section, axis=1), strict=True))

    # The best that the page has in any section.

    @property
    def link_name(self) -> Array:
        return highest(self.found.section_page, self._count, self._link_name)

    @cached_property
    def likeness(self) -> Array:
        """To the query, of any name: its own or a link's."""
        return highest(self.found.section_page, self._count, np.maximum(self._name, self._link_name))

    @cached_property
    def passage(self) -> Array:
        return highest(self.found.section_page, self._count, self._passage)
