"""WACZ files, as browser-based crawlers write them."""

import json
import zipfile
from pathlib import Path

import pytest
from helpers import edges, ids, link, page, refusal
from loopback import opened
from test_warc import HOST, PACKINGS, build, numbered, record, response, titles

import search

SHELL = page("App", '<p>Loading</p><div id="root"></div><script>show("quince jelly")</script>')


def wacz(warcs, pages=(), compression=zipfile.ZIP_STORED):
    lines = [{"format": "json-pages-1.0", "id": "pages"}, *pages]
    with zipfile.ZipFile("site.wacz", "w", compression) as package:
        for name, records in warcs.items():
            package.writestr(f"archive/{name}", PACKINGS[name](records))
        package.writestr("indexes/index.cdx.gz", b"\x1f\x8b\x08 no WARC")
        package.writestr("pages/pages.jsonl", "\n".join([*map(json.dumps, lines), "[broken"]))
        package.writestr("datapackage.json", "{}")
    return Path("site.wacz")


def crawled(path):
    return opened("index", search.build(path, "index", processes=1), HOST)


@pytest.mark.parametrize("compression", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_its_warc_files_make_one_site_that_starts_at_its_seed(compression):
    warcs = {
        "each.warc.gz": numbered(9),
        "plain.warc": [response("/start", page("Start", link("0", "orchard")))],
    }
    path = wacz(warcs, [{"url": f"{HOST}/start"}], compression)
    for engine in crawled(path), crawled(path), build({"site.wacz": path.read_bytes()}, "in-a-folder"):
        assert (f"{HOST}/start", f"{HOST}/0") in edges(engine) and f"{HOST}/0" in ids(engine, "orchard")
        assert (engine.report.trusted, engine.report.warnings, engine.skips) == ([f"{HOST}/start"], [], {})


def test_the_text_that_scripts_made_is_found_and_no_other_is_doubled():
    shown = "Loading\nQuince jelly <keeps> well"
    records = [
        *(response(path, SHELL.replace("App", f"App {path}")) for path in ("/listed", "/recorded", "/since")),
        response("/plain", page("Plain", "<nav>Medlar menu</nav><p>Pears")),
        record("resource", f"urn:textFinal:{HOST}/recorded", shown.encode()),
        record("resource", f"urn:text:{HOST}/since", shown.encode(), year=2019),
    ]
    pages = [
        {"url": f"{HOST}/listed", "ts": "2020-01-01T00:00:05Z", "title": "Preserves", "text": shown},
        {"url": f"{HOST}/plain", "title": f"{HOST}/plain", "text": "Medlar menu\nPears"},
    ]
    engine = crawled(wacz({"each.warc.gz": records}, pages))
    assert set(ids(engine, '"jelly keeps"')) == {f"{HOST}/listed", f"{HOST}/recorded"}
    assert not ids(engine, '"medlar"') and not engine.skips
    assert titles(engine).items() >= {("/listed", "Preserves"), ("/plain", "Plain")}


@pytest.mark.parametrize("name", ["each.warc.gz", "plain.warc"])
def test_one_that_is_cut_short_gives_its_whole_records(name):
    records = numbered(4)
    path = wacz({name: records})
    path.write_bytes(path.read_bytes()[: len(PACKINGS[name](records[:3])) + 200])
    engine = crawled(path)
    [warning] = engine.report.warnings
    assert engine.pages == {"/0", "/1", "/2"} and "site.wacz is cut short" in warning


@pytest.mark.parametrize("data", [b"", b"<html>Not found"])
def test_a_file_that_is_no_wacz_gets_one_line(data):
    Path("a.wacz").write_bytes(data)
    assert "damaged or no WACZ file" in refusal("crawl", "a.wacz")
