"""Long text, compressed in small blocks so that any slice of it is quick to read.

The blocks share a dictionary, which makes up for their being small.
"""

import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property

import numpy as np
import zstandard

from crawler.base.arrayfile import ArrayFile
from crawler.base.arrays import Array, narrow, offsets
from crawler.base.errors import DamagedIndex

BLOCK = 4096  # characters; part of the file format

_LEVEL = 3
_DICTIONARY_BYTES = 2**16  # at most
_FEWEST_SAMPLES, _SAMPLES = 32, 96  # blocks that a dictionary is learnt from


def text_store(name: str, pieces: Iterable[str]) -> dict[str, Array]:
    """The columns behind a `TextStore` that holds the pieces end to end."""
    blocks = list(_blocks(pieces))
    dictionary = _dictionary(blocks)
    compressor = zstandard.ZstdCompressor(
        _LEVEL, zstandard.ZstdCompressionDict(dictionary), write_dict_id=False
    )
    blocks = list(map(compressor.compress, blocks))
    return {
        name: np.frombuffer(b"".join(blocks), np.uint8),
        f"{name}.starts": narrow(offsets(list(map(len, blocks)))),
        f"{name}.dictionary": np.frombuffer(zstandard.compress(dictionary), np.uint8),
    }


def _blocks(pieces: Iterable[str]) -> Iterator[bytes]:
    rest = ""
    for piece in pieces:
        rest += piece
        whole = len(rest) - len(rest) % BLOCK
        yield from (rest[start : start + BLOCK].encode() for start in range(0, whole, BLOCK))
        rest = rest[whole:]
    if rest:
        yield rest.encode()


def _dictionary(blocks: list[bytes]) -> bytes:
    if len(blocks) >= _FEWEST_SAMPLES:
        size, samples = (
            min(len(blocks) * BLOCK // 4, _DICTIONARY_BYTES),
            blocks[:: len(blocks) // _SAMPLES or 1],
        )
        with suppress(zstandard.ZstdError):  # there is nothing to learn from some texts
            # Given these parameters, it spares itself a slow search for the best ones.
            return zstandard.train_dictionary(
                size, [*samples], k=512, d=8, f=16, split_point=1.0, accel=8, level=_LEVEL
            ).as_bytes()
    return b""


class _Decompressor(threading.local):
    def __init__(self, dictionary: Array) -> None:
        unpacked = zstandard.ZstdCompressionDict(zstandard.decompress(dictionary.data))
        self.decompress = zstandard.ZstdDecompressor(unpacked).decompress


class TextStore:
    def __init__(self, file: ArrayFile | Mapping[str, Array], name: str) -> None:
        self._path = file.path if isinstance(file, ArrayFile) else "memory"
        self.columns = {suffix: file[name + suffix] for suffix in ("", ".starts", ".dictionary")}
        self._data, self._starts = self.columns[""].data, self.columns[".starts"].data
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

    @cached_property
    def _decompressor(self) -> _Decompressor:
        return _Decompressor(self.columns[".dictionary"])

    def _block(self, number: int) -> str:
        latest, text = self._latest
        if latest != number:
            try:
                block = self._data[self._starts[number] : self._starts[number + 1]]
                text = self._decompressor.decompress(block).decode()
            except (ValueError, IndexError, zstandard.ZstdError) as error:
                raise DamagedIndex(f"text in {self._path} cannot be read") from error
            self._latest = (number, text)
        return text
