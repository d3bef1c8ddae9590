"""Every line of every page as a few numbers, so that lines can be compared across the whole site."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from crawler.base.arrays import Array, batches, containing, narrow, offsets, ranges, return_freed_memory
from crawler.base.workers import Workers
from crawler.site.site import Site
from crawler.store.layout import LINK_LINE, NO_TEXT, SECTION, UNSEEN_LINE
from crawler.store.shards import Shard

_OPENING = 40  # letters: an excerpt that is cut short still has these
_BLANK = bytes(byte for byte in range(ord(" ") + 1) if byte != ord("\n"))
_CHARACTERS_AT_ONCE = 2**20
_MIXERS = np.full(_OPENING // 8, 0x9E3779B97F4A7C15, np.uint64).cumprod()


class Role(IntEnum):
    ADDRESS = 0
    HEADING = 1  # or the title
    PROSE = 2
    LINK = 3
    UNSEEN = 4
    TEMPLATE = 5
    REPEAT = 6  # what a listing has from other pages


class Fingerprints(NamedTuple):
    role: Array
    length: Array  # in characters, with its marks and its line end
    opening: Array  # a digest of how it starts
    whole: Array  # and one of all of it


def fingerprints(text: str) -> Fingerprints:
    """Those of each line of a text, or of several end to end."""
    if text.isascii():
        data = np.frombuffer(text.encode(), np.uint8)
    else:
        points = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
        data = points.astype(np.uint8) | (points > 127) * np.uint8(
            128
        )  # the low bits tell letters apart well enough
    ends = (data == ord("\n")).nonzero()[0]
    starts = np.append(0, ends + 1)[:-1]
    first = data.take(starts)
    role = np.full(len(starts), Role.PROSE, np.uint8)
    role[first == ord(LINK_LINE)] = Role.LINK
    role[first == ord(UNSEEN_LINE)] = Role.UNSEEN
    role[1:][first[:-1] == ord(SECTION)] = Role.HEADING
    role[first == ord(SECTION)] = Role.ADDRESS

    # Marks and white space do not count: a quotation may be wrapped or indented anew.
    letters = np.frombuffer(data.tobytes().translate(None, _BLANK) + bytes(_OPENING), np.uint8)
    stops = (letters == ord("\n")).nonzero()[0]
    firsts = np.append(0, stops + 1)[:-1]
    sizes = stops - firsts
    openings = sliding_window_view(letters, _OPENING)[firsts]
    openings *= np.arange(_OPENING, dtype=np.uint8) < np.minimum(sizes, _OPENING).astype(np.uint8)[:, None]
    opening = _mixed(_mixed(openings.view("<u8")) @ _MIXERS)
    sums = np.add.reduceat(letters, firsts, dtype=np.uint32).astype(np.uint64)
    whole = _mixed(opening + (sums << np.uint64(20)) + sizes.astype(np.uint64))
    lengths = (ends - starts + 1).astype(np.int32)
    return Fingerprints(role, lengths, opening.astype(np.uint32), whole.astype(np.uint32))


def _mixed(values: Array) -> Array:
    product: Array = (values ^ values >> np.uint64(29)) * _MIXERS[0]
    product ^= product >> np.uint64(32)
    return product


@dataclass
class Lines:
    """In the order of the pages. Roles change as the site's template and its listings are found."""

    page_lines: Array  # where each page's lines start, and then where the last one's end
    role: Array
    length: Array
    opening: Array
    whole: Array

    @cached_property
    def page(self) -> Array:
        return np.arange(len(self.page_lines) - 1, dtype=np.int32).repeat(np.diff(self.page_lines))

    @cached_property
    def _starts(self) -> Array:
        return narrow(offsets(self.length))

    def of_pages(self, pages: Array) -> Array:
        return ranges(self.page_lines[pages], self.page_lines[pages + 1] - self.page_lines[pages])

    def at(self, pages: Array, places: Array) -> Array:
        """The line that has each of these character offsets in its page."""
        return containing(self._starts, self._starts[self.page_lines[:-1]][pages] + places)

    def offsets_of(self, lines: Array) -> Array:
        """The character at which each of these lines starts in its page."""
        return np.asarray(self._starts[lines] - self._starts[self.page_lines[self.page[lines]]])

    def per_page(self, values: Array) -> Array:
        """Sums of 32 bits. For wider ones NumPy would first make a wide copy of all the values."""
        return np.add.reduceat(values, self.page_lines[:-1], dtype=np.int32).astype(np.int64)


class LineReader:
    """Making one starts the workers."""

    def __init__(self, site: Site, workers: Workers) -> None:
        shards = list(site.by_shard())
        self._pages = np.concatenate([pages for _, pages, _ in shards])
        self._results = workers.map(
            "comparing", _read_shard, [(shard.path, rows) for shard, _, rows in shards]
        )

    def lines(self) -> Lines:
        counts, *columns = map(np.concatenate, zip(*self._results, strict=True))
        return_freed_memory()
        by_page = self._pages.argsort()
        lines = ranges(offsets(counts)[by_page], counts[by_page])
        return Lines(offsets(counts[by_page]), *(column.take(lines) for column in columns))


def _read_shard(task: tuple[Path, Array]) -> tuple[Array, ...]:
    shard, rows = Shard(task[0]), task[1].tolist()
    pieces = []
    for start, stop in batches(np.array(list(map(shard.text_size, rows))), _CHARACTERS_AT_ONCE):
        texts = [shard.text_of(row) or NO_TEXT for row in rows[start:stop]]
        lines = fingerprints("".join(texts))
        counts = np.diff(offsets(lines.length).searchsorted(offsets(list(map(len, texts)))))
        pieces.append((counts, *lines))
    return tuple(map(np.concatenate, zip(*pieces, strict=True)))
