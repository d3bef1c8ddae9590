"""The build's sequence: read the sources, settle pages and links, rank, index, commit."""

import os
import time
from collections import Counter
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from threading import Thread
from typing import Any

from crawler.catalog import Catalog, stored_readings
from crawler.entry import entry_pages
from crawler.errors import DamagedIndex, InlinkError
from crawler.folder import Folder
from crawler.locations import locate, open_sources
from crawler.records import Kind, Skip
from crawler.resolve import resolve
from crawler.site import Site
from crawler.sources import CrawlJob, Reading, Source
from crawler.templates import mark_template_links
from crawler.workers import Progress, Workers, local_executor, silent
from indexer.commit import IndexFolder, writing
from indexer.manifest import Manifest, NoIndex, possible_ids, read_manifest, verify
from indexer.reader import Index
from indexer.writer import write_index
from ranking.scores import link_scores, site_graph, trusted_by_default
from search import cluster
from search.settings import Settings

PathLike = str | os.PathLike[str]
_TRUSTED_NAMED = 20


@dataclass(frozen=True)
class BuildReport:
    pages: int
    links: int  # followed links between pages
    edges: int
    nofollow: int
    merged: int  # redirects and copies that became part of a page
    iterations: int  # of PageRank
    trusted: list[str]  # the first few
    trusted_count: int
    skipped: list[Skip]
    warnings: list[str] = field(default_factory=list)
    changes: dict[str, int] | None = None  # of a refresh: records added, changed and removed
    seconds: float = 0.0


def build(
    sources: PathLike | Iterable[PathLike] | None,
    index: PathLike,
    *,
    replace: bool = False,
    headers: Mapping[str, str] | None = None,
    processes: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
    **options: Any,
) -> BuildReport:
    """Build an index of the sources, or refresh it if it has these already or none are given.

    `options` are the fields of `Settings`. A refresh keeps those that are not given, and `replace`
    starts afresh. The stages run on `processes` local processes, or on the Dask cluster at `scheduler`.
    """
    started = time.perf_counter()
    named = [sources] if isinstance(sources, str | os.PathLike) else sources or []
    locations = list(dict.fromkeys(map(locate, named)))
    path = Path(index).resolve()
    if str(path) in locations:
        raise InlinkError(f"{path} cannot be both the source and the index; give --index another folder")
    if not locations:
        read_manifest(path)  # complain before anything is created
    options = {name: value for name, value in options.items() if value is not None}
    with _executor(processes, scheduler) as executor, writing(path) as folder:
        locations, old = _starting_point(path, locations, replace)
        settings = Settings(**old.settings if old else {}).changed(**options)
        opened = open_sources(locations, settings)
        if scheduler:
            cluster.check_storage(executor, folder.scratch, locations)
        job = CrawlJob(
            settings, Workers(executor, progress), folder.scratch, path, folder.journal, headers or {}
        )
        if not old:  # SciPy is sure to be needed, and can load while the workers read
            Thread(target=import_module, args=["scipy.sparse"]).start()
        # Stored links were resolved against the old base URL.
        before = _stored_crawl(path, old) if old and old.settings["base_url"] == settings.base_url else []
        previous = [reading.records for reading in before] or [{} for _ in opened]
        readings = [source.read(job, records) for source, records in zip(opened, previous, strict=True)]
        changes = _changes(before, readings) if before else None
        warnings: list[str] = []
        if old and changes and not any(changes.values()) and old.settings == settings.stored():
            _update_catalog(folder, old, readings, before)
        else:
            site = _read_site(opened, readings, job)
            warnings = _index(
                folder, site, list(map(_described, opened)), settings, job.workers, "trust" in options
            )
        warnings += [warning for reading in readings for warning in reading.warnings]
        return _report(path, readings, warnings, changes, started)


def rerank(index: PathLike, *, progress: Progress = silent, **options: Any) -> BuildReport:
    """Rebuild from the stored crawl alone, with another `teleport` or `trust`."""
    started = time.perf_counter()
    path = Path(index).resolve()
    read_manifest(path)  # complain before anything is created
    with local_executor(None) as executor, writing(path) as folder:
        old, workers = verify(path), Workers(executor, progress)
        readings = stored_readings(path / old.file("catalog"))
        catalog = Catalog(readings)
        site = Site(catalog, resolve(catalog, workers, folder.scratch))
        warnings = _index(
            folder, site, old.sources, Settings(**old.settings).changed(**options), workers, True
        )
        return _report(path, readings, warnings, None, started)


def _executor(processes: int | None, scheduler: str | None) -> AbstractContextManager[Executor | None]:
    return cluster.connect(scheduler) if scheduler else local_executor(processes)


def _starting_point(path: Path, locations: list[str], replace: bool) -> tuple[list[str], Manifest | None]:
    """The sources to read, and the manifest of the index to refresh, if there is one."""
    if replace and locations:
        return locations, None
    try:
        old = read_manifest(path)
    except NoIndex:
        return locations, None
    recorded = [source["location"] for source in old.sources]
    if locations and set(locations) != set(recorded):
        raise InlinkError(
            f"{path} is the index of {', '.join(recorded)}; add --replace, or give --index another folder"
        )
    return recorded, None if replace else old


