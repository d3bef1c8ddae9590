"""Joins runs into the columns of one index. Postings are merged a range of words at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from crawler.base.arrayfile import ArrayFile, Columns, string_table, write_arrays
from crawler.base.arrays import Array, Numbering, changes, even_batches, narrow, offsets, ranges, stable_order
from crawler.base.workers import Workers
from indexer.format.fields import Field, page_bits

_POSTINGS_AT_ONCE = (2**17, 2**22)  # at least, and at most
BOUNDED_FROM = 512  # postings
_BOUNDS = ("bound.posting", "bound.count", "bound.length", "bound.votes")
_CARRIED = ("posting.count", "posting.votes", "posting.start")
_COPIED = (
    *("positions", "marks", "page.lengths", "page.norms"),
    *("unit.offset", "unit.back", "unit.opening", "unit.name_lengths", "unit.length", "unit.votes"),
)
# Where each page's share of something starts, from a run's column of how much each has.
_PAGE_BOUNDS = {
    "page.positions": "page.span",
    "page.units": "page.unit_count",
    "page.occurrences": "page.occurrence_count",
}


@dataclass(frozen=True)
class _Merge:
    runs: list[Path]
    guide: Path  # each run's words as numbered in the whole index, and where its pages start
    words: range


def merge(finishing: Iterable[Path], workers: Workers) -> Columns:
    """The big columns are iterators, so that writing them needs only one piece in memory."""
    runs, vocabulary, numbers = [], Numbering(), []
    for run in finishing:  # the later ones are still being inverted
        runs.append(run)
        numbers.append(vocabulary(ArrayFile(run).strings("words")))
    words, totals, guide = _guide(runs, vocabulary, numbers)
    cuts = even_batches(totals, *_POSTINGS_AT_ONCE) or [(0, 0)]
    merging = workers.map("merging", _merge_range, [_Merge(runs, guide, range(*cut)) for cut in cuts])

    bounds = {name: narrow(offsets(_whole(runs, size))) for name, size in _PAGE_BOUNDS.items()}
    bases = bounds["page.positions"][ArrayFile(guide)["run.pages"][:-1]]
    columns = {
        **string_table("words", words),
        "word.postings": narrow(offsets(totals)),
        **bounds,
        **{name: _pieces(runs, name) for name in _COPIED},
        "unit.start": (
            start.astype(bases.dtype) + base
            for start, base in zip(_pieces(runs, "unit.start"), bases, strict=True)
        ),
        "field.words": _whole(runs, "page.lengths").reshape(-1, len(Field)).sum(axis=0, dtype=np.int64),
    }
    # What the workers merge is asked for only when its turn comes, so the rest is written meanwhile.
    parts = cache(lambda: list(merging))
    by_stem = cache(lambda: _whole(parts(), "stem.key").argsort(kind="stable"))

    def stems(name: str) -> Iterator[Array]:
        column = _whole(parts(), name)[by_stem()]
        yield column if name == "stem.key" else narrow(column)

    def postings(name: str) -> Iterator[Array]:
        yield from _pieces(parts(), name)

    return {
        **columns,
        **{name: stems(name) for name in ("stem.key", "stem.word", "stem.text_pages", "stem.pages")},
        **{name: postings(name) for name in ("posting.slot", *_CARRIED, *_BOUNDS)},
    }


def _guide(runs: list[Path], vocabulary: Numbering, numbers: list[Array]) -> tuple[list[str], Array, Path]:
    """The sorted words of all runs, the number of postings of each, and the guide for `_Merge`."""
    words, places = vocabulary.in_order()
    totals = np.zeros(len(words), np.int64)
    for own, bounds in zip(numbers, _pieces(runs, "word.postings"), strict=True):
        totals[places[own]] += np.diff(bounds)
    guide: Columns = {
        "word": (places[own] for own in numbers),
        "word.postings": offsets(totals),
        "page.lengths": _pieces(runs, "page.lengths"),
        "run.words": offsets(list(map(len, numbers))),
        "run.pages": offsets(list(map(len, _pieces(runs, "page.span")))),
    }
    return words, totals, write_arrays(runs[0].parent, "guide", guide)


def _pieces(paths: list[Path], name: str) -> Iterator[Array]:
    """One column of each file in turn, all in the widest of their types."""
    dtype = np.result_type(*{ArrayFile(path)[name].dtype for path in paths})
    return (ArrayFile(path)[name].astype(dtype, copy=False) for path in paths)


def _whole(paths: list[Path], name: str) -> Array:
    return np.concatenate([ArrayFile(path)[name].copy() for path in paths])  # a copy lets the file close


def _merge_range(task: _Merge) -> Path:
    guide = ArrayFile(task.guide)
    run_words, run_pages = guide["run.words"].tolist(), guide["run.pages"].tolist()
    shift = page_bits(run_pages[-1])
    slot_type = np.min_scalar_type((len(Field) << shift) - 1)
    postings, stems = [], []
    for number, run in enumerate(map(ArrayFile, task.runs)):
        word = guide["word"][run_words[number] : run_words[number + 1]]
        low, high = word.searchsorted(np.array([task.words.start, task.words.stop], word.dtype))
        bounds = run["word.postings"][low : high + 1]
        these = slice(bounds[0], bounds[-1])
        field = run["posting.field"][these]
        key = (word[low:high] - task.words.start).repeat(np.diff(bounds)) * len(Field) + field
        slot = (field.astype(slot_type) << shift) + run_pages[number] + run["posting.page"][these]
        postings.append((key, slot, *(run[name][these].copy() for name in _CARRIED)))
        these = slice(*run["stem.word"].searchsorted([low, high]))
        counts = (run[name][these].copy() for name in ("stem.key", "stem.text_pages", "stem.pages"))
        stems.append((word[run["stem.word"][these]], *counts))
    keys, *columns = map(np.concatenate, zip(*postings, strict=True))
    order = stable_order(keys)  # the runs are in the order of their pages, and stay so
    merged = {
        name: column.take(order) for name, column in zip(("posting.slot", *_CARRIED), columns, strict=True)
    }
    first_posting = int(guide["word.postings"][task.words.start])
    merged |= _bounds(keys.take(order), merged, first_posting, guide["page.lengths"], shift)
    merged |= _add_stems(*map(np.concatenate, zip(*stems, strict=True)))
    return write_arrays(task.guide.parent, "part", merged)


def _bounds(
    lists: Array, postings: dict[str, Array], first: int, lengths: Array, shift: int
) -> dict[str, Array]:
    """For each long list of one word in one field, an imagined page that no page in the list can outscore.

    It has the list's highest count and votes, and is as dense in the word as the densest page.
    """
    starts = changes(lists).nonzero()[0]
    sizes = np.diff(starts, append=len(lists))
    starts, sizes = starts[sizes >= BOUNDED_FROM], sizes[sizes >= BOUNDED_FROM]
    slot, count, votes = (
        postings[f"posting.{name}"].take(ranges(starts, sizes)) for name in ("slot", "count", "votes")
    )
    length = lengths.take((slot & ((1 << shift) - 1)).astype(np.int64) * len(Field) + (slot >> shift))
    cuts = offsets(sizes)[:-1]
    most = np.maximum.reduceat(count, cuts)
    return {
        "bound.posting": starts + first,
        "bound.count": most,
        "bound.length": (most * np.minimum.reduceat(length / count, cuts)).astype(np.float32),
        "bound.votes": np.maximum.reduceat(votes, cuts),
    }


def _add_stems(word: Array, key: Array, text_pages: Array, pages: Array) -> dict[str, Array]:
    order = np.lexsort((key, word))
    first = (changes(word[order]) | changes(key[order])).nonzero()[0]
    return {
        "stem.word": word[order[first]],
        "stem.key": key[order[first]],
        "stem.text_pages": np.add.reduceat(text_pages[order], first),
        "stem.pages": np.add.reduceat(pages[order], first),
    }
