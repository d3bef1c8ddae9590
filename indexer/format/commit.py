"""Changes an index folder so that, whenever the writer dies, a whole index is there."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from crawler.base.arrayfile import is_intact
from crawler.base.errors import InlinkError
from crawler.sources.walk import DATA_FILE, INDEX_MARK
from indexer.format.manifest import MANIFEST, Manifest, NoIndex, read_manifest, read_mark

_LOCK = "inlink.lock"
_READ_MARKS = "[0-9a-f]" * 16 + ".read"
_SCRATCH, _JOURNAL, _BATCHES = "scratch", "journal", "batches"


class IndexFolder:
    """An index folder while its writer's lock is held."""

    def __init__(self, path: Path) -> None:
        self.path = path
        # A name of its own, so that a dead build's workers cannot write into a later build.
        self.scratch = path / _SCRATCH / os.urandom(4).hex()
        self.journal = path / _JOURNAL
        self.batches = path / _BATCHES  # of vectors, until all are made

    def note_read(self, location: str) -> None:
        read_mark(self.path, location).touch()

    def clear(self) -> None:
        """Leave no index. Without its index file a manifest is no longer missed."""
        (self.path / read_manifest(self.path).file("index")).unlink(missing_ok=True)
        (self.path / MANIFEST).unlink()
        self.drop_batches()

    def drop_journal(self) -> None:
        shutil.rmtree(self.journal, ignore_errors=True)

    def drop_batches(self) -> None:
        shutil.rmtree(self.batches, ignore_errors=True)

    def flush(self, files: list[Path]) -> None:
        """Have the disk take those that are new, so that `commit` need not wait for them."""
        for file in files:
            if file.parent == self.scratch:
                _sync(file)

    def commit(self, files: list[Path], manifest: Manifest) -> None:
        """Move the files in and make them durable, and only then name them in the manifest."""
        for file in dict.fromkeys(files):
            if file.parent != self.path:
                self._take_in(file)
        _sync(self.path)
        draft = self.scratch / MANIFEST
        draft.write_bytes(manifest.encode())
        _sync(draft)
        draft.replace(self.path / MANIFEST)
        _sync(self.path)

    def _take_in(self, file: Path) -> None:
        """Windows neither renames nor replaces a file that is mapped, by this build or by a reader."""
        place = self.path / file.name
        if place.exists() and is_intact(place):  # the name is the content's checksum
            return
        if file.parent == self.scratch:  # else it is another index's
            _sync(file)
            with suppress(OSError):  # on a disk without hard links, or over a damaged file
                os.link(file, place)
                return
        copy = Path(shutil.copyfile(file, self.scratch / f"{file.name}.copy"))
        _sync(copy)
        copy.replace(place)

    def sweep(self) -> None:
        """Remove whatever this or an earlier writer left that the manifest does not name."""
        shutil.rmtree(self.path / _SCRATCH, ignore_errors=True)
        try:
            manifest = read_manifest(self.path)
            current = {
                *manifest.files,
                *(read_mark(self.path, each.location).name for each in manifest.sources),
            }
        except NoIndex:
            current = set()
        except InlinkError:
            return  # with the manifest in doubt, no file is known to be litter
        for file in self.path.iterdir():
            if (DATA_FILE.fullmatch(file.name) or file.match(_READ_MARKS)) and file.name not in current:
                with suppress(OSError):  # Windows keeps a file that a reader has open
                    file.unlink()


@contextmanager
def writing(path: Path, wait: bool = False) -> Iterator[IndexFolder]:
    """Become the folder's one writer. The system frees the lock of a process that dies."""
    _check_is_ours(path)
    is_new = not path.exists()
    path.mkdir(parents=True, exist_ok=True)
    (path / INDEX_MARK).touch()
    try:
        lock = FileLock(path / _LOCK).acquire(blocking=wait)
    except Timeout:
        raise InlinkError(f"another inlink is writing {path}; wait for it to finish") from None
    folder = IndexFolder(path)
    with lock:
        try:
            folder.sweep()
            folder.scratch.mkdir(parents=True)
            yield folder
        finally:
            folder.sweep()
            with suppress(OSError):
                folder.journal.rmdir()  # if it is empty
            if is_new and set(os.listdir(path)) <= {INDEX_MARK, _LOCK}:
                shutil.rmtree(path, ignore_errors=True)


def _check_is_ours(path: Path) -> None:
    if path.exists() and not path.is_dir():
        raise InlinkError(f"{path} is a file; give --index a new or empty folder")
    names = os.listdir(path) if path.exists() else []
    if names and not {INDEX_MARK, _LOCK} & {*names} and not any(map(DATA_FILE.fullmatch, names)):
        raise InlinkError(f"{path} is not empty and not an index; give --index a new or empty folder")


def _sync(path: Path) -> None:
    if os.name == "posix" or path.is_file():  # Windows cannot open a folder
        descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
