"""Opens an index of any age. Only an outdated one loads the code that builds."""

import os
from pathlib import Path

from indexer.format.manifest import MANIFEST, read_manifest
from indexer.read.index import Index


def open_index(folder: str | os.PathLike[str]) -> Index:
    return Index.open(up_to_date(folder))


def up_to_date(folder: str | os.PathLike[str]) -> Path:
    """The folder that has this index as today's inlink writes it: itself, or a copy if it is read-only."""
    path = Path(folder).absolute()
    manifest = read_manifest(path)
    if not manifest.is_outdated:
        return path
    from indexer.format.copies import copy_of

    if ((copy := copy_of(path, manifest)) / MANIFEST).exists() and not os.access(path, os.W_OK):
        return copy
    from indexer.build.upgrade import upgrade

    return upgrade(path)
