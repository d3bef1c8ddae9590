"""Reads a committed index. Opening maps its files and reads almost nothing."""

import os
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from crawler.base.arrayfile import ArrayFile
from crawler.base.arrays import place_in
from crawler.base.errors import InlinkError
from crawler.sources.info import SourceInfo
from crawler.store.layout import Ids, read_ids
from crawler.store.shards import Shard
from indexer.analysis.labels import telling_label
from indexer.format.documents import Lengths, Positions, Units
from indexer.format.fields import VOTES
from indexer.format.links import Anchors, Contexts, Edges, Ranks
from indexer.format.manifest import Manifest, check_sizes, with_manifest
from indexer.format.pages import Bodies, Families, Gaps, Leftovers, Pages
from indexer.format.terms import Accented, Compounds, PostingLists, Slots, Stems, Tiers, Vocabulary
from indexer.format.vectors import Embedded

_KEPT_BLOCKS = 4096  # of text. Queries differ, but the pages that they find come up again and again


class Anchor(NamedTuple):
    text: str
    fragment: str
    votes: float
    sources: list[int]  # the pages that use it, the most trusted first


def _embedded(folder: Path, manifest: Manifest) -> Embedded | None:
    """The index's vectors, if it has them all."""
    embedded = Embedded.read(ArrayFile(folder / manifest.vectors_file)) if manifest.vectors_file else None
    return embedded if embedded and embedded.pairing.made_from == manifest.vectors_origin else None


class Index:
    """The views of one index file, and the stored text of its pages."""

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        check_sizes(folder, manifest)
        self.folder, self.manifest = folder, manifest
        file = ArrayFile(folder / manifest.file("index"))
        self.pages, self.leftovers = Pages.read(file), Leftovers.read(file)
        self.edges, self.ranks, self.links_in = Edges.read(file), Ranks.read(file), Anchors.read(file)
        self.units, self.positions, self.lengths = Units.read(file), Positions.read(file), Lengths.read(file)
        self.contexts = Contexts.read(file)
        self.vocabulary, self.stems = Vocabulary.read(file), Stems.read(file)
        self.accented, self.compounds = Accented.read(file), Compounds.read(file)
        self.postings, self.tiers = PostingLists.read(file), Tiers.read(file)
        self.bodies = Bodies.read(file)
        self.families, self.gaps = Families.read(file), Gaps.read(file)
        self.embedded = _embedded(folder, manifest)
        self.ids = self.pages.ids
        self.size = len(self.ids)
        self.slots = Slots(self.size)
        # Opened now, because a rebuild may remove them while this reader lives on.
        names = self.pages.shards
        self._shards = [Shard(folder / name, _KEPT_BLOCKS // len(names) + 1) for name in names]
        self._shard, self._row, self._source = (
            self.pages.shard.data,
            self.pages.row.data,
            self.pages.source.data,
        )

    @classmethod
    def open(cls, folder: str | os.PathLike[str]) -> "Index":
        return with_manifest(Path(folder).absolute(), cls)

    def page_of(self, page_id: str) -> int | None:
        """The page with this id, or the one that it was merged into."""
        page = place_in(self.ids, page_id)
        return self._aliases.get(page_id) if page is None else page

    def pages_with_id(self, page_id: str) -> list[int]:
        """As `page_of`, but an id may lack its source's name, or have one that it no longer needs."""
        return self._surest(page_id, SourceInfo.spellings)

    def page_named(self, name: str) -> int:
        """The page that a user means by an id, a path or an address."""
        pages = self._surest(name, SourceInfo.possible_ids)
        if not pages:
            raise InlinkError(f"the index has no page {name}; give its id as `inlink rank` lists it")
        if len(pages) > 1:
            ids = " or ".join(self.ids[page] for page in pages)
            raise InlinkError(f"{name} is in several sources; write {ids}")
        return pages[0]

    def _surest(self, name: str, ids_in: Callable[[SourceInfo, str], list[str]]) -> list[int]:
        """The page with this very id, or else the first that each source has among those it may mean."""
        if (page := self.page_of(name)) is not None:
            return [page]
        found = (map(self.page_of, ids_in(source, name)) for source in self.manifest.sources)
        firsts = {next((page for page in pages if page is not None), None) for pages in found}
        return sorted(page for page in firsts if page is not None)

    @cached_property
    def _aliases(self) -> dict[str, int]:
        return dict(zip(self.leftovers.alias_ids, self.leftovers.alias_pages.tolist(), strict=True))

    def title(self, page: int) -> str:
        return self.pages.titles[page] or self.ids[page].rstrip("/").rpartition("/")[2]

    def source(self, page: int) -> SourceInfo:
        return self.manifest.sources[self._source[page]]

    def location(self, page: int) -> str:
        """The page's percent-encoded path below its source folder, or else its URL."""
        return self.pages.locations[page] or self.ids[page]

    def url(self, page: int) -> str:
        return self.pages.addresses[page] or self.source(page).url_of(self.location(page))

    def text(self, page: int, start: int = 0, stop: int | None = None) -> str:
        """Part of the page's text, laid out as `crawler.store.layout` describes."""
        return self._shards[self._shard[page]].text_of(self._row[page], start, stop)

    def section_ids(self, page: int) -> list[Ids]:
        return read_ids(self._shards[self._shard[page]].fragments_of(self._row[page]))

    def anchors(self, page: int, units: list[int] | None = None) -> list[Anchor]:
        """What other pages call this one, the best attested first; or the anchors that are these units."""
        first, last = self.links_in.page_anchors[page : page + 2].tolist()
        start = int(self.units.page_units[page + 1]) - (last - first)
        labels = self.links_in.labels_of(page)

        def anchor(unit: int) -> Anchor:
            _, sources, _ = self.links_in.users(np.array([first + unit - start]))
            sources = sources[sources < self.size]
            ordered = sources[(-self.ranks.trust[sources]).argsort(kind="stable")].tolist()
            return Anchor(*telling_label(labels[unit - start]), float(VOTES[self.units.votes[unit]]), ordered)

        if units is not None:
            return list(map(anchor, units))
        named = (found for found in map(anchor, range(start, start + last - first)) if found.text)
        return sorted(named, key=lambda found: (-found.votes, found.text))

    def broken_links(self) -> list[tuple[int, str]]:
        """(page, address) for each link to something that should be in the crawl and is not."""
        folders = [(source.location + "/", source.prefix) for source in self.manifest.sources]
        targets = [
            next(
                (prefix + key.removeprefix(folder) for folder, prefix in folders if key.startswith(folder)),
                key,
            )
            for key in self.leftovers.broken_targets
        ]
        return list(zip(self.leftovers.broken_sources.tolist(), targets, strict=True))
