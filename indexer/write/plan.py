"""All that the workers need to know in order to invert any range of pages, as one file."""

import os
from pathlib import Path

import numpy as np

from crawler.base.arrayfile import ArrayFile
from crawler.base.arrays import Array
from crawler.site.site import Site
from crawler.site.templates import Samples, edges_of, template_groups, template_lines
from crawler.store.shards import Shard
from indexer.format.columns import View, array, bounds, numbers, strings, write_views
from indexer.format.links import Anchors


class PlannedPages(View):
    shards: list[str] = strings("shards")  # from the plan's folder
    shard: Array = numbers("page.shard")
    row: Array = numbers("page.row")
    languages: list[str] = strings("languages")
    language: Array = array("page.language")
    anchor_weight: Array = array("page.anchor_weight")
    group: Array = numbers("page.group")  # of pages that share a template
    group_samples: Array = bounds("group.samples")
    samples: Array = numbers("samples")


def write_plan(
    folder: Path, site: Site, anchors: Anchors, anchor_weight: Array, languages: tuple[list[str], Array]
) -> Path:
    groups = template_groups(site)
    samples = Samples(groups, site.kinds)
    chosen = [samples.of(group) for group in range(len(samples.sizes))]
    pages = PlannedPages(
        shards=[os.path.relpath(shard.path, folder) for shard in site.catalog.shards],
        shard=site.catalog.shard[site.records],
        row=site.catalog.row[site.records],
        languages=languages[0],
        language=languages[1],
        anchor_weight=np.append(anchor_weight, 0),  # the last is for links from no page in particular
        group=groups,
        group_samples=np.cumsum([0, *map(len, chosen)]),
        samples=np.concatenate(chosen),
    )
    return write_views(folder, "plan", [pages, anchors])


class Plan:
    def __init__(self, path: Path) -> None:
        file = ArrayFile(path)
        self.pages, self.anchors = PlannedPages.read(file), Anchors.read(file)
        self._folder = path.parent
        self._shard, self._row, self._group = (
            self.pages.shard.data,
            self.pages.row.data,
            self.pages.group.data,
        )
        self._shards: dict[int, Shard] = {}
        self._templates: dict[int, frozenset[str]] = {}

    def _shard_of(self, page: int) -> Shard:
        number = self._shard[page]
        if number not in self._shards:
            self._shards[number] = Shard(self._folder / self.pages.shards[number])
        return self._shards[number]

    def text(self, page: int) -> str:
        return self._shard_of(page).text_of(self._row[page])

    def section_ids(self, page: int) -> str:
        return self._shard_of(page).fragments_of(self._row[page])

    def labels(self, page: int) -> list[str]:
        return self.anchors.labels_of(page)

    def template(self, page: int) -> frozenset[str]:
        group = self._group[page]
        if group not in self._templates:
            start, stop = self.pages.group_samples[group : group + 2]
            sample = self.pages.samples[start:stop].tolist()
            self._templates[group] = template_lines(
                [edges_of(self._shard_of(each), self._row[each]) for each in sample]
            )
        return self._templates[group]
