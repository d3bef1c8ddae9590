"""One page of a long list."""

from typing import NamedTuple, Self


class Paging(NamedTuple):
    number: int  # from 1
    last: int
    start: int
    stop: int

    @classmethod
    def of(cls, wanted: int, count: int, size: int) -> Self:
        """The page that is nearest to the wanted one, in a list of `count` items."""
        last = max(-(-count // size), 1)
        number = min(max(wanted, 1), last)
        return cls(number, last, (number - 1) * size, min(number * size, count))
