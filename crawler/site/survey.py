"""What a look at all of a site's pages tells about each: its content, its title, its date and its kin."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from crawler.base.arrays import Array, digest
from crawler.base.workers import Workers
from crawler.editions import Edition, work_and_edition
from crawler.site.entry import entry_pages
from crawler.site.families import Families, Kinship
from crawler.site.languages import LanguageDetector
from crawler.site.lines import LineReader, Lines, Role, fingerprints
from crawler.site.listings import find_listings
from crawler.site.site import Site
from crawler.site.templates import mark_template, mark_template_links, template_groups
from crawler.site.titles import clean_titles

_MIN_STAMPED = 5  # pages


class Survey:
    """Making one also flags the links of the site's template as navigation.

    `told` has each source's language for the pages that declare none, if it has one.
    """

    def __init__(self, site: Site, told: Sequence[str | None], workers: Workers) -> None:
        self.site = site
        reader = LineReader(site, workers)
        self.detector = LanguageDetector(site, told, workers)  # which goes on until the indexer asks
        catalog, records = site.catalog, site.records
        self._work, self._editions = _works_and_editions(site.ids)
        group = template_groups(site, self._editions)
        self.lines = reader.lines()
        mark_template(site, self.lines, group, self._work)
        mark_template_links(site, self.lines)

        members = defaultdict(list)
        for page, number in enumerate(group.tolist()):
            members[number].append(page)
        headings = catalog.strings("heading", records)
        self.titles = clean_titles(catalog.strings("title", records), headings, members.values())
        _mark_title_lines(self.lines, self.titles)
        self.dates = _without_stamps(catalog.numbers("date", np.int64)[records], group)
        names = [self.titles, list(map(_second_name, self.titles, headings))]
        self.is_feed = find_listings(site, self.lines, names, self._work, self.dates > 0)
        self.dates[self.is_feed] = 0  # it is one of its entries'

    def families(self, languages: list[str]) -> Families:
        """Given the language of each page."""
        site = self.site
        is_message = site.catalog.numbers("is_message", np.bool_)[site.records]
        main_languages = [
            self._main_language(source, languages) for source in range(len(site.catalog.readings))
        ]
        mains = [main_languages[source] for source in site.catalog.source[site.records].tolist()]
        return Kinship(
            site,
            self.lines,
            self._work,
            self._editions,
            self.titles,
            languages,
            mains,
            self.dates,
            is_message,
        ).families()

    def _main_language(self, source: int, languages: list[str]) -> str:
        """That of its front page. Of many front pages, some are likely still in the original's language."""
        fronts = Counter(languages[page] for page in entry_pages(self.site, source))
        return max(fronts, key=lambda language: (fronts[language], language == "en"), default="")

    def addresses(self, base_urls: list[str | None]) -> list[str]:
        """Each page's canonical URL, if it is on its source's host and means this very page."""
        site = self.site
        if not any(base_urls):
            return [""] * len(site)
        origins = [url and "/".join(url.split("/")[:3]) + "/" for url in base_urls]
        named = site.catalog.strings("canonical", site.records)
        claims = Counter(named)
        pages = zip(named, site.canonical.tolist(), site.catalog.source[site.records].tolist(), strict=True)
        return [
            url
            if (origin := origins[source])
            and url.startswith(origin)
            and (target == page or (target == len(site) and claims[url] == 1))
            else ""
            for page, (url, target, source) in enumerate(pages)
        ]


def _works_and_editions(ids: list[str]) -> tuple[Array, list[Edition]]:
    """For each page, a number that it shares with its other editions, and which of those it is."""
    works, editions = array("Q"), []
    for work, edition in map(work_and_edition, ids):
        works.append(digest(work))
        editions.append(edition)
    return np.unique(works, return_inverse=True)[1], editions


def _mark_title_lines(lines: Lines, titles: list[str]) -> None:
    """A paragraph that only says the title again stands in for a heading, and is not the page's text."""
    is_title = lines.whole == fingerprints("\n".join([*titles, ""])).whole[lines.page]
    lines.role[is_title & (lines.role == Role.PROSE)] = Role.TEMPLATE


def _second_name(title: str, heading: str) -> str:
    """The heading, if it is the title give or take a label. Any other may be the first entry of a list."""
    is_title = heading.lower() in title.lower() or heading.lower().partition(": ")[2] == title.lower()
    return heading if heading and is_title else title


def _without_stamps(dates: Array, group: Array) -> Array:
    """A day that most pages of a group have is when the site was built."""
    _, same, counts = np.unique(group << 32 | dates, return_inverse=True, return_counts=True)
    is_stamp = (
        (counts[same] >= _MIN_STAMPED) & (2 * counts[same] > np.bincount(group)[group]) & (dates % 100 > 0)
    )
    return np.where(is_stamp, 0, dates)
