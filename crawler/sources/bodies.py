"""Undoes the codings of an HTTP body, never making more of it than was asked for."""

import re
import zlib
from collections.abc import Callable

import brotli
import zstandard

from crawler.base.errors import Refused
from crawler.extract.media import Media, sniff

UNDECODABLE = "damaged compression"

_CHUNK_HEADER = re.compile(rb"(?:\r?\n)?([0-9A-Fa-f]{1,12})[ \t]*(?:;[^\r\n]*)?\r?\n")
GZIP_MAGIC = b"\x1f\x8b\x08"
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


def decode_body(raw: bytes, codings: str, size: int, whole: bool = True) -> bytes:
    """The first `size` bytes of a body. `codings` are those of its headers, in the order applied.

    Unless `raw` is the `whole` of what was sent, it may break off anywhere.
    """
    for coding in reversed(codings.lower().replace(",", " ").split()):
        if not raw or coding not in _DECODERS:  # "identity", or a server's slip such as "utf-8"
            continue
        try:
            data, ended = _DECODERS[coding](raw, size)
        except (zlib.error, brotli.error, zstandard.ZstdError):
            data, ended = b"", False
        if ended or len(data) >= size or (data and not whole):
            raw = data
        elif sniff(raw, "page.html") is Media.OTHER:  # else an archiver decoded it, but kept the header
            raise Refused(UNDECODABLE)
    return raw[:size]


def _unchunk(raw: bytes, size: int) -> tuple[bytes, bool]:
    data, place = bytearray(), 0
    while (header := _CHUNK_HEADER.match(raw, place)) and (length := int(header[1], 16)):
        place = header.end() + length
        data += raw[header.end() : place]
    return bytes(data) if place or header else raw, True


def _inflate(raw: bytes, size: int, window: int) -> tuple[bytes, bool]:
    stream = zlib.decompressobj(window)
    return stream.decompress(raw, size), stream.eof


def _gunzip(raw: bytes, size: int) -> tuple[bytes, bool]:
    return _inflate(raw, size, 16 + zlib.MAX_WBITS) if raw.startswith(GZIP_MAGIC) else (raw, True)


def _undeflate(raw: bytes, size: int) -> tuple[bytes, bool]:
    wrapped = raw[0] & 15 == zlib.DEFLATED and int.from_bytes(raw[:2]) % 31 == 0  # servers send both forms
    return _inflate(raw, size, zlib.MAX_WBITS if wrapped else -zlib.MAX_WBITS)


def _unbrotli(raw: bytes, size: int) -> tuple[bytes, bool]:
    stream = brotli.Decompressor()
    return stream.process(raw, output_buffer_limit=size), stream.is_finished()


def _unzstd(raw: bytes, size: int) -> tuple[bytes, bool]:
    if not raw.startswith(_ZSTD_MAGIC):
        return raw, True
    return zstandard.ZstdDecompressor().stream_reader(raw).read(size), True


# Each gives about `size` bytes at most, and whether it came to the end of its stream.
_DECODERS: dict[str, Callable[[bytes, int], tuple[bytes, bool]]] = {
    "chunked": _unchunk,
    "gzip": _gunzip,
    "x-gzip": _gunzip,
    "deflate": _undeflate,
    "br": _unbrotli,
    "zstd": _unzstd,
}
