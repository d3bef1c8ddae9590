"""Joins runs into the columns of one index. Postings are merged a range of words at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from crawler.arrayfile import ArrayFile, Columns, string_table, write_arrays
from crawler.arrays import Array, Numbering, batches, changes, narrow, offsets, stable_order
from crawler.workers import Workers
from indexer.fields import Field, page_bits

_POSTINGS_AT_ONCE = (2**18, 2**22)  # at least, and at most
_COPIED: tuple[str, ...] = ("positions", "marks", "page.lengths", "page.norms")
_COPIED += tuple(f"unit.{name}" for name in ("offset", "back", "opening", "name_lengths", "length", "votes"))


@dataclass(frozen=True)
class _Merge:
    runs: list[Path]
    guide: Path  # each run's words as numbered in the whole index, and where its pages and positions start
    words: range


def merge(runs: list[Path], workers: Workers) -> Columns:
    """The big columns are iterators, so that writing them needs only one piece in memory."""
    vocabulary = Numbering()
    seen, postings, spans, units, positions = [], [], [], [], []
    for run in map(ArrayFile, runs):
        seen.append(vocabulary(run.strings("words")))
        postings.append(narrow(np.diff(run["word.postings"])))
        spans.append(run["page.span"].copy())
        units.append(run["page.unit_count"].copy())
        positions.append(len(run["positions"]))
    words, places = vocabulary.in_order()
    totals = np.zeros(len(words), np.int64)
    for numbers, counts in zip(seen, postings, strict=True):
        totals[places[numbers]] += counts
    guide: Columns = {
        "word": (places[numbers] for numbers in seen),
        "run.words": offsets(list(map(len, seen))),
        "run.pages": offsets(list(map(len, spans))),
        "run.positions": offsets(positions),
    }
    path = write_arrays(runs[0].parent, "guide", guide)
    cuts = batches(totals, int(np.clip(totals.sum() // 4 + 1, *_POSTINGS_AT_ONCE))) or [(0, 0)]
    parts = list(workers.map("merging", _merge_range, [_Merge(runs, path, range(*cut)) for cut in cuts]))

    page_positions = narrow(offsets(np.concatenate(spans)))
    bases = page_positions[offsets(list(map(len, spans)))[:-1]]
    keys = np.concatenate(list(_joined(parts, "stem.key")))
    by_stem = keys.argsort(kind="stable")
    return {
        **string_table("words", words),
        "word.postings": narrow(offsets(totals)),
        "stem.key": keys[by_stem],
        **{
            name: narrow(np.concatenate(list(_joined(parts, name)))[by_stem])
            for name in ("stem.word", "stem.text_pages", "stem.pages")
        },
        **{
            name: _joined(parts, name)
            for name in ("posting.slot", "posting.count", "posting.votes", "posting.start")
        },
        **{name: _joined(runs, name) for name in _COPIED},
        "field.words": np.sum(
            [lengths.reshape(-1, len(Field)).sum(axis=0) for lengths in _joined(runs, "page.lengths")], axis=0
        ),
        "page.positions": page_positions,
        "page.units": narrow(offsets(np.concatenate(units))),
        "unit.start": (
            ArrayFile(run)["unit.start"].astype(bases.dtype) + base
            for run, base in zip(runs, bases, strict=True)
        ),
    }


def _joined(paths: list[Path], name: str) -> Iterator[Array]:
    """One column of each file in turn, all in the widest of their types."""
    dtype = np.result_type(*{ArrayFile(path)[name].dtype for path in paths})
    return (ArrayFile(path)[name].astype(dtype, copy=False) for path in paths)


def _merge_range(task: _Merge) -> Path:
    guide = ArrayFile(task.guide)
    run_words, run_pages, run_positions = (
        guide[f"run.{name}"].tolist() for name in ("words", "pages", "positions")
    )
    shift = page_bits(run_pages[-1])
    slot_type, start_type = (
        np.min_scalar_type((len(Field) << shift) - 1),
        np.min_scalar_type(run_positions[-1]),
    )
    postings, stems = [], []
    for number, run in enumerate(map(ArrayFile, task.runs)):
        word = guide["word"][run_words[number] : run_words[number + 1]]
        low, high = word.searchsorted(np.array([task.words.start, task.words.stop], word.dtype))
        bounds = run["word.postings"][low : high + 1]
        these = slice(bounds[0], bounds[-1])
        field = run["posting.field"][these]
        postings.append(
            (
                (word[low:high] - task.words.start).repeat(np.diff(bounds)) * len(Field) + field,
                (field.astype(slot_type) << shift) + run_pages[number] + run["posting.page"][these],
                run["posting.count"][these].copy(),
                run["posting.votes"][these].copy(),
                run["posting.start"][these].astype(start_type) + run_positions[number],
            )
        )
        these = slice(*run["stem.word"].searchsorted([low, high]))
        counts = (run[name][these].copy() for name in ("stem.key", "stem.text_pages", "stem.pages"))
        stems.append((word[run["stem.word"][these]], *counts))
    lists, slot, count, votes, start = map(np.concatenate, zip(*postings, strict=True))
    order = stable_order(lists)  # the runs are in the order of their pages, and stay so
    columns = {"slot": slot, "count": count, "votes": votes, "start": start}
    merged = {f"posting.{name}": column.take(order) for name, column in columns.items()}
    return write_arrays(
        task.guide.parent, "part", merged | _add_stems(*map(np.concatenate, zip(*stems, strict=True)))
    )


def _add_stems(word: Array, key: Array, text_pages: Array, pages: Array) -> dict[str, Array]:
    order = np.lexsort((key, word))
    first = (changes(word[order]) | changes(key[order])).nonzero()[0]
    return {
        "stem.word": word[order[first]],
        "stem.key": key[order[first]],
        "stem.text_pages": np.add.reduceat(text_pages[order], first),
        "stem.pages": np.add.reduceat(pages[order], first),
    }
