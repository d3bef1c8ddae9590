"""A folder as a source: a mirror by wget or HTTrack, or a static site's output."""

import os
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote_to_bytes

import numpy as np

from crawler import urls
from crawler.base.errors import InlinkError, Refused
from crawler.extract import content
from crawler.extract.media import HEAD_BYTES, PAGES, Media, sniff
from crawler.sources.bodies import decode_body
from crawler.sources.mirror import Mirror
from crawler.sources.read_ahead import ReadAhead
from crawler.sources.source import WARC_NAME, ZIM_NAME, CrawlJob
from crawler.sources.twins import with_twins
from crawler.sources.walk import UNREADABLE, Entry, display_name, is_httrack_project, walk
from crawler.store.reading import Reading, is_path
from crawler.store.records import Kind, Record, Skip
from crawler.store.shards import Shard, StoredRecord, shard_cuts, write_shard
from crawler.urls import Place

_COST_OF_A_FILE = 4096  # in bytes: opening and recording a file takes as long as parsing this much
_FRONT_PAGES = "index.html index.htm index.php INDEX.HTML INDEX.HTM default.htm default.html".split()
_OTHER_FRONT_PAGES = "index.html.gz README.md readme.md Readme.md index.md Home.md".split()


class Folder(Mirror):
    def read(self, job: CrawlJob, previous: Mapping[str, StoredRecord]) -> Reading:
        root = Path(self.location)
        reading = Reading()
        changed: list[Entry] = []
        archives: list[Path] = []
        unreadable: list[str] = []
        tops = set()
        for entry in with_twins(list(walk(root, job.options, job.index))):
            page_id = display_name(entry.path)
            tops.add(entry.path[: entry.path.find("/") + 1])
            if entry.skip == UNREADABLE:
                unreadable.append(page_id)
            elif entry.skip:
                reading.skips.append(Skip(page_id, entry.skip))
            elif WARC_NAME.search(entry.path) and not entry.real:
                archives.append(root / entry.path)
            elif entry.stamp and (old := previous.get(page_id)) and old.stamp == display_name(entry.stamp):
                reading.records[page_id] = old
            else:
                changed.append(entry)
            if entry.skip:
                reading.unseen += self.key_prefixes(entry.path)
        reading.scopes = [prefix for top in sorted(tops | {""}) for prefix in self.key_prefixes(top)]
        known = {page_id: old for page_id, old in previous.items() if page_id not in reading.records}
        if unreadable and not all(map(is_path, previous)):  # which captures it held is not known
            raise InlinkError(f"{root / unreadable[0]} {UNREADABLE}; check its permissions")
        unreadable += self._read_files(job, reading, changed, known, documents=False)
        _keep_unreadable(reading, previous, unreadable)
        reading.entries = front_pages(reading.records)
        if archives:
            from crawler.sources.warc.beside import add_archives  # its parser is slow to load

            add_archives(reading, sorted(archives), job, previous)
        return reading

    def read_documents(self, job: CrawlJob, reading: Reading, wanted: Collection[str]) -> None:
        """Look inside these PDF and text files, now that links are known to lead to them."""
        entries = []
        for page_id in wanted:
            shard, row, stamp = reading.records[page_id]
            path = os.fsdecode(unquote_to_bytes(shard.column("location")[row]))
            entries.append(Entry(path, int(stamp.partition(" ")[0] or 0), stamp))
        for page_id in self._read_files(job, reading, entries, {}, documents=True):
            reading.warnings.append(f"{page_id} {UNREADABLE}; it is found by its anchors alone")

    def _read_files(
        self,
        job: CrawlJob,
        reading: Reading,
        entries: list[Entry],
        known: Mapping[str, StoredRecord],
        documents: bool,
    ) -> list[str]:
        """Add these files to the reading, and return the ids of those that could not be read."""
        ids = [display_name(entry.path) for entry in entries]
        checksums = [
            known[id].checksum if id in known and known[id].kind <= Kind.DOCUMENT else 0 for id in ids
        ]
        files = list(zip(entries, checksums, strict=True))
        costs = np.array([min(entry.size, 2**22) + _COST_OF_A_FILE for entry in entries])
        cuts = shard_cuts(costs)
        tasks = [_Batch(self, files[start:stop], job.scratch, documents) for start, stop in cuts]
        unreadable: list[str] = []
        stage = "reading linked files" if documents else "reading"
        for path, same, failed in job.workers.map(
            stage, _read_batch, tasks, [len(task.files) for task in tasks]
        ):
            reading.records.update((record.id, record) for record in Shard(path).records())
            reading.records.update((id, known[id]._replace(stamp=stamp)) for id, stamp in same.items())
            unreadable += failed
        return unreadable


