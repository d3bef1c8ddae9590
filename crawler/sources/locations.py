"""From what a user names as sources to the objects that read them."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from crawler import urls
from crawler.base.errors import InlinkError
from crawler.sources.folder import Folder
from crawler.sources.source import WARC_NAME, CrawlOptions, Source
from crawler.sources.walk import INDEX_MARK, display_name, walk


def is_url(location: str) -> bool:
    return bool(re.match(r"https?://", location, re.IGNORECASE))


def locate(source: str | os.PathLike[str]) -> str:
    """The one spelling under which an index records a source."""
    name = os.fspath(source)
    if not is_url(name):
        return os.path.realpath(os.path.expanduser(name))
    url = urls.normalise(name)
    if not url:
        raise InlinkError(f"{name} is not a valid URL; write it as https://host/path/")
    if "@" in url.split("/")[2]:
        raise InlinkError("a URL with a password would be stored; send it with --header 'Authorization: ...'")
    return url


def base_address(base_url: str) -> str:
    url = urls.normalise(base_url) if is_url(base_url) else None
    if not url:
        raise InlinkError(f"--base-url {base_url} is not a web address; write it as https://host/path/")
    return url.partition("?")[0].removesuffix("/") + "/"


def open_sources(locations: Sequence[str], options: CrawlOptions) -> list[Source]:
    for location in locations:
        _check(location)
    folders = [location for location in locations if os.path.isdir(location) and not _holds_warcs(location)]
    if options.base_url and len(folders) != 1:
        raise InlinkError("--base-url says where one folder lives on the web; give exactly one folder")
    prefixes = dict(zip(folders, _prefixes(folders), strict=True))
    sources: list[Source] = []
    for location in locations:
        if location in prefixes:
            sources.append(Folder(location, prefixes[location], options.base_url))
        elif is_url(location):
            from crawler.sources.live import LiveSite  # the HTTP client is slow to load

            sources.append(LiveSite(location))
        else:
            from crawler.sources.warc import WarcFiles

            sources.append(WarcFiles(location))
    return sources


def _check(location: str) -> None:
    path = Path(location)
    if is_url(location):
        return
    if not path.exists():
        hint = f"; for a live site write https://{path.name}/" if urls.host_of_folder(path.name) else ""
        raise InlinkError(f"{location} does not exist: name a folder, a URL or a WARC file{hint}")
    if (path / INDEX_MARK).exists():
        raise InlinkError(f"{location} is an inlink index, not a site; name the folder that holds the pages")
    if not path.is_dir() and not WARC_NAME.search(location):
        raise InlinkError(
            f"{location} is neither a folder nor a .warc or .warc.gz file; name its folder instead"
        )


def _holds_warcs(folder: str) -> bool:
    """Whether this is a folder of WARC files, rather than a mirror that may have one lying in it."""
    found = False
    for entry in walk(Path(folder), CrawlOptions()):
        if not entry.skip and entry.path.lower().endswith((".html", ".htm")):
            return False
        found = found or bool(WARC_NAME.search(entry.path))
    return found


def _prefixes(folders: list[str]) -> list[str]:
    """With several folders an id starts with its folder's name, or as much of its path as sets it apart."""
    if len(folders) < 2:
        return [""] * len(folders)
    paths = [Path(folder).parts[1:] for folder in folders]
    depth = 1
    while len({path[-depth:] for path in paths}) < len(paths):
        depth += 1
    return [display_name("/".join(path[-depth:])) + "/" for path in paths]
