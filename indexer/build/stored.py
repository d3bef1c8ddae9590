"""What a build takes over from the index that is already there."""

from pathlib import Path
from typing import NamedTuple

from crawler.base.workers import Workers
from crawler.sources.info import SourceInfo
from crawler.store.catalog import stored_readings
from crawler.store.reading import Reading
from indexer.format import format1
from indexer.format.manifest import Manifest, verify


class Crawl(NamedTuple):
    """One source, and what it held when it was read."""

    source: SourceInfo
    reading: Reading


def stored_crawls(path: Path, manifest: Manifest, workers: Workers, scratch: Path) -> list[Crawl]:
    """The last crawl of each source, in today's format whichever the index has. Every byte is checked."""
    verify(path)
    catalog, prefixes = path / manifest.file("catalog"), [source.prefix for source in manifest.sources]
    if manifest.versions.format == 1:
        readings = format1.stored_readings(catalog, prefixes, workers, scratch)
    else:
        readings = stored_readings(catalog)
    for reading, prefix in zip(readings, prefixes, strict=True):
        reading.prefix = prefix
    return list(map(Crawl, manifest.sources, readings))
