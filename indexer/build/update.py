"""One change to an index: take over what it has, read some sources, and commit the outcome."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace

from crawler.base.errors import InlinkError
from crawler.base.limits import CUT_SHORT
from crawler.base.wording import some_of
from crawler.base.workers import Workers
from crawler.site.site import Site
from crawler.sources.info import SourceInfo
from crawler.sources.source import CrawlJob, CrawlOptions
from crawler.store.reading import Reading
from crawler.store.records import UNSELECTED, Kind
from indexer.build.indexing import commit_stamps, draft_index, settle, with_documents, with_prefixes
from indexer.build.refresh import check_can_refresh, count_changes, kept_crawl, read_source, refresh_source
from indexer.build.report import BuildReport, IncompleteRefresh, build_report
from indexer.build.semantic import Inherited, Semantic, update_vectors
from indexer.build.settings import Given, changed_settings, changed_sources, idle_options, takes
from indexer.build.stored import Crawl, stored_crawls
from indexer.build.upgrade import announce_upgrade
from indexer.format.commit import IndexFolder
from indexer.format.manifest import Manifest, Settings
from indexer.read.index import Index


class Update:
    def __init__(self, folder: IndexFolder, workers: Workers, old: Manifest | None, given: Given) -> None:
        self._started = time.perf_counter()
        self._folder, self._old, self._given = folder, old, given
        self._job = CrawlJob(CrawlOptions(), workers, folder.scratch, folder.path, folder.journal)
        self._before: dict[str, Crawl] = {}
        self.crawls: dict[str, Crawl] = {}  # by location: what the index is to hold
        self._read: list[str] = []  # locations
        self._warnings: list[str] = []
        self._kept: list[str] = []  # why sources keep their stored pages

    def take_over(self) -> None:
        """Start from the stored crawls. Raises `DamagedIndex` if they cannot be trusted."""
        if self._old:
            crawls = stored_crawls(self._folder.path, self._old, self._job.workers, self._folder.scratch)
            self._before = {crawl.source.location: crawl for crawl in crawls}
            self.crawls = dict(self._before)

    def read(self, sources: Sequence[SourceInfo], headers: Mapping[str, str] | None, afresh: bool) -> None:
        """Read these sources with the given options: afresh, or only what has changed.

        A source that had headers is not refreshed without them, unless `headers` is an empty mapping.
        """
        if headers == {}:
            sources = list(map(_without_headers, sources))
        for source in changed_sources(sources, self._given):
            own = _headers_for(source, sources, headers or {})
            self._read_one(source, own, None if afresh else self._before.get(source.location))
        if not self._kept:
            self._warnings += idle_options(self._given, bool(headers), [self.crawls[at] for at in self._read])

    def _read_one(self, source: SourceInfo, headers: Mapping[str, str], before: Crawl | None) -> None:
        job = replace(self._job, options=source.options, headers=headers)
        if before is None:
            crawl = read_source(source, job, {})
        else:
            try:
                check_can_refresh(source, headers)
                crawl = refresh_source(source, job, before)
            except (InlinkError, PermissionError, FileNotFoundError) as error:
                self._kept.append(f"{source.location} keeps its stored pages: {error}")
                self.crawls[source.location] = kept_crawl(source, before)
                return
        self.crawls[source.location] = crawl
        self._read.append(source.location)
        if not crawl.reading.records:
            self._warnings.append(f"found nothing in {source.location}")

    def commit(self, semantic: Semantic = None, reads_documents: bool = True) -> BuildReport:
        """Raises `IncompleteRefresh`, after the commit, if a source or the model could not be had."""
        report, faults = self._commit_words(reads_documents), list(self._kept)
        try:
            passages, embedded, warnings = update_vectors(self._folder, semantic, self._job.workers)
            report = replace(
                report, passages=passages, embedded=embedded, warnings=report.warnings + warnings
            )
        except InlinkError as error:
            faults.append(f"the words are indexed, but {error}")
        report = replace(report, seconds=time.perf_counter() - self._started)
        if faults:
            raise IncompleteRefresh(faults, report if self._read else None)
        return report

    def _commit_words(self, reads_documents: bool) -> BuildReport:
        folder, old, workers = self._folder, self._old, self._job.workers
        crawls = with_prefixes(list(self.crawls.values()))
        sources, readings = [crawl.source for crawl in crawls], [crawl.reading for crawl in crawls]
        settings = changed_settings(old.settings if old else Settings(), self._given)
        before = [crawl.reading for crawl in self._before.values()]
        changes = None
        if list(self._before) == list(self.crawls):
            changes = count_changes(list(zip(before, readings, strict=True)))
        is_same = old and not old.is_outdated and (old.sources, old.settings) == (sources, settings)
        if old and is_same and changes and not any(changes.values()) and not _has_unread(folder, old):
            commit_stamps(folder, old, before, readings)
        else:
            index = folder.path / old.file("index") if old and before and not old.is_outdated else None
            trust = self._given.get("trust")
            draft = draft_index(
                folder, self._site(crawls, reads_documents), sources, settings, workers, trust, index
            )
            draft.commit(Inherited.of(folder.path, old))
            self._warnings += draft.warnings
            if old and old.is_outdated:
                announce_upgrade(folder.path)
        for location in self._read:
            folder.note_read(location)
        warnings = [*self._warnings, *_source_warnings(sources, readings)]
        was_read = bool(self._read or self._kept)
        report = build_report(folder.path, readings, warnings, changes if was_read else None)
        self._before, self.crawls = {}, {}  # Windows removes no shard that is still mapped
        if was_read:
            folder.drop_journal()
        return report

    def _site(self, crawls: list[Crawl], reads_documents: bool) -> Site:
        site = settle(crawls, self._job.workers, self._folder.scratch)
        return with_documents(site, crawls, self._job) if reads_documents else site


def _has_unread(folder: IndexFolder, manifest: Manifest) -> bool:
    """Whether a linked document is still to be read, as when its source was away while the link came."""
    return bool((Index(folder.path, manifest).pages.kind == Kind.UNREAD).any())


def _without_headers(source: SourceInfo) -> SourceInfo:
    return replace(source, headers=[])


def _headers_for(
    source: SourceInfo, sources: Sequence[SourceInfo], headers: Mapping[str, str]
) -> dict[str, str]:
    """A header that some of the sources had goes to those alone."""
    others = {name for other in sources for name in other.headers} - set(source.headers)
    own = {name: value for name, value in headers.items() if name.lower() not in others}
    return own if takes(source, "header") else {}


def _source_warnings(sources: list[SourceInfo], readings: list[Reading]) -> list[str]:
    return [
        f"{source.name}: {warning}" if source.prefix else warning
        for source, reading in zip(sources, readings, strict=True)
        for warning in [*reading.warnings, *_cut_short(reading), *_unselected(source, reading)]
    ]


def _cut_short(reading: Reading) -> list[str]:
    cut = [id for id, (shard, row, _) in reading.records.items() if shard.column("reason")[row] == CUT_SHORT]
    return [f"cut short, and indexed as far as they go: {some_of(sorted(cut), 3)}"] if cut else []


def _unselected(source: SourceInfo, reading: Reading) -> list[str]:
    if not (selectors := ", ".join(source.options.content)):
        return []
    pages = (record for record in reading.records.values() if record.kind is Kind.PAGE)
    reasons = {shard.column("reason")[row] for shard, row, _ in pages}
    if UNSELECTED in reasons and "" not in reasons:
        return [f"--content {selectors} matches nothing, so every page was read whole"]
    return []
