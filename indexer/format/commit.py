"""Changes an index folder so that, whenever the writer dies, a whole index is there."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from crawler.base.errors import InlinkError
from crawler.sources.walk import INDEX_MARK
from indexer.format.manifest import MANIFEST, Manifest, NoIndex, read_manifest

_DATA_FILE = re.compile(r"[0-9a-f]{32}\.(?:index|catalog|shard)")
_SCRATCH, _JOURNAL = "scratch", "journal"


class IndexFolder:
    """An index folder while its writer's lock is held."""

    def __init__(self, path: Path) -> None:
        self.path = path
        # A name of its own, so that a dead build's workers cannot write into a later build.
        self.scratch = path / _SCRATCH / os.urandom(4).hex()
        self.journal = path / _JOURNAL

    def commit(self, files: list[Path], manifest: Manifest) -> None:
        """Move the files in and make them durable, and only then name them in the manifest."""
        for file in files:
            if file.parent != self.path:
                _sync(file)
                file.replace(self.path / file.name)
        _sync(self.path)
        draft = self.scratch / MANIFEST
        draft.write_bytes(manifest.encode())
        _sync(draft)
        draft.replace(self.path / MANIFEST)
        _sync(self.path)

    def sweep(self) -> None:
        """Remove whatever this or an earlier writer left that the manifest does not name."""
        shutil.rmtree(self.path / _SCRATCH, ignore_errors=True)
        try:
            current = read_manifest(self.path).files
        except NoIndex:
            current = {}
        except InlinkError:
            return  # with the manifest in doubt, no file is known to be litter
        for file in self.path.iterdir():
            if _DATA_FILE.fullmatch(file.name) and file.name not in current:
                with suppress(OSError):  # Windows keeps a file that a reader has open
                    file.unlink()


@contextmanager
def writing(path: Path) -> Iterator[IndexFolder]:
    """Become the folder's one writer. The system frees the lock of a process that dies."""
    _check_is_ours(path)
    is_new = not path.exists()
    path.mkdir(parents=True, exist_ok=True)
    (path / INDEX_MARK).touch()
    try:
        lock = FileLock(path / INDEX_MARK).acquire(blocking=False)
    except Timeout:
        raise InlinkError(f"another inlink is writing {path}; wait for it to finish") from None
    folder = IndexFolder(path)
    with lock:
        try:
            folder.sweep()
            folder.scratch.mkdir(parents=True)
            yield folder
            shutil.rmtree(folder.journal, ignore_errors=True)  # also if there was nothing to commit
        finally:
            folder.sweep()
            with suppress(OSError):
                folder.journal.rmdir()  # if it is empty
            if is_new and os.listdir(path) == [INDEX_MARK]:
                shutil.rmtree(path, ignore_errors=True)


def _check_is_ours(path: Path) -> None:
    if path.exists() and not path.is_dir():
        raise InlinkError(f"{path} is a file; give --index a new or empty folder")
    names = os.listdir(path) if path.exists() else []
    if names and INDEX_MARK not in names and not any(map(_DATA_FILE.fullmatch, names)):
        raise InlinkError(f"{path} is not empty and not an index; give --index a new or empty folder")


def _sync(path: Path) -> None:
    if os.name == "posix" or path.is_file():  # Windows cannot open a folder
        descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
