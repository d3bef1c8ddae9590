"""Records on disk. A shard holds a batch of them as columns, and never changes once written."""

from array import array
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from crawler.base.arrayfile import ArrayFile, string_list, write_arrays
from crawler.base.arrays import Array, Numbering, digest, narrow, offsets
from crawler.base.textstore import TextStore, text_store
from crawler.store.layout import without_address
from crawler.store.records import NOWHERE, Kind, Link, Margin, Record

# The names on the left are the file format: they stay when a field of `Record` is renamed.
_STRING_COLUMNS: dict[str, Callable[[Record], str]] = {
    "id": lambda record: record.id,
    "host": lambda record: record.host,
    "title": lambda record: record.title,
    "language": lambda record: record.language,
    "pointer": lambda record: record.pointer,
    "reason": lambda record: record.reason,
    "location": lambda record: record.location,
    "stamp": lambda record: record.stamp,
    "follow": lambda record: record.follow,
    "heading": lambda record: record.heading,
    "canonical": lambda record: record.canonical,
}
_NUMBER_COLUMNS: dict[str, Callable[[Record], int]] = {
    "kind": lambda record: record.kind,
    "checksum": lambda record: record.checksum,
    "content": lambda record: digest(without_address(record.text)),
    "wording": lambda record: digest(f"{record.text}\0{record.fragments}"),
    "extractor": lambda record: record.extractor,
    "date": lambda record: record.date,
    "is_message": lambda record: record.is_message,
    "key_counts": lambda record: len(record.key_digests or record.keys),
    "link_counts": lambda record: len(record.links),
    "margin_counts": lambda record: len(record.margins),
}
_TEXT_COLUMNS: dict[str, Callable[[Record], str]] = {
    "text": lambda record: record.text,
    "fragments": lambda record: record.fragments,
}
SHARDS = 24  # for a site of middling size: enough to keep many cores busy
_USUAL_BYTES, _MOST_BYTES = 2**21, 2**25  # of input for one shard


def write_shard(folder: Path, records: Iterable[Record]) -> Path:
    """Store the records as one shard in `folder`. They are taken one at a time."""
    columns = _STRING_COLUMNS | _TEXT_COLUMNS
    strings: dict[str, list[str]] = {name: [] for name in columns}
    targets, labels = Numbering(), Numbering()
    keys = array("Q")
    numbers = {name: array("Q") for name in _NUMBER_COLUMNS}
    link_targets: list[Array] = [np.empty(0, np.int32)]
    link_labels: list[Array] = [np.empty(0, np.int32)]
    link_flags, link_offsets, margins = bytearray(), array("q"), array("q")
    for record in records:
        for name, value_of in columns.items():
            strings[name].append(value_of(record))
        for name, number_of in _NUMBER_COLUMNS.items():
            numbers[name].append(number_of(record))
        keys.extend(record.key_digests or map(digest, record.keys))
        margins.extend(chain.from_iterable(record.margins))
        if record.links:
            target, label, flags, offset = zip(*record.links, strict=True)
            link_targets.append(targets(target))
            link_labels.append(labels(label))
            link_flags.extend(flags)
            link_offsets.extend(offset)
    compressed = {name: string_list(strings[name]) for name in _STRING_COLUMNS} | {
        "targets": string_list(targets.strings),
        "labels": string_list(labels.strings),
        "link_target": narrow(np.concatenate(link_targets)),
        "link_label": narrow(np.concatenate(link_labels)),
        "link_flags": np.frombuffer(link_flags, np.uint8),
        "link_offset": narrow(np.frombuffer(link_offsets, np.int64) - NOWHERE),
        "margins": narrow(np.frombuffer(margins, np.int64)),
    }
    plain = {name: narrow(np.frombuffer(column, np.uint64)) for name, column in numbers.items()}
    plain["keys"] = np.frombuffer(keys, np.uint64)
    for name in _TEXT_COLUMNS:
        plain |= text_store(name, strings[name])
        plain[f"{name}.records"] = narrow(offsets([len(text) for text in strings[name]]))
    return write_arrays(folder, "shard", plain | compressed, compress=compressed)


