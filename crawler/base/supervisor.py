"""Runs calls in worker processes, so that a file which crashes, hangs or swells one costs only itself."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from crawler.base import limits
from crawler.base.errors import InlinkError
from crawler.base.process import Died, Process

Result = TypeVar("Result")

_LOOK_SECONDS = 0.1
_IDLE_SECONDS = 60  # after which processes give back their memory: a Dask worker outlives the build


class Supervisor:
    """Any number of threads may call `run`. Each takes an idle process, or starts one."""

    def __init__(self, forks: int = 0) -> None:
        self._idle = [Process(fork=True) for _ in range(forks)]
        self._busy: dict[Process, _Meter] = {}
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._last_used = time.monotonic()
        threading.Thread(target=self._watch, daemon=True).start()

    def run(self, work: Callable[[], Result]) -> Result:
        culprits: dict[int, str] = {}
        suspects: set[int] = set()  # one death proves nothing: the system may have been short of memory
        while True:
            process, meter = self._take()
            try:
                result: Result = process.call(work, culprits)
                return result
            except Died:
                meter.is_dead = True
                file = meter.file if meter.verdict else process.slate.read()[0]
            finally:
                self._give_back(process)
            if meter.verdict or (file and file in suspects):
                culprits[file] = meter.verdict or limits.CRASHED
            elif file in suspects:
                raise InlinkError("a worker process died, perhaps for lack of memory; try --processes 1")
            suspects.add(file)

    def close(self) -> None:
        """End every process now. Tasks are safe to break off anywhere."""
        with self._lock:
            self._closed.set()
            for process in *self._busy, *self._idle:
                process.kill()
            while self._idle:
                self._idle.pop().close()

    def _take(self) -> tuple[Process, "_Meter"]:
        with self._lock:
            if self._closed.is_set():
                raise Died
            process = self._idle.pop() if self._idle else Process()
            meter = self._busy[process] = _Meter()
            return process, meter

    def _give_back(self, process: Process) -> None:
        with self._lock:
            meter, self._last_used = self._busy.pop(process), time.monotonic()
            if meter.is_dead or meter.verdict or self._closed.is_set():
                process.close()
            else:
                self._idle.append(process)

    def _watch(self) -> None:
        while not self._closed.wait(_LOOK_SECONDS):
            with self._lock:
                for process, meter in self._busy.items():
                    if meter.look_at(process):
                        process.kill()
                while self._idle and time.monotonic() - self._last_used > _IDLE_SECONDS:
                    self._idle.pop().close()


@dataclass
class _Meter:
    """What a process spends on the file that it is reading. Nearly every file is gone by the second look."""

    file: int = 0
    verdict: str = ""
    is_dead: bool = False
    _start: tuple[float, int] | None = None  # the processor time and the memory at the second look
    _asleep: float = 0.0

    def look_at(self, process: Process) -> str:
        """Why the process must be killed, if it must."""
        file, size = process.slate.read()
        if file != self.file and not self.verdict:
            self.file, self._start, self._asleep = file, None, 0.0
        elif file and not self.verdict:
            import psutil  # few builds get here

            with suppress(psutil.Error):
                self.verdict = self._judge(psutil.Process(process.slate.pid), size / 2**20)
        return self.verdict

    def _judge(self, process: Any, megabytes: float) -> str:
        # The clock on the wall would blame a file for a busy machine.
        seconds, memory = sum(process.cpu_times()[:2]), process.memory_info().rss
        self._asleep += _LOOK_SECONDS * (process.status() == "sleeping")
        self._start = self._start or (seconds, memory)
        if seconds - self._start[0] + self._asleep > limits.SECONDS + limits.SECONDS_PER_MB * megabytes:
            return limits.TOO_SLOW
        if (memory - self._start[1]) / 2**20 > limits.MEMORY_MB + limits.MEMORY_MB_PER_MB * megabytes:
            return limits.TOO_COSTLY
        return ""
