"""The ways to change an index: build or refresh it, add or remove a source, and rank it again."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from crawler.base.errors import DamagedIndex, InlinkError
from crawler.base.workers import LocalPool, Progress, Workers, silent
from crawler.sources.headers import check_headers
from crawler.sources.info import SourceInfo, source_named
from crawler.sources.kinds import describe, kind_of, reader_of
from crawler.sources.locations import check_name, default_names, locate
from crawler.sources.source import CrawlOptions
from crawler.store.reading import Reading
from crawler.store.records import Kind
from indexer.build import cluster
from indexer.build.indexing import no_pages
from indexer.build.report import BuildReport
from indexer.build.semantic import Semantic, would_change
from indexer.build.settings import changed_sources, checked, flag
from indexer.build.stored import Crawl
from indexer.build.update import Update
from indexer.format.commit import IndexFolder, writing
from indexer.format.manifest import Manifest, NoIndex, read_manifest

PathLike = str | os.PathLike[str]

_NEED_NO_SOURCE = ("teleport", "trust", "language")


def build(
    sources: PathLike | Iterable[PathLike] | None,
    index: PathLike,
    *,
    semantic: Semantic = None,
    replace: bool = False,
    headers: Mapping[str, str] | None = None,
    processes: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
    **options: Any,
) -> BuildReport:
    """Build an index of the sources, or refresh it if it has these already or none are given.

    `options` are the fields of `CrawlOptions`, for every source, and of `Settings`. Those that are not
    given stay as they were, and "" clears one. `replace` reads everything afresh, and accepts any loss.
    `semantic` is True or a model's name to index by meaning too, and False to stop. If all that is asked
    is such a change, no source is read.
    The stages run on `processes` local processes, or on the Dask cluster at `scheduler`.
    """
    named = [sources] if isinstance(sources, str | os.PathLike) else sources or []
    locations = list(dict.fromkeys(map(locate, named)))
    path, given = _index_path(index, locations), checked(options)
    check_headers(headers or {})
    with _working(path, locations, processes, scheduler, progress) as (folder, workers):
        old = _old_manifest(path, locations, replace)
        wanted = _sources_at(locations, old) if locations else old.sources if old else []
        update, needs_sources = Update(folder, workers, old, given), True
        if not replace:
            with suppress(DamagedIndex):  # then all is read again
                update.take_over()
                needs_sources = bool(locations or given or headers) or not would_change(semantic, path)
        if needs_sources:
            update.read(wanted, headers, replace)
        return update.commit(semantic, reads_documents=needs_sources)


def add(
    source: PathLike,
    index: PathLike,
    *,
    name: str | None = None,
    semantic: Semantic = None,
    replace: bool = False,
    headers: Mapping[str, str] | None = None,
    processes: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
    **options: Any,
) -> BuildReport:
    """Read one source into an index, which is made if need be. All else is as in `build`, for it alone.

    If the index has the source already, by this location or name, it alone is refreshed.
    """
    location = locate(source)
    path, given = _index_path(index, [location]), checked(options)
    check_headers(headers or {})
    with _working(path, [location], processes, scheduler, progress) as (folder, workers):
        old = None
        with suppress(NoIndex):
            old = read_manifest(path)
        known = old.sources if old else []
        if not os.path.exists(location):
            location = next((each.location for each in known if each.name == os.fspath(source)), location)
        update = Update(folder, workers, old, given)
        update.take_over()
        update.read([_added(location, name, known)], headers, replace)
        _check_has_pages(update.crawls[location].reading)
        return update.commit(semantic)


def remove(name: str, index: PathLike, *, progress: Progress = silent) -> BuildReport | None:
    """Take a source, and all its text, out of an index. With the last one the index goes: no report."""
    path = _index_path(index, [])
    with _working(path, [], None, None, progress) as (folder, workers):
        old = read_manifest(path)
        source = source_named(name, old.sources)
        report = None
        if len(old.sources) == 1:
            folder.clear()
        else:
            update = Update(folder, workers, old, {})
            update.take_over()
            del update.crawls[source.location]
            report = update.commit()
        folder.drop_journal()
        return report


def rerank(index: PathLike, *, progress: Progress = silent, **options: Any) -> BuildReport:
    """Rebuild from the stored crawl alone, with another `teleport`, `trust` or `language`."""
    path, given = _index_path(index, []), checked(options)
    for name in given:
        if name not in _NEED_NO_SOURCE:
            raise InlinkError(
                f"{flag(name)} changes what is read, and rerank reads nothing; give it to build"
            )
    with _working(path, [], None, None, progress) as (folder, workers):
        old = read_manifest(path)
        update = Update(folder, workers, old, given)
        update.take_over()
        for source in changed_sources(old.sources, given):
            update.crawls[source.location] = Crawl(source, update.crawls[source.location].reading)
        return update.commit(reads_documents=False)


def _check_has_pages(reading: Reading) -> None:
    if not any(record.kind <= Kind.DOCUMENT for record in reading.records.values()):
        raise no_pages(reading.skips)


def _index_path(index: PathLike, locations: list[str]) -> Path:
    path = Path(index).resolve()
    if str(path) in locations:
        raise InlinkError(f"{path} cannot be both the source and the index; give --index another folder")
    if not locations:
        read_manifest(path)  # complain before anything is created
    return path


@contextmanager
def _working(
    path: Path, locations: list[str], processes: int | None, scheduler: str | None, progress: Progress
) -> Iterator[tuple[IndexFolder, Workers]]:
    read = locations or [source.location for source in read_manifest(path).sources]
    for location in read:
        with suppress(InlinkError):
            reader_of(kind_of(location))  # now, or every forked worker would have to load it again
    pool = cluster.connect(scheduler) if scheduler else LocalPool(processes)
    with pool as executor, writing(path) as folder:
        if isinstance(executor, cluster.Cluster):
            executor.check_storage(folder.scratch, list(filter(os.path.exists, read)))
        try:
            yield folder, Workers(executor, progress)
        finally:
            executor.shutdown()  # before the folder is swept, so that no worker writes into it again


def _old_manifest(path: Path, locations: list[str], replace: bool) -> Manifest | None:
    """The manifest of the index that is there, if any of its sources stay."""
    try:
        old = read_manifest(path)
    except InlinkError as error:
        if locations and (replace or isinstance(error, NoIndex)):
            return None
        raise
    recorded = [source.location for source in old.sources]
    if locations and set(locations) != set(recorded) and not replace:
        raise InlinkError(
            f"{path} is the index of {', '.join(recorded)}; use `inlink add SOURCE` to add or refresh one "
            "source, --replace to have only these, or give --index another folder"
        )
    return old if not locations or set(locations) & set(recorded) else None


def _sources_at(locations: Sequence[str], old: Manifest | None) -> list[SourceInfo]:
    """The sources that stay, with their names and options, and then the new ones."""
    staying = [source for source in old.sources if source.location in locations] if old else []
    new = [location for location in locations if all(location != source.location for source in staying)]
    names = default_names(new, [source.name for source in staying])
    return staying + list(map(_new_source, new, names))


def _added(location: str, name: str | None, known: Sequence[SourceInfo]) -> SourceInfo:
    taken = [source.name for source in known if source.location != location]
    if name is not None:
        check_name(name, taken)
    for source in known:
        if source.location == location:
            return source.renamed(name or source.name)
    return _new_source(location, name or default_names([location], taken)[0])


def _new_source(location: str, name: str) -> SourceInfo:
    return describe(kind_of(location), location, name, CrawlOptions())
