"""The build's sequence: read the sources, settle pages and links, rank, index, commit."""

import os
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from crawler.store.catalog import Catalog, stored_readings
from crawler.site.entry import entry_pages
from crawler.base.errors import InlinkError
from crawler.sources.folder import Folder
from crawler.sources.locations import is_url, locate, open_sources
from crawler.store.records import Kind, Skip
from crawler.site.resolve import resolve
from crawler.site.site import Site
from crawler.sources.source import CrawlJob, Source
from crawler.store.reading import Reading
from crawler.site.templates import mark_template_links
from crawler.base.workers import Progress, Workers, local_executor, silent
from indexer.write.anchors import anchor_columns
from indexer.format.commit import IndexFolder, writing
from indexer.format.manifest import Manifest, possible_ids, read_manifest, verify
from indexer.write.writer import write_index
from ranking.graph import Graph
from ranking.scores import link_scores, site_graph, trusted_by_default
from indexer.build import cluster
from indexer.build.report import BuildReport, build_report
from indexer.build.refresh import count_changes, starting_point, stored_crawl, update_catalog
from indexer.build.settings import Settings

PathLike = str | os.PathLike[str]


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
        locations, old = starting_point(path, locations, replace)
        settings = Settings(**old.settings if old else {}).changed(**options)
        opened = open_sources(locations, settings)
        if scheduler:
            cluster.check_storage(executor, folder.scratch, locations)
        job = CrawlJob(
            settings, Workers(executor, progress), folder.scratch, path, folder.journal, headers or {}
        )
        # Stored links were resolved against the old base URL.
        before = stored_crawl(path, old) if old and old.settings["base_url"] == settings.base_url else []
        with _loading_scipy(not before):
            readings = _read(opened, before, job)
        changes = count_changes(before, readings) if before else None
        warnings: list[str] = []
        if old and changes and not any(changes.values()) and old.settings == settings.stored():
            update_catalog(folder, old, readings, before)
        else:
            with _loading_scipy(True):
                site = _read_site(opened, readings, job)
            warnings = _index(
                folder, site, list(map(_described, opened)), settings, job.workers, "trust" in options
            )
        warnings += _warnings(opened, readings, [*options, *["header"] * bool(headers)])
        return build_report(path, readings, warnings, changes, started)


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
        return build_report(path, readings, warnings, None, started)


def _executor(processes: int | None, scheduler: str | None) -> AbstractContextManager[Executor | None]:
    return cluster.connect(scheduler) if scheduler else local_executor(processes)


def _read(sources: list[Source], before: list[Reading], job: CrawlJob) -> list[Reading]:
    previous = [was.records for was in before] or [{} for _ in sources]
    return [source.read(job, records) for source, records in zip(sources, previous, strict=True)]


@contextmanager
def _loading_scipy(wanted: bool) -> Iterator[None]:
    """Ranking needs it and it is slow to load, so load it while this process waits for the workers."""
    with ThreadPoolExecutor(1) as meanwhile:
        if wanted:
            meanwhile.submit(import_module, "scipy.sparse")
        yield


def _warnings(sources: list[Source], readings: list[Reading], options: list[str]) -> list[str]:
    warnings = [warning for reading in readings for warning in reading.warnings]
    warnings += [
        f"found nothing in {each.location}"
        for each, has in zip(sources, readings, strict=True)
        if not has.records
    ]
    if not any(is_url(source.location) for source in sources):
        idle = [
            name.replace("_", "-")
            for name in options
            if name in ("max_pages", "max_depth", "delay", "header")
        ]
        warnings += [f"--{name} is for live sites, and had no effect" for name in idle]
    return warnings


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
    with ThreadPoolExecutor(1) as meanwhile:  # both are mostly in NumPy, which lets them share the cores
        anchors = meanwhile.submit(anchor_columns, site)
        graph = site_graph(site)
        trusted, lost = _trusted(site, graph, sources, settings.trust)
        if lost and trust_is_new:
            raise InlinkError(f"{lost[0]}; give its id as `inlink rank` lists it")
        scores = link_scores(graph, settings.teleport, trusted)
    index = write_index(folder.scratch, site, anchors.result(), graph, scores, settings.language, workers)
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


def _trusted(
    site: Site, graph: Graph, sources: list[dict[str, str]], names: list[str]
) -> tuple[list[int], list[str]]:
    """The pages that trust flows from, and a complaint for each name that is no page's."""
    named = {name: _first_found(site, possible_ids(name, sources)) for name in names}
    lost = [f"the trusted page {name} is not in the crawl" for name, pages in named.items() if not pages]
    if trusted := sorted({page for pages in named.values() for page in pages}):
        return trusted, lost
    prefixes = [source["prefix"] if source["address"] else None for source in sources]
    return trusted_by_default(graph, entry_pages(site, prefixes)), lost


def _first_found(site: Site, ids: list[str]) -> list[int]:
    return next(filter(None, (site.pages_at([page_id]) for page_id in ids)), [])
