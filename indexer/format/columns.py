"""A *view* gives some of a file's arrays names and types. The writer fills one in, and the reader gets the
same one back, so a column's name and encoding are written down once.
"""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, ClassVar, Self, dataclass_transform

import numpy as np

from crawler.base.arrayfile import ArrayFile, Columns, StringTable, string_list, write_arrays
from crawler.base.arrays import Array, narrow
from crawler.base.textstore import TextStore


class Column:
    """An array as it is. It is read from the file when it is first used."""

    def __init__(self, name: str, compressed: bool = False) -> None:
        self.name, self.compressed = name, compressed

    def __set_name__(self, view: type["View"], attribute: str) -> None:
        self._attribute = attribute

    def __get__(self, view: "View", owner: type) -> Any:
        value = vars(view)[self._attribute] = self.decode(view.file)
        return value

    def encode(self, value: Any) -> dict[str, Array]:
        return {self.name: value}

    def decode(self, file: ArrayFile) -> Any:
        return file[self.name]

    def joined(self, pieces: Sequence[Path]) -> Iterator[Array]:
        """This column of one file after another. Only one is open at a time."""
        widest = np.result_type(*{ArrayFile(path)[self.name].dtype for path in pieces})
        for path in pieces:
            yield ArrayFile(path)[self.name].astype(widest, copy=False)


class _Numbers(Column):
    def encode(self, value: Array) -> dict[str, Array]:
        return {self.name: narrow(value)}


class _Bounds(_Numbers):
    def joined(self, pieces: Sequence[Path]) -> Iterator[Array]:
        ends = [int(ArrayFile(path)[self.name][-1]) for path in pieces]
        base = np.zeros(1, np.min_scalar_type(sum(ends)))
        yield base
        for path, end in zip(pieces, ends, strict=True):
            yield ArrayFile(path)[self.name][1:] + base
            base = base + end


class _Totals(Column):
    def joined(self, pieces: Sequence[Path]) -> Iterator[Array]:
        yield np.sum([ArrayFile(path)[self.name].tolist() for path in pieces], axis=0)


class _Rows(Column):
    def __init__(self, name: str, width: int) -> None:
        super().__init__(name)
        self._width = width

    def encode(self, value: Array) -> dict[str, Array]:
        return {self.name: (value if value.dtype.kind == "f" else narrow(value)).ravel()}

    def decode(self, file: ArrayFile) -> Array:
        return file[self.name].reshape(-1, self._width)


class _StringList(Column):
    def encode(self, value: list[str]) -> dict[str, Array]:
        return {self.name: string_list(value)}

    def decode(self, file: ArrayFile) -> list[str]:
        return file.strings(self.name)


class _Table(Column):
    def __init__(self, name: str, kind: type[StringTable] | type[TextStore]) -> None:
        super().__init__(name)
        self._kind = kind

    def encode(self, value: StringTable | TextStore) -> dict[str, Array]:
        if isinstance(value, TextStore):
            return {self.name + suffix: column for suffix, column in value.columns.items()}
        return {self.name: value.data, f"{self.name}.starts": value.starts}

    def decode(self, file: ArrayFile) -> StringTable | TextStore:
        return self._kind(file, self.name)


def array(name: str, compressed: bool = False) -> Any:
    return Column(name, compressed)


def numbers(name: str, compressed: bool = False) -> Any:
    """Integers from 0 up, in the narrowest type that holds them."""
    return _Numbers(name, compressed)


def bounds(name: str, compressed: bool = False) -> Any:
    """n + 1 offsets from 0: item i has the entries from the i-th up to the next."""
    return _Bounds(name, compressed)


def totals(name: str) -> Any:
    """Sums over all pages."""
    return _Totals(name)


def rows(name: str, width: int) -> Any:
    return _Rows(name, width)


def strings(name: str, compressed: bool = False) -> Any:
    """A list that is read whole."""
    return _StringList(name, compressed)


def table(name: str, kind: type[StringTable] | type[TextStore]) -> Any:
    """Text that is read a piece at a time."""
    return _Table(name, kind)


@dataclass_transform(
    kw_only_default=True, field_specifiers=(array, numbers, bounds, totals, rows, strings, table)
)
class _Fields:
    """Has type checkers treat a view as a dataclass. Real ones would slow every command's start."""


class View(_Fields):
    layout: ClassVar[dict[str, Column]]

    def __init_subclass__(cls) -> None:
        cls.layout = {name: column for name, column in vars(cls).items() if isinstance(column, Column)}

    def __init__(self, **values: Any) -> None:
        vars(self).update(values)

    @property
    def file(self) -> ArrayFile:
        file: ArrayFile = vars(self)["_file"]
        return file

    @classmethod
    def read(cls, file: ArrayFile) -> Self:
        view = cls.__new__(cls)
        vars(view)["_file"] = file
        return view

    @classmethod
    def joined(cls, pieces: Sequence[Path]) -> "Joined":
        """This view of several files as one, for writing. It never has more than one's column in memory."""
        return Joined({column.name: column.joined(pieces) for column in cls.layout.values()})

    @classmethod
    def concatenated(cls, views: Sequence[Self]) -> Self:
        """For views whose columns run side by side: the rows of one after another, in memory."""
        return cls(**{name: np.concatenate([getattr(each, name) for each in views]) for name in cls.layout})

    def take(self, rows: Array | slice) -> Self:
        """For such views: a copy of these rows, which does not keep a file open."""
        columns = ((name, getattr(self, name)) for name in self.layout)
        if isinstance(rows, slice):
            return type(self)(**{name: column[rows].copy() for name, column in columns})
        return type(self)(**{name: column.take(rows) for name, column in columns})

    def columns(self) -> Columns:
        encoded = (column.encode(getattr(self, name)) for name, column in self.layout.items())
        return {name: data for arrays in encoded for name, data in arrays.items()}


class Joined(View):
    def __init__(self, columns: Columns) -> None:
        self._columns = columns

    def columns(self) -> Columns:
        return self._columns


def write_views(folder: Path, kind: str, views: Iterable[View], compress: bool = False) -> Path:
    """Each view is asked for only when those before it are written. Scratch files need no `compress`."""
    compressed: set[str] = set()

    def columns() -> Iterator[tuple[str, Array | Iterator[Array]]]:
        for view in views:
            compressed.update(column.name for column in view.layout.values() if column.compressed)
            yield from view.columns().items()

    return write_arrays(folder, kind, columns(), compressed if compress else ())
