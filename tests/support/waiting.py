"""What keeps a test the same on a busy machine as on an idle one."""

import socket
import time
from contextlib import contextmanager

from crawler.sources.walk import _TICK_NS

PATIENCE = 60  # seconds; only a test that fails waits so long


def until(condition):
    """Wait for a function to give something true, and return that."""
    deadline = time.monotonic() + PATIENCE
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.01)
    return outcome


def let_files_settle():
    """A crawl does not store the times of a file that was written this very moment."""
    settled = time.time_ns() + _TICK_NS
    until(lambda: time.time_ns() > settled)


@contextmanager
def reserved_port():
    """A port that refuses connections until a server asks for it by number. No one else is given it."""
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]
