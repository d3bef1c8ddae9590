"""Runs a crawl, and stores what it found."""

import asyncio
from collections import defaultdict
from collections.abc import Coroutine, Mapping
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from crawler.base.wording import some_of
from crawler.sources.live import logins
from crawler.sources.live.crawl import Crawl
from crawler.sources.live.fetching import Fetcher, open_session
from crawler.sources.live.journal import Journal, open_journal
from crawler.sources.live.pacing import Pacer
from crawler.sources.live.start import find_start, remedy
from crawler.sources.live.visits import Visit, Visitor
from crawler.sources.source import CrawlJob, Originals, Source
from crawler.store.reading import Reading
from crawler.store.records import Kind, Skip
from crawler.store.shards import Shard, StoredRecord, shard_cuts, write_shard

_NAMED_IN_A_WARNING = 3


class LiveSite(Source):
    originals = Originals.WEB
    own_options = frozenset({"max_pages", "max_depth", "delay", "header"})

    def read(self, job: CrawlJob, previous: Mapping[str, StoredRecord]) -> Reading:
        with open_journal(job, self.location) as journal:
            crawl, stopped = _run(self._crawl(job, journal, previous))
            reading = _stored(crawl.visits, journal, job)
            reading.entries = [self.location]
            reading.skips += map(Skip._make, crawl.cut.items())
            if not any(visit.kind <= Kind.FILE for visit in crawl.visits.values()):
                journal.clear()  # the build will end in an error, and the next must look again
        reading.skips += [Skip(url, visit.reason) for url, visit in crawl.visits.items() if visit.failed]
        if stopped:
            advice = remedy(stopped, "run it again later")
            reading.warnings.append(f"the crawl of {self.location} is incomplete: {stopped}; {advice}")
        reading.warnings += _kept_copies(crawl.visits)
        return reading

    async def _crawl(
        self, job: CrawlJob, journal: Journal, previous: Mapping[str, StoredRecord]
    ) -> tuple[Crawl, str]:
        """The finished crawl, and why it stopped making requests, if it did."""
        pacer = Pacer(job.options.delay)
        job.workers.progress("fetching", 0, None)
        async with open_session() as session:
            fetcher = Fetcher(session, pacer, self.location, job.headers)
            visitor = Visitor(fetcher, journal, job.workers.executor, job.options, previous)
            crawl = Crawl(job, visitor, await find_start(self.location, visitor, bool(job.headers)))
            await crawl.run()
        return crawl, pacer.stopped


def _run(crawling: Coroutine[None, None, tuple[Crawl, str]]) -> tuple[Crawl, str]:
    """As `asyncio.run`, which refuses a thread that has an event loop already, as a notebook's does."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, crawling).result()
    return asyncio.run(crawling)


def _stored(visits: Mapping[str, Visit], journal: Journal, job: CrawlJob) -> Reading:
    """The kept records, and the new ones moved from the journal into shards."""
    reading = Reading({url: visit.kept for url, visit in visits.items() if visit.kept})
    new = [url for url, visit in visits.items() if not visit.kept and not visit.failed]
    sizes = np.array([visits[url].size for url in new], np.int64)
    for start, stop in shard_cuts(sizes):
        path = write_shard(job.scratch, filter(None, map(journal.get, new[start:stop])))
        reading.records.update((record.id, record) for record in Shard(path).records())
        job.workers.progress("storing", stop, len(new))
    return reading


def _kept_copies(visits: Mapping[str, Visit]) -> list[str]:
    """A warning for each reason, since a whole site may fail at once."""
    by_reason = defaultdict(list)
    for url, visit in visits.items():
        if visit.failed and visit.kept and visit.kind is not Kind.SKIPPED:
            by_reason[visit.reason].append(url)
    warnings = []
    for reason, urls in by_reason.items():
        advice = f"; {logins.REMEDY}" if reason in logins.DENIED else ""
        warnings.append(f"{reason}; the stored copy is kept of {some_of(urls, _NAMED_IN_A_WARNING)}{advice}")
    return warnings
