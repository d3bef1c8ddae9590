"""The files of an index's source folders, found by the crawl's own rules."""

import os
import posixpath
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import BinaryIO
from urllib.parse import unquote

import numpy as np

from crawler.base.arrays import digests, place_in
from crawler.site.keys import UNKNOWN, KeyTable
from crawler.sources.folder import Folder
from crawler.sources.info import SourceInfo
from crawler.sources.source import Originals
from crawler.sources.walk import display_name, walk
from crawler.urls import Place, escape_path, without_saved_query
from indexer.read.index import Index

_TARGETS_REMEMBERED = 2**15


@dataclass(eq=False)
class File:
    source: SourceInfo
    folder: Folder
    path: str  # below the folder
    real: str = ""  # for a symlink, the path that it stands for

    @cached_property
    def id(self) -> str:
        return self.source.id_of(display_name(self.path))

    @cached_property
    def location(self) -> str:
        return escape_path(self.path)

    @cached_property
    def takes_queries(self) -> bool:
        """A query that is part of a file's name has done its work once the file is found."""
        return without_saved_query(self.location) == self.location

    @cached_property
    def place(self) -> Place:
        return self.folder.place_of(self.location, self.folder.root_url)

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
        self._folders = [(source, Folder(source.location, source.options)) for source in sources]
        self.by_id = {
            file.id: file
            for source, folder in self._folders
            # Without --include, which picks the pages to index and should not cost them their styles.
            for entry in walk(Path(folder.location), replace(source.options, include=[]), index.folder)
            if not entry.skip
            for file in [File(source, folder, entry.path, entry.real and posixpath.normpath(entry.real))]
        }
        self._files = [self.by_id[id] for id in sorted(self.by_id)]
        keys = [file.place.keys() for file in self._files]
        table = KeyTable.of(
            digests(key for own in keys for key in own),
            np.array(list(map(len, keys)), np.int64),
            np.arange(len(keys)),
            np.array([place_in(index.ids, file.id) is not None for file in self._files], np.bool_),
        )
        # Most links of a site lead to the same few files.
        self._look_up = lru_cache(_TARGETS_REMEMBERED)(lambda target: table.look_up([target]).item())

    def at(self, wanted: str) -> File | None:
        """The file at a percent-encoded path that starts with its source's prefix, and may have a query."""
        for source, folder in self._folders:
            *top, rest = wanted.split("/", source.prefix.count("/"))
            if unquote("".join(f"{name}/" for name in top)) == source.prefix:
                return self.linked(Place(folder.root_url, root=folder.root_url), f"./{rest}")
        return None

    def linked(self, place: Place, href: str) -> File | None:
        """The file that an href without fragment means on a page at this place."""
        number: int = self._look_up(place.target(href))
        return None if number == UNKNOWN else self._files[number]

    def behind(self, file: File) -> File | None:
        """The file itself, or the one that it is a symlink to."""
        return self.by_id.get(file.source.id_of(display_name(file.real))) if file.real else file
