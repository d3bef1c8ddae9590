"""What an index holds: its sources, each with its size, its options and the time of its last reading."""

import os
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any

import numpy as np

from crawler.sources.info import SourceInfo
from crawler.sources.source import CrawlOptions
from indexer.format.manifest import read_mark
from indexer.opening import open_index
from indexer.read.index import Index


@dataclass(frozen=True)
class ListedSource:
    name: str
    kind: str
    location: str
    pages: int
    last_read: str | None  # ISO 8601; None if nothing has been read since an upgrade
    options: dict[str, Any]  # those that are not at their defaults, and the names of its headers


@dataclass(frozen=True)
class Inventory:
    sources: list[ListedSource]


def sources(index: str | os.PathLike[str]) -> list[ListedSource]:
    return list_sources(open_index(index))


def list_sources(index: Index) -> list[ListedSource]:
    sizes = np.bincount(index.pages.source, minlength=len(index.manifest.sources)).tolist()
    return [
        ListedSource(each.name, each.kind, each.location, size, _last_read(index, each), _options(each))
        for each, size in zip(index.manifest.sources, sizes, strict=True)
    ]


def _last_read(index: Index, source: SourceInfo) -> str | None:
    try:
        seconds = read_mark(index.folder, source.location).stat().st_mtime
    except FileNotFoundError:
        return None
    return datetime.fromtimestamp(seconds).astimezone().isoformat(timespec="seconds")


def _options(source: SourceInfo) -> dict[str, Any]:
    defaults = asdict(CrawlOptions())
    options = {name: value for name, value in asdict(source.options).items() if value != defaults[name]}
    return options | {"headers": source.headers} if source.headers else options
