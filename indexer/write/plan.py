"""All that the workers need to know in order to invert any range of pages, as one file."""

import os
from pathlib import Path

import numpy as np

from crawler.base.arrayfile import ArrayFile, string_list, write_arrays
from crawler.base.arrays import Array
from crawler.base.textstore import TextStore
from crawler.site.site import Site
from crawler.site.templates import Samples, edges_of, template_groups, template_lines
from crawler.store.shards import Shard


def write_plan(
    folder: Path, site: Site, anchors: dict[str, Array], voice: Array, languages: tuple[list[str], Array]
) -> Path:
    groups = template_groups(site)
    samples = Samples(groups, site.kinds)
    chosen = [samples.of(group) for group in range(len(samples.sizes))]
    columns = {
        "shards": string_list(os.path.relpath(shard.path, folder) for shard in site.catalog.shards),
        "shard": site.catalog.shard[site.records],
        "row": site.catalog.row[site.records],
        "languages": string_list(languages[0]),
        "language": languages[1],
        "voice": np.append(voice, 0),  # the last is for links from no page in particular
        "group": groups,
        "sample": np.concatenate(chosen),
        "group.samples": np.cumsum([0, *map(len, chosen)]),
    }
    return write_arrays(folder, "plan", columns | anchors)


class Plan(ArrayFile):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._shard_names, self._shard, self._row = (
            self.strings("shards"),
            self["shard"].data,
            self["row"].data,
        )
        self._shards: dict[int, Shard] = {}
        self._templates: dict[int, frozenset[str]] = {}
        self._group = self["group"].data
        self._labels, self._page_labels = TextStore(self, "anchor.labels"), self["page.labels"].data

    def _shard_of(self, page: int) -> Shard:
        number = self._shard[page]
        if number not in self._shards:
            self._shards[number] = Shard(self.path.parent / self._shard_names[number])
        return self._shards[number]

    def text(self, page: int) -> str:
        return self._shard_of(page).text_of(self._row[page])

    def section_ids(self, page: int) -> str:
        return self._shard_of(page).fragments_of(self._row[page])

    def labels(self, page: int) -> list[str]:
        return self._labels.read(self._page_labels[page], self._page_labels[page + 1]).split("\0")[:-1]

    def template(self, page: int) -> frozenset[str]:
        group = self._group[page]
        if group not in self._templates:
            start, stop = self["group.samples"][group : group + 2]
            sample = self["sample"][start:stop].tolist()
            self._templates[group] = template_lines(
                [edges_of(self._shard_of(each), self._row[each]) for each in sample]
            )
        return self._templates[group]
