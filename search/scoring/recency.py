"""Of two pages that are nearly equal the newer comes first, and by far if the query asks for the latest."""

from functools import cached_property

import numpy as np

from crawler.base.arrays import Array
from crawler.base.days import month_number
from indexer.read.index import Index
from search.query.parser import Clause

_SPREAD = 0.1  # of a score, from the oldest page to the newest
_ASKING = {"latest", "newest", "recent", "recently"}
# For such a query. Undated pages keep a factor of 1.
_NEWEST, _OLDEST, _HALF_LIFE = 2.0, 0.6, 365  # days


def _asking(clauses: list[Clause]) -> list[str]:
    return [clause.text for clause in clauses if clause.text.lower() in _ASKING and not clause.restricts]


class Recency:
    def __init__(self, index: Index) -> None:
        self._dates = index.pages.date

    def factors(self, clauses: list[Clause]) -> Array | None:
        """What each page's score is multiplied by, or None if the index has no dates to go by."""
        if len(self._days[0]) < 2:
            return None
        return self._steep if _asking(clauses) else self._gentle

    def idle_words(self, clauses: list[Clause]) -> list[str]:
        """Where most pages are dated, "latest" says which is wanted, and need not stand on it."""
        asking = _asking(clauses)
        return asking if asking and 2 * len(self._days[1]) > len(self._dates) else []

    @cached_property
    def _days(self) -> tuple[Array, Array]:
        """The distinct dates in order, and each dated page's place among them."""
        return np.unique(self._dates.compress(self._dates > 0), return_inverse=True)

    def _by_page(self, by_date: Array) -> Array:
        factors = np.ones(len(self._dates))
        factors[self._dates > 0] = by_date.take(self._days[1])
        return factors

    @cached_property
    def _gentle(self) -> Array:
        return self._by_page(np.linspace(1 - _SPREAD / 2, 1 + _SPREAD / 2, len(self._days[0])))

    @cached_property
    def _steep(self) -> Array:
        days = np.array([month_number(date) * 30.4 + date % 100 for date in self._days[0].tolist()])
        return self._by_page(_OLDEST + (_NEWEST - _OLDEST) * 0.5 ** ((days[-1] - days) / _HALF_LIFE))
