"""Opens a ZIM file with libzim, and finds the order in which it is quick to read."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from crawler.base.arrays import Array
from crawler.base.errors import InlinkError, MissingExtra
from crawler.base.mapping import mapped

if TYPE_CHECKING:
    from libzim.reader import Archive

DAMAGE = (RuntimeError, KeyError, IndexError, UnicodeError)  # what libzim raises at bad data
NO_CLUSTER = -1

_POINTERS_AT = 32  # in the header: where the list of the entries' places starts
_CLUSTER_AT = 8  # in an entry
_REDIRECT = 0xFFFF  # in place of the media type that an entry starts with


def open_archive(path: str) -> "Archive":
    try:
        from libzim.reader import Archive
    except ImportError:
        raise MissingExtra("a ZIM file", "zim") from None
    try:
        return Archive(Path(path))
    except DAMAGE as error:
        raise unreadable(path) from error


def unreadable(path: str) -> InlinkError:
    return InlinkError(f"{path} is cut short, damaged or no ZIM file; download it again")


def clusters(path: str, count: int) -> Array:
    """The cluster that holds each of the first `count` entries, or `NO_CLUSTER`.

    Entries are numbered by path, but compressed together in the order in which they were written. Read by
    number, each could cost the unpacking of a whole cluster, and libzim's binding has no other order.
    """
    data = np.frombuffer(mapped(Path(path)), np.uint8)

    def numbers(places: Array, dtype: str) -> Array:
        columns = [data.take(places + byte, mode="clip") for byte in range(np.dtype(dtype).itemsize)]
        return np.stack(columns, axis=1).view(dtype).ravel().astype(np.int64)

    entries = numbers(numbers(np.array([_POINTERS_AT]), "<u8") + 8 * np.arange(count), "<u8")
    return np.where(numbers(entries, "<u2") == _REDIRECT, NO_CLUSTER, numbers(entries + _CLUSTER_AT, "<u4"))
