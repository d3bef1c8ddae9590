"""Puts the application on a port, and keeps it there until interrupted."""

import asyncio
import errno
import ipaddress
import signal
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from aiohttp import web

from crawler.base.errors import InlinkError
from crawler.base.wording import counted
from search.web.app import make_app
from search.web.settings import Settings
from search.web.snapshots import NEWEST

_LONGEST_LINE = 2**15  # of a request: room for the longest query, with every character escaped
_SECONDS_TO_FINISH = 1  # for the requests under way when the server is stopped


async def serve(index: Path, host: str, port: int, settings: Settings, tell: Callable[[str], None]) -> None:
    if not host:  # which asyncio would take for every address
        raise InlinkError("--host is empty; give an address, or leave it out for 127.0.0.1")
    stopped = _when_signalled()
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, port)
    except (OSError, UnicodeError):
        raise InlinkError(f"--host {host} is not a known name; give an address of this machine") from None
    private = all(ipaddress.ip_address(address[0]).is_loopback for *_, address in found)
    hosts = [host, *(settings.hosts or ())] if private or settings.hosts else None
    app = make_app(index, replace(settings, hosts=hosts))
    runner = web.AppRunner(
        app,
        access_log=None,
        max_line_size=_LONGEST_LINE,
        max_field_size=_LONGEST_LINE,
        shutdown_timeout=_SECONDS_TO_FINISH,
    )
    await runner.setup()
    try:
        await _listen(runner, host, port)
        address = (
            f"http://{f'[{host}]' if ':' in host else host}:{runner.addresses[0][1]}{settings.base_path}/"
        )
        tell(f"Serving {counted(app[NEWEST].snapshot().index.size, 'page')} at {address} (Ctrl-C stops)")
        if not private:
            tell("There is no login: whoever can reach this address can read every indexed page.")
        await stopped.wait()
    finally:
        await runner.cleanup()


def _when_signalled() -> asyncio.Event:
    """Set at the first Ctrl-C or SIGTERM. A second one ends the process at once."""
    stopped, loop = asyncio.Event(), asyncio.get_running_loop()

    def stop(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        loop.call_soon_threadsafe(stopped.set)

    for number in signal.SIGINT, signal.SIGTERM:
        # Only with this does a signal wake a loop that is just going to sleep. On Windows it always does.
        with suppress(NotImplementedError):
            loop.add_signal_handler(number, stopped.set)
        signal.signal(number, stop)
    return stopped


async def _listen(runner: web.AppRunner, host: str, port: int) -> None:
    try:
        await web.TCPSite(runner, host, port).start()
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            message = f"port {port} is in use; choose another with --port N, or --port 0 for any free one"
        elif error.errno == errno.EACCES:
            message = f"port {port} needs special rights; choose one above 1023 with --port N"
        else:
            message = f"cannot listen on {host}; give --host an address of this machine"
        raise InlinkError(message) from None
