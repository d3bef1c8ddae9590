"""WARC files as their many writers leave them."""

import gzip
import random
import zlib
from pathlib import Path

import brotli
import pytest
import zstandard
from helpers import edges, ids, link, page, refusal, write_site
from loopback import gzip_bomb, hub, opened
from warcs import HOST, record, response

import search
from crawler.base.limits import TOO_LARGE
from crawler.store.catalog import stored_readings

PACKINGS = {
    "plain.warc": b"".join,
    "each.warc.gz": lambda records: b"".join(map(gzip.compress, records)),
    "whole.warc.gz": lambda records: gzip.compress(b"".join(records)),
}


def chunked(body):
    pieces = [body[start : start + 999] for start in range(0, len(body), 999)]
    return b"".join(b"%x\r\n%s\r\n" % (len(piece), piece) for piece in [*pieces, b""])


def filler(seed, size=300):
    return random.Random(seed).randbytes(size).hex(" ", 3)


def numbered(count, size=300):
    return [response(f"/{n}", page(f"p{n}", filler(n, size) + link(f"/{n + 1}"))) for n in range(count)]


def build(files, index="index", **options):
    """Write these files, and index or refresh their folder. `parsed` counts the captures that were read."""
    done = {}
    report = search.build(
        write_site(Path("warcs"), files),
        index,
        progress=lambda stage, count, total: done.update({stage: count}),
        **{"processes": 1, **options},
    )
    engine = opened(index, report, HOST)
    engine.listed, engine.parsed = done.get("listing WARC files", 0), done.get("reading", 0)
    return engine


def titles(engine):
    return {hit.id.removeprefix(HOST): hit.title for hit in engine.search("test", limit=99).hits}


@pytest.mark.parametrize("name", PACKINGS)
def test_responses_resources_and_redirects_make_a_site(name):
    records = [
        record("warcinfo", "", b"software: none"),
        record("request", "/start", b"GET /start HTTP/1.1\r\n\r\n"),
        response("/start", page("Start", link("old", "orchard") + link("gone"))),
        response("/old", status=301, http="Location: /new\r\n"),
        record("resource", "/new", page("New").encode()),
        response("/gone", page("Sorry"), 404),
        record("resource", "metadata://tool/log.html", page("Log").encode()),
        record("response", "dns:a.test", b"a.test. 60 IN A 127.0.0.1"),
    ]
    Path(name).write_bytes(PACKINGS[name](records))
    engine = opened("index", search.build(name, "index", processes=1), HOST)
    assert edges(engine) == {(f"{HOST}/start", f"{HOST}/new")} and f"{HOST}/new" in ids(engine, "orchard")
    assert (engine.pages, engine.skips) == ({"/start", "/new"}, {"/gone": "HTTP 404"})
    assert stored_readings(next(Path("index").glob("*.catalog")))[0].entries == [f"{HOST}/start"]
    assert not engine.report.warnings


@pytest.mark.parametrize("size", [30, 200_000])
def test_bodies_are_decoded_even_if_the_writer_already_did_so(size):
    records = []
    packers = {
        "gzip": gzip.compress,
        "deflate": zlib.compress,
        "br": brotli.compress,
        "zstd": zstandard.compress,
    }
    for coding, pack in (packers | {"identity": bytes}).items():
        http = f"Content-Encoding: {coding}\r\nTransfer-Encoding: chunked\r\n"
        for form in "sent", "unchunked", "decoded":
            body = page(coding + form, f"<!-- {filler(0, size)} --> quince").encode()
            stored = {"sent": chunked(pack(body)), "unchunked": pack(body), "decoded": body}[form]
            records.append(response(f"/{coding}-{form}", stored, http=http))
    engine = build({"a.warc": b"".join(records)})
    assert not engine.skips and len(ids(engine, "quince")) == len(records)


def test_the_newest_capture_wins_unless_it_is_a_failure():
    newer = [
        response("/edited", page("New"), year=2022),
        response("/deleted", status=404, year=2022),
        response("/down", page("Oops"), 503, year=2022),
        response("/cookie", status=302, http="Location: /cookie\r\n", year=2022),
        response("/part", page("Part"), year=2022, Truncated="length"),
        response("/never", page("Oops"), 500),
    ]
    older = [
        response(path, page(f"Old {path}")) for path in ("/edited", "/deleted", "/down", "/cookie", "/part")
    ]
    engine = build({"a.warc": b"".join(newer), "b.warc": b"".join(older)})
    assert titles(engine) == {"/edited": "New"} | {
        path: f"Old {path}" for path in ("/down", "/cookie", "/part")
    }
    assert engine.skips == {"/deleted": "HTTP 404", "/never": "HTTP 500"}


