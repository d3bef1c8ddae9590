"""Maps a file into memory without keeping it open.

Before Python 3.13 every `mmap` object holds a descriptor. An index may have thousands of shards, and macOS
allows a process 256 open files. Windows has no such limit.
"""

import ctypes
import mmap
import os
import sys
import weakref
from pathlib import Path

if sys.platform == "win32":

    def mapped(path: Path) -> memoryview:
        with path.open("rb") as file:
            return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))

else:
    _libc = ctypes.CDLL(None, use_errno=True)
    _libc.mmap.restype = ctypes.c_ssize_t
    _libc.mmap.argtypes = [ctypes.c_void_p, ctypes.c_size_t, *[ctypes.c_int] * 3, ctypes.c_long]
    _libc.munmap.argtypes = [ctypes.c_void_p, ctypes.c_size_t]

    def mapped(path: Path) -> memoryview:
        """The file's bytes, for as long as anything refers to them. Raises `ValueError` if it has none."""
        with path.open("rb", buffering=0) as file:
            if not (size := os.fstat(file.fileno()).st_size):
                raise ValueError("an empty file cannot be mapped")
            address = _libc.mmap(None, size, mmap.PROT_READ, mmap.MAP_SHARED, file.fileno(), 0)
        if address == -1:
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), str(path))
        data = (ctypes.c_ubyte * size).from_address(address)
        weakref.finalize(data, _libc.munmap, address, size).atexit = False
        return memoryview(data).cast("B").toreadonly()
