"""The manifest: the one file whose replacement turns an old index into a new one."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from xxhash import xxh3_64_hexdigest, xxh3_128_hexdigest

from crawler.base.arrayfile import is_intact
from crawler.base.errors import DamagedIndex, InlinkError
from crawler.base.schema import Schema
from crawler.sources.info import SourceInfo
from crawler.sources.source import CrawlOptions, Originals
from indexer.analysis.words import ANALYSER_VERSION, STEMMER_VERSION
from indexer.format.vectors import MODEL, ModelInfo
from ranking.teleport import DEFAULT_TELEPORT

FORMAT_VERSION = 2
MANIFEST = "manifest.json"

Result = TypeVar("Result")


class NoIndex(InlinkError):
    pass


@dataclass(frozen=True)
class Settings:
    """What holds for the whole index. Each source has its own `CrawlOptions`."""

    teleport: float = DEFAULT_TELEPORT


@dataclass(frozen=True)
class Versions:
    """Of what wrote the index. Under any others it must be built again from its stored crawl."""

    format: int = FORMAT_VERSION
    analyser: int = ANALYSER_VERSION
    stemmer: str = STEMMER_VERSION


@dataclass(frozen=True)
class Manifest:
    files: dict[str, int]  # every file of the index, with its size; each is named after its checksum
    sources: list[SourceInfo]
    settings: Settings
    summary: dict[str, int]
    versions: Versions = Versions()
    model: ModelInfo | None = None  # by which it is searched by meaning

    @property
    def is_outdated(self) -> bool:
        return self.versions != Versions()

    def file(self, kind: str) -> str:
        return next(name for name in self.files if name.endswith(f".{kind}"))

    @property
    def vectors_file(self) -> str | None:
        """After a build that was broken off, it is still the last index's: see `vectors_origin`."""
        return next((name for name in self.files if name.endswith(".vectors")), None)

    @property
    def vectors_origin(self) -> list[str]:
        """What the vectors file must have been made from."""
        return [self.file("index"), self.model.checksum] if self.model else []

    def with_vectors(self, model: ModelInfo | None, file: Path | None) -> "Manifest":
        earlier = self.vectors_file
        files = {name: size for name, size in self.files.items() if name != earlier}
        return replace(self, model=model, files=files | ({file.name: file.stat().st_size} if file else {}))

    def encode(self) -> bytes:
        return _sealed(
            {
                **_VERSIONS.stored(self.versions),
                "files": self.files,
                "sources": [
                    _SOURCE.stored(source) | {"options": _OPTIONS.stored(source.options)}
                    for source in self.sources
                ],
                "settings": _SETTINGS.stored(self.settings),
                "summary": self.summary,
                "model": self.model and MODEL.stored(self.model),
            }
        )


_VERSIONS = Schema(Versions, format="format", analyser="analyser", stemmer="stemmer")
_SETTINGS = Schema(Settings, teleport="teleport")
_SOURCE = Schema(
    SourceInfo,
    kind="kind",
    location="location",
    name="name",
    options="options",
    originals="originals",
    ids_are_paths="ids-are-paths",
    address="address",
    prefix="prefix",
    headers="headers",
)
_OPTIONS = Schema(
    CrawlOptions,
    base_url="base-url",
    include="include",
    exclude="exclude",
    max_pages="max-pages",
    max_depth="max-depth",
    delay="delay",
    language="language",
    trust="trust",
    content="content",
    ignore="ignore",
)


def _decoded(content: dict[str, Any]) -> Manifest:
    sources = [
        replace(
            _SOURCE.loaded(source),
            options=_OPTIONS.loaded(source["options"]),
            originals=Originals(source["originals"]),
        )
        for source in content["sources"]
    ]
    settings, versions = _SETTINGS.loaded(content["settings"]), _VERSIONS.loaded(content)
    model = MODEL.loaded(content["model"]) if content.get("model") else None
    return Manifest(content["files"], sources, settings, content["summary"], versions, model)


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
    if content["format"] > FORMAT_VERSION:
        raise InlinkError(f"the index in {folder} was written by a newer inlink; upgrade inlink to read it")
    if content["format"] == 1:
        from indexer.format.format1 import modern_manifest

        content = modern_manifest(content)
    return _decoded(content)


def read_mark(folder: Path, location: str) -> Path:
    """An empty file whose time says when a source was last read. No byte of an index depends on the clock."""
    return folder / f"{xxh3_64_hexdigest(os.fsencode(location))}.read"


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
