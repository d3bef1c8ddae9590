"""The stored crawl: which rows of which shards are current, and what each source reported."""

import json
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from crawler.base.arrayfile import ArrayFile, string_list, write_arrays
from crawler.base.arrays import Array, narrow, offsets, stable_order
from crawler.base.version import EXTRACTOR_VERSION
from crawler.store.reading import Reading, prefixed
from crawler.store.records import Skip
from crawler.store.shards import Shard, StoredRecord


class Catalog:
    """Every current record of every source, numbered in the order of their ids.

    All later numbering derives from this order, so nothing depends on how records fell into shards.
    If several sources have one URL, the last has the record.
    """

    def __init__(self, readings: list[Reading]) -> None:
        self.readings = readings
        owner: dict[str, int] = {}
        current: dict[str, StoredRecord] = {}
        for number, reading in enumerate(readings):
            ids = [prefixed(reading.prefix, page_id) for page_id in reading.records]
            owner |= dict.fromkeys(ids, number)
            current.update(zip(ids, reading.records.values(), strict=True))
        self.ids = sorted(owner)
        self.source = np.array([owner[page_id] for page_id in self.ids], np.int32)
        self.shards, self.shard, self.row = _places([current[page_id] for page_id in self.ids])
        self._by_shard = stable_order(self.shard)
        self._bounds = offsets(np.bincount(self.shard, minlength=len(self.shards)))

    def __len__(self) -> int:
        return len(self.ids)

    def by_shard(self) -> Iterator[tuple[Shard, Array, Array]]:
        """Each shard, with the numbers of its current records and their rows."""
        for number, shard in enumerate(self.shards):
            records = self._by_shard[self._bounds[number] : self._bounds[number + 1]]
            yield shard, records, self.row[records]

    def numbers(self, name: str, dtype: type[np.generic]) -> Array:
        """A numeric column, for every record."""
        column = np.zeros(len(self), dtype)
        for shard, records, rows in self.by_shard():
            column[records] = shard[name][rows]
        return column

    def strings(self, name: str, records: Array) -> list[str]:
        columns = [shard.strings(name) for shard in self.shards] if len(records) else []
        places = zip(self.shard[records].tolist(), self.row[records].tolist(), strict=True)
        return [columns[shard][row] for shard, row in places]

    def skips(self) -> list[Skip]:
        """What the sources passed over without making a record of it."""
        return [skip for reading in self.readings for skip in reading.prefixed_skips()]

    def text_sizes(self) -> Array:
        sizes = np.zeros(len(self), np.int64)
        for shard, records, rows in self.by_shard():
            sizes[records] = np.diff(shard["text.records"])[rows]
        return sizes


def _places(records: Iterable[StoredRecord]) -> tuple[list[Shard], Array, Array]:
    """The shards that hold these records, and for each record its shard's number and its row."""
    numbers: dict[Shard, int] = {}
    places = [(numbers.setdefault(record.shard, len(numbers)), record.row) for record in records]
    shard, row = np.array(places, np.int32).reshape(-1, 2).T.copy()
    return list(numbers), shard, row


def store_readings(folder: Path, readings: list[Reading]) -> list[Path]:
    """Write the catalog file in `folder`. Returns it, and then the shards that it names."""
    records = [reading.records[page_id] for reading in readings for page_id in sorted(reading.records)]
    shards, shard, row = _places(records)
    reports = [
        {
            "records": len(reading.records),
            "skips": [[skip.id, skip.reason] for skip in reading.skips],
            "entries": reading.entries,
            "scopes": reading.scopes,
            "unseen": reading.unseen,
        }
        for reading in readings
    ]
    columns = {
        "shards": string_list(shard.path.name for shard in shards),
        "shard": narrow(shard),
        "row": narrow(row),
        "stamps": string_list(record.stamp for record in records),
        "reports": string_list([json.dumps(reports)]),
    }
    return [write_arrays(folder, "catalog", columns, compress=columns), *(shard.path for shard in shards)]


def stored_readings(path: Path) -> list[Reading]:
    """What `store_readings` stored. The shards lie beside it.

    A record that another version of the extractor made has no stamp, so that its page is read again.
    """
    file = ArrayFile(path)
    shards = [Shard(path.with_name(name)) for name in file.strings("shards")]
    ids = [shard.column("id") for shard in shards]
    is_fresh = [(shard["extractor"] == EXTRACTOR_VERSION).tolist() for shard in shards]
    places = zip(file["shard"].tolist(), file["row"].tolist(), file.strings("stamps"), strict=True)
    return [
        Reading(
            {
                ids[shard][row]: StoredRecord(shards[shard], row, stamp if is_fresh[shard][row] else "")
                for shard, row, stamp in islice(places, report["records"])
            },
            skips=[Skip(page_id, reason) for page_id, reason in report["skips"]],
            entries=report["entries"],
            scopes=report["scopes"],
            unseen=report["unseen"],
        )
        for report in json.loads(file.strings("reports")[0])
    ]
