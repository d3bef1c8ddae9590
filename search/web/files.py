"""The files of an index's source folders, found by the crawl's own rules."""

import os
import posixpath
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO, NamedTuple
from urllib.parse import quote

from crawler.sources.folder import Folder
from crawler.sources.info import SourceInfo
from crawler.sources.source import Originals
from crawler.sources.walk import display_name, walk
from crawler.urls import Place, fallback_keys
from indexer.read.index import Index
from search.web.addresses import in_mirror


class File(NamedTuple):
    source: SourceInfo
    folder: Folder
    path: str  # below the folder
    real: str = ""  # for a symlink, the path that it stands for

    @property
    def id(self) -> str:
        return self.source.id_of(display_name(self.path))

    @property
    def location(self) -> str:
        return quote(os.fsencode(self.path))

    @property
    def address(self) -> str:
        return in_mirror(self.source.prefix, self.location)

    @property
    def place(self) -> Place:
        return self.folder.place_of(quote(os.fsencode(self.path), safe="/:+"), self.folder.root_url)

    def open(self) -> BinaryIO | None:
        """The file, unless it has gone, or a symlink or a device has taken its place."""
        path = os.path.join(self.folder.location, self.path)
        try:
            return open(path, "rb") if os.path.realpath(path) == path and os.path.isfile(path) else None
        except OSError:
            return None


class Files:
    """Hidden and excluded files, and symlinks out of the folder, are not here, so nothing can serve them."""

    def __init__(self, index: Index) -> None:
        sources = [source for source in index.manifest.sources if source.originals is Originals.FILES]
        self.folders = [(source, Folder(source.location, source.options)) for source in sources]
        self.by_id = {
            file.id: file
            for source, folder in self.folders
            # Without --include, which picks the pages to index and should not cost them their styles.
            for entry in walk(Path(folder.location), replace(source.options, include=[]), index.folder)
            if not entry.skip
            for file in [File(source, folder, entry.path, entry.real and posixpath.normpath(entry.real))]
        }
        self._by_key: dict[str, tuple[int, File]] = {}
        for file in self.by_id.values():
            for doubt, key in enumerate(file.place.keys()):
                if key not in self._by_key or doubt < self._by_key[key][0]:
                    self._by_key[key] = doubt, file

    def linked(self, place: Place, href: str) -> File | None:
        """The file that an href without fragment means on a page at this place."""
        if target := place.target(href):
            for key in (*target.split("\n"), *fallback_keys(target)):
                if key in self._by_key:
                    return self._by_key[key][1]
        return None

    def behind(self, file: File) -> File | None:
        """The file itself, or the one that it is a symlink to."""
        return self.by_id.get(file.source.id_of(display_name(file.real))) if file.real else file