class Shard(ArrayFile):
    def __init__(self, path: Path, kept_blocks: int = 1) -> None:
        super().__init__(path)
        self._kept_blocks = kept_blocks
        self._columns: dict[str, list[str]] = {}

    def __len__(self) -> int:
        return len(self["kind"])

    def column(self, name: str) -> list[str]:
        """One of the string columns, for every row."""
        if name not in self._columns:
            self._columns[name] = self.strings(name)
        return self._columns[name]

    def records(self) -> list["StoredRecord"]:
        return [StoredRecord(self, row, stamp) for row, stamp in enumerate(self.column("stamp"))]

    def read(self, rows: Iterable[int]) -> Iterator[Record]:
        """The records that `write_shard` was given, so that they can be written again."""
        targets, labels = self.strings("targets"), self.strings("labels")
        link_columns = self["link_target"], self["link_label"], self["link_flags"], self.link_offsets()
        link_starts, margin_starts, margins = (
            offsets(self["link_counts"]),
            offsets(self["margin_counts"]),
            self.margins(),
        )
        for row in rows:
            links = zip(
                *(column[link_starts[row] : link_starts[row + 1]].data for column in link_columns),
                strict=True,
            )
            yield Record(
                self.column("id")[row],
                Kind(self["kind"][row]),
                [],
                host=self.column("host")[row],
                title=self.column("title")[row],
                text=self.text_of(row),
                fragments=self.fragments_of(row),
                language=self.column("language")[row],
                links=[Link(targets[target], labels[label], *rest) for target, label, *rest in links],
                pointer=self.column("pointer")[row],
                reason=self.column("reason")[row],
                location=self.column("location")[row],
                checksum=int(self["checksum"][row]),
                stamp=self.column("stamp")[row],
                follow=self.column("follow")[row],
                heading=self.column("heading")[row],
                date=int(self["date"][row]),
                canonical=self.column("canonical")[row],
                is_message=bool(self["is_message"][row]),
                margins=list(
                    map(Margin._make, margins[margin_starts[row] : margin_starts[row + 1]].tolist())
                ),
                extractor=int(self["extractor"][row]),
                key_digests=self.key_digests_of(row),
            )

    def link_offsets(self) -> Array:
        return self["link_offset"].astype(np.int32) + NOWHERE

    def margins(self) -> Array:
        """Those of all rows, each as the four numbers of a `Margin`."""
        return self["margins"].reshape(-1, len(Margin._fields))

    @cached_property
    def _key_starts(self) -> Array:
        return offsets(self["key_counts"])

    def key_digests_of(self, row: int) -> list[int]:
        digests: list[int] = self["keys"][self._key_starts[row] : self._key_starts[row + 1]].tolist()
        return digests

    @cached_property
    def _text(self) -> tuple[TextStore, memoryview]:
        return TextStore(self, "text", self._kept_blocks), self["text.records"].data

    def text_size(self, row: int) -> int:
        starts = self._text[1]
        return starts[row + 1] - starts[row]

    def text_of(self, row: int, start: int = 0, stop: int | None = None) -> str:
        store, starts = self._text
        first, end = starts[row], starts[row + 1]
        return store.read(first + start, end if stop is None or first + stop > end else first + stop)

    @cached_property
    def _fragments(self) -> tuple[TextStore, memoryview]:
        return TextStore(self, "fragments"), self["fragments.records"].data

    def fragments_of(self, row: int) -> str:
        store, starts = self._fragments
        return store.read(starts[row], starts[row + 1])


class StoredRecord(NamedTuple):
    """A row of a shard. The stamp is apart from it, since it can change while the content does not."""

    shard: Shard
    row: int
    stamp: str

    def same_as(self, other: "StoredRecord") -> bool:
        return self[:2] == other[:2] or (self.checksum, self.extractor) == (other.checksum, other.extractor)

    @property
    def id(self) -> str:
        return self.shard.column("id")[self.row]

    @property
    def kind(self) -> Kind:
        return Kind(self.shard["kind"][self.row])

    @property
    def checksum(self) -> int:
        return int(self.shard["checksum"][self.row])

    @property
    def extractor(self) -> int:
        return int(self.shard["extractor"][self.row])

    @property
    def key_digests(self) -> list[int]:
        return self.shard.key_digests_of(self.row)


def shard_cuts(costs: Array) -> list[tuple[int, int]]:
    """Which inputs go into each shard, given their bytes. It follows from the data, never from the workers.

    The last shards are smaller, so that no worker is left to finish a large one alone.
    """
    ends, cuts, start = offsets(costs), [], 0
    total = int(ends[-1])
    most = min(max(total // SHARDS, _USUAL_BYTES), _MOST_BYTES)
    while start < len(costs):
        size = min(max((total - ends[start]) // 2, most // 4), most)
        stop = min(int(ends.searchsorted(ends[start] + size)), len(costs))
        cuts.append((start, stop))
        start = stop
    return cuts
