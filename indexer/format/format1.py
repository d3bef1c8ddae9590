"""Reads an index of format 1, for its upgrade. The names of that format stand here, and nowhere else.

What format 1 did not store keeps the default of `Record`, until a refresh reads the page again.
"""

import json
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import zstandard

from crawler import urls
from crawler.base.arrayfile import ArrayFile
from crawler.base.arrays import offsets
from crawler.base.workers import Workers
from crawler.sources.locations import default_names, is_url
from crawler.store.reading import Reading
from crawler.store.records import Kind, Link, Record, Skip
from crawler.store.shards import Shard, write_shard

_KINDS = (Kind.PAGE, Kind.DOCUMENT, Kind.UNREAD, Kind.FILE, Kind.REDIRECT, Kind.NOINDEX, Kind.SKIPPED)
_STRINGS = ("id", "host", "title", "language", "pointer", "reason", "location", "follow")
_FRONT_PAGES = "index.html index.htm index.php INDEX.HTML INDEX.HTM default.htm default.html".split()


def modern_manifest(old: dict[str, Any]) -> dict[str, Any]:
    """The content of a manifest in today's shape. It still names format 1, as its files are."""
    named = {source["location"]: source["prefix"][:-1] for source in old["sources"] if source["prefix"]}
    unnamed = [source["location"] for source in old["sources"] if not source["prefix"]]
    named.update(zip(unnamed, default_names(unnamed, named.values()), strict=True))
    sources = [_modern_source(each, named[each["location"]], old["settings"]) for each in old["sources"]]
    return old | {"sources": sources, "settings": {"teleport": old["settings"]["teleport"]}}


def _modern_source(source: dict[str, str], name: str, settings: dict[str, Any]) -> dict[str, Any]:
    if source["address"]:
        kind, originals, own = "folder", "files", ["base_url"]
    elif is_url(source["location"]):
        kind, originals, own = "site", "web", ["max_pages", "max_depth", "delay"]
    else:
        kind, originals, own = "warc", "text", []
    options = {
        key.replace("_", "-"): settings[key] for key in ["include", "exclude", "language", "trust", *own]
    }
    if options["language"] == "en":  # then the default, and so most likely nobody's choice
        options["language"] = None
    more = {"kind": kind, "name": name, "originals": originals, "ids-are-paths": kind == "folder"}
    return source | more | {"options": options}


class _Conversion(NamedTuple):
    shard: Path
    rows: list[int]
    prefix: str
    output: Path


def stored_readings(path: Path, prefixes: list[str], workers: Workers, output: Path) -> list[Reading]:
    """The readings in the catalog at `path`, with their records in new shards in `output`."""
    catalog = ArrayFile(path)
    names, shard, source, row = catalog.strings("shards"), catalog["shard"], catalog["source"], catalog["row"]
    owners, tasks = [], []
    for number, name in enumerate(names):
        here = np.flatnonzero(shard == number)
        for owner in np.unique(source[here]).tolist():
            rows = sorted(row[here[source[here] == owner]].tolist())
            owners.append(owner)
            tasks.append(_Conversion(path.with_name(name), rows, prefixes[owner], output))
    readings = [
        Reading(
            skips=[Skip(page_id.removeprefix(prefix), reason) for page_id, reason in report["skips"]],
            entries=report["entries"],
            scopes=report["scopes"],
            unseen=report["unseen"],
        )
        for report, prefix in zip(json.loads(catalog.strings("reports")[0]), prefixes, strict=True)
    ]
    for owner, converted in zip(owners, workers.map("upgrading", _convert, tasks), strict=True):
        readings[owner].records.update((record.id, record) for record in Shard(converted).records())
    for reading in readings:
        reading.entries += [name for name in _FRONT_PAGES if name in reading.records]
    return readings


def _convert(task: _Conversion) -> Path:
    return write_shard(task.output, _records(ArrayFile(task.shard), task.rows, task.prefix))


def _records(shard: ArrayFile, rows: list[int], prefix: str) -> Iterator[Record]:
    strings = {name: shard.strings(name) for name in (*_STRINGS, "targets", "labels")}
    texts = [_texts(shard, name) for name in ("text", "fragments")]
    link_columns = [shard[name] for name in ("link_target", "link_label", "link_flags")]
    link_starts, key_starts = offsets(shard["link_counts"]), offsets(shard["key_counts"])
    for row in rows:
        page_id = strings["id"][row].removeprefix(prefix)
        text, fragments = (column[row] for column in texts)
        if text and prefix:  # its first line had the words of the prefix
            text = text[0] + urls.address_words(page_id) + text[text.index("\n") :]
        links = zip(
            *(column[link_starts[row] : link_starts[row + 1]].tolist() for column in link_columns),
            strict=True,
        )
        yield Record(
            page_id,
            _KINDS[shard["kind"][row]],
            [],
            host=strings["host"][row],
            title=strings["title"][row],
            text=text,
            fragments=fragments,
            language=strings["language"][row],
            links=[
                Link(strings["targets"][to], strings["labels"][label], flags) for to, label, flags in links
            ],
            pointer=strings["pointer"][row],
            reason=strings["reason"][row],
            location=strings["location"][row],
            checksum=int(shard["checksum"][row]),
            follow=strings["follow"][row],
            extractor=1,
            key_digests=shard["keys"][key_starts[row] : key_starts[row + 1]].tolist(),
        )


def _texts(shard: ArrayFile, name: str) -> list[str]:
    """Each row's part of a text that is stored as one Zstandard frame after another."""
    frames = zstandard.ZstdDecompressor().stream_reader(shard[name].tobytes(), read_across_frames=True)
    text = frames.readall().decode()
    return [text[start:stop] for start, stop in pairwise(shard[f"{name}.records"].tolist())]
