"""What a source holds now."""

from dataclasses import dataclass, field

from crawler.store.records import Skip
from crawler.store.shards import StoredRecord

_URL_STARTS = ("http://", "https://", "file://")


@dataclass
class Reading:
    """Its ids are the source's own. Only the catalog adds the prefix, so a new one needs no new reading."""

    records: dict[str, StoredRecord] = field(default_factory=dict)  # by id: new, or old and still true
    skips: list[Skip] = field(default_factory=list)  # whatever has no record
    warnings: list[str] = field(default_factory=list)
    entries: list[str] = field(default_factory=list)  # the ids that a visitor starts from, if known
    scopes: list[str] = field(default_factory=list)  # key prefixes that were listed in full
    unseen: list[str] = field(default_factory=list)  # key prefixes within those that were passed over
    prefix: str = ""

    def prefixed_skips(self) -> list[Skip]:
        return [Skip(prefixed(self.prefix, skip.id), skip.reason) for skip in self.skips]


def is_path(page_id: str) -> bool:
    """Whether an id is a path within its source, rather than a URL."""
    return not page_id.startswith(_URL_STARTS)


def prefixed(prefix: str, page_id: str) -> str:
    """The id that a source's page has in the index. A URL needs no prefix."""
    return prefix + page_id if prefix and is_path(page_id) else page_id
