"""The filters that the search page offers, each with the number of results that a click on it gives."""

import re
from typing import NamedTuple

import numpy as np

from crawler.base.arrays import Array, distinct
from crawler.base.days import iso_date
from crawler.base.kinship import LANGUAGE_NAMES
from search.engine import Engine
from search.query.parser import Clause, parse
from search.scoring.models import DEFAULT_MODEL, ranking_for


class Option(NamedTuple):
    label: str
    query: str  # that has this filter in place of any other of its kind
    is_chosen: bool
    results: int = 0  # not counted for "All"


class _Facet(NamedTuple):
    name: str
    operators: tuple[str, ...]
    values: dict[str, tuple[str, Array]]  # for each filter as it is typed, its label and its pages
    is_ordered: bool

    def owns(self, clause: Clause) -> bool:
        return clause.operator in self.operators


class Facets:
    """Source, language and date, where the index has more than one."""

    def __init__(self, engine: Engine) -> None:
        self._engine, index = engine, engine.index
        sources = {f"in:{_quoted(source.name)}": source.name for source in index.manifest.sources}
        languages = {f"lang:{code}": LANGUAGE_NAMES.get(code, code) for code in index.pages.languages if code}
        self._facets = [
            _Facet(
                name,
                operators,
                {typed: (label, self._pages(typed)) for typed, label in labels.items()},
                is_ordered,
            )
            for name, operators, labels, is_ordered in (
                ("Source", ("in",), sources, False),
                ("Language", ("lang",), languages, False),
                ("Date", ("after", "before"), _periods(index.pages.date), True),
            )
            if len(labels) > 1
        ]

    def _pages(self, filters: str) -> Array:
        return self._passing(parse(filters).clauses).nonzero()[0]

    def _passing(self, filters: list[Clause]) -> Array:
        flags = self._engine.ranker.matcher.allowed(filters, anchors=True)
        return np.ones(self._engine.index.size, np.bool_) if flags is None else flags

    def of(self, query: str, correct: bool, fold: bool, semantic: bool) -> dict[str, list[Option]]:
        """For each facet, the option to do without it, and then those that give results."""
        if not self._facets or not (clauses := self._engine.understand(query, correct, semantic)[0].clauses):
            return {}
        filters = [clause for clause in clauses if any(facet.owns(clause) for facet in self._facets)]
        matches = _Matches(
            self._engine, [clause for clause in clauses if clause not in filters], fold, semantic
        )
        offered = {}
        for facet in self._facets:
            own = [str(clause) for clause in filters if facet.owns(clause)]
            passing = self._passing([clause for clause in filters if not facet.owns(clause)])
            rest, options = _without(own, query), []
            for typed, (label, pages) in facet.values.items():
                is_chosen = typed.lower() == " ".join(own).lower()
                if (count := matches.among(pages[passing[pages]])) or is_chosen:
                    options.append(Option(label, f"{rest} {typed}".strip(), is_chosen, count))
            options.sort(
                key=lambda option: (not option.is_chosen, 0 if facet.is_ordered else -option.results)
            )
            if options or own:
                offered[facet.name] = [Option("All", rest, not own), *options]
        return offered


class _Matches:
    """All pages that match a query, found once for any number of filters."""

    def __init__(self, engine: Engine, clauses: list[Clause], fold: bool, semantic: bool) -> None:
        self._ranker, self._fold, size = engine.ranker, fold, engine.index.size
        # By date, no page is skipped and none gets a second pass.
        ranking = ranking_for(DEFAULT_MODEL, None, anchors=True, pagerank=True, semantic=semantic)
        self._ranked = engine.ranker.rank(clauses, ranking, size, fold=False, by_date=True)
        self._by_words = np.full(size, not clauses)
        self._by_words[self._ranked.pages] = True
        self._by_words[self._ranked.retrieved.unmatched] = False
        self._allowed = engine.ranker.matcher.allowed(clauses, anchors=True) if self._ranked.meaning else None

    def among(self, allowed: Array) -> int:
        """How many results there would be, if only these pages were allowed."""
        ranked, pages = self._ranked, allowed[self._by_words[allowed]]
        if ranked.meaning:  # which pages are near enough depends on the nearest that is allowed
            flags = np.zeros_like(self._by_words)
            flags[allowed] = True if self._allowed is None else self._allowed[allowed]
            pages = np.union1d(pages, self._ranker.nearest(ranked.meaning, flags, ranked.scoring))
        if self._fold and self._ranker.folding.concerns(pages):
            pages, _ = self._ranker.folding.fold(
                pages, np.ones(len(pages)), ranked.retrieved.postings, ranked.scoring
            )
        return len(pages)


def _without(filters: list[str], query: str) -> str:
    for typed in filters:
        query = re.sub(rf"(?:^|\s+){re.escape(typed)}(?!\S)", "", query, flags=re.IGNORECASE)
    return query.strip()


def _quoted(name: str) -> str:
    return f'"{name}"' if " " in name else name


def _periods(dates: Array) -> dict[str, str]:
    """Years, or the months of a single year, the newest first."""
    months = distinct(dates[dates > 0] // 100)[::-1].tolist()
    years = list(dict.fromkeys(month // 100 for month in months))
    if len(years) > 1:
        return {f"after:{year} before:{year + 1}": str(year) for year in years}
    starts = [100 * month for month in months]
    stops = [start + 100 if start % 10000 < 1200 else (start // 10000 + 1) * 10000 + 100 for start in starts]
    return {
        f"after:{iso_date(start)} before:{iso_date(stop)}": str(iso_date(start))
        for start, stop in zip(starts, stops, strict=True)
    }
