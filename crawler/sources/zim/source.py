"""Reads a ZIM file as if it were the folder that it was made from."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from crawler.base.arrays import Array, digest, starts_run
from crawler.base.budget import spent_on
from crawler.base.errors import InlinkError, Refused
from crawler.extract import content
from crawler.extract.media import HEAD_BYTES, Media, sniff
from crawler.sources.bodies import decode_body
from crawler.sources.mirror import Mirror
from crawler.sources.source import EXCLUDED, CrawlJob
from crawler.sources.zim.archive import DAMAGE, NO_CLUSTER, clusters, open_archive, unreadable
from crawler.store.reading import Reading
from crawler.store.records import Kind, Record
from crawler.store.shards import Shard, StoredRecord, shard_cuts, write_shard
from crawler.urls import Place, escape_path, key

if TYPE_CHECKING:
    from libzim.reader import Archive, Entry, Item

_DAMAGED = "damaged ZIM entry"
# In bytes of HTML that take as long to parse. A cluster's own size is not known until it is unpacked.
_COST_OF_AN_ENTRY, _COST_OF_A_CLUSTER = 4096, 2**20
_NOT_TEXT = ("image/", "video/", "audio/", "font/", "application/zip", "application/epub")
_NAMELESS = "index.html"  # the id of an entry whose path is empty


class ZimFile(Mirror):
    """A page's id is its path. Every record's stamp is the state of the whole file."""

    def read(self, job: CrawlJob, previous: Mapping[str, StoredRecord]) -> Reading:
        [(front, cluster)] = job.workers.map("opening", _survey, [self.location])
        reading = Reading(entries=front, scopes=self.key_prefixes(""))
        status = os.stat(self.location)
        state = (
            status.st_size,
            status.st_mtime_ns,
            status.st_ctime_ns,
            job.options.include,
            job.options.exclude,
        )
        stamp = f"{digest(ascii(state)):x}"
        if previous and all(old.stamp == stamp for old in previous.values()):
            reading.records = dict(previous)
            return reading
        order = cluster.argsort(kind="stable")
        starts_cluster = starts_run(cluster[order]) & (cluster[order] != NO_CLUSTER)
        costs = _COST_OF_AN_ENTRY + _COST_OF_A_CLUSTER * starts_cluster
        cuts = shard_cuts(costs)
        tasks = [_Batch(self, order[start:stop], job.scratch, stamp) for start, stop in cuts]
        for path in job.workers.map("reading", _read_batch, tasks, [len(task.entries) for task in tasks]):
            reading.records.update((record.id, record) for record in Shard(path).records())
        return reading

    def path_of(self, target: str) -> str | None:
        """The path of the entry that a link's target means. For a redirect, that of its destination."""
        root = key(self.root_url)
        for each in target.split("\n"):
            if each.startswith(root) and (item := self._item(each.removeprefix(root))):
                return str(item.path) or _NAMELESS
        return None

    def content_of(self, path: str) -> bytes | None:
        with suppress(*DAMAGE):
            if (item := self._item(path)) and item.size <= Media.PDF.limit:
                return bytes(item.content)
        return None

    def _item(self, path: str) -> "Item | None":
        with suppress(InlinkError, *DAMAGE):
            archive = self._archive
            if path in ("", _NAMELESS) and not archive.has_entry_by_path(path):
                return archive.main_entry.get_item()
            if not _is_own(archive, path):
                return archive.get_entry_by_path(path).get_item()
        return None

    @cached_property
    def _archive(self) -> "Archive":
        return open_archive(self.location)


def _is_own(archive: "Archive", path: str) -> bool:
    """An older file has its metadata and its search index among its entries."""
    return not archive.has_new_namespace_scheme and path.startswith(("M/", "X/", "Z/"))


def _survey(path: str) -> tuple[list[str], Array]:
    """The id of the main page, if there is one, and the cluster of each entry."""
    try:
        with spent_on(path, 0):
            archive, front = open_archive(path), []
            with suppress(*DAMAGE):
                front = [archive.main_entry.get_item().path or _NAMELESS] if archive.has_main_entry else []
            return front, clusters(path, archive.entry_count)
    except Refused:
        raise unreadable(path) from None


@dataclass(frozen=True)
class _Batch:
    zim: ZimFile
    entries: Array
    output: Path
    stamp: str


def _read_batch(batch: _Batch) -> Path:
    return write_shard(batch.output, _records(batch))


def _records(batch: _Batch) -> Iterator[Record]:
    zim, root_url = batch.zim, batch.zim.root_url
    archive = open_archive(zim.location)
    for number in batch.entries.tolist():
        path = f"entry {number}"  # until its own is known
        try:
            entry = archive._get_entry_by_id(number)
            path = entry.path or _NAMELESS
            if _is_own(archive, path):
                continue
            record = _read(zim, entry, path, zim.place_of(escape_path(path), root_url))
        except (*DAMAGE, Refused) as error:
            reason = str(error) if isinstance(error, Refused) else _DAMAGED
            record = content.skipped(path, zim.place_of(escape_path(path), root_url), reason)
        record.location, record.stamp = escape_path(path), batch.stamp
        yield record


def _read(zim: ZimFile, entry: "Entry", path: str, place: Place) -> Record:
    if entry.is_redirect:
        return content.redirect(path, place, place.root + escape_path(entry.get_redirect_entry().path))
    if not zim.options.allows(path):
        raise Refused(EXCLUDED)
    item = entry.get_item()
    if item.mimetype.startswith(_NOT_TEXT):  # so that no picture is unpacked
        return content.blank(path, place, Kind.FILE)
    with spent_on(path, 0):
        Media.PDF.check_size(item.size)
        stored = bytes(item.content)
    # A page's path may have no ending. For any other file, the writer only guessed the type from that.
    declared = item.mimetype if "html" in item.mimetype else None
    media = sniff(decode_body(stored, "gzip", HEAD_BYTES).data, path, declared)
    if media is Media.OTHER:
        return content.blank(path, place, Kind.FILE)
    body, ended = decode_body(stored, "gzip", media.limit + 1)
    capture = content.Capture(
        path, place, media, body, declared, is_cut=not ended, selection=zim.options.selection
    )
    return content.read(capture)[0]
