"""Turns a batch of chosen captures into a shard."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

from fastwarc.warc import WarcRecord

from crawler.base.arrayfile import ArrayFile, StringTable
from crawler.base.decoding import decode
from crawler.base.limits import MAX_PAGE_BYTES
from crawler.sources.responses import glob_path, skipped_url
from crawler.sources.source import EXCLUDED, CrawlOptions
from crawler.sources.warc.archive import DAMAGE, pieces_of, records_from, response_of
from crawler.sources.warc.choice import NOWHERE
from crawler.sources.warc.listing import Flaw, Listing
from crawler.sources.warc.rendered import with_rendering
from crawler.store.records import Record
from crawler.store.shards import write_shard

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


class _Choice(NamedTuple):
    """A row of `choose_captures`."""

    row: int
    flaw: int
    checksum: int
    own_file: int
    own_offset: int
    body_file: int
    body_offset: int
    title_file: int
    title_offset: int
    text_file: int
    text_offset: int


class _Files:
    """The WARC files, of which the last one read stays open."""

    def __init__(self, listings: list[Listing]) -> None:
        self._listings = listings
        self._open: dict[int, BinaryIO] = {}

    def record(self, file: int, offset: int) -> WarcRecord:
        if file not in self._open:
            self.close()
            self._open[file] = self._listings[file].warc.open("rb", buffering=0)
        return next(records_from(self._open[file], offset))

    def text(self, file: int, offset: int) -> str:
        return "" if file == NOWHERE else decode(self.record(file, offset).reader.read(MAX_PAGE_BYTES))

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1].close()


def stamp_of(checksum: int) -> str:
    return f"{checksum:x}"


def parse_batch(batch: Batch) -> Path:
    return write_shard(batch.chosen.parent, _records(batch))


def _records(batch: Batch) -> Iterator[Record]:
    @lru_cache(maxsize=16)
    def urls_in(file: int) -> StringTable:
        return StringTable(ArrayFile(batch.listings[file].table), "urls")

    chosen = ArrayFile(batch.chosen)
    rows = zip(*(chosen[name][batch.start : batch.stop].tolist() for name in _Choice._fields), strict=True)
    with closing(_Files(batch.listings)) as files:
        for choice in map(_Choice._make, rows):
            url = urls_in(choice.own_file)[choice.row]
            if not batch.options.allows(glob_path(url)):
                record = skipped_url(url, EXCLUDED)
            elif choice.flaw:
                record = skipped_url(url, _FLAWS[Flaw(choice.flaw)])
            elif choice.body_file == NOWHERE:
                record = skipped_url(url, "revisit of a capture that is not in the files")
            else:
                record = _read(files, choice, url, batch.options)
            record.stamp = stamp_of(choice.checksum)
            yield record


def _read(files: _Files, choice: _Choice, url: str, options: CrawlOptions) -> Record:
    try:
        stored = files.record(choice.body_file, choice.body_offset)
        response = response_of(stored, url)
        for piece in pieces_of(stored):
            if not response.take(piece):
                break
        if (choice.own_file, choice.own_offset) != (choice.body_file, choice.body_offset):
            revisit = files.record(choice.own_file, choice.own_offset)
            if revisit.content_length:  # it has its original's body, but its own headers
                response.revise(response_of(revisit, url))
        title = files.text(choice.title_file, choice.title_offset)
        text = files.text(choice.text_file, choice.text_offset)
    except (*DAMAGE, StopIteration):
        return skipped_url(url, "damaged WARC record")
    return response.record(options.selection, partial(with_rendering, title, text))[0]
