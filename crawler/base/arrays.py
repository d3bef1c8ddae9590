"""Small NumPy idioms that every stage shares."""

import ctypes
import sys
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import count
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

Array: TypeAlias = NDArray[Any]

_CACHED_VALUES = 2**10


def keep_freed_memory() -> None:
    """Let the allocator reuse the memory of temporary arrays instead of faulting in fresh pages for each.

    glibc keeps as much as twice the largest block that it has seen freed. Elsewhere this does nothing.
    """
    np.empty(31 * 2**20, np.uint8)


def return_freed_memory() -> None:
    """glibc holds on to freed memory wherever something that lives on was allocated after it."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def narrow(values: Array) -> Array:
    """Non-negative integers in the smallest type that holds them."""
    return values.astype(np.min_scalar_type(int(values.max(initial=0))), copy=False)


def offsets(sizes: Array | list[int]) -> Array:
    """Where each of these consecutive runs starts, and then where the last one ends."""
    bounds = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=bounds[1:])
    return bounds


def ranges(starts: Array, sizes: Array) -> Array:
    """The concatenation of `arange(start, start + size)` for each pair."""
    ends = sizes.cumsum(dtype=np.int64)
    spread: Array = (starts - ends + sizes).repeat(sizes)
    spread += np.arange(len(spread))
    return spread


def starts_run(values: Array) -> Array:
    """True at the first of each run of equal values."""
    first = np.empty(len(values), np.bool_)
    first[:1] = True
    np.not_equal(values[1:], values[:-1], out=first[1:])
    return first


def run_numbers(first: Array) -> Array:
    """Which run each entry is in, given the flags of `starts_run`."""
    numbers = first.astype(np.int64)  # adding up flags as they are takes twice as long
    numbers[:1] = 0
    return np.add.accumulate(numbers, out=numbers)


def distinct(values: Array) -> Array:
    """The sorted distinct values. Sorting beats the hash table of `np.unique` many times over."""
    ordered = np.sort(values)
    return ordered.compress(starts_run(ordered))


def stable_order(keys: Array) -> Array:
    """A stable argsort of non-negative keys, as one plain sort: NumPy vectorises only those."""
    shift = len(keys).bit_length()
    if int(keys.max(initial=0)).bit_length() + shift > 63:
        return keys.argsort(kind="stable")
    packed: Array = keys.astype(np.int64) << shift
    packed |= np.arange(len(keys))
    packed.sort()
    packed &= (1 << shift) - 1
    return packed


def renumbered(values: Array) -> tuple[Array, Array]:
    """The distinct non-negative values in order, and each entry's place among them."""
    order = stable_order(values)
    ordered = values.take(order)
    first = starts_run(ordered)
    places = np.empty_like(order)
    places[order] = run_numbers(first)
    return ordered.compress(first), places


def find(ordered: Array, wanted: Array) -> Array:
    """The first place of each wanted value in a sorted array, or -1."""
    if not len(ordered):
        return np.full(len(wanted), -1)
    if min(len(ordered), len(wanted)) < _CACHED_VALUES:
        places = ordered.searchsorted(wanted)
    else:  # in order, each search finds the cache as the last one left it
        order, places = wanted.argsort(), np.empty(len(wanted), np.intp)
        places[order] = ordered.searchsorted(wanted.take(order))
    return np.where(ordered.take(places, mode="clip") == wanted, places, -1)


def may_be_among(values: Array, some: Array) -> Array:
    """Flags for the digests that share their low bits with any of `some`. That rules most others out."""
    mask = (1 << min(len(some).bit_length() + 6, 26)) - 1
    possible = np.zeros(mask + 1, np.bool_)
    possible[some & mask] = True
    return np.asarray(possible[values & mask])


def containing(starts: Array, places: Array) -> Array:
    """For each place, the last of the sorted `starts` that is not after it."""
    # With any other type, NumPy would convert all of `starts` first.
    return starts.searchsorted(places.astype(starts.dtype, copy=False), "right") - 1


def best(scores: Array, count: int) -> Array:
    """The places of the highest scores, highest first. Of equal scores the earlier comes first."""
    if len(scores) <= 4 * count or not count:
        return (-scores).argsort(kind="stable")[:count]
    cut = len(scores) - count
    leaders: Array = (scores >= np.partition(scores, cut)[cut]).nonzero()[0]
    return leaders[(-scores[leaders]).argsort(kind="stable")[:count]]


def place_in(ordered: Sequence[str], wanted: str) -> int | None:
    place = bisect_left(ordered, wanted)
    return place if place < len(ordered) and ordered[place] == wanted else None


def batches(sizes: Array, target: int) -> list[tuple[int, int]]:
    """Cut a sequence into consecutive (start, stop) pieces whose sizes add up to about `target`."""
    starts = np.flatnonzero(starts_run(offsets(sizes)[:-1] // max(target, 1))).tolist()
    return list(zip(starts, [*starts[1:], len(sizes)], strict=False))


def even_batches(sizes: Array, least: int, most: int) -> list[tuple[int, int]]:
    """As `batches`, with a number of pieces that workers can share evenly: a power of two, or many.

    Smaller pieces take less memory, so they reach `most` only where there are many anyway.
    """
    total = int(sizes.sum())
    most = min(max(total // 32, most // 4), most)
    count = 1 if total < 2 * least else max(2, 1 << (total // most).bit_length())
    return batches(sizes, total // count + 1 if count <= 16 else most)


def digest(text: str) -> int:
    return xxh3_64_intdigest(text.encode())


def digests(texts: Iterable[str]) -> Array:
    return np.fromiter(map(xxh3_64_intdigest, map(str.encode, texts)), np.uint64)


class Numbering:
    """Numbers strings in the order in which they are first seen, without a loop in Python."""

    def __init__(self) -> None:
        self._numbers: defaultdict[str, int] = defaultdict(count().__next__)

    def __call__(self, strings: Collection[str]) -> Array:
        return np.fromiter(map(self._numbers.__getitem__, strings), np.int32, len(strings))

    def __len__(self) -> int:
        return len(self._numbers)

    @property
    def strings(self) -> list[str]:
        return list(self._numbers)

    def in_order(self) -> tuple[list[str], Array]:
        """The strings sorted, and for each number its place among them."""
        ordered = sorted(self._numbers)
        places = np.empty(len(ordered), np.int32)
        places[self(ordered)] = np.arange(len(ordered))
        return ordered, places
