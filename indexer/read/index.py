"""Reads a committed index. Opening maps its files and reads almost nothing."""

import os
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from crawler.base.arrayfile import ArrayFile, StringTable
from crawler.base.arrays import place_in
from crawler.base.errors import InlinkError
from crawler.base.textstore import TextStore
from crawler.store.shards import Shard
from indexer.format.fields import VOTES
from indexer.format.manifest import Manifest, check_sizes, possible_ids, read_manifest, with_manifest
from indexer.write.anchors import read_label


class Anchor(NamedTuple):
    text: str
    fragment: str
    votes: float
    sources: list[int]  # the pages that use it, the most trusted first


class Index(ArrayFile):
    """`docs/index-format.md` describes the columns."""

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        check_sizes(folder, manifest)
        super().__init__(folder / manifest.file("index"))
        self.folder, self.manifest = folder, manifest
        # Opened now, because a rebuild may remove them while this reader lives on.
        self._shards = [Shard(folder / name) for name in self.strings("shards")]
        self._shard, self._row, self._source = (
            self[f"page.{name}"].data for name in ("shard", "row", "source")
        )
        self.ids, self.titles, self._locations = (
            StringTable(self, f"page.{name}") for name in ("id", "title", "location")
        )
        self.words = StringTable(self, "words")
        self.languages = self.strings("languages")
        self.size = len(self.ids)

    @classmethod
    def open(cls, folder: str | os.PathLike[str]) -> "Index":
        return with_manifest(Path(folder).absolute(), cls)

    def is_current(self) -> bool:
        """Whether the folder still holds this very index."""
        return read_manifest(self.folder) == self.manifest

    def page_of(self, page_id: str) -> int | None:
        """The page with this id, or the one that it was merged into."""
        page = place_in(self.ids, page_id)
        return self._aliases.get(page_id) if page is None else page

    def page_named(self, name: str) -> int:
        """The page that a user means by an id, a path or an address."""
        for page_id in possible_ids(name, self.manifest.sources):
            if (page := self.page_of(page_id)) is not None:
                return page
        raise InlinkError(f"the index has no page {name}; give its id as `inlink rank` lists it")

    @cached_property
    def _aliases(self) -> dict[str, int]:
        return dict(zip(self.strings("alias.id"), self["alias.page"].tolist(), strict=True))

    def title(self, page: int) -> str:
        return self.titles[page] or self.ids[page].rstrip("/").rpartition("/")[2]

    def source(self, page: int) -> dict[str, str]:
        return self.manifest.sources[self._source[page]]

    def location(self, page: int) -> str:
        """The page's percent-encoded path below its source folder, or else its URL."""
        return self._locations[page] or self.ids[page]

    def url(self, page: int) -> str:
        return self.source(page)["address"] + self.location(page)

    def text(self, page: int, start: int = 0, stop: int | None = None) -> str:
        """Part of the page's text, laid out as `crawler.store.records` describes."""
        return self._shards[self._shard[page]].text_of(self._row[page], start, stop)

    def anchors(self, page: int, units: list[int] | None = None) -> list[Anchor]:
        """What other pages call this one, the best attested first; or the anchors that are these units."""
        first, last = self["page.anchors"][page : page + 2].tolist()
        start = int(self["page.units"][page + 1]) - (last - first)
        labels = (
            TextStore(self, "anchor.labels").read(*self["page.labels"][page : page + 2].tolist()).split("\0")
        )
        votes, bounds, uses, trust = (
            self["unit.votes"],
            self["anchor.uses"],
            self["use.source"],
            self["page.trust"],
        )

        def anchor(unit: int) -> Anchor:
            number = first + unit - start
            sources = uses[bounds[number] : bounds[number + 1]] >> 1
            sources = sources[sources < self.size]
            ordered = sources[(-trust[sources]).argsort(kind="stable")].tolist()
            return Anchor(*read_label(labels[unit - start]), float(VOTES[votes[unit]]), ordered)

        if units is not None:
            return list(map(anchor, units))
        named = (found for found in map(anchor, range(start, start + last - first)) if found.text)
        return sorted(named, key=lambda found: (-found.votes, found.text))

    def broken_links(self) -> list[tuple[int, str]]:
        """(page, address) for each link to something that should be in the crawl and is not."""
        folders = [(source["location"] + "/", source["prefix"]) for source in self.manifest.sources]
        targets = [
            next(
                (prefix + key.removeprefix(folder) for folder, prefix in folders if key.startswith(folder)),
                key,
            )
            for key in self.strings("broken.target")
        ]
        return list(zip(self["broken.source"].tolist(), targets, strict=True))
