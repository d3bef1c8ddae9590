"""Has the disk fetch files while earlier ones are parsed."""

import os
import sys
from contextlib import suppress

_FILES = 32  # at a time
_BYTES = 2**18  # of each


class ReadAhead:
    def __init__(self, paths: list[str]) -> None:
        self._paths = paths
        self._asked = self._blocks_read = 0

    def reach(self, number: int) -> None:
        """Hear that this file is next. While all come from memory, asking would only cost time."""
        if sys.platform == "linux" and number % _FILES == 0:
            from resource import RUSAGE_SELF, getrusage

            before, self._blocks_read = self._blocks_read, getrusage(RUSAGE_SELF).ru_inblock
            if self._blocks_read > before:
                start, self._asked = max(number, self._asked), number + 2 * _FILES
                for path in self._paths[start : self._asked]:
                    with suppress(OSError):
                        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
                        os.posix_fadvise(descriptor, 0, _BYTES, os.POSIX_FADV_WILLNEED)
                        os.close(descriptor)
