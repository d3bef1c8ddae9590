"""Rewrites shards without their dead rows: those that no reading names any longer."""

from collections import defaultdict
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from crawler.base.arrays import batches
from crawler.base.workers import Workers
from crawler.store.reading import Reading
from crawler.store.records import Kind
from crawler.store.shards import SHARDS, Shard, StoredRecord, write_shard

_MERGED_BYTES = 2**21


class _Rewrite(NamedTuple):
    rows: list[tuple[Path, list[int]]]
    output: Path


def compact(reading: Reading, workers: Workers, scratch: Path) -> None:
    """Leave no trace of the pages that have gone, and no more waste than is worth keeping."""
    live: dict[Shard, list[int]] = defaultdict(list)
    for record in reading.records.values():
        live[record.shard].append(record.row)
    small = _too_small(list(live))
    doomed = sorted(
        (
            shard
            for shard, rows in live.items()
            if shard in small or 2 * len(rows) < len(shard) or _has_lost_a_page(shard, rows, reading)
        ),
        key=lambda shard: shard.path.name,
    )
    if not doomed:
        return
    cuts = batches(np.array([shard.bytes for shard in doomed]), _MERGED_BYTES)
    tasks = [
        _Rewrite([(shard.path, sorted(live[shard])) for shard in doomed[start:stop]], scratch)
        for start, stop in cuts
    ]
    for shard in map(Shard, workers.map("tidying", _rewrite, tasks)):
        for row, page_id in enumerate(shard.column("id")):
            reading.records[page_id] = StoredRecord(shard, row, reading.records[page_id].stamp)


def _too_small(shards: list[Shard]) -> set[Shard]:
    """The smaller half, once refreshes have left too many."""
    if len(shards) <= 2 * SHARDS + sum(shard.bytes for shard in shards) // 2**20:
        return set()
    return set(sorted(shards, key=lambda shard: (shard.bytes, shard.path.name))[: len(shards) // 2])


def _has_lost_a_page(shard: Shard, live: list[int], reading: Reading) -> bool:
    """Whether a dead row is more than an earlier version of something that is still there."""
    for row in np.setdiff1d(np.arange(len(shard)), live, assume_unique=True).tolist():
        dead = StoredRecord(shard, row, "")
        now = reading.records.get(dead.id)
        if now is None or dead.kind not in (now.kind, Kind.UNREAD):
            return True
    return False


def _rewrite(task: _Rewrite) -> Path:
    return write_shard(task.output, chain.from_iterable(Shard(path).read(rows) for path, rows in task.rows))
