"""What reading one file may cost, and how a worker process says which file it is reading.

A parser written in C can crash, loop or fill the memory where no Python code can stop it. So a worker
notes each file on a `Slate` that its parent can see. If the worker dies or overspends, the parent kills
it and gives the task to a new one, with the file on the list of `culprits`.
"""

import mmap
import os
from collections.abc import Iterator
from contextlib import contextmanager

from crawler.base.arrays import digest, return_freed_memory
from crawler.base.errors import Refused

SLATE_BYTES = 24

_HUGE_FILE = 2**22  # bytes


class Slate:
    """The digest of a file's name, or 0, and its size, in memory that two processes share."""

    def __init__(self, descriptor: int) -> None:
        self._numbers = memoryview(mmap.mmap(descriptor, SLATE_BYTES)).cast("Q")

    def write(self, file: int, size: int = 0) -> None:
        self._numbers[1], self._numbers[0] = size, file

    def read(self) -> tuple[int, int]:
        return self._numbers[0], self._numbers[1]

    def sign(self) -> None:
        """On Windows the process that the parent started may be only a launcher of this one."""
        self._numbers[2] = os.getpid()

    @property
    def pid(self) -> int:
        return self._numbers[2]


# Both are set in a worker process alone.
slate: Slate | None = None
culprits: dict[int, str] = {}  # each with the reason for which it is skipped


@contextmanager
def spent_on(name: str, size: int) -> Iterator[None]:
    """Charge what happens inside to this file. Raises `Refused` if it has brought a worker down before."""
    if slate is None:
        yield
        return
    file = digest(name)
    if file in culprits:
        raise Refused(culprits[file])
    slate.write(file, size)
    try:
        yield
    except MemoryError:
        os._exit(1)  # a new process will show whether the file is to blame
    finally:
        slate.write(0)
        if size > _HUGE_FILE:
            return_freed_memory()
