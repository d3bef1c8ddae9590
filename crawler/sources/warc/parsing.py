"""Turns a batch of chosen captures into a shard."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import BinaryIO

from crawler.base.arrayfile import ArrayFile, StringTable
from crawler.sources.responses import Response, glob_path, skipped_url
from crawler.sources.source import EXCLUDED, CrawlOptions
from crawler.sources.warc.archive import DAMAGE, pieces_of, records_from, response_of
from crawler.sources.warc.choice import LOST
from crawler.sources.warc.listing import Flaw, Listing
from crawler.store.records import Record
from crawler.store.shards import write_shard

_COLUMNS = ("body_file", "offset", "file", "row", "own_offset", "flaw", "checksum")
_FLAWS = {
    Flaw.NOT_GET: "reply to a request other than GET",
    Flaw.CONTINUATION: "continuation of a segmented WARC record",
}


@dataclass(frozen=True)
class Batch:
    chosen: Path  # the columns of `choose_captures`
    start: int
    stop: int
    listings: list[Listing]
    options: CrawlOptions


def stamp_of(checksum: int) -> str:
    return f"{checksum:x}"


def parse_batch(batch: Batch) -> Path:
    return write_shard(batch.chosen.parent, _records(batch))


def _records(batch: Batch) -> Iterator[Record]:
    @lru_cache(maxsize=16)
    def urls_in(file: int) -> StringTable:
        return StringTable(ArrayFile(batch.listings[file].table), "urls")

    chosen = ArrayFile(batch.chosen)
    rows = zip(*(chosen[name][batch.start : batch.stop].tolist() for name in _COLUMNS), strict=True)
    for body_file, captures in groupby(rows, itemgetter(0)):
        with batch.listings[max(body_file, 0)].warc.open("rb", buffering=0) as warc:
            for _, offset, file, row, own_offset, flaw, checksum in captures:
                url = urls_in(file)[row]
                if not batch.options.allows(glob_path(url)):
                    record = skipped_url(url, EXCLUDED)
                elif flaw:
                    record = skipped_url(url, _FLAWS[flaw])
                elif body_file == LOST:
                    record = skipped_url(url, "revisit of a capture that is not in the files")
                else:
                    is_revisit = (file, own_offset) != (body_file, offset)
                    record = _read(
                        warc, offset, url, (batch.listings[file].warc, own_offset) if is_revisit else None
                    )
                record.stamp = stamp_of(checksum)
                yield record


def _read(warc: BinaryIO, offset: int, url: str, revisit: tuple[Path, int] | None) -> Record:
    try:
        stored = next(records_from(warc, offset))
        response = response_of(stored, url)
        for piece in pieces_of(stored):
            if not response.take(piece):
                break
        if revisit:
            _revise(response, *revisit)
    except (*DAMAGE, StopIteration):
        return skipped_url(url, "damaged WARC record")
    return response.record()[0]


def _revise(original: Response, warc: Path, offset: int) -> None:
    """A revisit has its original's body, but its own headers, if it has any."""
    with warc.open("rb", buffering=0) as file:
        revisit = next(records_from(file, offset))
        if revisit.content_length:
            original.revise(response_of(revisit, original.url))
