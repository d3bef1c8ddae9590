"""Each page's language: the one that it declares, or is told to have, or is written in."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from crawler.base.workers import Workers
from crawler.site.site import Site
from crawler.store.shards import Shard

ENGLISH = "en"  # also that of a site in which no page tells

_SAMPLE = 3000  # characters from the middle of a page, away from its menus
_LEAST_SHARE = 15  # per cent of a page, for a language beside English
# A short text must look very much like its language, by CLD2's score.
_SHORT, _LEAST_SCORE = 200, 450
_RARE = 50  # and is not believed if fewer than one in so many of the pages around it agree
_CODES = {"iw": "he", "jw": "jv", "zh-Hant": "zh"}  # where CLD2's differ from today's


class _Detected(NamedTuple):
    main: str  # empty if there is too little to tell
    minor: str  # another that fills a good part of an English page
    is_short: bool


class LanguageDetector:
    """Making one starts the workers. `told` has each source's language for the pages that declare none."""

    def __init__(self, site: Site, told: Sequence[str | None], workers: Workers) -> None:
        catalog, records, self._ids = site.catalog, site.records, site.ids
        declared = zip(catalog.strings("language", records), catalog.source[records].tolist(), strict=True)
        self._known = [sys.intern(tag or told[source] or "") for tag, source in declared]
        is_unknown, tasks = np.array([not language for language in self._known]), []
        self._pages: list[int] = []  # in the order of the tasks
        for shard, pages, rows in site.by_shard():
            if (wanted := is_unknown[pages]).any():
                tasks.append((shard.path, rows[wanted].tolist()))
                self._pages += pages[wanted].tolist()
        self._results = workers.map("telling languages", _detect_rows, tasks)

    def languages(self) -> list[str]:
        """A code for each page."""
        if not self._pages:
            return self._known
        detected = dict(zip(self._pages, chain.from_iterable(self._results), strict=True))
        return _settled(self._ids, list(self._known), detected)


def _settled(ids: list[str], languages: list[str], detected: dict[int, _Detected]) -> list[str]:
    """Fill in the detected languages. Where one is in doubt, the pages around it decide."""
    for page, found in detected.items():
        languages[page] = found.main
    around = _languages_by_folder(ids, languages)
    for page, found in detected.items():
        if found.main and not found.minor and not found.is_short:
            continue
        folders = [around[folder] for folder in _folders(ids[page]) if folder in around]
        if found.minor and found.minor in folders[0]:  # a translation that is under way
            languages[page] = found.minor
        elif not folders:
            languages[page] = ENGLISH
        elif not found.main or (found.is_short and folders[0][found.main] * _RARE < folders[0].total()):
            languages[page] = folders[0].most_common(1)[0][0]
    return languages


def _languages_by_folder(ids: list[str], languages: list[str]) -> dict[str, Counter[str]]:
    """How many of the pages in or below each folder are known to be in each language."""
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    within = Counter(zip((page_id[: page_id.rfind("/") + 1] for page_id in ids), languages, strict=True))
    for (own, language), count in within.items():
        for folder in _folders(own) if language else ():
            counts[folder][language] += count
    return counts


def _folders(path: str) -> Iterator[str]:
    """Those that a path lies in, from the nearest to the top."""
    while path:
        path = path.rpartition("/")[0]
        yield path
    yield ""


def _detect_rows(task: tuple[Path, list[int]]) -> list[_Detected]:
    shard, rows = Shard(task[0]), task[1]
    starts = [max(shard.text_size(row) - _SAMPLE, 0) // 2 for row in rows]
    return [_detect(shard.text_of(row, at, at + _SAMPLE)) for row, at in zip(rows, starts, strict=True)]


def _detect(text: str) -> _Detected:
    import pycld2  # only a site that declares no language needs it

    # Names in code look like any language, and CLD2 refuses control characters.
    words = [
        word
        for word in text.split()
        if word.isalpha() or (word.rstrip(".,").isalpha() if word.isascii() else word.isprintable())
    ]
    _, size, found = pycld2.detect(" ".join(words), isPlainText=True)
    codes = [
        _CODES.get(code, code)
        for _, code, share, score in found
        if code != "un" and share >= _LEAST_SHARE and (size * share >= 100 * _SHORT or score >= _LEAST_SCORE)
    ]
    main, minor, *_ = [*codes, "", ""]
    return _Detected(main, minor if main == ENGLISH else "", size < _SHORT)
