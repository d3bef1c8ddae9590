"""A progress bar for the build, when someone is watching."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from crawler.base.workers import Progress, silent


@contextmanager
def progress_bar() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield silent
        return
    bar: Any = None

    def show(stage: str, done: int, total: int | None) -> None:
        nonlocal bar
        from tqdm import tqdm  # loaded while the workers are already busy

        if bar is None or bar.desc != stage:
            if bar is not None:
                bar.close()
            bar = tqdm(desc=stage, total=total, leave=False, unit="")
        bar.total = total
        bar.update(done - bar.n)

    try:
        yield show
    finally:
        if bar is not None:
            bar.close()
