"""The library's front door: open an index, and search it."""

import os
import re
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import numpy as np

from crawler.base.arrays import keep_freed_memory
from crawler.base.days import iso_date
from crawler.base.errors import InlinkError
from crawler.base.kinship import Relation
from indexer.format.manifest import read_manifest
from indexer.opening import open_index, up_to_date
from indexer.read.index import Index
from search.query.compounds import Splitter
from search.query.parser import Query, parse
from search.query.spelling import Speller
from search.results import MAX_OTHERS, Hit, Other, Results
from search.scoring.explain import explain as explain_hit
from search.scoring.focus import answering, places_in
from search.scoring.models import DEFAULT_MODEL, ranking_for
from search.scoring.ranker import Ranked, Ranker
from search.snippets import Snippets
from search.weights import WeightChanges

SORTS = ("score", "date")

_PLAIN_FRAGMENT = re.compile(r"[\w.:()%,=-]*", re.ASCII)


class Engine:
    """Searches the index as it was when opened, whatever happens to its folder. Threads may share one."""

    def __init__(self, index: Index, folder: Path | None = None) -> None:
        keep_freed_memory()
        self.index = index
        self.folder = folder or index.folder  # the index itself may be an upgraded copy, elsewhere
        self.ranker = Ranker(index)
        self._splitter = Splitter(self.ranker.lexicon, self.ranker.matcher)
        self._speller = Speller(index, self.ranker.lexicon, self.ranker.matcher)
        self._snippets = Snippets(index)
        self._card = lru_cache(maxsize=2**14)(partial(_card, index))  # the same pages answer many queries

    @classmethod
    def open(cls, index: str | os.PathLike[str]) -> "Engine":
        return cls(open_index(index), Path(index).absolute())

    def refreshed(self) -> "Engine":
        """An engine on the folder's newest index; this one if nothing has changed, or nothing else opens."""
        try:
            is_current = read_manifest(up_to_date(self.folder)) == self.index.manifest
            return self if is_current else Engine.open(self.folder)
        except (InlinkError, OSError):
            return self

    def search(
        self,
        query: str,
        limit: int = 10,
        anchors: bool = True,
        pagerank: bool = True,
        *,
        offset: int = 0,
        model: str = DEFAULT_MODEL,
        weights: WeightChanges = None,
        explain: bool = False,
        correct: bool = True,
        snippets: bool = True,
        fold: bool = True,
        sort: str = "score",
        semantic: bool = True,
    ) -> Results:
        """The hits from rank `offset + 1` on. Without `snippets`, hits link to the top of their pages.

        With `fold`, one hit stands for the versions of a page, its translations, or a thread.
        With `semantic`, an index that has vectors is searched by meaning too.
        """
        if limit < 0 or offset < 0:
            raise InlinkError("limit and offset cannot be negative")
        if sort not in SORTS:
            raise InlinkError(f"cannot sort by {sort!r}; choose {' or '.join(SORTS)}")
        ranking = ranking_for(model, weights, anchors, pagerank, semantic)
        parsed, corrected = self.understand(query, correct, ranking.semantic)
        ranked = self.ranker.rank(parsed.clauses, ranking, offset + limit, fold, by_date=sort == "date")
        hits = self.hits(ranked, range(offset, offset + limit), snippets)
        if explain:
            for hit in hits:
                hit.explanation = explain_hit(self.index, self.ranker, ranked, hit.rank - 1)
        unmatched = self.ranker.matcher.unmatched_filters(parsed.clauses)
        warning = self.ranker.interpreter.fault if ranking.semantic else None
        return Results(
            query,
            corrected,
            ranked.retrieved.total,
            hits,
            ranked.retrieved.is_estimate,
            parsed.truncated,
            unmatched,
            warning,
        )

    def hits(self, ranked: Ranked, wanted: range, snippets: bool = True) -> list[Hit]:
        pages, hits = ranked.pages[wanted.start : wanted.stop], []
        for number, page in enumerate(pages, wanted.start):
            id, url, title, source, date, language, _ = self._card(page)
            hit = Hit(
                number + 1, id, url, title, "", ranked.scores[number], source, date=date, language=language
            )
            if others := self.ranker.folding.others(page, ranked.retrieved.folded):
                hit.others, hit.other_count = self._others(others[:MAX_OTHERS]), len(others)
            hits.append(hit)
        if snippets and hits:
            self._quote(hits, pages, ranked)
        return hits

    def _others(self, pages: list[int]) -> list[Other]:
        relation = Relation(self.index.families.relation[pages[0]]).name.lower()
        return [Other(card.id, card.url, card.label, relation) for card in map(self._card, pages)]

    def understand(self, query: str, correct: bool = True, semantic: bool = True) -> tuple[Query, str | None]:
        """The parsed query, and its corrected text if it had typos."""
        parsed = self._splitter.split(parse(query))
        naming = self.ranker.preference.naming(parsed.clauses)  # no page need have a source's name
        doubtful = [clause for clause in parsed.clauses if clause.text not in naming]
        is_no_typo = self.ranker.interpreter.is_another_word if semantic else None
        corrected = self._speller.corrected(query, doubtful, is_no_typo) if correct else None
        return self._splitter.split(parse(corrected)) if corrected else parsed, corrected

    def _quote(self, hits: list[Hit], pages: list[int], ranked: Ranked) -> None:
        """Point each hit at its best section, and give it a snippet from there."""
        scoring, (sections, columns) = ranked.scoring, self.ranker.sections(ranked, pages)
        found, places = sections.found, places_in(self.index.units, pages, sections, columns, scoring)
        if ranked.meaning:
            places = [
                answering(self.index.units, place, ranked.meaning, sections, column, scoring)
                for place, column in zip(places, columns.tolist(), strict=True)
            ]
        widths = np.array([term.width for term in scoring.terms], np.int64)
        symbols = [term.text for term in scoring.terms if not term.width]
        snippets = self._snippets.cut(places, found.position, widths.take(found.term), symbols)
        for hit, place, snippet in zip(hits, places, snippets, strict=True):
            hit.snippet, hit.highlights = snippet
            fragment, hit.section = self._snippets.header(place.page, place.unit)
            if fragment:
                hit.url += f"#{_escaped(fragment)}"

    def suggest(self, text: str, limit: int = 8) -> list[str]:
        """Ways to finish a query, from titles and anchors."""
        from search.completion import complete

        return complete(self.index, self.ranker, text, limit)


class _Card(NamedTuple):
    """What a result says of a page, whatever the query."""

    id: str
    url: str
    title: str
    source: str
    date: str | None
    language: str | None
    label: str


def _card(index: Index, page: int) -> _Card:
    pages = index.pages
    return _Card(
        index.ids[page],
        index.url(page),
        index.title(page),
        index.source(page).name,
        iso_date(pages.date.item(page)),
        pages.languages[pages.language.item(page)] or None,
        index.families.labels[page],
    )


def _escaped(fragment: str) -> str:
    return fragment if _PLAIN_FRAGMENT.fullmatch(fragment) else quote(fragment, safe="/?:@!$&'()*+,;=%")
