"""Joins runs into the views of one index. Postings are merged a range of words at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np

from crawler.base.arrayfile import ArrayFile, StringTable
from crawler.base.arrays import Array, Numbering, changes, even_batches, offsets, ranges, stable_order
from crawler.base.workers import Workers
from indexer.format.columns import View, array, bounds, write_views
from indexer.format.documents import Lengths, Positions, Units
from indexer.format.fields import Field
from indexer.format.links import Contexts
from indexer.format.terms import Accented, Compounds, ListBounds, PostingLists, Slots, Stems, Vocabulary

_POSTINGS_AT_ONCE = (2**17, 2**22)  # at least, and at most
BOUNDED_FROM = 512  # postings

ByWord = TypeVar("ByWord", Stems, Accented, Compounds)


class _Guide(View):
    """Where each run's words and pages go in the whole index."""

    word: Array = array("run.word")
    run_words: Array = bounds("run.words")
    run_pages: Array = bounds("run.pages")
    word_postings: Array = bounds("word.postings")


@dataclass(frozen=True)
class _Merge:
    runs: list[Path]
    guide: Path
    words: range


def merge(finishing: Iterable[Path], workers: Workers) -> Iterator[View]:
    """Those views that wait for the workers come last, so that the others can be written meanwhile."""
    runs, vocabulary, numbers, sizes, pages = [], Numbering(), [], [], []
    for run in finishing:  # the later ones are still being inverted
        file = ArrayFile(run)
        own = Vocabulary.read(file)
        runs.append(run)
        numbers.append(vocabulary(own.words.all()))
        sizes.append(np.diff(own.word_postings))
        pages.append(len(Lengths.read(file).norms))
    words, places = vocabulary.in_order()
    word = places[np.concatenate(numbers)]
    totals = np.bincount(word, np.concatenate(sizes), len(words)).astype(np.int64)
    guide = _Guide(
        word=word,
        run_words=offsets(list(map(len, numbers))),
        run_pages=offsets(pages),
        word_postings=offsets(totals),
    )
    path = write_views(runs[0].parent, "guide", [guide, Lengths.joined(runs)])
    cuts = even_batches(totals, *_POSTINGS_AT_ONCE) or [(0, 0)]
    merging = workers.map("merging", _merge_range, [_Merge(runs, path, range(*cut)) for cut in cuts])

    yield Vocabulary(words=StringTable.of(words), word_postings=guide.word_postings)
    yield from (view.joined(runs) for view in (Positions, Units, Lengths, Contexts))
    parts = list(merging)
    yield from (view.joined(parts) for view in (PostingLists, ListBounds))
    stems = Stems.concatenated(Stems.read(ArrayFile(part)) for part in parts)
    yield stems.take(stems.key.argsort(kind="stable"))
    accented = Accented.concatenated(Accented.read(ArrayFile(part)) for part in parts)
    yield accented.take(accented.plain_key.argsort(kind="stable"))
    compounds = Compounds.concatenated(Compounds.read(ArrayFile(part)) for part in parts)
    yield compounds.take(compounds.ending.argsort(kind="stable"))


def _merge_range(task: _Merge) -> Path:
    file = ArrayFile(task.guide)
    guide = _Guide.read(file)
    run_words, run_pages = guide.run_words.tolist(), guide.run_pages.tolist()
    slots = Slots(run_pages[-1])
    lists, postings, stems, accented, compounds = [], [], [], [], []
    for number, run in enumerate(map(ArrayFile, task.runs)):
        word = guide.word[run_words[number] : run_words[number + 1]]
        low, high = word.searchsorted(np.array([task.words.start, task.words.stop], word.dtype))
        limits = Vocabulary.read(run).word_postings[low : high + 1].astype(np.int64)
        own, own_slots = PostingLists.read(run), Slots(run_pages[number + 1] - run_pages[number])
        own = own.take(slice(limits[0], limits[-1]))
        slot = own.slot.astype(slots.dtype)
        field = own_slots.field(slot)
        own.slot = slots.of(field, own_slots.page(slot) + run_pages[number])
        postings.append(own)
        lists.append(
            (word[low:high] - task.words.start).repeat(np.diff(limits)) * len(Field) + field.astype(np.uint8)
        )
        stems.append(_entries(Stems.read(run), low, high, word))
        accented.append(_entries(Accented.read(run), low, high, word))
        compounds.append(_entries(Compounds.read(run), low, high, word))
    keys = np.concatenate(lists)
    order = stable_order(keys)  # the runs are in the order of their pages, and stay so
    merged = PostingLists.concatenated(postings).take(order)
    first_posting = int(guide.word_postings[task.words.start])
    list_bounds = _bounds(keys.take(order), merged, first_posting, Lengths.read(file), slots)
    by_word = (
        _summed(Stems.concatenated(stems)),
        _distinct(Accented.concatenated(accented)),
        _distinct(Compounds.concatenated(compounds)),
    )
    return write_views(task.guide.parent, "part", [merged, list_bounds, *by_word])


def _entries(run: ByWord, low: int, high: int, word: Array) -> ByWord:
    """A run's entries for its words from `low` up to `high`, under their numbers in the whole index."""
    entries = run.take(slice(*run.word.searchsorted([low, high])))
    entries.word = word[entries.word]
    return entries


def _distinct(entries: ByWord) -> ByWord:
    """Each entry once, in the order of the words."""
    columns: list[Array] = [getattr(entries, name) for name in entries.layout]
    order = np.lexsort([*columns, entries.word])
    return entries.take(order[np.logical_or.reduce([changes(column.take(order)) for column in columns])])


def _bounds(lists: Array, postings: PostingLists, first: int, lengths: Lengths, slots: Slots) -> ListBounds:
    """The imagined page has its list's highest count and votes, and is as dense in the word as any."""
    starts = changes(lists).nonzero()[0]
    sizes = np.diff(starts, append=len(lists))
    starts, sizes = starts[sizes >= BOUNDED_FROM], sizes[sizes >= BOUNDED_FROM]
    long = postings.take(ranges(starts, sizes))
    length = lengths.words_in(slots.page(long.slot), slots.field(long.slot))
    cuts = offsets(sizes)[:-1]
    most = np.maximum.reduceat(long.count, cuts)
    return ListBounds(
        first_posting=starts + first,
        count=most,
        length=(most * np.minimum.reduceat(length / long.count, cuts)).astype(np.float32),
        votes=np.maximum.reduceat(long.votes, cuts),
    )


def _summed(stems: Stems) -> Stems:
    """With one entry for each word and key."""
    stems = stems.take(np.lexsort((stems.key, stems.word)))
    first = (changes(stems.word) | changes(stems.key)).nonzero()[0]
    pages, text_pages = (
        np.add.reduceat(each, first, dtype=np.int64) for each in (stems.pages, stems.text_pages)
    )
    return Stems(key=stems.key[first], word=stems.word[first], pages=pages, text_pages=text_pages)
