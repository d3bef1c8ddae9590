"""The WARC files in a folder, which may also hold pages."""

from collections.abc import Mapping
from pathlib import Path

from crawler import urls
from crawler.base.arrays import digest
from crawler.sources.source import CrawlJob
from crawler.sources.warc.source import read_archives
from crawler.store.reading import Reading, is_path
from crawler.store.shards import StoredRecord


def add_archives(
    folder: Reading, files: list[Path], job: CrawlJob, previous: Mapping[str, StoredRecord]
) -> None:
    """Add the captures that the folder's own files do not account for, as they do after wget --warc-file."""
    mirrored = {key for record in folder.records.values() for key in record.key_digests}
    unseen = frozenset(folder.unseen)

    def is_wanted(url: str) -> bool:
        key = urls.key(url)
        return digest(key) not in mirrored and not urls.lies_under(key, unseen)

    archived = {page_id: old for page_id, old in previous.items() if not is_path(page_id)}
    archives = read_archives(files, job, archived, is_wanted, (sum(mirrored), sorted(unseen)))
    folder.records |= archives.records
    folder.entries += archives.entries
    folder.warnings += archives.warnings
