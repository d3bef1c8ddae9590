"""Reads WARC files, and on a refresh only what has changed."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path

import numpy as np

from crawler.base.arrayfile import ArrayFile, write_arrays
from crawler.base.arrays import Array, digest
from crawler.sources.responses import skipped_url
from crawler.sources.source import CrawlJob, CrawlOptions, Source
from crawler.sources.walk import display_name
from crawler.sources.warc.choice import choose_captures
from crawler.sources.warc.listing import Listing, ListingTask, list_captures
from crawler.sources.warc.parsing import Batch, parse_batch, stamp_of
from crawler.sources.warc.wacz import Contents, unpack
from crawler.store.reading import Reading
from crawler.store.shards import Shard, StoredRecord, shard_cuts, write_shard

_DAMAGED = "WARC file cut short or damaged"
_COST_OF_A_RECORD = 2048  # in bytes: finding and storing a record takes as long as parsing this much


class WarcFile(Source):
    def read(self, job: CrawlJob, previous: Mapping[str, StoredRecord]) -> Reading:
        return read_archives([Path(self.location)], job, previous)


def read_archives(
    files: list[Path],
    job: CrawlJob,
    previous: Mapping[str, StoredRecord],
    is_wanted: Callable[[str], bool] | None = None,
    terms: object = None,
) -> Reading:
    """Read the captures of the URLs that are wanted. `terms` are whatever decides which those are.

    A record's stamp is its capture's checksum. That of the first page also has the state of the files.
    """
    reading = Reading()
    state = _state(files, job.options, terms)
    reading.entries = [url for url, old in previous.items() if old.stamp.endswith(state)]
    if reading.entries:
        reading.records = dict(previous)
    else:
        _read_files(files, job, previous, reading, is_wanted)
        for url in reading.entries:
            first = reading.records[url]
            reading.records[url] = first._replace(stamp=first.stamp + state)
    reading.warnings = [
        f"{display_name(str(file))} is cut short or damaged; its whole records were read"
        for file in files
        if file.as_uri() in reading.records
    ]
    return reading


def _state(files: list[Path], options: CrawlOptions, terms: object) -> str:
    """Changes whenever the reading could."""
    marks = [(str(file), (now := file.stat()).st_size, now.st_mtime_ns, now.st_ctime_ns) for file in files]
    return f" {digest(ascii((marks, options.include, options.exclude, terms))):x}"


def _read_files(
    files: list[Path],
    job: CrawlJob,
    previous: Mapping[str, StoredRecord],
    reading: Reading,
    is_wanted: Callable[[str], bool] | None,
) -> None:
    contents = _unpacked(files, job)
    tasks = [ListingTask(warc, job.options, job.scratch) for file in files for warc in contents[file].warcs]
    listings = list(job.workers.map("listing WARC files", list_captures, tasks))
    starts = [*(contents[file].seed for file in files), *(listing.first_page for listing in listings)]
    chosen = choose_captures(listings)
    if is_wanted:
        chosen = _only_wanted(chosen, listings, is_wanted)
    if previous:
        chosen = _keep_unchanged(chosen, previous.values(), reading)
    shards = list(_parse(chosen, listings, job))
    # Damage is a record of its own, so that a refresh can warn again without opening the file.
    broken = {task.warc for task, listing in zip(tasks, listings, strict=True) if listing.damaged}
    if damaged := [file for file in files if contents[file].damaged or broken & {*contents[file].warcs}]:
        shards.append(write_shard(job.scratch, (skipped_url(file.as_uri(), _DAMAGED) for file in damaged)))
    for path in shards:
        reading.records.update((record.id, record) for record in Shard(path).records())
    reading.entries = [url for url in starts if url in reading.records][:1]


def _unpacked(files: list[Path], job: CrawlJob) -> dict[Path, Contents]:
    contents = {file: Contents([file]) for file in files}
    if packed := [file for file in files if file.suffix.lower() == ".wacz"]:
        contents |= zip(
            packed, job.workers.map("unpacking", partial(unpack, job.scratch), packed), strict=True
        )
    return contents


def _only_wanted(
    chosen: dict[str, Array], listings: list[Listing], is_wanted: Callable[[str], bool]
) -> dict[str, Array]:
    verdicts = [list(map(is_wanted, ArrayFile(listing.table).strings("urls"))) for listing in listings]
    places = zip(chosen["own_file"].tolist(), chosen["row"].tolist(), strict=True)
    wanted = np.array([verdicts[file][row] for file, row in places], np.bool_)
    return {name: column[wanted] for name, column in chosen.items()}


def _keep_unchanged(
    chosen: dict[str, Array], previous: Iterable[StoredRecord], reading: Reading
) -> dict[str, Array]:
    """Put the stored records that still hold into the reading, and return the captures left to parse."""
    stored = {old.stamp.partition(" ")[0]: old for old in previous}
    olds = [stored.get(stamp_of(checksum)) for checksum in chosen["checksum"].data]
    for old in filter(None, olds):
        reading.records[old.id] = old._replace(stamp=old.stamp.partition(" ")[0]) if " " in old.stamp else old
    changed = np.array([old is None for old in olds], np.bool_)
    return {name: column[changed] for name, column in chosen.items()}


def _parse(chosen: dict[str, Array], listings: list[Listing], job: CrawlJob) -> Iterable[Path]:
    costs = chosen["size"] + _COST_OF_A_RECORD
    path = write_arrays(job.scratch, "chosen", chosen)
    cuts = shard_cuts(costs)
    tasks = [Batch(path, start, stop, listings, job.options) for start, stop in cuts]
    return job.workers.map("reading", parse_batch, tasks, [stop - start for start, stop in cuts])
