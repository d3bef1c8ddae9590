"""Long text, compressed in small blocks so that any slice of it is quick to read.

The blocks share a dictionary, which makes up for their being small.
"""

import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property, lru_cache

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


class _Blocks(threading.local):
    """Each thread gets a decompressor of its own."""

    def __init__(self, columns: dict[str, Array], path: object) -> None:
        self._data, self._starts, self._path = columns[""].data, columns[".starts"].data, path
        self._dictionary = columns[".dictionary"]

    @cached_property
    def _decompressor(self) -> zstandard.ZstdDecompressor:
        dictionary = zstandard.decompress(self._dictionary.data)
        return zstandard.ZstdDecompressor(zstandard.ZstdCompressionDict(dictionary))

    def read(self, number: int) -> str:
        try:
            block = self._data[self._starts[number] : self._starts[number + 1]]
            return self._decompressor.decompress(block).decode()
        except (ValueError, IndexError, zstandard.ZstdError) as error:
            raise DamagedIndex(f"text in {self._path} cannot be read") from error


class TextStore:
    def __init__(self, file: ArrayFile | Mapping[str, Array], name: str, kept_blocks: int = 1) -> None:
        """The latest `kept_blocks` that were read stay decompressed."""
        self.columns = {suffix: file[name + suffix] for suffix in ("", ".starts", ".dictionary")}
        blocks = _Blocks(self.columns, file.path if isinstance(file, ArrayFile) else "memory")
        self._block = lru_cache(kept_blocks)(blocks.read)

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
