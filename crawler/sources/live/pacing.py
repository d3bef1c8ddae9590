"""How hard a host is pressed, and when it is left alone."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from email.utils import mktime_tz, parsedate_tz

CONNECTIONS = 6  # as many as a browser opens
DEFAULT_DELAY = 0.1
LONGEST_WAIT = 300.0  # that Retry-After may ask for
FAILURES_IN_A_ROW = 20
FIRST_PENALTY, MAX_PENALTY = 0.1, 5.0
_BRISK_REPLY = 0.25  # a server that answers within this time is not straining


class Failure(Exception):
    """A request failed for a reason that may pass. The message is the reason under which it is counted."""


class Pacer:
    """Spaces the starts of requests. All times are in seconds."""

    def __init__(self, delay: float | None) -> None:
        self.delay = DEFAULT_DELAY if delay is None else delay
        self.stopped = ""  # why no more requests are made
        self._connections, self._next_in_line = asyncio.Semaphore(CONNECTIONS), asyncio.Lock()
        self._last_start = self._resume = float("-inf")
        self._latency = self._penalty = 0.0
        self._failures = 0

    @property
    def gap(self) -> float:
        # Half the latency apart, about two requests are open at once.
        return max(self.delay, self._penalty, (self._latency - _BRISK_REPLY) / 2)

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        async with self._connections:
            async with self._next_in_line:
                while not self.stopped and (wait := self._wait()) > 0:
                    await asyncio.sleep(min(wait, 1))  # replies may move the time meanwhile
                if self.stopped:
                    raise Failure(self.stopped)
                self._last_start = time.monotonic()
            yield

    def _wait(self) -> float:
        return max(self._last_start + self.gap, self._resume) - time.monotonic()

    def answered(self, latency: float) -> None:
        self._latency += (latency - self._latency) / 4
        self._penalty = self._penalty / 2 if self._penalty > FIRST_PENALTY else 0.0
        self._failures = 0

    def strained(self, retry_after: str = "") -> None:
        """The server said that it is overloaded, or did not answer."""
        self._penalty = min(max(2 * self._penalty, FIRST_PENALTY), MAX_PENALTY)
        wait = seconds_to_wait(retry_after)
        self._resume = max(self._resume, time.monotonic() + wait)
        if wait > LONGEST_WAIT:
            self.stopped = "the server asked for a long pause"

    def gave_up(self) -> None:
        """Every attempt at one URL found the server strained."""
        self._failures += 1
        if self._failures >= FAILURES_IN_A_ROW:
            self.stopped = "the server stopped answering"


def seconds_to_wait(retry_after: str) -> float:
    """Retry-After is a number of seconds, or a date."""
    try:
        date = parsedate_tz(retry_after)
        return max(0.0, mktime_tz(date) - time.time() if date else float(retry_after))
    except (ValueError, OverflowError):
        return 0.0
