"""Lists a mirror's files, and says what it passes over."""

import os
import re
import time
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from crawler.sources.source import EXCLUDED, WARC_NAME, CrawlOptions

UNREADABLE = "could not be read"
INDEX_MARK = "inlink.mark"  # a folder has one from the moment that a build takes it
DATA_FILE = re.compile(r"[0-9a-f]{32}\.(?:index|catalog|shard|vectors)")

_HTTRACK_FILES = {"hts-cache", "hts-log.txt"}
_UNDECODED = re.compile("[\udc80-\udcff]")
# A file written within one tick of the clock could change again without its times changing.
_TICK_NS = 50_000_000


class Entry(NamedTuple):
    path: str  # below the folder, with "/"
    size: int = 0
    stamp: str = ""
    real: str = ""  # for a symlink, the path of the file that it stands for
    skip: str = ""  # why it is not read


def display_name(path: str) -> str:
    """A path as valid text: bytes that are not UTF-8 are percent-encoded."""
    return path if path.isascii() else _UNDECODED.sub(lambda byte: f"%{ord(byte[0]) - 0xDC00:02X}", path)


def is_index(names: Collection[str]) -> bool:
    """Whether a folder with these files in it is an index's."""
    return INDEX_MARK in names or any(DATA_FILE.fullmatch(name) for name in names if name.endswith(".index"))


def is_httrack_project(root: Path) -> bool:
    return any((root / name).exists() for name in _HTTRACK_FILES)


def walk(root: Path, options: CrawlOptions, index: Path | None = None) -> Iterator[Entry]:
    """Every file below `root`, in a fixed order. Both folders must be free of symlinks."""
    pending = [("", "")]  # (path, and the real path if a symlink led here)
    index_folder = index and index.is_relative_to(root) and f"{index.relative_to(root).as_posix()}/"
    while pending:
        folder, real_folder = pending.pop()
        try:
            with os.scandir(os.path.join(root, folder)) as listing:
                items = {item.name: item for item in listing}
        except OSError:
            yield Entry(folder.rstrip("/"), skip=UNREADABLE)
            continue
        if folder and (is_index(items) or folder == index_folder):
            yield Entry(folder.rstrip("/"), skip="an inlink index")
            continue
        for name, item in sorted(items.items()):
            path, real = folder + name, real_folder and real_folder + name
            try:
                if reason := _reason_to_pass(path, name, items, options):
                    yield Entry(path, skip=reason)
                elif item.is_symlink():
                    if not real_folder:  # following one link at a time ends every loop
                        yield from _follow(root, path, pending)
                elif item.is_dir():
                    pending.append((f"{path}/", real and f"{real}/"))
                elif not item.is_file():
                    yield Entry(path, skip="not a regular file")
                elif not options.allows(display_name(path)) and not WARC_NAME.search(name):
                    yield Entry(path, skip=EXCLUDED)
                else:
                    yield Entry(path, stamp=real, real=real) if real else _file(path, item.stat())
            except OSError:
                yield Entry(path, skip=UNREADABLE)


def _reason_to_pass(
    path: str, name: str, siblings: dict[str, os.DirEntry[str]], options: CrawlOptions
) -> str:
    if name.startswith("."):
        return "hidden file or folder"
    if name in _HTTRACK_FILES:
        return "HTTrack's own file"
    if name.endswith(".orig") and (name[:-5] in siblings or f"{name[:-5]}.html" in siblings):
        return "wget's backup copy"
    return EXCLUDED if options.excludes(display_name(path)) else ""


def _follow(root: Path, path: str, pending: list[tuple[str, str]]) -> Iterator[Entry]:
    target = Path(os.path.realpath(root / path))
    if not target.is_relative_to(root):
        yield Entry(path, skip="symlink out of the folder")
        return
    parts = target.relative_to(root).parts
    real = "/".join(parts)
    if any(part.startswith(".") for part in parts):
        yield Entry(path, skip="symlink into a hidden folder")
    elif target.is_dir():
        pending.append((f"{path}/", f"{real or '.'}/"))
    elif target.is_file():
        yield Entry(path, stamp=real, real=real)
    else:
        yield Entry(path, skip="broken symlink")


def _file(path: str, status: os.stat_result) -> Entry:
    # The change time catches edits that keep the size and restore the modification time.
    settled = abs(time.time_ns() - status.st_ctime_ns) > _TICK_NS
    stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}" if settled else ""
    return Entry(path, status.st_size, stamp)
