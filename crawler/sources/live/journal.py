"""Holds what a crawl has fetched, so that it need not be in memory, nor be fetched again after a kill."""

import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import fields
from pathlib import Path

import zstandard

from crawler.base.arrays import digest
from crawler.base.errors import InlinkError
from crawler.base.version import EXTRACTOR_VERSION, __version__
from crawler.sources.headers import fingerprint
from crawler.sources.source import CrawlJob
from crawler.store.records import Kind, Link, Margin, Record

MAX_IDLE_SECONDS = 7 * 24 * 3600

_SETUP = """
    PRAGMA locking_mode = EXCLUSIVE;  -- needs no shared memory, so it works on network storage
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS records (url TEXT PRIMARY KEY, record BLOB);
"""


class Journal:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def put(self, record: Record) -> None:
        values = {each.name: getattr(record, each.name) for each in fields(Record)}
        packed = zstandard.compress(json.dumps(values).encode())
        self._database.execute("REPLACE INTO records VALUES (?, ?)", (record.id, packed))

    def get(self, url: str) -> Record | None:
        row = self._database.execute("SELECT record FROM records WHERE url = ?", (url,)).fetchone()
        if not row:
            return None
        record = Record(**json.loads(zstandard.decompress(row[0])))
        record.kind, record.links = Kind(record.kind), list(map(Link._make, record.links))
        record.margins = list(map(Margin._make, record.margins))
        return record

    def clear(self) -> None:
        self._database.execute("DELETE FROM records")


@contextmanager
def open_journal(job: CrawlJob, start: str) -> Iterator[Journal]:
    """The journal of this site under these options and headers. A refused crawl leaves none behind."""
    # The limits and the delay are left out: they decide what is fetched, but not what is made of it.
    terms = (
        __version__,
        EXTRACTOR_VERSION,
        [each.name for each in fields(Record)],
        start,
        job.options.include,
        job.options.exclude,
        job.options.selection,
        fingerprint(job.headers, start),
    )
    path = job.journal / f"{digest(ascii(terms)):016x}.sqlite"
    job.journal.mkdir(exist_ok=True)
    if all(time.time() - file.stat().st_mtime > MAX_IDLE_SECONDS for file in _files(path)):
        _remove(path)
    try:
        with closing(sqlite3.connect(path, isolation_level=None, check_same_thread=False)) as database:
            database.executescript(_SETUP)
            yield Journal(database)
    except InlinkError:
        _remove(path)
        raise
    except sqlite3.Error as error:
        raise InlinkError(f"{path}: {error}; free some disk space, or delete it to start anew") from error


def _files(path: Path) -> list[Path]:
    return list(path.parent.glob(f"{path.name}*"))


def _remove(path: Path) -> None:
    for file in _files(path):
        file.unlink()
