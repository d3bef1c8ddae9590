"""Joins runs into the views of one index. Postings are merged a range of words at a time.

In a refresh the old index is one of the runs. The pages that it leaves behind are skipped, and their
*retractions* are taken away from its counts.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

import numpy as np

from crawler.base.arrayfile import ArrayFile, StringTable
from crawler.base.arrays import Array, Numbering, even_batches, offsets
from crawler.base.workers import Workers
from indexer.format.columns import View, array, bounds, write_views
from indexer.format.documents import Lengths, Positions, Units
from indexer.format.links import Contexts
from indexer.format.terms import (
    Accented,
    Compounds,
    Outliers,
    PostingLists,
    Slots,
    Stems,
    Tiers,
    Vocabulary,
)
from indexer.write.contexts import PlacedLinks
from indexer.write.tables import Tables
from indexer.write.tiers import tiers

LEFT_BEHIND = -1

_POSTINGS_AT_ONCE = (2**17, 2**22)  # at least, and at most


class _Guide(View):
    """Where the words and pages of each run, and then the words of each retraction, go in the whole index."""

    word: Array = array("run.word")
    run_words: Array = bounds("run.words")
    page: Array = array("run.page")
    run_pages: Array = bounds("run.pages")
    word_postings: Array = bounds("word.postings")

    def words_of(self, run: int) -> Array:
        return self.word[self.run_words[run] : self.run_words[run + 1]]

    def pages_of(self, run: int) -> Array:
        return self.page[self.run_pages[run] : self.run_pages[run + 1]]


@dataclass(frozen=True)
class _Merge:
    runs: list[Path]
    retractions: list[Path]
    guide: Path
    words: range
    share: tuple[int, int]  # which task of how many


class Merger:
    """Takes the runs one by one, while the later ones are still being inverted."""

    def __init__(self, folder: Path, workers: Workers) -> None:
        self._folder, self._workers = folder, workers
        self._runs: list[Path] = []
        self._retractions: list[Path] = []
        self._vocabulary = Numbering()
        self._words: list[Array] = []
        self._postings = np.zeros(0, np.int64)  # of each word so far
        self._pages: list[Array] = []

    def add(self, run: Path, pages: Array) -> None:
        """`pages` are the numbers that its own have in the whole index, or `LEFT_BEHIND`."""
        self._runs.append(run)
        self._pages.append(pages)
        self._count_words(run, 1)

    def subtract(self, retraction: Path) -> None:
        """Only after every run has been added."""
        self._retractions.append(retraction)
        self._count_words(retraction, -1)

    def _count_words(self, run: Path, sign: int) -> None:
        own = Vocabulary.read(ArrayFile(run))
        self._words.append(self._vocabulary(own.words.all()))
        self._postings = np.pad(self._postings, (0, len(self._vocabulary) - len(self._postings)))
        self._postings[self._words[-1]] += np.diff(own.word_postings).astype(np.int64) * sign

    def views(self, links: PlacedLinks) -> Iterator[View]:
        """Those that wait for the workers come last, so that the others can be written meanwhile."""
        words, guide = self._guide()
        order = guide.page.argsort()[np.count_nonzero(guide.page == LEFT_BEHIND) :]
        lengths = Lengths.read(self._joined(Lengths)).of_pages(order)
        path = write_views(self._folder, "guide", [guide, lengths])
        cuts = even_batches(np.diff(guide.word_postings), *_POSTINGS_AT_ONCE) or [(0, 0)]
        tasks = [
            _Merge(self._runs, self._retractions, path, range(*cut), (number, len(cuts)))
            for number, cut in enumerate(cuts)
        ]
        merging = self._workers.map("merging", _merge_range, tasks)

        yield Vocabulary(words=StringTable.of(words), word_postings=guide.word_postings)
        yield lengths
        yield Contexts.read(self._joined(Contexts)).of_pages(order, links.target)
        if np.array_equal(guide.page, np.arange(len(order))):  # then they need never be in memory
            yield from (view.joined(self._runs) for view in (Positions, Units))
        else:
            yield Positions.read(self._joined(Positions)).of_pages(order)
            yield Units.read(self._joined(Units)).of_pages(order)
        parts = list(merging)
        yield from (view.joined(parts) for view in (PostingLists, Outliers, Tiers))
        files = list(map(ArrayFile, parts))
        yield Stems.concatenated(list(map(Stems.read, files)))
        yield Accented.concatenated(list(map(Accented.read, files)))
        yield Compounds.concatenated(list(map(Compounds.read, files)))

    def _guide(self) -> tuple[list[str], _Guide]:
        words, places = self._vocabulary.in_order()
        postings = np.empty_like(self._postings)
        postings[places] = self._postings
        # A word that has gone gets the number of the next. It brings that one nothing.
        stays = postings > 0
        numbers = offsets(stays).astype(np.int32)[places]
        for own in self._words:  # in place: together, these are the driver's largest arrays
            own[:] = numbers[own]
        guide = _Guide(
            word=np.concatenate(self._words),
            run_words=offsets(list(map(len, self._words))),
            page=np.concatenate(self._pages),
            run_pages=offsets(list(map(len, self._pages))),
            word_postings=offsets(postings[stays]),
        )
        return list(compress(words, stays.tolist())), guide

    def _joined(self, view: type[View]) -> ArrayFile:
        return ArrayFile(write_views(self._folder, "joined", [view.joined(self._runs)]))


def _merge_range(task: _Merge) -> Path:
    file = ArrayFile(task.guide)
    guide, lengths, tables = _Guide.read(file), Lengths.read(file), Tables(*task.share)
    slots, keys, pieces = Slots(len(lengths.norms)), [], []
    for number, run in enumerate(map(ArrayFile, task.runs)):
        word, postings = _postings_in(run, task.words, guide.words_of(number), guide.pages_of(number), slots)
        keys.append(word * slots.count + postings.slot)
        pieces.append(postings)
        tables.add(run, guide.words_of(number), 1)
    for number, retraction in enumerate(map(ArrayFile, task.retractions), len(task.runs)):
        tables.add(retraction, guide.words_of(number), -1)
    key = np.concatenate(keys)
    order = key.argsort(kind="stable")  # which merges what is in order already
    merged, first = PostingLists.concatenated(pieces).take(order), int(guide.word_postings[task.words.start])
    tiered = tiers(slots.field(key.take(order)), merged, first, lengths, slots)
    return write_views(task.guide.parent, "part", [*merged.stored(first), tiered, *tables.summed()])


def _postings_in(
    run: ArrayFile, words: range, word: Array, page: Array, slots: Slots
) -> tuple[Array, PostingLists]:
    """The run's postings of these words, and the word of each. `word` and `page` renumber the run's own."""
    low, high = word.searchsorted(np.array([words.start, words.stop], word.dtype))
    limits = Vocabulary.read(run).word_postings[low : high + 1].astype(np.int64)
    own, own_slots = PostingLists.read(run), Slots(len(page))
    slot = own.slot[limits[0] : limits[-1]].astype(np.promote_types(own_slots.dtype, slots.dtype))
    pages = page.take(own_slots.page(slot))
    kept = np.flatnonzero(pages != LEFT_BEHIND)
    places = limits[0] + kept
    postings = PostingLists(
        slot=slots.of(own_slots.field(slot), pages).take(kept),
        count=own.counts_at(places),
        votes=own.votes.take(places),
        start=own.starts_at(places),
    )
    return word[low:high].repeat(np.diff(limits)).take(kept).astype(np.int64), postings