@pytest.mark.parametrize(
    "reference",
    [
        {"Refers_To": "<urn:uuid:1>"},
        {"Payload_Digest": "sha1:AAA"},
        {"Refers_To_Target_URI": f"{HOST}/first", "Refers_To_Date": "2020-01-01T00:00:00Z"},
    ],
)
def test_a_revisit_takes_its_body_from_another_url_in_another_file(reference):
    originals = [
        response("/first", page("Quince"), Record_ID="<urn:uuid:1>", Payload_Digest="sha1:AAA"),
        response("/first", page("Medlar"), year=2021),
        response("/second", page("Stale"), year=2021),
    ]
    revisits = [
        response("/second", kind="revisit", year=2022, **reference),
        record("revisit", "/first", b"", year=2022, Payload_Digest="sha1:LOST"),
        record("revisit", "/third", b"", Payload_Digest="sha1:LOST"),
    ]
    engine = build({"a.warc": b"".join(revisits), "b.warc.gz": PACKINGS["each.warc.gz"](originals)})
    assert titles(engine) == {"/first": "Medlar", "/second": "Quince"}
    assert engine.skips == {"/third": "revisit of a capture that is not in the files"}


@pytest.mark.parametrize("method", ["POST", "OPTIONS", "HEAD"])
@pytest.mark.parametrize("pairing", ["request names reply", "reply names request", "reply first", "no names"])
def test_only_the_reply_to_a_get_is_the_page(method, pairing):
    def exchange(method, path, title, year):
        own, other = f"<urn:request:{path}{year}>", f"<urn:reply:{path}{year}>"
        to_reply = {"Concurrent_To": other} if pairing in ("request names reply", "reply first") else {}
        to_request = {"Concurrent_To": own} if pairing == "reply names request" else {}
        line = f"{method} {path} HTTP/1.1\r\n\r\n".encode()
        pair = [
            record("request", path, line, year, Record_ID=own, **to_reply),
            response(path, page(title), year=year, Record_ID=other, **to_request),
        ]
        return b"".join(pair[::-1] if pairing == "reply first" else pair)

    exchanges = [
        (method, "/form", "Thanks", 2019),
        ("GET", "/a", "Page", 2020),
        (method, "/a", "Other", 2021),
    ]
    engine = build({"a.warc": b"".join(exchange(*each) for each in exchanges)})
    assert (titles(engine), engine.skips) == ({"/a": "Page"}, {"/form": "reply to a request other than GET"})


@pytest.mark.parametrize(
    ("http", "pack"),
    [
        ("Content-Length: 9999999", bytes),
        ("Transfer-Encoding: chunked", chunked),
        ("Content-Encoding: gzip", gzip.compress),
        ("Content-Encoding: deflate", zlib.compress),
        ("Content-Encoding: br", lambda body: brotli.compress(body, quality=1)),
        ("Content-Encoding: zstd", zstandard.compress),
    ],
)
def test_a_truncated_body_gives_what_it_has_and_says_so(http, pack):
    body = pack(page("Long", f"quince <!-- {filler(0, 200_000)} --> medlar").encode())
    for engine in build({"a.warc": response("/", body[:-20_000], http=f"{http}\r\n")}), build({}):
        assert ids(engine, "quince") and not ids(engine, "medlar")
        assert engine.report.warnings == [f"cut short, and indexed as far as they go: {HOST}/"]


def test_a_segmented_record_gives_its_first_part_and_counts_the_others():
    first = response("/", "<p>quince", Record_ID="<urn:1>", Segment_Number=1)
    second = record("continuation", "/", b" medlar", Segment_Origin_ID="<urn:1>", Segment_Number=2)
    engine = build({"a.warc": first + second})
    assert ids(engine, "quince") and engine.skips == {
        "/#segment=2": "continuation of a segmented WARC record"
    }


