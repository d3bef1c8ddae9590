"""Finds the whole records in one WARC file, however it is compressed or damaged."""

import gzip
import mmap
import os
import re
import zlib
from collections.abc import Callable, Iterator
from io import BytesIO
from pathlib import Path
from typing import BinaryIO, TypeVar

from fastwarc.warc import ArchiveIterator, HeaderMap, WarcRecord, WarcRecordType

from crawler.sources.bodies import GZIP_MAGIC
from crawler.sources.responses import PIECE_BYTES, Response

Found = TypeVar("Found")

DAMAGE = (OSError, EOFError, ValueError, zlib.error)  # what FastWARC and gzip raise at bad data
_MAX_HEADER_BYTES = 2**20
_RECORD_HEAD = re.compile(rb"WARC/1\.\d\r\n(?:[^\r\n]+\r\n)+")
_VITAL_FIELD = re.compile(rb"^(?:(warc-type)|content-length):", re.IGNORECASE | re.MULTILINE)


class NeedsCopy(Exception):
    """The file cannot be read in place.

    Either its records share one gzip stream, so that none can be reached without reading all before it,
    or it writes a field's name in a case that FastWARC does not know.
    """


class Archive:
    def __init__(self, path: Path, is_copy: bool = False) -> None:
        self.path, self._is_copy = path, is_copy
        self.damaged = False

    def read(self, examine: Callable[[WarcRecord], Found]) -> Iterator[tuple[int, Found]]:
        """Each record's offset, with what `examine` makes of it. After damage, go on at the next record."""
        with self.path.open("rb") as file:
            if not os.fstat(file.fileno()).st_size:
                return
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
                mark = GZIP_MAGIC if data[:3] == GZIP_MAGIC else b"WARC/"
                start, last = 0, -1
                while start >= 0:
                    try:
                        for record in records_from(file, start):
                            offset = record.stream_pos
                            if mark == GZIP_MAGIC and (offset <= last or data[offset : offset + 3] != mark):
                                raise NeedsCopy
                            if not self._is_copy and _is_misread(record):
                                raise NeedsCopy
                            last = offset
                            yield offset, examine(record)
                        if mark == GZIP_MAGIC:  # FastWARC is silent if the end falls in a header
                            file.seek(max(start, last))
                            gzip.GzipFile(fileobj=file).seek(0, os.SEEK_END)
                        return
                    except DAMAGE:
                        self.damaged = True
                        start = data.find(mark, max(start, last) + 1)

    def copied(self, folder: Path) -> "Archive":
        """A copy without compression and with standard field names, as far as the gzip stream is sound."""
        copy = Archive(folder / f"{os.urandom(8).hex()}.warc", is_copy=True)
        with self.path.open("rb") as file, copy.path.open("wb") as output:
            is_packed = file.peek(3).startswith(GZIP_MAGIC)
            source = gzip.GzipFile(fileobj=file) if is_packed else file
            held = b""  # what may be the start of a record's head
            try:
                while piece := source.read1(PIECE_BYTES):
                    held += piece
                    cut = held.rfind(b"\r\n\r\n") + 2 if b"\r\n\r\n" in held else 0
                    cut = max(cut, len(held) - PIECE_BYTES)
                    output.write(_with_standard_names(held[:cut]))
                    held = held[cut:]
            except (EOFError, zlib.error, gzip.BadGzipFile):
                copy.damaged = True
            output.write(_with_standard_names(held))
        return copy


def _is_misread(record: WarcRecord) -> bool:
    length, kind = record.headers.get("Content-Length") or "", record.headers.get("WARC-Type") or ""
    return (not record.content_length and length.strip("0 ").isdecimal()) or (
        record.record_type == WarcRecordType.unknown and bool(kind)
    )


def _with_standard_names(data: bytes) -> bytes:
    def standard(head: re.Match[bytes]) -> bytes:
        return _VITAL_FIELD.sub(lambda name: b"WARC-Type:" if name[1] else b"Content-Length:", head[0])

    return _RECORD_HEAD.sub(standard, data)


def records_from(file: BinaryIO, offset: int) -> Iterator[WarcRecord]:
    file.seek(offset)
    return iter(ArchiveIterator(file, parse_http=False, max_header_len=_MAX_HEADER_BYTES, buffer_size=2**14))


def response_of(record: WarcRecord, url: str) -> Response:
    """A record's status and headers. Its reader is left at the start of the body."""
    if record.record_type == WarcRecordType.resource or not record.content_length:
        response = Response(url, 200, [(b"content-type", record.headers.get_bytes(b"Content-Type") or b"")])
    else:
        record.is_http = True  # whatever Content-Type the writer gave it
        record.parse_http("none", _MAX_HEADER_BYTES, quirks_mode=True)
        headers = record.http_headers
        while 100 <= (headers.status_code or 0) < 200:  # such as 103 Early Hints: the real reply follows
            headers = _next_headers(record)
        response = Response(url, headers.status_code or 0, headers.items_bytes())
        response.codings += f" {response.header('transfer-encoding')}"
    response.is_cut = any(name in record.headers for name in ("WARC-Truncated", "WARC-Segment-Number")) or (
        not response.codings.strip() and response.declared_size > _unread(record)
    )
    return response


def _next_headers(record: WarcRecord) -> HeaderMap:
    head = bytearray()
    while len(head) < _MAX_HEADER_BYTES and (line := record.reader.readline(_MAX_HEADER_BYTES)).strip():
        head += line
    headers = HeaderMap()
    headers.parse(BytesIO(head + b"\r\n"))
    return headers


def _unread(record: WarcRecord) -> int:
    return record.content_length - record.reader.tell()


def pieces_of(record: WarcRecord) -> Iterator[bytes]:
    """What is left to read of a record. Raises `EOFError` if the file ends first."""
    left, reader = _unread(record), record.reader
    while left and (piece := reader.read(min(left, PIECE_BYTES))):
        left -= len(piece)
        yield piece
    if left or "Content-Length" not in record.headers:
        raise EOFError


def field(record: WarcRecord, name: str) -> str:
    return (record.headers.get(name) or "").strip("<> ")  # wget puts URLs in angle brackets
