"""Runs the heavy stages. Each is a top-level function from files to a file, safe to repeat."""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from functools import partial
from typing import Any, Protocol, TypeVar

from crawler.base.supervisor import Supervisor

Task = TypeVar("Task")
Result = TypeVar("Result")


class Progress(Protocol):
    def __call__(self, stage: str, done: int, total: int | None) -> None:
        """Hear that `done` of a stage's `total` steps are finished."""


def silent(stage: str, done: int, total: int | None) -> None:
    """A `Progress` that shows nothing."""


class Workers:
    def __init__(self, executor: Executor | None = None, progress: Progress = silent) -> None:
        """Without an executor the tasks run in this process, where nothing protects it from a bad file."""
        self.executor, self.progress = executor, progress

    def map(
        self, stage: str, work: Callable[[Task], Result], tasks: Sequence[Task], sizes: Sequence[int] = ()
    ) -> Iterator[Result]:
        """Start all the tasks now, and give their results in order. `sizes` are their steps of progress."""
        results = self.executor.map(work, tasks) if self.executor else map(work, tasks)
        return self._reported(stage, results, sizes or [1] * len(tasks))

    def _reported(self, stage: str, results: Iterator[Result], sizes: Sequence[int]) -> Iterator[Result]:
        done, total = 0, sum(sizes)
        self.progress(stage, done, total)
        for result, size in zip(results, sizes, strict=True):
            done += size
            self.progress(stage, done, total)
            yield result


class LocalPool(ThreadPoolExecutor):
    """Worker processes on this machine, by default one for each core. A thread waits on each."""

    def __init__(self, processes: int | None) -> None:
        processes = processes or _cores()
        super().__init__(processes)
        # Fork now, before the writer's lock exists to be inherited.
        self._supervisor = Supervisor(forks=processes if can_fork() else 0)

    def submit(self, work: Callable[..., Result], /, *arguments: Any, **options: Any) -> Future[Result]:
        return super().submit(self._supervisor.run, partial(work, *arguments, **options))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        """Work that is still running is no longer wanted."""
        self._supervisor.close()
        super().shutdown(wait, cancel_futures=cancel_futures)


def can_fork() -> bool:
    """A fork would wait for ever for any lock that another thread held at that moment."""
    return sys.platform == "linux" and threading.active_count() == 1


def _cores() -> int:
    affinity: Any = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1
