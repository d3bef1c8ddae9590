"""The manifest: the one file whose replacement turns an old index into a new one."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TypeVar
from urllib.parse import unquote

from xxhash import xxh3_128_hexdigest

from crawler.base.arrayfile import is_intact
from crawler.base.errors import DamagedIndex, InlinkError
from indexer.analysis.words import ANALYSER_VERSION

FORMAT_VERSION = 1
MANIFEST = "manifest.json"

Result = TypeVar("Result")


class NoIndex(InlinkError):
    pass


class Manifest(NamedTuple):
    files: dict[str, int]  # every file of the index, with its size; each is named after its checksum
    sources: list[dict[str, str]]  # location, prefix (of ids) and address (that locations are relative to)
    settings: dict[str, Any]
    summary: dict[str, Any]

    def file(self, kind: str) -> str:
        return next(name for name in self.files if name.endswith(f".{kind}"))

    def encode(self) -> bytes:
        content = {"format": FORMAT_VERSION, "analyser": ANALYSER_VERSION, **self._asdict()}
        return _sealed(content)


def possible_ids(name: str, sources: list[dict[str, str]]) -> list[str]:
    """The ids that a user may mean by a page's name: an id, a file's path, or an address."""
    names = [name, name.removeprefix("./").lstrip("/")]
    for source in sources:
        if source["address"]:
            names.append(
                source["prefix"] + unquote(name.removeprefix(source["address"]).rpartition("://")[2])
            )
            names.append(source["prefix"] + os.path.relpath(os.path.realpath(name), source["location"]))
    return list(
        dict.fromkeys(
            form for id in names for form in (id, f"{id}/", f"{id.rstrip('/')}/index.html".lstrip("/"))
        )
    )


def _sealed(content: dict[str, Any]) -> bytes:
    checksum = xxh3_128_hexdigest(json.dumps(content).encode())
    return json.dumps({**content, "checksum": checksum}, indent=1).encode() + b"\n"


def read_manifest(folder: Path) -> Manifest:
    try:
        data = (folder / MANIFEST).read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        if any(folder.glob("*.index")):
            raise DamagedIndex(f"{folder / MANIFEST} is missing") from None
        raise NoIndex(
            f"no index in {folder}; build one with `inlink crawl SOURCE`, or give --index DIR"
        ) from None
    try:
        content = json.loads(data)
        del content["checksum"]
        whole = _sealed(content) == data
    except (ValueError, KeyError, TypeError):
        whole = False
    if not whole:
        raise DamagedIndex(f"{folder / MANIFEST} has been changed")
    if (content.pop("format"), content.pop("analyser")) != (FORMAT_VERSION, ANALYSER_VERSION):
        raise InlinkError(f"the index in {folder} was written by a newer inlink; upgrade inlink to read it")
    return Manifest(**content)


def check_sizes(folder: Path, manifest: Manifest) -> None:
    for name, size in manifest.files.items():
        path = folder / name
        if not path.exists():
            raise DamagedIndex(f"{path} is missing")
        if (found := path.stat().st_size) != size:
            raise DamagedIndex(f"{path} has {found:,} bytes instead of {size:,}")


def with_manifest(folder: Path, use: Callable[[Path, Manifest], Result]) -> Result:
    """Use the current manifest, and try again if a rebuild takes its files away meanwhile."""
    while True:
        manifest = read_manifest(folder)
        try:
            return use(folder, manifest)
        except (DamagedIndex, FileNotFoundError):
            if read_manifest(folder) == manifest:
                raise


def verify(folder: Path) -> Manifest:
    """Compare every byte of an index with its checksum."""
    return with_manifest(folder, _verified)


def _verified(folder: Path, manifest: Manifest) -> Manifest:
    check_sizes(folder, manifest)
    for name in manifest.files:
        if not is_intact(folder / name):
            raise DamagedIndex(f"{folder / name} has been changed")
    return manifest
