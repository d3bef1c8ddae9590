"""Builds an outdated index again from its stored crawl. No source is read."""

import errno
import shutil
import sys
from pathlib import Path

from crawler.base.workers import Workers
from indexer.build.embedding import Embedding
from indexer.build.indexing import draft_index, settle
from indexer.build.semantic import Inherited
from indexer.build.stored import stored_crawls
from indexer.format.commit import IndexFolder, writing
from indexer.format.copies import copy_of
from indexer.format.manifest import MANIFEST, Manifest, read_manifest
from indexer.read.index import Index

_READ_ONLY = (errno.EACCES, errno.EPERM, errno.EROFS)


def upgrade(path: Path) -> Path:
    """Returns the folder with the upgraded index: this one, or a copy if this cannot be written."""
    try:
        with writing(path, wait=True) as folder:
            if (old := read_manifest(path)).is_outdated:  # or another process was first
                _rebuild(path, old, folder)
                announce_upgrade(path)
        return path
    except OSError as error:
        if error.errno not in _READ_ONLY:
            raise
    return _upgrade_a_copy(path)


def _upgrade_a_copy(path: Path) -> Path:
    old = read_manifest(path)
    copy = copy_of(path, old)
    copy.parent.mkdir(0o700, parents=True, exist_ok=True)  # the pages may be private
    with writing(copy, wait=True) as folder:
        if not (copy / MANIFEST).exists():
            _rebuild(path, old, folder)
            announce_upgrade(path, f"; it is read-only, so the upgrade is a copy in {copy}")
    for earlier in set(copy.parent.iterdir()) - {copy}:
        shutil.rmtree(earlier, ignore_errors=True)
    return copy


def _rebuild(path: Path, old: Manifest, folder: IndexFolder) -> None:
    workers = Workers()  # a program that only meant to search is not ready for a pool of processes
    crawls = stored_crawls(path, old, workers, folder.scratch)
    draft = draft_index(folder, settle(crawls, workers, folder.scratch), old.sources, old.settings, workers)
    draft.commit(Inherited.of(path, old))
    # Nor is it ready for a download, or for minutes of embedding: new passages wait for a build.
    if old.model and not (embedding := Embedding(folder, Index.open(folder.path), workers)).missing:
        embedding.commit()


def announce_upgrade(path: Path, more: str = "") -> None:
    print(f"inlink: upgraded the index in {path} for this version of inlink{more}", file=sys.stderr)
