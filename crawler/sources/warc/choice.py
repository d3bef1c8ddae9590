"""Chooses one capture for each URL. This runs on the driver, so it sees nothing but numbers."""

import numpy as np

from crawler.base.arrayfile import ArrayFile
from crawler.base.arrays import Array, changes, find, offsets
from crawler.sources.warc.listing import Flaw, Listing, Worth

_NAMES = ("record_id", "payload", "url_and_date", "named_url")  # the surest first
LOST = -1  # in place of the file of an original that is in none


def choose_captures(listings: list[Listing]) -> dict[str, Array]:
    """Columns with a row for each URL, in the order in which the bodies lie in the files.

    "file" and "row" find the capture in its listing, and "own_offset" in its file. "body_file" and "offset"
    find the record with its body, which for a revisit is its original.
    """

    def column(name: str) -> Array:  # copied, since there may be more files than can be open at once
        return np.concatenate([ArrayFile(listing.table)[name].copy() for listing in listings])

    starts = offsets([len(ArrayFile(listing.table)["url"]) for listing in listings])
    url, date, worth, flaw = column("url"), column("date"), column("worth"), column("flaw")
    body = np.arange(len(url))
    originals = np.flatnonzero(column("has_body"))
    originals = originals[np.argsort(date[originals], kind="stable")[::-1]]  # the newest first
    for name in _NAMES:
        if len(revisits := np.flatnonzero(worth == Worth.REVISIT)):
            names = column(name)
            ordered = originals[np.argsort(names[originals], kind="stable")]
            places = find(names[ordered], names[revisits])
            known = (places >= 0) & (names[revisits] != 0)
            body[revisits[known]] = ordered[places[known]]
            worth = worth[body]

    best_first = np.lexsort((date, worth, flaw == Flaw.NONE, url))[::-1]  # of equals, the later in the files
    chosen = best_first[changes(url[best_first])]
    chosen = chosen[np.argsort(body[chosen], kind="stable")]
    body = body[chosen]
    file, body_file = (starts.searchsorted(rows, "right") - 1 for rows in (chosen, body))
    checksum, offset = column("checksum") + flaw, column("offset")
    return {
        "file": file,
        "row": chosen - starts[file],
        "body_file": np.where(worth[chosen] == Worth.REVISIT, LOST, body_file),
        "offset": offset[body],
        "own_offset": offset[chosen],
        "flaw": flaw[chosen],
        "size": column("size")[body].astype(np.int64),
        "checksum": checksum[chosen] ^ np.where(body == chosen, np.uint64(0), checksum[body]),
    }
