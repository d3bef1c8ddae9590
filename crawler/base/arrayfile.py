"""The one container behind every file that inlink stores: named flat arrays, mapped into memory.

A file is the arrays' bytes, each aligned to 8, then a JSON table of contents, then that table's
length as 8 bytes. An array that is only ever read whole may be compressed. It is then stored in *planes*:
the first byte of every number, then the second, and so on, since those of one plane are much alike.
"""

import json
import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import zstandard
from xxhash import xxh3_128

from crawler.base.arrays import Array, narrow
from crawler.base.errors import DamagedIndex
from crawler.base.mapping import mapped

Columns = Mapping[str, Array | Iterator[Array]]

_LEVEL = 6  # of compression


def write_arrays(
    folder: Path,
    kind: str,
    columns: Columns | Iterator[tuple[str, Array | Iterator[Array]]],
    compress: Collection[str] = (),
) -> Path:
    """Write `<checksum>.<kind>` in `folder`. An iterator is written piece by piece as one array.

    The name comes from the content and appears only once the file is whole, so repeating a
    write, even from another machine at the same moment, is harmless.
    """
    partial = folder / f"{os.urandom(8).hex()}.partial"
    checksum = xxh3_128()
    contents = {}
    with partial.open("wb") as file:

        def put(data: bytes | memoryview) -> None:
            file.write(data)
            checksum.update(data)

        for name, column in columns.items() if isinstance(columns, Mapping) else columns:
            start, dtype = file.tell(), np.dtype(np.uint8)
            for piece in [column] if isinstance(column, np.ndarray) else column:
                dtype = piece.dtype.newbyteorder("<")
                data = np.ascontiguousarray(piece, dtype).view(np.uint8)
                put(
                    zstandard.compress(data.reshape(-1, dtype.itemsize).T.tobytes(), _LEVEL)
                    if name in compress
                    else data.data
                )
            contents[name] = (
                dtype.str,
                start,
                file.tell() - start,
                dtype.itemsize if name in compress else 0,
            )
            put(bytes(-file.tell() % 8))
        table = json.dumps(contents).encode()
        put(table + len(table).to_bytes(8, "little"))
    path = folder / f"{checksum.hexdigest()}.{kind}"
    if path.exists():  # and may be mapped, in which case Windows would refuse to replace it
        partial.unlink()
        return path
    return partial.replace(path)


def is_intact(path: Path) -> bool:
    """Whether the file still has the checksum that it is named after."""
    checksum = xxh3_128()
    with path.open("rb") as file:
        while block := file.read(2**20):
            checksum.update(block)
    return checksum.hexdigest() == path.stem


class ArrayFile:
    """A file of arrays. It stays readable after its name is removed, so readers outlive rebuilds."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._map = mapped(path)
            self.bytes = len(self._map)
            length = int.from_bytes(self._map[-8:], "little")
            self._contents = json.loads(bytes(self._map[-8 - length : -8]))
        except ValueError as error:
            raise DamagedIndex(f"{path} has no table of contents") from error

    @property
    def names(self) -> list[str]:
        return list(self._contents)

    def __getitem__(self, name: str) -> Array:
        dtype, start, size, planes = self._contents[name]
        data = self._map[start : start + size]
        try:
            if planes:  # format 1 says `true`, and has one
                data = (
                    np.frombuffer(zstandard.decompress(data), np.uint8)
                    .reshape(int(planes), -1)
                    .T.ravel()
                    .data
                )
            return np.frombuffer(data, dtype)
        except (ValueError, zstandard.ZstdError) as error:
            raise DamagedIndex(f"{name} in {self.path} cannot be read") from error

    def strings(self, name: str) -> list[str]:
        """A column written by `string_list`."""
        return str(self[name].data, "utf-8").split("\0")[:-1]


def string_list(strings: Iterable[str]) -> Array:
    """Strings as one array of bytes, each ended by a zero."""
    return np.frombuffer("\0".join([*strings, ""]).encode(), np.uint8)


def string_table(name: str, strings: Iterable[str]) -> dict[str, Array]:
    """The columns behind a `StringTable`."""
    data = string_list(strings)
    return {name: data, f"{name}.starts": narrow(np.append(0, np.flatnonzero(data == 0) + 1))}


class StringTable(Sequence[str]):
    """Strings that are read one at a time, straight from the file."""

    def __init__(self, file: ArrayFile | Mapping[str, Array], name: str) -> None:
        self.data, self.starts = file[name], file[f"{name}.starts"]
        # A memoryview hands out Python values several times faster than an array does.
        self._data, self._starts = self.data.data, self.starts.data

    @classmethod
    def of(cls, strings: Iterable[str]) -> "StringTable":
        return cls(string_table("", strings), "")

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, number: int) -> str:  # type: ignore[override]  # no slices
        return str(self._data[self._starts[number] : self._starts[number + 1] - 1], "utf-8")

    def all(self) -> list[str]:
        return str(self._data, "utf-8").split("\0")[:-1]
