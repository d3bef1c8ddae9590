"""Ctrl-C and a lack of memory can strike anywhere. Both end a command promptly, with one line."""

import os
import re
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from crawler.base.errors import InlinkError

INTERRUPTED = 130  # the exit status

_SECONDS_TO_TIDY_UP = 2  # the next build removes whatever is left
# How threads, the loader and libraries in C say it.
_NO_MEMORY = re.compile(
    r"allocate memory|allocation error|failed to map segment|start new thread", re.IGNORECASE
)
_interrupted = threading.Event()


@contextmanager
def prompt_interruption() -> Iterator[None]:
    """Libraries swallow a `KeyboardInterrupt`, turn it into another error, or wait for their threads.

    So the line is written at once and all after it is silenced, and the process ends whatever they do.
    A command that outlives Ctrl-C installs a handler of its own.
    """
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler and _is_main_thread():
        signal.signal(signal.SIGINT, _interrupt)
    try:
        yield
    finally:
        if _interrupted.is_set():
            _leave()


def _is_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


def _interrupt(*_: object) -> NoReturn:
    signal.signal(signal.SIGINT, lambda *_: None)  # a second press must not forestall the line
    _interrupted.set()
    clear_line = b"\r\x1b[K" if sys.stderr.isatty() else b""  # of the progress bar
    os.write(2, clear_line + b"inlink: interrupted\n")
    signal.signal(signal.SIGINT, _leave)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    threading.Timer(_SECONDS_TO_TIDY_UP, _leave).start()
    raise KeyboardInterrupt


def _leave(*_: object) -> NoReturn:
    os._exit(INTERRUPTED)


def is_out_of_memory(error: BaseException | None) -> bool:
    if isinstance(error, InlinkError):  # whose own text may quote anything
        error = error.__cause__
    return isinstance(error, MemoryError) or bool(_NO_MEMORY.search(str(error)))
