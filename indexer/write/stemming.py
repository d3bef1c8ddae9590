"""Finds the stem behind each posting, and all that is counted by stem rather than by word."""

from collections.abc import Callable

import numpy as np

from crawler.base.arrays import Array, renumbered, run_numbers, stable_order, starts_run
from indexer.analysis.stems import COMPOUNDING, LEAST_PIECE, ending_key, stem_key
from indexer.analysis.words import MARKERS, unaccented
from indexer.format.columns import View
from indexer.format.fields import TFIDF_WEIGHTS, VOTES, Field, log_tf
from indexer.format.terms import Accented, Compounds, Stems
from indexer.write.postings import Postings


class Stemming:
    """A *use* is one spelling of a word in one language. A posting has that of its first occurrence."""

    def __init__(self, postings: Postings, languages: list[str], page_language: Array) -> None:
        self._postings, self._size = postings, len(page_language)
        use = self._find_uses(languages, page_language)
        self._key = _keys(stem_key, self._texts, self._languages)
        _, self._first_use, stem = np.unique(self._key, return_index=True, return_inverse=True)

        # The postings of one stem on one page make a *cell*.
        cells = stem.take(use) * self._size + postings.page
        self._by_cell = stable_order(cells)
        cells = cells.take(self._by_cell)
        first = starts_run(cells)
        self._cell = run_numbers(first)
        self._cell_stem, self._cell_page = np.divmod(cells.compress(first), self._size)
        self._field = postings.field.take(self._by_cell)

    def _find_uses(self, languages: list[str], page_language: Array) -> Array:
        """Returns each posting's."""
        postings, words = self._postings, self._postings.occurrences.words
        accented, place = postings.occurrences.spellings(postings.word, postings.token.take(postings.start))
        spelling = np.where(place < 0, postings.word, place + len(words))
        used, use = renumbered(spelling * len(languages) + page_language.take(postings.page))
        self._word, self._count = np.zeros(len(used), np.int64), np.bincount(use)
        self._word[use] = postings.word
        spellings = [each.rstrip(MARKERS) for each in words] + accented
        spelling, language = np.divmod(used, len(languages))
        self._is_accented = spelling >= len(words)
        self._texts = list(map(spellings.__getitem__, spelling.tolist()))
        self._languages = list(map(languages.__getitem__, language.tolist()))
        self._compounding = np.array([each in COMPOUNDING for each in languages]).take(language)
        return use

    def tables(self) -> list[View]:
        stems, accented, compounds = self._stems(), self._accented(), self._compounds()
        return [
            stems.take(stems.key.argsort()),
            accented.take(accented.plain_key.argsort()),
            compounds.take(compounds.ending.argsort()),
        ]

    def _stems(self) -> Stems:
        use = self._first_use.take(self._cell_stem)
        in_text = np.bincount(self._cell, self._field != Field.ANCHOR) > 0
        return Stems(
            key=self._key,
            word=self._word,
            postings=self._count,
            pages=np.bincount(use, minlength=len(self._key)),
            text_pages=np.bincount(use[in_text], minlength=len(self._key)),
        )

    def _accented(self) -> Accented:
        uses = self._is_accented.nonzero()[0]
        entries = Accented(
            plain_key=self._plain_keys(stem_key, uses.tolist()),
            key=self._key[uses],
            word=self._word[uses],
            postings=self._count[uses],
        )
        return entries.take((entries.plain_key != entries.key).nonzero()[0])

    def _compounds(self) -> Compounds:
        uses = [
            use
            for use in self._compounding.nonzero()[0].tolist()
            if len(text := self._texts[use]) >= 2 * LEAST_PIECE and text.isalpha()
        ]
        return Compounds(
            ending=self._plain_keys(ending_key, uses), word=self._word[uses], postings=self._count[uses]
        )

    def _plain_keys(self, key: Callable[[str, str], int], uses: list[int]) -> Array:
        return _keys(
            key, [unaccented(self._texts[use]) for use in uses], [self._languages[use] for use in uses]
        )

    def norms(self, votes: Array) -> Array:
        """Those of each page's tf-idf vector, without and with anchors, given each posting's votes."""
        field, count = self._field, self._postings.count.take(self._by_cell)
        text_tf = np.bincount(self._cell, count * TFIDF_WEIGHTS.take(field) * (field != Field.ANCHOR))
        anchor_tf, voted = np.zeros(len(text_tf)), np.flatnonzero(field == Field.ANCHOR)
        weights = VOTES.take(votes.take(self._by_cell.take(voted))) * TFIDF_WEIGHTS[Field.ANCHOR]
        np.maximum.at(anchor_tf, self._cell.take(voted), weights)
        squares = (
            np.bincount(self._cell_page, log_tf(tf) ** 2, self._size) for tf in (text_tf, text_tf + anchor_tf)
        )
        return np.sqrt(np.stack(list(squares), axis=1)).astype(np.float32)


def _keys(key: Callable[[str, str], int], texts: list[str], languages: list[str]) -> Array:
    return np.fromiter(map(key, texts, languages), np.uint64, len(texts))
