"""Keeps a page that no trusted page leads to below the linked pages that are about the query.

Anyone can put up a page with the query as its title, so what it says of itself cannot settle the matter. But
where no linked page is about the query, such a page loses nothing: it may be an honest orphan.
"""

from functools import cached_property

import numpy as np

from crawler.base.arrays import Array, best
from indexer.read.index import Index
from search.scoring.meaning import Meaning
from search.scoring.model import Scoring
from search.scoring.second_pass import SecondPass
from search.scoring.signals import Signal
from search.weights import ABOUT_COVERAGE, ABOUT_NAME, ABOUT_NEARNESS, ABOUT_PASSAGE, ABOUT_PROXIMITY

_JUST_BELOW = 0.99


class Reach:
    def __init__(self, index: Index) -> None:
        self._is_reached = index.ranks.prior > 0

    def holds_back(self, pages: Array, scoring: Scoring) -> bool:
        """Whether any of these pages may be."""
        return scoring.heeds_reach and not self._is_reached.take(pages).all()

    def leaders(self, pages: Array, scores: Array, count: int, scoring: Scoring) -> list[Array]:
        """The places of the best pages; then, if they differ, those of the best that trust reaches."""
        leaders = best(scores, count)
        if not self.holds_back(pages.take(leaders), scoring):
            return [leaders]
        reached = self._is_reached.take(pages).nonzero()[0]
        return [leaders, reached.take(best(scores.take(reached), count))] if len(reached) else [leaders]

    def factors(
        self, pages: Array, scores: Array, second: SecondPass, scoring: Scoring, meaning: Meaning | None
    ) -> Array:
        """What the scores of these pages are multiplied by. They include those of the second pass."""
        is_reached, chosen = self._is_reached.take(pages), pages.searchsorted(second.pages)
        is_about = self._about(second, scoring)
        if meaning and self._reaches_most:
            near = meaning.nearness.take(second.pages)
            is_about |= near >= max(meaning.chance, ABOUT_NEARNESS * near.max())
        ceiling = scores.take(chosen).min(initial=np.inf, where=is_about & is_reached.take(chosen))
        top = scores.take(chosen).max(initial=0, where=~is_reached.take(chosen))
        return np.where(is_reached, 1, _JUST_BELOW * ceiling / top if top >= ceiling else 1.0)

    def _about(self, second: SecondPass, scoring: Scoring) -> Array:
        """Flags for the pages that are named for the query, or have a passage on it.

        The shorter the query, the more of it that passage must have, and the closer together.
        """
        sections, question = second.sections, scoring.question
        is_about: Array = sections.likeness >= ABOUT_NAME
        if self._reaches_most:
            needed = ABOUT_PROXIMITY * (1 - question) ** 3 * scoring.weights.proximity if question else 0
            is_close = sections.parts[Signal.PROXIMITY] >= needed
            is_about |= is_close & (sections.passage >= ABOUT_PASSAGE - question**0.5 / 2)
        return is_about & (second.coverage >= ABOUT_COVERAGE)

    @cached_property
    def _reaches_most(self) -> bool:
        """If not, the menus may need JavaScript, and a mere mention must not outrank what they list."""
        return 2 * int(np.count_nonzero(self._is_reached)) > len(self._is_reached)