@pytest.mark.parametrize("name", PACKINGS)
def test_interim_replies_and_the_case_of_field_names_make_no_difference(name):
    hints = b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\n"
    records = [
        record("response", "/hints", hints + b"HTTP/1.1 200 OK\r\n\r\n<title>Hints</title>"),
        *(each.replace(b"Content-Length", b"content-length") for each in numbered(300)),
        response("/type", page("Type")).replace(b"WARC-Type", b"warc-type"),
    ]
    engine = build({name: PACKINGS[name](records)})
    assert len(engine.pages) == len(records) and not engine.report.warnings


@pytest.mark.parametrize(
    ("before", "status", "after", "is_listed"),
    [
        ("noindex", 200, "", True),
        ("noindex", 304, "", False),
        ("", 200, "noindex", False),
        ("", 304, "noindex", False),
    ],
)
def test_a_revisit_has_its_own_headers(before, status, after, is_listed):
    first, later = (f"X-Robots-Tag: {tag}\r\n" if tag else "" for tag in (before, after))
    original = response("/a", page("A"), http=first, Payload_Digest="sha1:A")
    revisit = response("/a", "", status, later, "revisit", year=2021, Payload_Digest="sha1:A")
    assert ("/a" in build({"a.warc": response("/", page("Front")) + original + revisit}).pages) == is_listed


@pytest.mark.parametrize("name", PACKINGS)
@pytest.mark.parametrize("kept", [30, 90, 170, 400])  # bytes of the last record
def test_a_file_cut_short_gives_its_whole_records_and_a_warning(name, kept):
    records = numbered(4)
    data = PACKINGS[name](records)[: len(PACKINGS[name](records[:3])) + kept]
    for engine in build({name: data}), build({}):
        [warning] = engine.report.warnings
        assert engine.pages == {"/0", "/1", "/2"} and f"{name} is cut short" in warning


@pytest.mark.parametrize("name", ["plain.warc", "each.warc.gz"])
def test_reading_goes_on_after_damage_in_the_middle(name):
    packed = [PACKINGS[name]([one]) for one in numbered(5)]
    packed[2] = b"\xff" * 60 + packed[2][60:]
    engine = build({name: b"".join(packed)})
    assert engine.pages == {"/0", "/1", "/3", "/4"} and len(engine.report.warnings) == 1


def test_bad_records_and_stray_files_are_counted():
    records = [
        response("/", hub("Front")),
        response("/bomb", gzip_bomb(), http="Content-Encoding: gzip\r\n"),
        record("response", "/noise", b"\0\1 no status line"),
        response("/old/a", page("Old")),
    ]
    engine = build({"a.warc": b"".join(records), "empty.warc": b"", "a.cdx": "CDX"}, exclude=["old"])
    assert engine.pages == {"/"} and not engine.report.warnings
    assert engine.skips == {
        "/bomb": TOO_LARGE,
        "/noise": "malformed reply",
        "/old/a": "excluded",
        "a.cdx": "not a page, and not linked",
    }
    assert build({}, exclude=[""]).pages == {"/", "/old/a"}


def test_a_file_that_is_no_warc_gets_one_line():
    Path("a.warc.gz").write_bytes(gzip.compress(b"hello\n" * 9))
    assert "WARC file cut short or damaged" in refusal("crawl", "a.warc.gz")


def test_a_refresh_opens_no_unchanged_file_and_parses_only_new_captures():
    build({"a.warc": b"".join(numbered(9))})
    engine = build({})
    assert (engine.listed, engine.parsed) == (0, 0) and not any(engine.report.changes.values())
    engine = build({"b.warc": response("/3", page("Newer"), year=2021) + response("/9", page("Added"))})
    assert engine.parsed == 2 and titles(engine) == titles(build({}, "fresh"))
    assert build({}).listed == 0
    Path("warcs/b.warc").unlink()
    engine = build({})
    assert engine.parsed == 1 and titles(engine)["/3"] == "p3" and "/9" not in engine.pages


@pytest.mark.parametrize("name", PACKINGS)
def test_one_big_file_is_split_alike_for_any_number_of_workers(name):
    build({name: PACKINGS[name](numbered(150, 3000))}, "one")
    build({}, "two", processes=2)
    one, two = ({file.name for file in Path(index).iterdir()} for index in ("one", "two"))
    assert one == two and sum(file.endswith(".shard") for file in one) > 1  # names are checksums
