"""Adds up the runs' tables of stems, accented words and compounds, a share of their sorted keys at a time."""

from typing import TypeVar

import numpy as np

from crawler.base.arrayfile import ArrayFile
from crawler.base.arrays import Array, starts_run
from indexer.format.terms import Accented, Compounds, Stems

Table = TypeVar("Table", Stems, Accented, Compounds)


class Tables:
    """The entries whose keys lie in the `share`th of so many equal parts of all 64-bit numbers."""

    def __init__(self, share: int, shares: int) -> None:
        self._low, self._high = (
            np.uint64(2**64 * share // shares),
            np.uint64(2**64 * (share + 1) // shares - 1),
        )
        self._stems: list[Stems] = []
        self._accented: list[Accented] = []
        self._compounds: list[Compounds] = []

    def add(self, run: ArrayFile, word: Array, sign: int) -> None:
        """`word` has the number of each of the run's words in the whole index."""
        stems, accented, compounds = Stems.read(run), Accented.read(run), Compounds.read(run)
        stems = self._share(stems, stems.key, word, sign)
        stems.pages, stems.text_pages = _signed(stems.pages, sign), _signed(stems.text_pages, sign)
        self._stems.append(stems)
        self._accented.append(self._share(accented, accented.plain_key, word, sign))
        self._compounds.append(self._share(compounds, compounds.ending, word, sign))

    def _share(self, table: Table, keys: Array, word: Array, sign: int) -> Table:
        table = table.take(slice(keys.searchsorted(self._low), keys.searchsorted(self._high, "right")))
        table.word, table.postings = word[table.word], _signed(table.postings, sign)
        return table

    def summed(self) -> tuple[Stems, Accented, Compounds]:
        stems = Stems.concatenated(self._stems)
        accented, compounds = Accented.concatenated(self._accented), Compounds.concatenated(self._compounds)
        return (
            _with_page_counts(_summed(stems, stems.key), stems),
            _summed(accented, accented.plain_key, accented.key),
            _summed(compounds, compounds.ending),
        )


def _signed(counts: Array, sign: int) -> Array:
    return counts.astype(np.int64) * sign


def _summed(table: Table, *keys: Array) -> Table:
    """One entry for each of the keys and words that still has postings, in that order."""
    order = np.lexsort([table.word, *reversed(keys)])
    firsts = np.logical_or.reduce(
        [starts_run(column.take(order)) for column in (*keys, table.word)]
    ).nonzero()[0]
    summed = table.take(order.take(firsts))
    summed.postings = np.add.reduceat(table.postings.take(order), firsts)
    return summed.take(summed.postings.nonzero()[0])


def _with_page_counts(summed: Stems, stems: Stems) -> Stems:
    """Those of a stem that has gone add up to nothing, so it does no harm where they are put."""
    order = stems.key.argsort(kind="stable")
    first = summed.key.searchsorted(stems.key.take(order))
    summed.pages, summed.text_pages = (
        np.bincount(first, counts.take(order), len(summed.key) + 1)[:-1].astype(np.int64)
        for counts in (stems.pages, stems.text_pages)
    )
    return summed
