"""Reads one source. If it was read before, a mishap costs none of its stored pages."""

import os
from collections.abc import Mapping
from dataclasses import replace

from crawler.base.errors import InlinkError
from crawler.sources.info import SourceInfo
from crawler.sources.kinds import describe, kind_of, open_source
from crawler.sources.locations import is_url
from crawler.sources.source import CrawlJob, CrawlOptions
from crawler.store.reading import Reading
from crawler.store.records import Kind
from crawler.store.shards import StoredRecord
from indexer.build.losses import describe_loss
from indexer.build.settings import path_of, takes
from indexer.build.stored import Crawl


def read_source(source: SourceInfo, job: CrawlJob, previous: Mapping[str, StoredRecord]) -> Crawl:
    now = describe(kind_of(source.location), source.location, source.name, source.options)
    now = replace(now, headers=sorted(map(str.lower, job.headers)))
    return Crawl(now, open_source(now).read(job, previous))


def check_can_refresh(source: SourceInfo, headers: Mapping[str, str]) -> None:
    if not is_url(source.location) and not os.path.exists(source.location):
        raise InlinkError(f"it does not exist; bring it back, or run `inlink remove {source.name}`")
    if lacking := set(source.headers) - set(map(str.lower, headers)):
        raise InlinkError(
            f"it was crawled with the header {', '.join(sorted(map(str.title, lacking)))}, which is never "
            "stored; give it again with --header, or do without by --header ''"
        )


def refresh_source(source: SourceInfo, job: CrawlJob, before: Crawl) -> Crawl:
    """Read what has changed. Raises `InlinkError` if the stored pages had better stay."""
    stored = before.reading.records
    after = read_source(source, job, stored if source.options.extracts_as(before.source.options) else {})
    if loss := describe_loss(_expected_pages(before, after), after.reading.records):
        remedy = "give a login that holds with --header" if takes(source, "header") else "mend the source"
        raise InlinkError(f"{loss}; {remedy}, or accept the loss with --replace")
    return after


def _expected_pages(before: Crawl, after: Crawl) -> dict[str, StoredRecord]:
    """The stored pages, but for those that a change of options leaves out."""
    old, new, now = before.source.options, after.source.options, after.reading.records
    pages = {
        page_id: record for page_id, record in before.reading.records.items() if record.kind <= Kind.DOCUMENT
    }
    if _reach(old) == _reach(new):
        return pages
    # A crawl that was stopped at one page cannot reach those behind it.
    is_cut = is_url(after.source.location) and any(skip.id in pages for skip in after.reading.skips)
    return {
        page_id: record
        for page_id, record in pages.items()
        if new.allows(path_of(page_id)) and (page_id in now or not is_cut)
    }


def _reach(options: CrawlOptions) -> object:
    return options.include, options.exclude, options.max_pages, options.max_depth


def kept_crawl(source: SourceInfo, before: Crawl) -> Crawl:
    """The stored crawl of a source that could not be refreshed, without what its new globs leave out."""
    old, new = before.source.options, source.options
    options = new if new.extracts_as(old) else replace(old, include=new.include, exclude=new.exclude)
    reading = before.reading
    if (old.include, old.exclude) != (new.include, new.exclude):
        records = {  # without stamps, since these no longer say how the source was read
            page_id: record._replace(stamp="")
            for page_id, record in reading.records.items()
            if new.allows(path_of(page_id))
        }
        reading = replace(reading, records=records)
    return Crawl(replace(before.source, options=options), reading)


def count_changes(pairs: list[tuple[Reading, Reading]]) -> dict[str, int]:
    changes = {"added": 0, "changed": 0, "removed": 0}
    for was, now in pairs:
        changes["added"] += len(now.records.keys() - was.records.keys())
        changes["removed"] += len(was.records.keys() - now.records.keys())
        changes["changed"] += sum(
            not old.same_as(now.records.get(id, old)) for id, old in was.records.items()
        )
    return changes
