"""Undoes the codings of an HTTP body, never making more of it than was asked for."""

import gzip
import re
import zlib
from collections.abc import Callable
from io import BytesIO
from typing import NamedTuple

import brotli
import zstandard

from crawler.base.errors import Refused
from crawler.extract.media import Media, sniff

UNDECODABLE = "damaged compression"

_CHUNK_HEADER = re.compile(rb"(?:\r?\n)?([0-9A-Fa-f]{1,12})[ \t]*(?:;[^\r\n]*)?\r?\n")
GZIP_MAGIC = b"\x1f\x8b\x08"
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


class Body(NamedTuple):
    data: bytes
    ended: bool  # whether its stream came to a proper end


def decode_body(raw: bytes, codings: str, size: int) -> Body:
    """The first `size` bytes of a body, which may break off anywhere.

    `codings` are those of its headers, in the order applied.
    """
    ended = True
    for coding in reversed(codings.lower().replace(",", " ").split()):
        if not raw or coding not in _DECODERS:  # "identity", or a server's slip such as "utf-8"
            continue
        try:
            body = _DECODERS[coding](raw, size)
        except (zlib.error, brotli.error, zstandard.ZstdError):
            body = Body(b"", False)
        is_sound = body.ended or len(body.data) >= size
        if not is_sound and coding != "chunked" and sniff(raw, "page.html") is not Media.OTHER:
            continue  # an archiver decoded it, but kept the header
        if not is_sound and not body.data:
            raise Refused(UNDECODABLE)
        raw, ended = body.data, ended and body.ended
    return Body(raw[:size], ended)


def _unchunk(raw: bytes, size: int) -> Body:
    data, place = bytearray(), 0
    while (header := _CHUNK_HEADER.match(raw, place)) and (length := int(header[1], 16)):
        place = header.end() + length
        data += raw[header.end() : place]
    return Body(bytes(data), header is not None) if place or header else Body(raw, True)


def _gunzip(raw: bytes, size: int) -> Body:
    if not raw.startswith(GZIP_MAGIC):
        return Body(raw, True)
    data = bytearray()
    with gzip.GzipFile(fileobj=BytesIO(raw)) as members:
        try:
            while piece := members.read1(min(size - len(data), 2**17)):
                data += piece
        except gzip.BadGzipFile as error:  # stray bytes after the stream cost nothing
            return Body(bytes(data), str(error).startswith("Not a gzipped file"))
        except (EOFError, zlib.error):
            return Body(bytes(data), False)
    return Body(bytes(data), True)


def _undeflate(raw: bytes, size: int) -> Body:
    wrapped = raw[0] & 15 == zlib.DEFLATED and int.from_bytes(raw[:2]) % 31 == 0  # servers send both forms
    stream = zlib.decompressobj(zlib.MAX_WBITS if wrapped else -zlib.MAX_WBITS)
    return Body(stream.decompress(raw, size), stream.eof)


def _unbrotli(raw: bytes, size: int) -> Body:
    stream = brotli.Decompressor()
    return Body(stream.process(raw, output_buffer_limit=size), stream.is_finished())


def _unzstd(raw: bytes, size: int) -> Body:
    if not raw.startswith(_ZSTD_MAGIC):
        return Body(raw, True)
    # Only the reader limits its output, and only the other interface tells whether the stream ended.
    data = zstandard.ZstdDecompressor().stream_reader(raw, read_across_frames=True).read(size)
    if len(data) >= size:
        return Body(data, False)
    stream = zstandard.ZstdDecompressor().decompressobj()
    stream.decompress(raw)
    return Body(data, stream.eof)


# Each gives about `size` bytes at most.
_DECODERS: dict[str, Callable[[bytes, int], Body]] = {
    "chunked": _unchunk,
    "gzip": _gunzip,
    "x-gzip": _gunzip,
    "deflate": _undeflate,
    "br": _unbrotli,
    "zstd": _unzstd,
}
