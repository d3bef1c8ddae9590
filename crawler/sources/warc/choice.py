"""Chooses one capture for each URL. This runs on the driver, so it sees nothing but numbers."""

import numpy as np

from crawler.base.arrayfile import ArrayFile
from crawler.base.arrays import Array, find, offsets, starts_run
from crawler.sources.warc.listing import Flaw, Listing, Worth

_NAMES = ("record_id", "payload", "url_and_date", "named_url")  # the surest first
NOWHERE = -1  # in place of the file of a record that is in none
_RENDERED_WITHIN = 3600 * 10**6  # microseconds: an older rendering belongs to an earlier crawl


def choose_captures(listings: list[Listing]) -> dict[str, Array]:
    """Columns with a row for each URL, in the order in which the bodies lie in the files.

    "row" finds the capture in its listing. Each of "own", "body", "title" and "text" is a record, found by
    its "_file" and "_offset": the capture, its body (for a revisit, its original), and what a browser showed.
    """
    tables = [ArrayFile(listing.table) for listing in listings]

    def column(name: str) -> Array:
        return np.concatenate([table[name] for table in tables])

    starts = offsets([len(table["url"]) for table in tables])
    url, date, worth, flaw = column("url"), column("date"), column("worth"), column("flaw")
    body = np.arange(len(url))
    originals = np.flatnonzero(column("has_body"))
    for name in _NAMES:
        if len(revisits := np.flatnonzero(worth == Worth.REVISIT)):
            names = column(name)
            found = _newest(originals, names, date, names[revisits])
            known = (found != NOWHERE) & (names[revisits] != 0)
            body[revisits[known]] = found[known]
            worth = worth[body]

    best_first = np.lexsort((date, worth, flaw == Flaw.NONE, url))[::-1]  # of equals, the later in the files
    best_first = best_first[flaw[best_first] < Flaw.TITLE]
    own = best_first[starts_run(url[best_first])]
    own = own[np.argsort(body[own], kind="stable")]
    records = {"own": own, "body": np.where(worth[own] == Worth.REVISIT, NOWHERE, body[own])}
    for part, kind in ("title", Flaw.TITLE), ("text", Flaw.TEXT):
        found = _newest(np.flatnonzero(flaw == kind), url, date, url[own])
        is_stale = (date[found] > 0) & (date[found] + _RENDERED_WITHIN < date[own])
        records[part] = np.where(is_stale, NOWHERE, found)

    offset, checksum = column("offset"), column("checksum")
    chosen = {"flaw": flaw[own], "size": column("size")[body[own]].astype(np.int64), "checksum": flaw[own]}
    for part, rows in records.items():
        chosen[f"{part}_file"] = starts.searchsorted(rows, "right") - 1  # which leaves NOWHERE as it is
        chosen[f"{part}_offset"] = offset[rows]
        chosen["checksum"] = chosen["checksum"] * np.uint64(3) + checksum[rows] * (rows != NOWHERE)
    return chosen | {"row": own - starts[chosen["own_file"]]}


def _newest(rows: Array, names: Array, date: Array, wanted: Array) -> Array:
    """For each wanted name, the newest of these rows that has it, or `NOWHERE`."""
    rows = rows[np.argsort(date[rows], kind="stable")[::-1]]
    rows = rows[np.argsort(names[rows], kind="stable")]
    return np.append(rows, NOWHERE)[find(names[rows], wanted)]
