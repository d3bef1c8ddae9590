"""Phrases that many messages share."""

from collections.abc import Sequence


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def and_more(shown: int, count: int) -> str:
    """What ends a list that shows only some of its items; nothing if it shows them all."""
    return f"and {count - shown:,} more" if count > shown else ""


def some_of(names: Sequence[str], most: int, count: int | None = None) -> str:
    """The first few names, as in "a, b and 7 more". `count` is for when `names` are not all there are."""
    shown = names[:most]
    return f"{', '.join(shown)} {and_more(len(shown), len(names) if count is None else count)}".strip()


def duration(seconds: float) -> str:
    """In the largest unit of which there are at least two."""
    for unit, length in ("day", 86400), ("hour", 3600), ("minute", 60):
        if seconds >= 2 * length:
            return counted(round(seconds / length), unit)
    return f"{seconds:.3g} s"
