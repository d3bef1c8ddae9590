"""The files of an index's folders and ZIM files, found by the crawl's own rules."""

import os
import posixpath
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from io import BytesIO
from pathlib import Path
from typing import BinaryIO, cast
from urllib.parse import unquote

import numpy as np

from crawler.base.arrays import digests, place_in
from crawler.site.keys import UNKNOWN, KeyTable
from crawler.sources.folder import Folder
from crawler.sources.info import SourceInfo
from crawler.sources.kinds import open_source
from crawler.sources.mirror import Mirror
from crawler.sources.source import Originals
from crawler.sources.walk import display_name, walk
from crawler.sources.zim import ZimFile
from crawler.urls import Place, escape_path, without_saved_query
from indexer.read.index import Index

_TARGETS_REMEMBERED = 2**15


@dataclass(eq=False)
class File:
    source: SourceInfo
    mirror: Mirror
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
        return self.mirror.place_of(self.location, self.mirror.root_url)

    def open(self) -> BinaryIO | None:
        """The file, unless it has gone, or a symlink or a device has taken its place."""
        path = os.path.join(self.mirror.location, self.path)
        try:
            return open(path, "rb") if os.path.realpath(path) == path and os.path.isfile(path) else None
        except OSError:
            return None


@dataclass(eq=False)
class _ZimEntry(File):
    def open(self) -> BinaryIO | None:
        assert isinstance(self.mirror, ZimFile)
        content = self.mirror.content_of(self.path)
        return None if content is None else BytesIO(content)


class _Zim:
    """A ZIM file may have millions of entries, so they are looked up and never listed."""

    def __init__(self, source: SourceInfo, zim: ZimFile) -> None:
        self._source, self._zim = source, zim
        self._found: dict[str, File] = {}

    def find(self, target: str) -> File | None:
        path = self._zim.path_of(target)
        if path is None or self._source.options.excludes(path):
            return None
        return self._found.setdefault(path, _ZimEntry(self._source, self._zim, path))


class Files:
    """Hidden and excluded files, and symlinks out of the folder, are not here, so nothing can serve them."""

    def __init__(self, index: Index) -> None:
        sources = [source for source in index.manifest.sources if source.originals is Originals.FILES]
        self._mirrors = [(source, cast(Mirror, open_source(source))) for source in sources]
        self._zims = {
            zim.root_url: _Zim(source, zim) for source, zim in self._mirrors if isinstance(zim, ZimFile)
        }
        self._by_id = {
            file.id: file
            for source, folder in self._mirrors
            if isinstance(folder, Folder)
            # Without --include, which picks the pages to index and should not cost them their styles.
            for entry in walk(Path(folder.location), replace(source.options, include=[]), index.folder)
            if not entry.skip
            for file in [File(source, folder, entry.path, entry.real and posixpath.normpath(entry.real))]
        }
        self._files = [self._by_id[id] for id in sorted(self._by_id)]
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
        for source, mirror in self._mirrors:
            *top, rest = wanted.split("/", source.prefix.count("/"))
            if unquote("".join(f"{name}/" for name in top)) == source.prefix:
                return self.linked(Place(mirror.root_url, root=mirror.root_url), f"./{rest}")
        return None

    def linked(self, place: Place, href: str) -> File | None:
        """The file that an href without fragment means on a page at this place."""
        if zim := self._zims.get(place.root):
            return zim.find(place.target(href))
        number: int = self._look_up(place.target(href))
        return None if number == UNKNOWN else self._files[number]

    def behind(self, file: File) -> File | None:
        """The file itself, or the one that it is a symlink to."""
        return self._by_id.get(file.source.id_of(display_name(file.real))) if file.real else file
