"""Gives a committed index its vectors. Whatever was embedded before, even by a broken-off build, is kept."""

import logging
import shutil
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from crawler.base.arrayfile import ArrayFile, StringTable, is_intact
from crawler.base.arrays import Array, digests, even_batches, find, offsets, run_numbers, starts_run
from crawler.base.kinship import Relation
from crawler.base.wording import counted
from crawler.base.workers import Workers
from indexer.format.columns import View, array, table, write_views
from indexer.format.commit import IndexFolder
from indexer.format.manifest import Manifest
from indexer.format.vectors import ModelInfo, Pairing, Passages, Vectors
from indexer.meaning.model import SentenceModel, files_of
from indexer.meaning.passages import passages_of
from indexer.read.index import Index

_CUT_POSITIONS = (2**17, 2**21)  # of a task, at least and at most
_BATCH = 128  # passages: under a second's work, which is all that a kill loses of each worker's


class _Texts(View):
    """What the model is to read of each passage."""

    text: StringTable = table("passage.text", StringTable)
    digest: Array = array("passage.digest")


class _Cutting(NamedTuple):
    folder: Path
    manifest: Manifest
    pages: range
    is_read: Array  # for each of those
    model: ModelInfo
    scratch: Path


class _Batch(NamedTuple):
    model: Path
    texts: Path
    rows: Array
    folder: Path  # for its vectors


class Embedding:
    """Making one cuts the index's passages, and gathers the vectors that exist. That takes no model."""

    def __init__(self, folder: IndexFolder, index: Index, workers: Workers) -> None:
        assert index.manifest.model
        self._folder, self._manifest, self._workers = folder, index.manifest, workers
        self.model = index.manifest.model
        self._stand_in = _stand_ins(index)
        is_read = self.model.reads_pages(index.pages) & (self._stand_in == np.arange(index.size))
        self._pieces = _cut_all(index, is_read, self.model, folder.scratch, workers)
        listed = [_Texts.read(ArrayFile(piece)).digest.copy() for piece in self._pieces]
        self._piece_starts = offsets(list(map(len, listed)))
        self._digests, self._first_passage, self._vector = np.unique(
            np.concatenate(listed), return_index=True, return_inverse=True
        )
        self._scale, self._matrix = np.zeros(len(self._digests), np.float32), np.zeros((0, 0), np.int8)
        committed = [folder.path / self._manifest.vectors_file] if self._manifest.vectors_file else []
        for path in filter(is_intact, [*committed, *folder.batches.glob("*.vectors")]):
            self._gather(path)

    def __len__(self) -> int:
        return len(self._digests)

    @property
    def missing(self) -> int:
        return int((self._scale == 0).sum())

    def embed(self, files: Path) -> None:
        """Make the missing vectors, given the model's folder."""
        folder, missing = self._folder, np.sort(self._first_passage[self._scale == 0])
        shared = _shared_copy(files, folder.scratch / "model")
        folder.batches.mkdir(exist_ok=True)
        batches = [
            _Batch(shared, self._pieces[piece], rows, folder.batches)
            for piece, rows in _batches(missing, self._piece_starts)
        ]
        _announce(len(missing), len(self))
        for path in self._workers.map("embedding", _embed, batches, [len(batch.rows) for batch in batches]):
            self._gather(path)

    def commit(self) -> None:
        vectors = Vectors(digest=self._digests, scale=self._scale, values=self._matrix.ravel())
        pairing = Pairing(
            vector=self._vector, stand_in=self._stand_in, made_from=self._manifest.vectors_origin
        )
        file = write_views(self._folder.scratch, "vectors", [vectors, Passages.joined(self._pieces), pairing])
        self._folder.commit([file], self._manifest.with_vectors(self.model, file))
        self._folder.drop_batches()

    def _gather(self, path: Path) -> None:
        offered = Vectors.read(ArrayFile(path))
        places = find(self._digests, offered.digest)
        if len(rows := np.flatnonzero(places >= 0)):
            if not self._matrix.size:
                self._matrix = np.zeros((len(self._digests), offered.matrix.shape[1]), np.int8)
            self._matrix[places[rows]], self._scale[places[rows]] = offered.matrix[rows], offered.scale[rows]


def _announce(missing: int, total: int) -> None:
    if missing > 10 * _BATCH:
        done = f", beside {total - missing:,} that are done" * (missing < total)
        logging.getLogger("inlink").warning(
            f"embedding {counted(missing, 'passage')}{done}; meanwhile the index answers by words"
        )


def _stand_ins(index: Index) -> Array:
    """For each page itself, or else the edition in its language that it is mostly folded into."""
    families, stand_in = index.families, np.arange(index.size)
    is_edition = (families.family > 0) & ~np.isin(families.relation, (Relation.THREAD, Relation.PAGE))
    editions = np.flatnonzero(is_edition)
    group = families.family[editions].astype(np.int64) << 16 | index.pages.language[editions]
    rank = (index.ranks.prior[editions] == 0).astype(np.int64) << 32 | families.precedence[editions]
    order = np.lexsort((rank, group))
    editions, rank, is_first = editions[order], rank[order], starts_run(group[order])
    first = np.flatnonzero(is_first)[run_numbers(is_first)]
    stand_in[editions] = np.where(rank == rank[first], editions, editions[first])
    return stand_in


def _cut_all(index: Index, is_read: Array, model: ModelInfo, scratch: Path, workers: Workers) -> list[Path]:
    cuts = even_batches(np.diff(index.positions.page_starts).astype(np.int64), *_CUT_POSITIONS)
    tasks = [
        _Cutting(index.folder, index.manifest, range(a, b), is_read[a:b], model, scratch) for a, b in cuts
    ]
    return list(workers.map("cutting passages", _cut, tasks, [b - a for a, b in cuts]))


def _cut(task: _Cutting) -> Path:
    index = Index(task.folder, task.manifest)
    by_page = [
        passages_of(index, page) if is_read else []
        for page, is_read in zip(task.pages, task.is_read.tolist(), strict=True)
    ]
    found = [passage for own in by_page for passage in own]
    passages = Passages(
        page_passages=offsets(list(map(len, by_page))),
        start=np.array([each.start for each in found], np.int64),
        size=np.array([each.stop - each.start for each in found], np.int64),
        passage_links=offsets([len(each.links) for each in found]),
        link_target=np.array([target for each in found for target in each.links], np.int64),
    )
    texts = _Texts(
        text=StringTable.of(each.text for each in found),
        digest=digests(task.model.checksum + each.text for each in found),
    )
    return write_views(task.scratch, "passages", [passages, texts])


def _shared_copy(model: Path, place: Path) -> Path:
    """Where a cluster's workers can read the model, and nothing changes it under them."""
    for path in files_of(model):
        copy = place / path.relative_to(model)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    return place


def _batches(passages: Array, piece_starts: Array) -> Iterator[tuple[int, Array]]:
    """For sorted passages: a piece, and some of its rows."""
    for piece, own in enumerate(np.split(passages, passages.searchsorted(piece_starts[1:-1]))):
        for start in range(0, len(own), _BATCH):
            yield piece, own[start : start + _BATCH] - piece_starts[piece]


_loaded = lru_cache(maxsize=1)(SentenceModel)


def _embed(batch: _Batch) -> Path:
    model, texts = _loaded(batch.model), _Texts.read(ArrayFile(batch.texts))
    vectors = np.array([model.passage(texts.text[row]) for row in batch.rows.tolist()])
    return write_views(batch.folder, "vectors", [Vectors.of(texts.digest[batch.rows], vectors)])
