"""The kinds of source. A new one is a subclass of `Source`, and a line in `KINDS`."""

import os
from collections.abc import Callable
from pkgutil import resolve_name
from typing import NamedTuple

from crawler import urls
from crawler.base.errors import InlinkError
from crawler.sources.info import SourceInfo
from crawler.sources.locations import is_url
from crawler.sources.source import WARC_NAME, ZIM_NAME, CrawlOptions, Source
from crawler.sources.walk import is_index


class SourceKind(NamedTuple):
    noun: str
    fits: Callable[[str], object]  # a location
    reader: str  # loaded only when it is needed, since an HTTP client or a parser is slow to load


# The keys are stored in indexes. The first kind that fits a location reads it.
KINDS = {
    "folder": SourceKind("a folder", os.path.isdir, "crawler.sources.folder:Folder"),
    "site": SourceKind("a URL", is_url, "crawler.sources.live:LiveSite"),
    "warc": SourceKind(
        "a WARC file (.warc, .warc.gz, .wacz)", WARC_NAME.search, "crawler.sources.warc:WarcFile"
    ),
    "zim": SourceKind("a ZIM file", ZIM_NAME.search, "crawler.sources.zim:ZimFile"),
}


def kind_of(location: str) -> str:
    """The kind of the source that is at this location now."""
    *nouns, last = (kind.noun for kind in KINDS.values())
    choices = f"{', '.join(nouns)} or {last}"
    if not is_url(location):
        _check_path(location, choices)
    for name, kind in KINDS.items():
        if kind.fits(location):
            return name
    raise InlinkError(f"{location} is not {choices}; name its folder instead")


def _check_path(path: str, choices: str) -> None:
    if not os.path.exists(path):
        name = os.path.basename(path)
        hint = f"; for a live site write https://{name}/" if urls.host_of_folder(name) else ""
        raise InlinkError(f"{path} does not exist: name {choices}{hint}")
    if os.path.isdir(path):
        if is_index(os.listdir(path)):
            raise InlinkError(f"{path} is an inlink index, not a site; name the folder that holds the pages")
    elif not os.path.isfile(path):  # reading a pipe could wait for ever, and a refresh could not repeat it
        raise InlinkError(f"{path} is a pipe or a device; save its content as a file, and name that")


def reader_of(kind: str) -> type[Source]:
    reader: type[Source] = resolve_name(KINDS[kind].reader)
    return reader


def open_source(info: SourceInfo) -> Source:
    return reader_of(info.kind)(info.location, info.options)


def describe(kind: str, location: str, name: str, options: CrawlOptions) -> SourceInfo:
    source = reader_of(kind)(location, options)
    return SourceInfo(kind, location, name, options, source.originals, source.ids_are_paths, source.address)
