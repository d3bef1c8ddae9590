"""From the sources' crawls to a committed index: settle pages and links, rank, index, commit."""

from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from crawler.base.arrays import return_freed_memory
from crawler.base.errors import InlinkError
from crawler.base.workers import Workers
from crawler.site.entry import entry_pages
from crawler.site.resolve import resolve
from crawler.site.site import Site
from crawler.site.survey import Survey
from crawler.sources.info import SourceInfo
from crawler.sources.kinds import open_source
from crawler.sources.source import CrawlJob
from crawler.store.catalog import Catalog, store_readings
from crawler.store.compaction import compact
from crawler.store.reading import Reading, is_path
from crawler.store.records import Kind, Skip
from indexer.build.semantic import Inherited
from indexer.build.stored import Crawl
from indexer.format.columns import View, write_views
from indexer.format.commit import IndexFolder
from indexer.format.manifest import Manifest, Settings
from indexer.write.anchors import anchor_columns
from indexer.write.writer import index_views
from ranking.scores import link_scores, record_graph, site_graph, trusted_by_default
from ranking.trust import vouched_trust


def with_prefixes(crawls: list[Crawl]) -> list[Crawl]:
    """Ids that are paths start with their source's name, if another source has such ids too."""
    has_paths = [source.ids_are_paths and not _has_only_urls(reading) for source, reading in crawls]
    prefixed = []
    for (source, reading), own in zip(crawls, has_paths, strict=True):
        reading.prefix = f"{source.name}/" if source.ids_are_paths and sum(has_paths) > own else ""
        prefixed.append(Crawl(replace(source, prefix=reading.prefix), reading))
    return prefixed


def _has_only_urls(reading: Reading) -> bool:
    """As a folder of WARC files has."""
    paths = [record for page_id, record in reading.records.items() if is_path(page_id)]
    return len(paths) < len(reading.records) and not any(record.kind is Kind.PAGE for record in paths)


def settle(crawls: list[Crawl], workers: Workers, scratch: Path) -> Site:
    for _, reading in crawls:
        compact(reading, workers, scratch)
    catalog = Catalog([reading for _, reading in crawls])
    if not len(catalog):
        raise no_pages(catalog.skips())
    return Site(catalog, resolve(catalog, workers, scratch))


def with_documents(site: Site, crawls: list[Crawl], job: CrawlJob) -> Site:
    """Look inside the documents that turn out to be linked."""
    catalog, unread = site.catalog, site.records[site.kinds == Kind.UNREAD]
    if not len(unread):
        return site
    for number, (source, reading) in enumerate(crawls):
        if own := unread[catalog.source[unread] == number].tolist():
            wanted = [catalog.ids[record].removeprefix(source.prefix) for record in own]
            open_source(source).read_documents(replace(job, options=source.options), reading, wanted)
    return Site(Catalog(catalog.readings), site.resolved)  # documents have no links, and their ids stay


def no_pages(skips: list[Skip]) -> InlinkError:
    reasons = ", ".join(
        f"{count} {reason}" for reason, count in Counter(skip.reason for skip in skips).most_common(3)
    )
    detail = f" (skipped: {reasons})" if skips else ""
    return InlinkError(f"found no pages{detail}, so nothing was written; check the source")


class Draft(NamedTuple):
    """An index that the workers are still writing. It does not hold the site, which is most of the memory."""

    folder: IndexFolder
    views: Iterator[View]
    manifest: Manifest  # still without files
    readings: list[Reading]
    warnings: list[str]

    def commit(self, inherited: Inherited) -> None:
        scratch, (model, vectors) = self.folder.scratch, inherited
        files = [
            write_views(scratch, "index", self.views, compress=True),
            *store_readings(scratch, self.readings),
        ]
        manifest = replace(self.manifest, files={file.name: file.stat().st_size for file in files})
        self.folder.commit([*files, vectors] if vectors else files, manifest.with_vectors(model, vectors))


def draft_index(
    folder: IndexFolder,
    site: Site,
    sources: list[SourceInfo],
    settings: Settings,
    workers: Workers,
    new_trust: list[str] | None = None,
    old_index: Path | None = None,
) -> Draft:
    """Survey and rank the site, and start to index it. Each page of `new_trust` must be there."""
    if not len(site):
        raise no_pages(site.skips() + site.catalog.skips())
    if site.identity.copies:
        site = _with_true_originals(site, sources)
    return_freed_memory()
    survey = Survey(site, [source.options.language for source in sources], workers)
    return_freed_memory()
    with ThreadPoolExecutor(1) as meanwhile:  # NumPy and the disk let these go on beside the rest
        anchors = meanwhile.submit(anchor_columns, site)
        flushed = meanwhile.submit(folder.flush, [shard.path for shard in site.catalog.shards])
        graph = site_graph(site)
        entries, is_named, lost = _trusted(site, sources)
        trusted = entries if is_named else trusted_by_default(graph, entries)
        for name in lost:
            if name in (new_trust or []):
                raise InlinkError(f"{_not_found(name)}; give its id as `inlink rank` lists it")
        scores = link_scores(site, graph, settings.teleport, trusted)
        views = index_views(
            folder.scratch, survey, anchors.result(), graph, scores, sources, old_index, workers
        )
        flushed.result()
    summary = {
        "pages": len(site),
        "links": len(site.links.source),
        "edges": len(graph.indices),
        "nofollow": site.nofollow_count,
        "iterations": scores.iterations,
    }
    manifest = Manifest({}, sources, settings, summary)
    return Draft(folder, views, manifest, site.catalog.readings, list(map(_not_found, lost)))


def _not_found(name: str) -> str:
    return f"the trusted page {name} is not in the crawl"


def _with_true_originals(site: Site, sources: list[SourceInfo]) -> Site:
    """Choose among copies again, now that it is known where trust flows from."""
    graph, (entries, is_named, _) = record_graph(site), _trusted(site, sources)
    records = site.records[entries].tolist()
    trusted = records if is_named else trusted_by_default(graph, records)
    return Site(site.catalog, site.resolved, vouched_trust(graph, np.array(trusted, np.int64)))


def _trusted(site: Site, sources: list[SourceInfo]) -> tuple[list[int], bool, list[str]]:
    """The pages that trust should flow from, whether the user named any, and the names that are no page's."""
    named: list[int] = []
    entries: list[int] = []
    lost: list[str] = []
    for number, source in enumerate(sources):
        found = {name: _pages_named(site, name, [source, *sources]) for name in source.options.trust}
        lost += [name for name, pages in found.items() if not pages]
        named += [page for pages in found.values() for page in pages]
        if not any(found.values()):
            entries += entry_pages(site, number)
    return sorted({*named, *entries}), bool(named), list(dict.fromkeys(lost))


def _pages_named(site: Site, name: str, sources: list[SourceInfo]) -> list[int]:
    ids = [name, *(page_id for source in sources for page_id in source.possible_ids(name))]
    return next(filter(None, (site.pages_at([page_id]) for page_id in ids)), [])


def commit_stamps(folder: IndexFolder, old: Manifest, before: list[Reading], after: list[Reading]) -> None:
    """With no content changed, only the stamps are worth storing."""
    for was, now in zip(before, after, strict=True):
        now.records = {id: was.records[id]._replace(stamp=new.stamp) for id, new in now.records.items()}
    if after != before:
        catalog = store_readings(folder.scratch, after)[0]
        files = {name: size for name, size in old.files.items() if name != old.file("catalog")}
        folder.commit([catalog], replace(old, files=files | {catalog.name: catalog.stat().st_size}))
