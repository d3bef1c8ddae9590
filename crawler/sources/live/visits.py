"""Learns what is at one URL: from the journal, from the server, or else from the stored copy."""

import asyncio
import json
from collections.abc import Mapping
from concurrent.futures import Executor
from contextlib import suppress
from functools import lru_cache, partial
from typing import NamedTuple

from crawler.base.arrays import digest
from crawler.base.errors import Refused
from crawler.base.limits import CUT_SHORT
from crawler.extract import content
from crawler.extract.media import PAGES
from crawler.extract.selection import Selection
from crawler.sources.live import logins
from crawler.sources.live.fetching import Fetcher
from crawler.sources.live.journal import Journal
from crawler.sources.live.pacing import CONNECTIONS, Failure
from crawler.sources.live.traps import Likeness, likeness
from crawler.sources.responses import Response, glob_path, skipped_url
from crawler.sources.source import EXCLUDED, CrawlOptions
from crawler.store.records import UNSELECTED, Kind, Record
from crawler.store.shards import Shard, StoredRecord
from crawler.urls import Place

_UNCHANGED = "unchanged"  # in the journal, the reason of a note that the stored copy holds


class Stamp(NamedTuple):
    etag: str = ""
    modified: str = ""
    likeness: Likeness = Likeness(0, 0)
    robots: str = ""  # the X-Robots-Tag header

    @classmethod
    def parse(cls, text: str) -> "Stamp":
        stamp = cls(*json.loads(text or "[]"))
        return stamp._replace(likeness=Likeness(*stamp.likeness))

    @property
    def conditions(self) -> dict[str, str]:
        headers = {"if-none-match": self.etag, "if-modified-since": self.modified}
        return {name: value for name, value in headers.items() if value and value.isprintable()}


class Visit(NamedTuple):
    kind: Kind
    follow: list[str]
    likeness: Likeness
    kept: StoredRecord | None = None  # else the record is in the journal, unless there is a failure
    size: int = 0  # of a record in the journal
    reason: str = ""  # why it is skipped, or why the server could not confirm the kept copy
    failed: bool = False


class Visitor:
    def __init__(
        self,
        fetcher: Fetcher,
        journal: Journal,
        parser: Executor | None,
        options: CrawlOptions,
        previous: Mapping[str, StoredRecord],
    ) -> None:
        self.fetcher, self.previous = fetcher, previous
        self._journal, self._parser, self._options = journal, parser, options
        self.expected_pages = len(previous) or options.max_pages
        self._bodies_in_memory = asyncio.Semaphore(CONNECTIONS + 2)
        # Shards are in the order of the crawl that wrote them, so few are needed at a time.
        self._follow_column = lru_cache(maxsize=16)(partial(Shard.strings, name="follow"))

    async def visit(self, url: str, is_start: bool = False) -> Visit:
        included = self._options.allows(glob_path(url))
        old = self._stored(url, included)
        record = self._journal.get(url)
        if not record or (record.reason == _UNCHANGED and not (old and old.checksum == record.checksum)):
            try:
                async with self._bodies_in_memory:
                    record = await self._fetch(url, old, included, is_start)
            except Failure as failure:
                visit = self._keep(old) if old else Visit(Kind.SKIPPED, [], Likeness(0, 0))
                return visit._replace(reason=str(failure), failed=True)
            self._journal.put(record)
        return (
            self._keep(old._replace(stamp=record.stamp))
            if old and record.reason == _UNCHANGED
            else _of(record)
        )

    async def alias(self, url: str, destination: str) -> Visit:
        """Record, without asking the server, that one URL stands for another."""
        record = content.redirect(url, Place(url), destination)
        record.follow = destination
        self._journal.put(record)
        return _of(record)

    def _stored(self, url: str, included: bool) -> StoredRecord | None:
        """The stored copy, unless the globs have since changed their verdict on it."""
        old = self.previous.get(url)
        was_included = old and old.shard.column("reason")[old.row] != EXCLUDED
        return old if old and (was_included == included or old.kind is Kind.REDIRECT) else None

    def _keep(self, old: StoredRecord) -> Visit:
        follow = self._follow_column(old.shard)[old.row].splitlines()
        return Visit(old.kind, follow, Stamp.parse(old.stamp).likeness, old)

    async def _fetch(self, url: str, old: StoredRecord | None, included: bool, is_start: bool) -> Record:
        take = Response.take if included else partial(Response.take, wanted=PAGES)
        stamp = Stamp.parse(old.stamp if old else "")
        response = await self.fetcher.get(url, take, stamp.conditions)
        if old and response.status == 304:
            if response.robots == stamp.robots:
                return _unchanged(url, old.checksum, old.stamp)
            not_modified, response = response, await self.fetcher.get(url, take)
            response.revise(not_modified)
        denial = logins.denial(response)
        if denial and (is_start or not response.destination or (old and old.kind is not Kind.REDIRECT)):
            raise Failure(denial)
        record = await asyncio.get_running_loop().run_in_executor(
            self._parser,
            _read,
            response,
            old.checksum if old else None,
            stamp.likeness,
            included,
            self._options.selection,
        )
        if record.reason == CUT_SHORT and old and old.shard.column("reason")[old.row] in ("", UNSELECTED):
            raise Failure(CUT_SHORT)  # a whole copy is worth more
        return record


def _of(record: Record) -> Visit:
    size = len(record.text) + len(record.follow) + 100 * (1 + len(record.links))
    alike = Stamp.parse(record.stamp).likeness
    return Visit(record.kind, record.follow.splitlines(), alike, None, size, record.reason)


def _read(
    response: Response, old_checksum: int | None, old_likeness: Likeness, included: bool, selection: Selection
) -> Record:
    """Runs in a worker process."""
    with suppress(Refused):  # many servers send no validators, but the same bytes need no parsing
        if (
            old_checksum is not None
            and response.ok
            and response.capture(selection).checksum() == old_checksum
        ):
            return _unchanged(response.url, old_checksum, _stamp(response, old_likeness))
    record, follow = response.record(selection)
    stamp = _stamp(response, likeness(record))
    if not included and record.kind is not Kind.REDIRECT:  # the crawl only passes through
        record = skipped_url(record.id, EXCLUDED)
    record.stamp, record.follow = stamp, "\n".join(dict.fromkeys(follow))
    if record.kind in (Kind.SKIPPED, Kind.REDIRECT):  # their checksums know nothing of where they lead
        record.checksum ^= digest(record.follow)
    return record


def _stamp(response: Response, alike: Likeness) -> str:
    if not response.ok:
        return ""
    modified = response.header("last-modified")
    # A page written in this very second could change again without its date changing.
    modified = "" if modified == response.header("date") else modified
    return json.dumps(Stamp(response.header("etag"), modified, alike, response.robots))


def _unchanged(url: str, checksum: int, stamp: str) -> Record:
    return Record(url, Kind.SKIPPED, [], reason=_UNCHANGED, checksum=checksum, stamp=stamp)
