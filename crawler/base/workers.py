"""Runs the heavy stages. Each is a top-level function from files to a file, safe to repeat."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any, Protocol, TypeVar

from crawler.base.arrays import keep_freed_memory
from crawler.base.errors import InlinkError

Task = TypeVar("Task")
Result = TypeVar("Result")


class Progress(Protocol):
    def __call__(self, stage: str, done: int, total: int | None) -> None:
        """Hear that `done` of a stage's `total` steps are finished."""


def silent(stage: str, done: int, total: int | None) -> None:
    """A `Progress` that shows nothing."""


class Workers:
    def __init__(self, executor: Executor | None = None, progress: Progress = silent) -> None:
        self._executor, self.progress = executor, progress

    def map(
        self, stage: str, work: Callable[[Task], Result], tasks: Sequence[Task], sizes: Sequence[int] = ()
    ) -> Iterator[Result]:
        """Start all the tasks now, and give their results in order. `sizes` are their steps of progress."""
        results = self._executor.map(work, tasks) if self._executor and len(tasks) > 1 else map(work, tasks)
        return self._reported(stage, results, sizes or [1] * len(tasks))

    def _reported(self, stage: str, results: Iterator[Result], sizes: Sequence[int]) -> Iterator[Result]:
        done, total = 0, sum(sizes)
        self.progress(stage, done, total)
        for result, size in zip(results, sizes, strict=True):
            done += size
            self.progress(stage, done, total)
            yield result


@contextmanager
def local_executor(processes: int | None) -> Iterator[Executor | None]:
    """A pool of processes on this machine, by default one for each core; None if one is enough."""
    processes = processes or _cores()
    if processes == 1:
        yield None
        return
    # Forked workers start at once and need no `__main__` guard in the calling program.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    pool = ProcessPoolExecutor(processes, context, _start_worker)
    try:
        pool.submit(int)  # fork now, before the writer's lock exists to be inherited
        yield pool
    except BrokenExecutor:
        raise InlinkError("a worker process died, perhaps for lack of memory; try --processes 1") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _cores() -> int:
    affinity: Any = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    keep_freed_memory()
    gc.set_threshold(200_000)  # the stages make millions of small objects, and no cycles
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
