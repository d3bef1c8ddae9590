"""Takes the WARC files out of a WACZ file, the ZIP in which a browser-based crawler delivers them."""

import json
import os
import re
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import IO, NamedTuple

from crawler import urls
from crawler.base.errors import InlinkError
from crawler.base.limits import MAX_PAGE_BYTES
from crawler.base.mapping import mapped
from crawler.sources.responses import PIECE_BYTES
from crawler.sources.warc.rendered import rendering_records

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError)  # the last for encryption
_WARC = re.compile(r".*\.warc(?:\.gz)?", re.IGNORECASE)
_LIST_OF_PAGES = re.compile(r"(?:.*/)?pages/[^/]*\.jsonl")
# The header before each file in a ZIP: the lengths of its name and of its extra fields, and its name.
_MEMBER = re.compile(
    rb"PK\x03\x04.{22}(.{4})(?=((?:archive|indexes|pages)/[ -~]{1,200}|datapackage))", re.DOTALL
)


class Contents(NamedTuple):
    warcs: list[Path]
    seed: str = ""  # the page that the crawl started from
    damaged: bool = False


def unpack(folder: Path, wacz: Path) -> Contents:
    """Copy its WARC files into the folder. Each list of pages becomes a WARC file too."""
    try:
        package = zipfile.ZipFile(wacz)
    except _DAMAGE:
        contents = Contents(_salvaged(folder, wacz), damaged=True)
    else:
        with package:
            contents = _unzipped(folder, package)
    if not contents.warcs:
        raise InlinkError(f"{wacz} has no WARC file in it, so it is damaged or no WACZ file; get it again")
    return contents


def _unzipped(folder: Path, package: zipfile.ZipFile) -> Contents:
    names = sorted(package.namelist())
    lists = sorted(filter(_LIST_OF_PAGES.fullmatch, names), key=lambda name: Path(name).name != "pages.jsonl")
    warcs, seed, damaged = [], "", False
    for name in [*filter(_WARC.fullmatch, names), *lists]:
        warcs.append(_new_file(folder))
        try:
            with warcs[-1].open("wb") as copy, package.open(name) as member:
                if name in lists:
                    for page in _pages(member):
                        seed = seed or page["url"]
                        copy.write(rendering_records(page))
                else:
                    copy.writelines(iter(partial(member.read, PIECE_BYTES), b""))
        except _DAMAGE:
            damaged = True
    return Contents(warcs, seed, damaged)


def _pages(listing: IO[bytes]) -> Iterator[dict[str, str]]:
    """The entries of a list of pages: each a `url`, and perhaps its `ts`, `title` and `text`."""
    while line := listing.readline(MAX_PAGE_BYTES):
        with suppress(ValueError, AttributeError, RecursionError):
            page = {name: value for name, value in json.loads(line).items() if isinstance(value, str)}
            if url := urls.normalise(page.get("url", "")):
                yield page | {"url": url}


def _salvaged(folder: Path, wacz: Path) -> list[Path]:
    """A ZIP that is cut short has lost its table of contents, but WARC files are stored in it as they are."""
    data = mapped(wacz) if wacz.stat().st_size else memoryview(b"")
    warcs = []
    for member, following in pairwise([*_MEMBER.finditer(data), None]):
        if member and b".warc" in member[2]:
            start = member.end() + sum(struct.unpack("<HH", member[1]))
            warcs.append(_new_file(folder))
            warcs[-1].write_bytes(data[start : following.start() if following else None])
    return warcs


def _new_file(folder: Path) -> Path:
    return folder / f"{os.urandom(8).hex()}.warc"
