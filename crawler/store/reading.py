"""What a source holds now."""

from dataclasses import dataclass, field

from crawler.store.records import Skip
from crawler.store.shards import StoredRecord


@dataclass
class Reading:
    records: dict[str, StoredRecord] = field(default_factory=dict)  # by id: new, or old and still true
    skips: list[Skip] = field(default_factory=list)  # whatever has no record
    warnings: list[str] = field(default_factory=list)
    entries: list[str] = field(default_factory=list)  # the ids that the crawl started from, if any
    scopes: list[str] = field(default_factory=list)  # key prefixes that were listed in full
    unseen: list[str] = field(default_factory=list)  # key prefixes within those that were passed over
