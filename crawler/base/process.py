"""One worker process, seen from both sides.

`multiprocessing` will not do: its pools cannot lose one worker and go on, it runs the calling program
again where it cannot fork, and it refuses to start from a Dask worker.
"""

import gc
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, Any, NoReturn

from crawler.base import budget
from crawler.base.arrays import keep_freed_memory
from crawler.base.budget import SLATE_BYTES, Slate


class Died(Exception):
    """The process ended before it gave its answer."""


class Process:
    """Takes calls on its standard input, and answers on its standard output. Its stderr is its slate."""

    def __init__(self, fork: bool = False) -> None:
        """A fork starts at once, but is safe only on Linux, and only before other work has begun."""
        (their_calls, calls), (answers, their_answers) = os.pipe(), os.pipe()
        self._calls, self._answers = os.fdopen(calls, "wb"), os.fdopen(answers, "rb")
        with tempfile.TemporaryFile() as file:
            file.truncate(SLATE_BYTES)
            file.seek(SLATE_BYTES)
            self.slate = Slate(file.fileno())
            streams = their_calls, their_answers, file.fileno()
            self._child: Any
            if sys.platform == "linux" and fork:
                self._child = _Fork(streams, (calls, answers))
            else:
                self._child = _spawn(*streams)
        os.close(their_calls)
        os.close(their_answers)

    def call(self, work: Callable[[], Any], culprits: dict[int, str]) -> Any:
        request = pickle.dumps((work, culprits))
        try:
            pickle.dump(request, self._calls)
            self._calls.flush()
            answer = pickle.load(self._answers)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise Died from None
        result, error = pickle.loads(answer)
        if error:
            raise error
        return result

    def kill(self) -> None:
        self._child.kill()

    def close(self) -> None:
        self.kill()
        self._child.wait()
        self._answers.close()
        with suppress(OSError):  # a call may be left unsent
            self._calls.close()


def _spawn(calls: int, answers: int, slate: int) -> "subprocess.Popen[bytes]":
    command = [sys.executable, "-P", "-c", f"import {__name__} as worker; worker.serve(0, 1, 2)"]
    variables = {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)), "OPENBLAS_NUM_THREADS": "1"}
    return subprocess.Popen(command, stdin=calls, stdout=answers, stderr=slate, env=os.environ | variables)


if sys.platform == "linux":

    class _Fork:
        """As much of `Popen` as `Process` uses."""

        def __init__(self, streams: tuple[int, int, int], parents_own: tuple[int, int]) -> None:
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])  # until the child ignores it
            try:
                self.pid = os.fork()
                if not self.pid:
                    try:
                        for descriptor in parents_own:
                            os.close(descriptor)
                        serve(*streams)
                    finally:
                        os._exit(1)
            finally:
                signal.pthread_sigmask(signal.SIG_SETMASK, mask)

        def kill(self) -> None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)

        def wait(self) -> None:
            with suppress(ChildProcessError):  # the calling program may reap every child itself
                os.waitpid(self.pid, 0)


def serve(calls: int, answers: int, slate: int) -> NoReturn:
    """The whole life of a worker process."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    budget.slate = Slate(slate)
    budget.slate.sign()
    output = os.fdopen(os.dup(answers), "wb")
    waiting: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(os.fdopen(os.dup(calls), "rb"), waiting), daemon=True).start()
    for stream in 1, 2:  # the last words of a crashing library are no message for the user
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    keep_freed_memory()
    gc.freeze()  # a collection would touch, and so copy, every page that a fork shares
    gc.set_threshold(200_000)  # the stages make millions of small objects, and no cycles
    while True:
        pickle.dump(_answer(waiting.get()), output)
        output.flush()


def _listen(calls: IO[bytes], waiting: SimpleQueue[bytes]) -> None:
    """In a thread of its own, so that the worker ends with its parent even in the middle of a task."""
    try:
        while True:
            waiting.put(pickle.load(calls))
    finally:
        os._exit(1)


def _answer(request: bytes) -> bytes:
    try:
        work, budget.culprits = pickle.loads(request)
        return pickle.dumps((work(), None))
    except Exception as error:
        error.add_note(f"In a worker process:\n{traceback.format_exc()}")
        return pickle.dumps((None, error))
