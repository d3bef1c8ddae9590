"""A seeded imitation of a large crawl, written as WARC files.

    python -m benchmarks.generate FOLDER PAGES

Words follow Zipf's law, about 300 to a page. In-links follow a power law, and their text comes from the
target's title. There is a host for every 1,000 pages.
"""

import gzip
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path

import numpy as np

VOCABULARY = 500_000
PAGES_PER_FILE = 5_000
PAGES_PER_HOST = 1_000
LINKS = 10  # on each page
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


@cache
def _words() -> np.ndarray:
    def spell(rank: int) -> str:
        return (spell(rank // len(_SYLLABLES) - 1) if rank >= len(_SYLLABLES) else "") + _SYLLABLES[
            rank % len(_SYLLABLES)
        ]

    return np.array(list(map(spell, range(VOCABULARY))), object)


def _zipf(uniform: np.ndarray, size: int) -> np.ndarray:
    """Ranks from 0 whose frequency falls as 1 / (rank + 1)."""
    return (np.exp(uniform * np.log(2 * size + 1)) / 2 - 0.5).astype(np.int64)


def random_words(chance: np.random.Generator, count: int) -> str:
    return " ".join(_words()[_zipf(chance.random(count), VOCABULARY)])


@cache
def _titles(pages: int, seed: int) -> np.ndarray:
    return _zipf(np.random.default_rng([seed, 0]).random((pages, 6)), VOCABULARY).astype(np.int32)


def _url(page: int) -> str:
    return f"https://host{page // PAGES_PER_HOST}.example/{page}.html"


def _html(page: int, pages: int, seed: int, chance: np.random.Generator) -> str:
    words, titles = _words(), _titles(pages, seed)
    title = titles[page, : chance.integers(3, 7)]
    body = _zipf(chance.random(int(np.clip(chance.lognormal(5.5, 0.5), 30, 3000))), VOCABULARY)
    body[chance.integers(len(body), size=len(body) // 40)] = chance.choice(
        title, len(body) // 40
    )  # its subject recurs
    # Links go to this host, to popular pages anywhere, and to the next page, so that all are reached.
    first = page - page % PAGES_PER_HOST
    near = first + _zipf(chance.random(LINKS // 2), min(PAGES_PER_HOST, pages - first))
    far = _zipf(chance.random(LINKS // 2 - 1), pages) * 7919 % pages
    targets = [*near.tolist(), *far.tolist(), (page + 1) % pages]
    parts = [f"<!DOCTYPE html><html lang=en><title>{' '.join(words[title])}</title>"]
    for number, (target, paragraph) in enumerate(
        zip(targets, np.array_split(words[body], LINKS), strict=True)
    ):
        if number % 4 == 1:
            parts.append(f"<h2 id=s{number}>{' '.join(paragraph[:3])}</h2>")
        text = " ".join(words[titles[target, : chance.integers(1, 4)]])
        parts.append(f'<p>{" ".join(paragraph)} <a href="{_url(target)}">{text}</a>.</p>')
    return "\n".join(parts)


def _write_file(folder: Path, pages: int, seed: int, first: int) -> None:
    chance = np.random.default_rng([seed, 1, first])
    with open(folder / f"{first:09}.warc.gz", "wb") as file:
        for page in range(first, min(first + PAGES_PER_FILE, pages)):
            reply = f"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n{_html(page, pages, seed, chance)}"
            header = (
                f"WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: {_url(page)}\r\n"
                f"WARC-Date: 2025-01-01T00:00:00Z\r\nWARC-Record-ID: <urn:page:{page}>\r\n"
                f"Content-Type: application/http; msgtype=response\r\nContent-Length: {len(reply)}\r\n\r\n"
            )
            file.write(gzip.compress(f"{header}{reply}\r\n\r\n".encode(), 1, mtime=0))


def generate(folder: Path, pages: int, seed: int = 0) -> None:
    folder.mkdir(parents=True)
    with ProcessPoolExecutor() as pool:
        list(pool.map(partial(_write_file, folder, pages, seed), range(0, pages, PAGES_PER_FILE)))


if __name__ == "__main__":
    generate(Path(sys.argv[1]), int(sys.argv[2]))
