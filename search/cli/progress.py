"""A progress bar for the build, when someone is watching."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from crawler.base.workers import Progress, silent
from search.cli.terminal import tell


class _Display(logging.Handler):
    """The bar, and above it whatever the build has to say before it ends."""

    def __init__(self) -> None:
        super().__init__()
        self.bar: Any = None

    def show(self, stage: str, done: int, total: int | None) -> None:
        from tqdm import tqdm  # loaded while the workers are already busy

        if self.bar is None or self.bar.desc != stage:
            self.clear()
            self.bar = tqdm(desc=stage, total=total, leave=False, unit="")
        self.bar.total = total
        self.bar.update(done - self.bar.n)

    def emit(self, record: logging.LogRecord) -> None:
        self.clear()
        tell(f"note: {record.getMessage()}")

    def clear(self) -> None:
        if self.bar is not None:
            self.bar.close()
            self.bar = None


@contextmanager
def progress_bar() -> Iterator[Progress]:
    display, log = _Display(), logging.getLogger("inlink")
    log.addHandler(display)
    try:
        yield display.show if sys.stderr.isatty() else silent
    finally:
        log.removeHandler(display)
        display.clear()
