"""Pairs the replies in a WARC file with their requests, since only the reply to a GET is the page."""

from array import array

import numpy as np
from fastwarc.warc import WarcRecord

from crawler.base.arrays import Array, digest
from crawler.sources.warc.archive import field


class Requests:
    """Either of a pair may come first, and either may name the other. If not, the request is first."""

    def __init__(self) -> None:
        self._other_methods = array("Q")  # the names of the exchanges that were no GET
        self._replies = array("Q")  # for each reply, its own name and its request's
        self._unpaired = ""  # the URL of the last record, if that was a request that names no reply

    def add_request(self, record: WarcRecord) -> None:
        method = record.reader.readline().partition(b" ")[0]
        self._unpaired = ""
        if method.isalpha() and method.upper() != b"GET":
            replies = [name.strip("<> ") for name in record.headers.get_multiple("WARC-Concurrent-To")]
            self._other_methods.extend(
                digest(name) for name in [field(record, "WARC-Record-ID"), *replies] if name
            )
            self._unpaired = "" if replies else field(record, "WARC-Target-URI")

    def add_reply(self, record: WarcRecord) -> None:
        request = field(record, "WARC-Concurrent-To")
        if self._unpaired and not request and self._unpaired == field(record, "WARC-Target-URI"):
            request = f"reply {len(self._replies)}"
            self._other_methods.append(digest(request))
        self._unpaired = ""
        self._replies.extend((digest(field(record, "WARC-Record-ID")), digest(request)))

    def replies_to_other_methods(self) -> Array:
        """For each reply so far, whether it answers a POST, an OPTIONS or the like."""
        names = np.array(self._replies, np.uint64).reshape(-1, 2)
        return np.asarray(np.isin(names, np.array(self._other_methods, np.uint64)).any(axis=1))
