"""Finds the record that each link and redirect leads to."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from crawler.base.arrayfile import ArrayFile, write_arrays
from crawler.base.arrays import Array, digests, offsets, ranges
from crawler.base.workers import Workers
from crawler.site.keys import UNKNOWN, KeyTable
from crawler.store.catalog import Catalog
from crawler.store.records import Kind
from crawler.store.shards import Shard
from crawler.urls import lies_under

OUTSIDE = UNKNOWN  # the link leaves what was crawled
MISSING = -2  # it stays within, but nothing is there


def look_through(table: Array, records: Array, otherwise: Array | int) -> Array:
    """`table[records]`, with `otherwise` where there is no record but `OUTSIDE` or `MISSING`."""
    return np.where(records >= 0, table.take(records, mode="clip"), otherwise)


@dataclass
class Resolved:
    """Every link of every current record, and where each record points. Numbers are the catalog's."""

    source: Array
    target: Array  # a record, `OUTSIDE` or `MISSING`
    flags: Array
    offset: Array
    label: Array  # numbered through the shards, so one label may have several numbers
    address: Array  # the target as written, numbered in the same way
    pointer: Array  # per record: where its redirect or canonical leads
    label_digests: Array  # per label number
    shards: list[Shard]  # that labels and addresses are numbered through


@dataclass(frozen=True)
class _Task:
    shard: Path
    table: Path
    scopes: tuple[str, ...]
    unseen: tuple[str, ...]


def resolve(catalog: Catalog, workers: Workers, scratch: Path) -> Resolved:
    table = _write_key_table(catalog, scratch)
    scopes = tuple(scope for reading in catalog.readings for scope in reading.scopes)
    unseen = tuple(prefix for reading in catalog.readings for prefix in reading.unseen)
    tasks = [_Task(shard.path, table, scopes, unseen) for shard in catalog.shards]
    pointer = np.full(len(catalog), OUTSIDE, np.int32)
    pieces: list[tuple[Array, ...]] = []
    label_digests = []
    labels = addresses = 0
    for (shard, records, rows), path in zip(
        catalog.by_shard(), workers.map("linking", _resolve_shard, tasks), strict=True
    ):
        found = ArrayFile(path)
        pointer[records] = found["pointers"][rows]
        counts = shard["link_counts"][rows].astype(np.int64)
        links = ranges(offsets(shard["link_counts"])[rows], counts)
        address = shard["link_target"][links].astype(np.int32)
        label = shard["link_label"][links].astype(np.int32)
        source = records.astype(np.int32).repeat(counts)
        pieces.append(
            (
                source,
                found["targets"][address],
                shard["link_flags"][links],
                shard.link_offsets()[links],
                label + labels,
                address + addresses,
            )
        )
        label_digests.append(found["labels"].copy())
        labels += len(found["labels"])
        addresses += len(found["targets"])
    source, target, flags, offset, label, address = map(np.concatenate, zip(*pieces, strict=True))
    return Resolved(
        source, target, flags, offset, label, address, pointer, np.concatenate(label_digests), catalog.shards
    )


def _write_key_table(catalog: Catalog, scratch: Path) -> Path:
    pieces = []
    for shard, records, rows in catalog.by_shard():
        counts = shard["key_counts"][rows].astype(np.int64)
        keys = shard["keys"][ranges(offsets(shard["key_counts"])[rows], counts)]
        pieces.append((keys, counts, records, shard["kind"][rows] < Kind.REDIRECT))
    table = KeyTable.of(*map(np.concatenate, zip(*pieces, strict=True)))
    return write_arrays(scratch, "keys", table._asdict())


def _resolve_shard(task: _Task) -> Path:
    shard, file = Shard(task.shard), ArrayFile(task.table)
    table = KeyTable(file["keys"], file["owners"])
    targets = shard.strings("targets")
    found = table.look_up(targets)
    scopes, unseen = frozenset(task.scopes), frozenset(task.unseen)
    for number in np.flatnonzero(found == OUTSIDE).tolist():
        keys = targets[number].split("\n")
        if lies_under(keys[0], scopes) and not any(lies_under(key, unseen) for key in keys):
            found[number] = MISSING
    columns = {
        "targets": found,
        "pointers": table.look_up(shard.strings("pointer")),
        "labels": digests(shard.strings("labels")),
    }
    return write_arrays(task.table.parent, "links", columns)
