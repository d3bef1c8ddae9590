"""Seeded sources of several shapes, at any size."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pyromark

from benchmarks.generate import random_words
from benchmarks.zim import write_zim

_SYMBOLS = "->", ":=", "<<", "&&", "??", "=>", "::", "+="


def _notes(count: int) -> Iterator[tuple[str, str, str]]:
    """Each page's path, title and Markdown. Half are dated posts, and half a manual in two versions."""

    def path(page: int) -> str:
        day = f"{2010 + page % 15}/{1 + page % 11:02}/{1 + page % 28:02}"
        return f"posts/{day}/{page}" if page % 4 < 2 else f"{page % 4 - 1}.0/{page // 4}"

    for page in range(count):
        chance = np.random.default_rng(page - (page % 4 == 3))
        title, heading, first, second, name, code = (random_words(chance, n) for n in (4, 2, 70, 70, 2, 3))
        targets = [*chance.integers(count, size=3), (page + 1) % count]
        links = ", ".join(f"[{name}](/{path(target)}.html)" for target in targets)
        code = code.replace(" ", f" {chance.choice(_SYMBOLS)} ")
        text = f"# {title}\n\n{first}.\n\n## {heading}\n\n{second} {links}, {page}.\n\n    {code}\n"
        yield path(page) if page else "index", title, text


def _write(folder: Path, files: Iterable[tuple[str, str]]) -> None:
    for name, text in files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def as_markdown(folder: Path, count: int) -> None:
    _write(folder, ((f"{path}.md", text) for path, _, text in _notes(count)))


def as_html(folder: Path, count: int) -> None:
    start = "<!DOCTYPE html><html lang=en><title>{}</title>".format
    _write(
        folder, ((f"{path}.html", start(title) + pyromark.html(text)) for path, title, text in _notes(count))
    )


def as_zim(file: Path, count: int) -> None:
    as_html(pages := file.with_suffix(".pages"), count)
    write_zim(pages, file, with_search=False)


def one_long_page(folder: Path, count: int) -> None:
    """With ten sections for each of `count`."""
    parts = (
        f'<h2 id=s{n}>Part {n}</h2><p>About w{n % 997}, see <a href="b.html#s{n}">item {n}</a>.'
        for n in range(10 * count)
    )
    _write(folder, [("a.html", "".join(parts)), ("b.html", "<title>Other</title>")])
