"""All that the workers need to know in order to invert any pages, as one file."""

import os
from pathlib import Path

from crawler.base.arrayfile import ArrayFile
from crawler.base.arrays import Array
from crawler.site.survey import Survey
from crawler.store.layout import NO_TEXT
from crawler.store.shards import Shard
from indexer.format.columns import View, array, numbers, strings, write_views
from indexer.format.documents import Origins
from indexer.format.links import Anchors


class PlannedPages(View):
    """An index has these columns too, so it can serve as the plan of its own pages."""

    shards: list[str] = strings("shards")  # from the plan's folder
    shard: Array = numbers("page.shard")
    row: Array = numbers("page.row")
    languages: list[str] = strings("languages")
    language: Array = numbers("page.language")
    is_feed: Array = array("page.is_feed")


def write_plan(folder: Path, survey: Survey, languages: tuple[list[str], Array], views: list[View]) -> Path:
    site = survey.site
    pages = PlannedPages(
        shards=[os.path.relpath(shard.path, folder) for shard in site.catalog.shards],
        shard=site.catalog.shard[site.records],
        row=site.catalog.row[site.records],
        languages=languages[0],
        language=languages[1],
        is_feed=survey.is_feed,
    )
    return write_views(folder, "plan", [pages, *views])


class Plan:
    def __init__(self, path: Path) -> None:
        self.file = file = ArrayFile(path)
        self.pages, self.origins, self.anchors = (
            PlannedPages.read(file),
            Origins.read(file),
            Anchors.read(file),
        )
        self._folder = path.parent
        self._shard, self._row = self.pages.shard.data, self.pages.row.data
        self._shards: dict[int, Shard] = {}

    def _shard_of(self, page: int) -> Shard:
        number = self._shard[page]
        if number not in self._shards:
            self._shards[number] = Shard(self._folder / self.pages.shards[number])
        return self._shards[number]

    def text(self, page: int) -> str:
        return self._shard_of(page).text_of(self._row[page]) or NO_TEXT

    def section_ids(self, page: int) -> str:
        return self._shard_of(page).fragments_of(self._row[page])

    def labels(self, page: int) -> list[str]:
        return self.anchors.labels_of(page)

    def roles(self, page: int) -> Array:
        """That of each line of its text."""
        return self.origins.roles[slice(*self.origins.page_lines.data[page : page + 2])]
