"""A word of the query that names a source raises that source's pages, and counts for little itself."""

import numpy as np

from crawler.base.arrays import Array
from indexer.analysis.words import fold
from indexer.read.index import Index
from search.query.parser import Clause
from search.query.sources import SourceNames
from search.query.terms import Role, Term
from search.weights import NAMED_SOURCE


class SourcePreference:
    def __init__(self, index: Index) -> None:
        self._names, self._count = SourceNames(index), len(index.manifest.sources)

    def naming(self, clauses: list[Clause]) -> dict[str, list[int]]:
        """The plain words that name some of the sources but not all, each with those sources."""
        if self._count == 1 or any(clause.operator == "in" and not clause.excludes for clause in clauses):
            return {}
        named = {each.text: self._names.with_word(each.text) for each in clauses if not each.restricts}
        return {word: sources for word, sources in named.items() if 0 < len(sources) < self._count}

    def factors(self, naming: dict[str, list[int]]) -> Array | None:
        """What each page's score is multiplied by, or None if no source is named."""
        sources = [source for named in naming.values() for source in named]
        return np.where(self._names.pages_of(sources), NAMED_SOURCE, 1.0) if sources else None


def demoted(terms: list[Term], words: list[str], weight: float) -> list[Term]:
    """Make stop words of these, as a name is within its own source. That needs other words to go by."""
    names = set(map(fold, words))
    if not names or not any(term.is_word and term.text not in names for term in terms):
        return terms
    terms = [term._replace(role=Role.STOP, weight=weight) if term.text in names else term for term in terms]
    return [term for term in terms if term.weight]
