"""What an index knows of a source without opening it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from urllib.parse import unquote

from crawler.base.errors import InlinkError
from crawler.sources.source import CrawlOptions, Originals
from crawler.store.reading import is_path, prefixed


@dataclass(frozen=True)
class SourceInfo:
    kind: str  # one of `crawler.sources.kinds`
    location: str  # an absolute path or a URL
    name: str
    options: CrawlOptions = field(hash=False)
    originals: Originals
    ids_are_paths: bool
    address: str = ""  # the URL that its pages' paths are relative to
    prefix: str = ""  # of the ids that are paths: its name, once another source has such ids too
    headers: list[str] = field(default_factory=list, hash=False)  # the names of those that its crawl sent

    def renamed(self, name: str) -> "SourceInfo":
        return replace(self, name=name)

    def id_of(self, path: str) -> str:
        return prefixed(self.prefix, path)

    def url_of(self, location: str) -> str:
        """The URL of a page, given as its percent-encoded path or its URL."""
        return self.address + location if is_path(location) else location

    def originals_of(self, page_id: str) -> Originals:
        """The pages of a WARC file that lies in a folder are not among the folder's files."""
        is_archived = self.ids_are_paths and not is_path(page_id)
        return Originals.TEXT if is_archived else self.originals

    def spellings(self, page_id: str) -> list[str]:
        """What an id is in this source, if it was written without the source's name or with it."""
        return [self.id_of(page_id), self.id_of(page_id.removeprefix(f"{self.name}/"))]

    def possible_ids(self, name: str) -> list[str]:
        """The ids in this source that a user may mean by an id, a file's path or an address, surest first."""
        path = name.removeprefix("./").lstrip("/")
        names = [path]
        if self.ids_are_paths:
            names += [
                path.removeprefix(f"{self.name}/"),
                unquote(name.removeprefix(self.address).rpartition("://")[2]),
                os.path.realpath(name.replace("\0", "")).removeprefix(self.location).replace(os.sep, "/")[1:],
            ]
        forms = (form for id in names for form in (id, f"{id}/", f"{id.rstrip('/')}/index.html".lstrip("/")))
        return list(dict.fromkeys(map(self.id_of, forms)))


def source_named(name: str, sources: Sequence[SourceInfo]) -> SourceInfo:
    """The source with this name, or else at this location."""
    places = (name, f"{name}/", os.path.realpath(os.path.expanduser(name)))
    found = [source for source in sources if source.name.casefold() == name.casefold()]
    for source in found or [source for source in sources if source.location in places]:
        return source
    raise InlinkError(f"the index has no source {name}; it has {', '.join(each.name for each in sources)}")
