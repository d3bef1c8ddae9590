"""The crawl loop. Pages are fetched many at a time, but taken up strictly in breadth-first order.

So every decision, from the limits to the traps, is the same in whatever order the replies arrive.
"""

import asyncio
from collections import deque
from collections.abc import Coroutine, Iterable

from crawler.base.limits import MAX_URL_LENGTH, URL_TOO_LONG
from crawler.sources.live import logins, traps
from crawler.sources.live.robots import FORBIDDEN
from crawler.sources.live.sitemaps import Sitemaps
from crawler.sources.live.start import Start
from crawler.sources.live.visits import Visit, Visitor
from crawler.sources.responses import glob_path
from crawler.sources.source import EXCLUDED, CrawlJob
from crawler.store.records import Kind

_AHEAD = 256  # how many pages may be fetched beyond one that is slow to come
_PAST_MAX_PAGES, _PAST_MAX_DEPTH = "beyond --max-pages", "beyond --max-depth"


class Crawl:
    def __init__(self, job: CrawlJob, visitor: Visitor, start: Start) -> None:
        self._job, self._visitor, self._start = job, visitor, start
        self.visits: dict[str, Visit] = {}
        self.cut: dict[str, str] = {}  # the URLs in scope that were not requested, with the reasons
        self._admitted = set(start.visits)
        self._level: deque[tuple[str, int]] = deque()  # URLs, each with the number of redirects before it
        self._next_level: dict[str, None] = {}
        self._depth = 0
        self._room = job.options.max_pages or float("inf")
        self._repetition = traps.Repetition()

    async def run(self) -> None:
        for url, visit in self._start.visits.items():
            self._take_up(url, visit, 0)
        await self._follow_links()
        # A page that only a sitemap lists is no number of links from the start.
        if self._job.options.max_depth is None and self._room > 0:
            for url in await self._listed_pages():
                if url not in self._admitted and self._admit(url):
                    self._next_level[url] = None
            await self._follow_links()

    async def _listed_pages(self) -> Iterable[str]:
        scope = self._start.scope
        sitemaps = Sitemaps(self._visitor.fetcher, scope, self._start.robots)
        await sitemaps.read()
        self.cut.update(skip for skip in sitemaps.skips if skip.id not in self.visits)
        if not sitemaps.failed:
            return sitemaps.pages
        stored = [url for url in self._visitor.previous if url not in self.cut and scope.within(url) == url]
        return [*sitemaps.pages, *sorted(stored)]  # the missing sitemap may be all that led to them

    async def _follow_links(self) -> None:
        while self._level or self._next_level:
            self._level.extend((url, 0) for url in self._next_level)
            self._next_level = {}
            self._depth += 1
            await self._fetch_level()
            self.cut.update((url, _PAST_MAX_PAGES) for url, _ in self._level)
            self._level.clear()

    async def _fetch_level(self) -> None:
        ahead: deque[tuple[str, int, asyncio.Task[Visit]]] = deque()
        try:
            while True:
                while self._level and len(ahead) < min(_AHEAD, self._room):
                    url, redirects = self._level.popleft()
                    ahead.append((url, redirects, asyncio.create_task(self._visit(url, redirects))))
                if not ahead:
                    return
                url, redirects, task = ahead.popleft()
                self._take_up(url, await task, redirects)
        finally:
            for *_, task in ahead:
                task.cancel()
            await asyncio.gather(*(task for *_, task in ahead), return_exceptions=True)

    def _visit(self, url: str, redirects: int) -> Coroutine[None, None, Visit]:
        plain = traps.without_session(url)
        # Some servers answer the plain address with nothing but a redirect to one with a session.
        insisted = redirects and plain in self.visits and self.visits[plain].kind is Kind.REDIRECT
        return self._visitor.visit(url) if plain == url or insisted else self._visitor.alias(url, plain)

    def _take_up(self, url: str, visit: Visit, redirects: int) -> None:
        self.visits[url] = visit._replace(follow=[])
        self._room -= visit.kind <= Kind.FILE
        unseen = (link for link in visit.follow if link not in self._admitted)
        links = [link for link in dict.fromkeys(map(self._start.scope.within, unseen)) if link]
        if visit.kind is Kind.REDIRECT:
            for link in links:
                self._follow_redirect(link, redirects + 1)
        elif new := [link for link in links if link not in self._admitted and self._permitted(link)]:
            limit = self._limit_on_links(visit)
            for link in new:
                if self._admit(link, limit or traps.repeats_itself(link) * traps.REPEATING_PATH):
                    self._next_level[link] = None
        self._job.workers.progress("fetching", len(self.visits), len(self._admitted))

    def _follow_redirect(self, url: str, redirects: int) -> None:
        """A redirect is not a link, so its destination lies at the same depth."""
        limit = traps.ENDLESS_REDIRECTS if redirects > traps.MAX_REDIRECTS else ""
        if url in self._next_level or (url not in self._admitted and self._admit(url, limit)):
            self._next_level.pop(url, None)
            self._level.append((url, redirects))

    def _limit_on_links(self, visit: Visit) -> str:
        if self._depth == self._job.options.max_depth:
            return _PAST_MAX_DEPTH
        return "" if self._repetition.allows_more(visit.likeness) else traps.REPEATING_PAGES

    def _admit(self, url: str, limit: str = "") -> bool:
        """Whether to request the URL. One that a limit cuts off may yet be reached in another way."""
        if not self._permitted(url):
            return False
        if limit:
            self.cut[url] = limit
            return False
        self.cut.pop(url, None)
        self._admitted.add(url)
        return True

    def _permitted(self, url: str) -> bool:
        if len(url) > MAX_URL_LENGTH:
            self.cut[url] = URL_TOO_LONG
        elif self._job.options.excludes(glob_path(url)):
            self.cut[url] = EXCLUDED
        elif not self._start.robots.allows(url):
            self.cut[url] = FORBIDDEN
        elif self._job.headers and logins.logs_out(url):
            self.cut[url] = "would log out"
        else:
            return True
        return False
