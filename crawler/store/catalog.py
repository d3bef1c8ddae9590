"""The stored crawl: which rows of which shards are current, and what each source reported."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from crawler.base.arrayfile import ArrayFile, string_list, write_arrays
from crawler.base.arrays import Array, narrow, offsets, stable_order
from crawler.store.reading import Reading
from crawler.store.records import Skip
from crawler.store.shards import Shard, StoredRecord

_REPORTED = ("skips", "entries", "scopes", "unseen")


class Catalog:
    """Every current record of every source, numbered in the order of their ids.

    All later numbering derives from this order, so nothing depends on how records fell into shards.
    """

    def __init__(self, readings: list[Reading]) -> None:
        self.readings = readings
        owner = {page_id: number for number, reading in enumerate(readings) for page_id in reading.records}
        self.ids = sorted(owner)
        self.source = np.array([owner[page_id] for page_id in self.ids], np.int32)
        records = [readings[owner[page_id]].records[page_id] for page_id in self.ids]
        self._stamps = [record.stamp for record in records]
        numbers: dict[Shard, int] = {}
        self.shard = np.array(
            [numbers.setdefault(record.shard, len(numbers)) for record in records], np.int32
        )
        self.row = np.array([record.row for record in records], np.int32)
        self.shards = list(numbers)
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
        return [skip for reading in self.readings for skip in reading.skips]

    def text_sizes(self) -> Array:
        sizes = np.zeros(len(self), np.int64)
        for shard, records, rows in self.by_shard():
            sizes[records] = np.diff(shard["text.records"])[rows]
        return sizes

    def write(self, folder: Path) -> Path:
        reports = [{name: getattr(reading, name) for name in _REPORTED} for reading in self.readings]
        columns = {
            "shards": string_list(shard.path.name for shard in self.shards),
            "shard": narrow(self.shard),
            "row": narrow(self.row),
            "source": narrow(self.source),
            "stamps": string_list(self._stamps),
            "reports": string_list([json.dumps(reports)]),
        }
        return write_arrays(folder, "catalog", columns, compress=columns)


def stored_readings(path: Path) -> list[Reading]:
    """What `Catalog.write` stored. The shards lie beside it."""
    file = ArrayFile(path)
    readings = [Reading(**report) for report in json.loads(file.strings("reports")[0])]
    for reading in readings:
        reading.skips = [Skip(*skip) for skip in reading.skips]
    shards = [Shard(path.with_name(name)) for name in file.strings("shards")]
    ids = [shard.column("id") for shard in shards]
    columns = (file[name].tolist() for name in ("source", "shard", "row"))
    for source, shard, row, stamp in zip(*columns, file.strings("stamps"), strict=True):
        readings[source].records[ids[shard][row]] = StoredRecord(shards[shard], row, stamp)
    return readings
