"""How an index is built. It remembers all of this, so that a refresh needs no options."""

from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

from crawler.base.errors import InlinkError
from crawler.sources.locations import base_address
from crawler.sources.source import CrawlOptions
from indexer.analysis.words import default_language
from ranking.teleport import DEFAULT_TELEPORT, check_teleport


@dataclass(frozen=True)
class Settings(CrawlOptions):
    language: str = "en"  # of the pages that declare none
    teleport: float = DEFAULT_TELEPORT
    trust: list[str] = field(default_factory=list)  # page ids; by default the entry pages are trusted

    def changed(self, **changes: Any) -> "Settings":
        """These settings with the changes that are not None, checked."""
        given = {name: value for name, value in changes.items() if value is not None}
        if unknown := set(given) - {each.name for each in fields(self)}:
            raise TypeError(f"unknown build option: {', '.join(sorted(unknown))}")
        for name in given.keys() & {"include", "exclude", "trust"}:
            values = [given[name]] if isinstance(given[name], str) else given[name]
            given[name] = [value for value in values if value]  # "" clears what the index remembers
        new = replace(self, **given)
        check_teleport(new.teleport)
        for name, least in ("max_pages", 1), ("max_depth", 0), ("delay", 0):
            if not given.get(name, least) >= least:
                raise InlinkError(f"--{name.replace('_', '-')} must be {least} or more")
        base_url = base_address(new.base_url) if new.base_url else None
        return replace(new, language=default_language(new.language), base_url=base_url)

    def stored(self) -> dict[str, Any]:
        return asdict(self)