def _stored_crawl(path: Path, old: Manifest) -> list[Reading]:
    """The last reading of each source; none if the index is damaged, so that all is read again."""
    try:
        verify(path)
    except DamagedIndex:
        return []
    return stored_readings(path / old.file("catalog"))


def _changes(before: list[Reading], after: list[Reading]) -> dict[str, int]:
    changes = {"added": 0, "changed": 0, "removed": 0}
    for was, now in zip(before, after, strict=True):
        changes["added"] += len(now.records.keys() - was.records.keys())
        changes["removed"] += len(was.records.keys() - now.records.keys())
        changes["changed"] += sum(
            not old.same_as(now.records.get(id, old)) for id, old in was.records.items()
        )
    return changes


def _update_catalog(
    folder: IndexFolder, old: Manifest, readings: list[Reading], before: list[Reading]
) -> None:
    """With no content changed, only the stamps are worth storing."""
    for was, now in zip(before, readings, strict=True):
        now.records = {id: was.records[id]._replace(stamp=new.stamp) for id, new in now.records.items()}
    if readings != before:
        catalog = Catalog(readings).write(folder.scratch)
        files = {name: size for name, size in old.files.items() if name != old.file("catalog")}
        folder.commit([catalog], old._replace(files=files | {catalog.name: catalog.stat().st_size}))


def _read_site(sources: list[Source], readings: list[Reading], job: CrawlJob) -> Site:
    """Settle pages and links, and look inside the documents that turn out to be linked."""
    catalog = Catalog(readings)
    if not len(catalog):
        raise _empty_crawl(catalog.skips())
    resolved = resolve(catalog, job.workers, job.scratch)
    site = Site(catalog, resolved)
    if len(unread := site.records[site.kinds == Kind.UNREAD]):
        for number, source in enumerate(sources):
            if isinstance(source, Folder):
                wanted = [catalog.ids[record] for record in unread[catalog.source[unread] == number].tolist()]
                source.read_documents(job, readings[number], wanted)
        site = Site(Catalog(readings), resolved)  # documents have no links, and their ids stay
    if not len(site):
        raise _empty_crawl(site.skips() + catalog.skips())
    return site


def _empty_crawl(skips: list[Skip]) -> InlinkError:
    reasons = ", ".join(
        f"{count} {reason}" for reason, count in Counter(skip.reason for skip in skips).most_common(3)
    )
    detail = f" (skipped: {reasons})" if skips else ""
    return InlinkError(f"found no pages{detail}, so nothing was written; check the source")


def _described(source: Source) -> dict[str, str]:
    if isinstance(source, Folder):
        return {
            "location": source.location,
            "prefix": source.prefix,
            "address": source.base_url or source.root_url,
        }
    return {"location": source.location, "prefix": "", "address": ""}


def _index(
    folder: IndexFolder,
    site: Site,
    sources: list[dict[str, str]],
    settings: Settings,
    workers: Workers,
    trust_is_new: bool,
) -> list[str]:
    """Rank, index and commit. Returns warnings."""
    mark_template_links(site)
    graph = site_graph(site)
    named = {name: _first_found(site, possible_ids(name, sources)) for name in settings.trust}
    lost = [f"the trusted page {name} is not in the crawl" for name, pages in named.items() if not pages]
    if lost and trust_is_new:
        raise InlinkError(f"{lost[0]}; give its id as `inlink rank` lists it")
    trusted = sorted({page for pages in named.values() for page in pages})
    if not trusted:
        prefixes = [source["prefix"] if source["address"] else None for source in sources]
        trusted = trusted_by_default(graph, entry_pages(site, prefixes))
    scores = link_scores(graph, settings.teleport, trusted)
    index = write_index(folder.scratch, site, graph, scores, settings.language, workers)
    files = [index, site.catalog.write(folder.scratch), *(shard.path for shard in site.catalog.shards)]
    summary = {
        "pages": len(site),
        "links": len(site.links.source),
        "edges": graph.nnz,
        "nofollow": site.nofollow_count,
        "iterations": scores.iterations,
    }
    folder.commit(
        files,
        Manifest({file.name: file.stat().st_size for file in files}, sources, settings.stored(), summary),
    )
    return lost


def _first_found(site: Site, ids: list[str]) -> list[int]:
    return next(filter(None, (site.pages_at([page_id]) for page_id in ids)), [])


def _report(
    path: Path, readings: list[Reading], warnings: list[str], changes: dict[str, int] | None, started: float
) -> BuildReport:
    index = Index.open(path)
    skips = [*map(Skip, index.strings("skip.id"), index.strings("skip.reason"))]
    return BuildReport(
        **index.manifest.summary,
        merged=len(index["alias.page"]),
        trusted=[index.ids[page] for page in index["trusted"][:_TRUSTED_NAMED].tolist()],
        trusted_count=len(index["trusted"]),
        skipped=sorted(skips + [skip for reading in readings for skip in reading.skips]),
        warnings=warnings,
        changes=changes,
        seconds=time.perf_counter() - started,
    )
