"""Long text, compressed in small blocks so that any slice of it is quick to read."""

import threading
from collections.abc import Iterable, Mapping
from itertools import chain

import numpy as np
import zstandard

from crawler.base.arrayfile import ArrayFile
from crawler.base.arrays import Array, narrow, offsets
from crawler.base.errors import DamagedIndex

BLOCK = 8192  # characters; part of the file format


class _PerThread(threading.local):
    def __init__(self) -> None:
        self.decompress = zstandard.ZstdDecompressor().decompress


_thread = _PerThread()


def text_store(name: str, pieces: Iterable[str]) -> dict[str, Array]:
    """The columns behind a `TextStore` that holds the pieces end to end."""
    compress = zstandard.ZstdCompressor(level=1).compress
    blocks: list[bytes] = []
    rest = ""
    for piece in chain(pieces, [None]):
        rest += piece or ""
        whole = len(rest) if piece is None else len(rest) - len(rest) % BLOCK
        blocks += [compress(rest[start : start + BLOCK].encode()) for start in range(0, whole, BLOCK)]
        rest = rest[whole:]
    return {
        name: np.frombuffer(b"".join(blocks), np.uint8),
        f"{name}.starts": narrow(offsets([len(block) for block in blocks])),
    }


class TextStore:
    def __init__(self, file: ArrayFile | Mapping[str, Array], name: str) -> None:
        self._path = file.path if isinstance(file, ArrayFile) else "memory"
        self.data, self.starts = file[name], file[f"{name}.starts"]
        self._data, self._starts = self.data.data, self.starts.data
        self._latest = (-1, "")  # neighbouring reads mostly fall in one block

    @classmethod
    def of(cls, pieces: Iterable[str]) -> "TextStore":
        return cls(text_store("", pieces), "")

    def read(self, start: int, stop: int) -> str:
        """The characters from `start` up to `stop`."""
        if stop <= start:
            return ""
        first, last = start // BLOCK, (stop - 1) // BLOCK
        text = self._block(first) if first == last else "".join(map(self._block, range(first, last + 1)))
        return text[start - first * BLOCK : stop - first * BLOCK]

    def _block(self, number: int) -> str:
        latest, text = self._latest
        if latest != number:
            try:
                text = _thread.decompress(
                    self._data[self._starts[number] : self._starts[number + 1]]
                ).decode()
            except (ValueError, IndexError, zstandard.ZstdError) as error:
                raise DamagedIndex(f"text in {self._path} cannot be read") from error
            self._latest = (number, text)
        return text
