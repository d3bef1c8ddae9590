"""What the index knows of each page, apart from its words and links. Pages are in the order of their ids."""

from crawler.base.arrayfile import StringTable
from crawler.base.arrays import Array
from indexer.format.columns import View, array, bounds, numbers, strings, table


class Pages(View):
    ids: StringTable = table("page.id", StringTable)
    titles: StringTable = table("page.title", StringTable)
    locations: StringTable = table("page.location", StringTable)  # the escaped path; empty if it is the id
    kind: Array = numbers("page.kind")
    source: Array = numbers("page.source")  # a place among the manifest's sources
    host: Array = numbers("page.host")
    hosts: list[str] = strings("hosts", compressed=True)
    language: Array = numbers("page.language")  # by which it is stemmed
    languages: list[str] = strings("languages")
    date: Array = numbers("page.date")  # see `crawler.base.days`
    addresses: StringTable = table("page.address", StringTable)  # its canonical URL, if hits are to use that
    # Where its text is.
    shard: Array = numbers("page.shard")
    row: Array = numbers("page.row")
    shards: list[str] = strings("shards")


class Families(View):
    """The pages that are one answer. `crawler.site.families` describes the columns."""

    family: Array = numbers("page.family")
    relation: Array = numbers("page.relation")
    precedence: Array = numbers("page.precedence")
    translation: Array = numbers("page.translation")
    labels: StringTable = table("page.label", StringTable)
    is_feed: Array = array("page.is_feed")  # whether it lists posts


class Gaps(View):
    """Where a page's own text breaks off, for its template or for what it repeats of other pages."""

    page_gaps: Array = bounds("page.gaps")
    offset: Array = numbers("gap.offset")  # in the characters of its page
    stop: Array = numbers("gap.stop")

    def of(self, page: int) -> list[tuple[int, int]]:
        own = slice(*self.page_gaps[page : page + 2].tolist())
        return list(zip(self.offset[own].tolist(), self.stop[own].tolist(), strict=True))


class Bodies(View):
    """Which lines of each page's text lie between the template before it and the template after it."""

    first_line: Array = numbers("page.first_line", compressed=True)
    stop_line: Array = numbers("page.stop_line", compressed=True)


class Leftovers(View):
    """What did not become a page or a link of its own. No ordinary search reads it."""

    alias_ids: list[str] = strings("alias.id", compressed=True)
    alias_pages: Array = numbers("alias.page", compressed=True)
    broken_sources: Array = numbers("broken.source", compressed=True)
    broken_targets: list[str] = strings("broken.target", compressed=True)
    broken_labels: list[str] = strings("broken.label", compressed=True)
    # Links to a #fragment that are no anchors: those marked nofollow, and those within one page.
    unfollowed_sources: Array = numbers("unfollowed.source", compressed=True)
    unfollowed_targets: Array = numbers("unfollowed.target", compressed=True)
    unfollowed_labels: list[str] = strings("unfollowed.label", compressed=True)
    skipped_ids: list[str] = strings("skip.id", compressed=True)
    skip_reasons: list[str] = strings("skip.reason", compressed=True)
