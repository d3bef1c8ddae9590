"""Runs the build's stages on an existing Dask cluster whose workers share storage with this machine."""

import os
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from crawler.base.errors import InlinkError
from crawler.base.version import __version__

_PATIENCE = 10  # seconds to wait for the scheduler, and then for a worker


@contextmanager
def connect(address: str) -> Iterator[Executor]:
    try:
        import distributed
    except ImportError:
        raise InlinkError(
            '--scheduler needs Dask; install inlink with its extra, as in `pip install ".[dask]"`'
        ) from None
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
            yield client.get_executor(pure=False)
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


def check_storage(executor: Any, scratch: Path, locations: list[str]) -> None:
    """Every worker must find the sources, and the build's own folder, under the same paths."""
    paths = [str(scratch), *locations]
    for worker, missing in executor._client.run(_out_of_reach, paths).items():
        if missing:
            raise InlinkError(
                f"the worker {worker} cannot use {missing[0]}; put the source and the index on shared storage"
            )


def _out_of_reach(paths: list[str]) -> list[str]:
    return [path for path in paths if not os.access(path, os.W_OK if path == paths[0] else os.R_OK)]
