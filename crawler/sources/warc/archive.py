"""Finds the whole records in one WARC file, however it is compressed or damaged."""

import gzip
import mmap
import os
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO, TypeVar

from fastwarc.warc import ArchiveIterator, WarcRecord, WarcRecordType

from crawler.sources.bodies import GZIP_MAGIC
from crawler.sources.responses import PIECE_BYTES, Response

Found = TypeVar("Found")

DAMAGE = (OSError, EOFError, ValueError, zlib.error)  # what FastWARC and gzip raise at bad data
_MAX_HEADER_BYTES = 2**20


class GzippedWhole(Exception):
    """The records share one gzip stream, so none can be reached without reading all before it."""


class Archive:
    def __init__(self, path: Path) -> None:
        self.path = path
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
                                raise GzippedWhole
                            last = offset
                            yield offset, examine(record)
                        if mark == GZIP_MAGIC:  # FastWARC is silent if the end falls in a header
                            file.seek(max(start, last))
                            gzip.GzipFile(fileobj=file).seek(0, os.SEEK_END)
                        return
                    except DAMAGE:
                        self.damaged = True
                        start = data.find(mark, max(start, last) + 1)

    def unpacked(self, folder: Path) -> "Archive":
        """A copy without compression, as far as the gzip stream is sound."""
        copy = Archive(folder / f"{os.urandom(8).hex()}.warc")
        with gzip.open(self.path) as packed, copy.path.open("wb") as file:
            while True:
                try:
                    piece = packed.read1(PIECE_BYTES)
                except DAMAGE:
                    copy.damaged, piece = True, b""
                if not piece:
                    return copy
                file.write(piece)


def records_from(file: BinaryIO, offset: int) -> Iterator[WarcRecord]:
    file.seek(offset)
    return iter(ArchiveIterator(file, parse_http=False, max_header_len=_MAX_HEADER_BYTES, buffer_size=2**14))


def response_of(record: WarcRecord, url: str) -> Response:
    """A record's status and headers. Its reader is left at the start of the body."""
    if record.record_type == WarcRecordType.resource or not record.content_length:
        return Response(url, 200, [(b"content-type", record.headers.get_bytes(b"Content-Type") or b"")])
    record.is_http = True  # whatever Content-Type the writer gave it
    record.parse_http("none", _MAX_HEADER_BYTES, quirks_mode=True)
    response = Response(url, record.http_headers.status_code or 0, record.http_headers.items_bytes())
    response.codings += f" {response.header('transfer-encoding')}"
    return response


def pieces_of(record: WarcRecord) -> Iterator[bytes]:
    """What is left to read of a record. Raises `EOFError` if the file ends first."""
    left, reader = record.content_length, record.reader
    while left and (piece := reader.read(min(left, PIECE_BYTES))):
        left -= len(piece)
        yield piece
    if left or "Content-Length" not in record.headers:
        raise EOFError
