"""Lists the captures in one WARC file, without parsing any page."""

import os
from array import array
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import IntEnum
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from fastwarc.warc import WarcRecord, WarcRecordType
from xxhash import xxh3_64

from crawler import urls
from crawler.base.arrayfile import string_table, write_arrays
from crawler.base.arrays import digest
from crawler.base.budget import spent_on
from crawler.base.errors import Refused
from crawler.sources.responses import Response, glob_path
from crawler.sources.source import CrawlOptions
from crawler.sources.warc.archive import Archive, NeedsCopy, field, pieces_of, response_of
from crawler.sources.warc.rendered import RENDERING
from crawler.sources.warc.requests import Requests
from crawler.store.records import GONE

_CAPTURES = (
    WarcRecordType.response,
    WarcRecordType.resource,
    WarcRecordType.revisit,
    WarcRecordType.continuation,
)
_MAX_COST = 2**22  # of a body, in bytes: a larger one is seldom a page


class Worth(IntEnum):
    """A capture beats any of less worth, however much newer that is."""

    REVISIT = 0  # until its original is found
    FAILURE = 1
    PART = 2
    ANSWER = 3


class Flaw(IntEnum):
    """Why a capture is no page, whatever it holds."""

    NONE = 0
    NOT_GET = 1
    CONTINUATION = 2
    TITLE = 3  # it is the title that a browser showed for the URL
    TEXT = 4  # or the text


class Row(NamedTuple):
    """A capture, as 64-bit numbers. Text is reduced to its digest, and 0 stands for none."""

    url: int
    date: int
    worth: int
    flaw: int
    has_body: int
    size: int
    checksum: int  # of all that its record is made from
    # The names by which a revisit may call its original. Those of a revisit are the names that it calls.
    record_id: int
    payload: int
    url_and_date: int
    named_url: int


@dataclass(frozen=True)
class ListingTask:
    warc: Path
    options: CrawlOptions
    output: Path


class Listing(NamedTuple):
    table: Path  # a column for each field of `Row`, and "offset" and "urls"
    warc: Path  # in which the offsets lie
    damaged: bool
    first_page: str


def list_captures(task: ListingTask) -> Listing:
    archive = Archive(task.warc)
    try:
        with spent_on(str(task.warc), task.warc.stat().st_size):
            try:
                return _list(archive, task)
            except NeedsCopy:
                return _list(archive.copied(task.output), task)
    except Refused:  # it has brought a worker down, and counts as damaged throughout
        return _list(Archive(Path(os.devnull)), task)._replace(damaged=True)


def _list(archive: Archive, task: ListingTask) -> Listing:
    numbers, addresses, requests = array("Q"), [], Requests()
    is_html = bytearray()
    for offset, capture in archive.read(partial(_examine, task.options, requests)):
        if capture:
            response, row = capture
            numbers.extend((offset, *row))
            addresses.append(response.url)
            is_html.append(bool(row.has_body) and "html" in (response.header("content-type") or "html"))
    names = ("offset", *Row._fields)
    columns = dict(zip(names, np.array(numbers, np.uint64).reshape(-1, len(names)).T, strict=True))
    columns["flaw"][requests.replies_to_other_methods()] = Flaw.NOT_GET
    pages = np.flatnonzero(np.frombuffer(is_html, np.bool_) & (columns["flaw"] == Flaw.NONE))
    table = write_arrays(task.output, "captures", columns | string_table("urls", addresses))
    return Listing(table, archive.path, archive.damaged, addresses[pages[0]] if len(pages) else "")


def _examine(options: CrawlOptions, requests: Requests, record: WarcRecord) -> tuple[Response, Row] | None:
    header = partial(field, record)
    url, flaw = _target(record) if record.record_type in _CAPTURES else (None, Flaw.NONE)
    response = None
    if record.record_type == WarcRecordType.request:
        requests.add_request(record)
    elif url and url.startswith("http"):
        segment = f"{url}#segment={header('WARC-Segment-Number')}"
        response = Response(segment, 0, []) if flaw is Flaw.CONTINUATION else response_of(record, url)
    checksum = xxh3_64()
    for piece in pieces_of(record):
        checksum.update(piece)
    if not response:
        return None
    requests.add_reply(record)
    url, worth = response.url, _worth(record, response)
    terms = url, options.allows(glob_path(url)), response.status, response.headers, response.is_cut
    checksum.update(ascii(terms).encode())
    if worth is Worth.REVISIT:
        record_id, date = header("WARC-Refers-To"), _date(header("WARC-Refers-To-Date"))
        named_url = urls.normalise(header("WARC-Refers-To-Target-URI")) or ""
    else:
        record_id, date, named_url = header("WARC-Record-ID"), _date(header("WARC-Date")), url
    return response, Row(
        digest(url),
        _date(header("WARC-Date")),
        worth,
        flaw,
        response.ok and worth > Worth.FAILURE and not flaw,
        min(record.content_length, _MAX_COST),
        checksum.intdigest(),
        _name(record_id),
        _name(header("WARC-Payload-Digest")),
        _name(named_url and f"{named_url} {date}"),
        _name("" if worth is Worth.REVISIT and date else named_url),  # no other date's capture will do
    )


def _target(record: WarcRecord) -> tuple[str | None, Flaw]:
    uri = field(record, "WARC-Target-URI")
    if rendering := RENDERING.match(uri):
        return urls.normalise(rendering[2]), Flaw.TITLE if rendering[1] == "title" else Flaw.TEXT
    is_continuation = record.record_type == WarcRecordType.continuation
    return urls.normalise(uri), Flaw.CONTINUATION if is_continuation else Flaw.NONE


def _name(text: str) -> int:
    return digest(text) if text else 0


def _worth(record: WarcRecord, response: Response) -> Worth:
    if record.record_type == WarcRecordType.revisit and (response.ok or response.status == 304):
        return Worth.REVISIT
    if response.ok:  # the answer to a HEAD request has no body
        return Worth.PART if response.is_cut or not record.content_length else Worth.ANSWER
    moved = response.destination not in (None, response.url)
    return Worth.ANSWER if moved or response.reason in GONE else Worth.FAILURE


def _date(text: str) -> int:
    """Microseconds since 1970, or 0."""
    try:
        moment = datetime.fromisoformat(text)
        return max(round(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1e6), 0)
    except ValueError:
        return 0