def front_pages(ids: Collection[str]) -> list[str]:
    return [name for name in _FRONT_PAGES if name in ids] or [
        name for name in _OTHER_FRONT_PAGES if name in ids
    ]


def _keep_unreadable(reading: Reading, previous: Mapping[str, StoredRecord], unreadable: list[str]) -> None:
    """A file that cannot be read today may be back tomorrow, so its stored copy stays."""
    if not unreadable:
        return
    reading.skips += [Skip(page_id, UNREADABLE) for page_id in unreadable]
    folders = tuple(page_id and f"{page_id.rstrip('/')}/" for page_id in unreadable)
    stale = {id: old for id, old in previous.items() if f"{id}/".startswith(folders)}
    reading.records.update(stale)
    reading.warnings += [f"{page_id} {UNREADABLE}; its stored copy is kept" for page_id in stale]


@dataclass(frozen=True)
class _Batch:
    folder: Folder
    files: list[tuple[Entry, int]]  # each with the checksum of its stored copy, or 0
    output: Path
    documents: bool


def _read_batch(batch: _Batch) -> tuple[Path, dict[str, str], list[str]]:
    """Write a shard. Also give the new stamps of unchanged files, and the ids of unreadable ones."""
    folder, root_url = batch.folder, batch.folder.root_url
    same: dict[str, str] = {}
    failed: list[str] = []
    ahead = ReadAhead([f"{folder.location}/{entry.path}" for entry, _ in batch.files])

    def records() -> Iterator[Record]:
        for number, (entry, checksum) in enumerate(batch.files):
            ahead.reach(number)
            page_id, location, stamp = (
                display_name(entry.path),
                urls.escape_path(entry.path),
                display_name(entry.stamp),
            )
            try:
                record = _read_file(batch, entry, page_id, folder.place_of(location, root_url), checksum)
            except OSError:
                failed.append(page_id)
                continue
            if record:
                record.location, record.stamp = location, stamp
                yield record
            else:
                same[page_id] = stamp

    return write_shard(batch.output, records()), same, failed


def _read_file(batch: _Batch, entry: Entry, page_id: str, place: Place, checksum: int) -> Record | None:
    """The file's record, or None if it still has this checksum."""
    if entry.real:
        return content.redirect(page_id, place, place.root + urls.escape_path(entry.real))
    try:
        with open(f"{batch.folder.location}/{entry.path}", "rb", buffering=0) as file:
            head = file.read(HEAD_BYTES)
            media = sniff(decode_body(head, "gzip", HEAD_BYTES).data, entry.path)
            if media is Media.OTHER:
                reason = "ZIM file (name it as a source to read it)" if ZIM_NAME.search(entry.path) else ""
                return content.blank(page_id, place, Kind.FILE, reason)
            if media not in PAGES and not batch.documents and not checksum:
                return content.blank(page_id, place, Kind.UNREAD)
            media.check_size(os.fstat(file.fileno()).st_size)
            body, ended = decode_body(head + file.readall(), "gzip", media.limit + 1)
    except Refused as refusal:
        return content.skipped(page_id, place, str(refusal))
    own_page = entry.path == "index.html" and is_httrack_project(Path(batch.folder.location))
    capture = content.Capture(
        page_id,
        place,
        media,
        body,
        robots="noindex" if own_page else "",
        is_cut=not ended,
        selection=batch.folder.options.selection,
    )
    return None if checksum and checksum == capture.checksum() else content.read(capture)[0]
