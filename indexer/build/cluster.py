"""Runs the build's stages on an existing Dask cluster whose workers share storage with this machine."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

from crawler.base.errors import InlinkError, MissingExtra
from crawler.base.supervisor import Supervisor
from crawler.base.version import __version__

Result = TypeVar("Result")

_PATIENCE = 10  # seconds to wait for the scheduler, and then for a worker


@contextmanager
def connect(address: str) -> Iterator["Cluster"]:
    try:
        import distributed
    except ImportError:
        raise MissingExtra("--scheduler", "dask") from None
    dask: Any = distributed
    try:
        client = dask.Client(address, timeout=_PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InlinkError(
            f"no Dask scheduler answers at {address}; start `dask scheduler` or check the address"
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_PATIENCE)
        except TimeoutError:
            raise InlinkError(
                f"the scheduler at {address} has no workers; start `dask worker {address}`"
            ) from None
        _check_versions(client)
        try:
            yield Cluster(client)
        except (dask.KilledWorker, CancelledError) as error:
            raise InlinkError(f"the cluster at {address} gave up on a task; see its workers' logs") from error


def _check_versions(client: Any) -> None:
    def installed() -> str:  # nested, so that it travels by value to a worker without inlink
        try:
            from crawler.base.version import __version__ as version
        except ImportError:
            return "no inlink"
        return f"inlink {version}"

    for worker, version in client.run(installed).items():
        if version != f"inlink {__version__}":
            raise InlinkError(
                f"the worker {worker} has {version}; install inlink {__version__} there, as here"
            )


class Cluster(Executor):
    """Each of Dask's threads hands its task to a process of inlink's own, which a bad file may bring down."""

    def __init__(self, client: Any) -> None:
        self._client, self._executor = client, client.get_executor(pure=False)

    def submit(self, work: Callable[..., Result], /, *arguments: Any, **options: Any) -> Future[Result]:
        future: Future[Result] = self._executor.submit(_supervised, partial(work, *arguments, **options))
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        self._executor.shutdown(wait=False)  # which cancels what is left

    def check_storage(self, scratch: Path, locations: list[str]) -> None:
        """Every worker must find the sources, and the build's own folder, under the same paths."""
        for worker, missing in self._client.run(_out_of_reach, [str(scratch), *locations]).items():
            if missing:
                raise InlinkError(
                    f"the worker {worker} cannot use {missing[0]}; "
                    "put the source and the index on shared storage"
                )


def _supervised(work: Callable[[], Result]) -> Result:
    return _supervisor().run(work)


@cache
def _supervisor() -> Supervisor:
    return Supervisor()


def _out_of_reach(paths: list[str]) -> list[str]:
    return [path for path in paths if not os.access(path, os.W_OK if path == paths[0] else os.R_OK)]
