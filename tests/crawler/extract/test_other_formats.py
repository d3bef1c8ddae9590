"""Markdown, MHTML and gzipped pages end in the same extraction as HTML."""

import base64
import gzip
import random
from pathlib import Path

import pytest
from helpers import edges, ids, link, page, write_site
from loopback import Reply, gzip_bomb, hub, serving

import search
from crawler.base.limits import TOO_LARGE
from crawler.extract.content import Capture, read
from crawler.extract.media import Media
from crawler.urls import Place


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("---\ntitle: Tide *tables*\ntags: [a, b]\n---\n# Other\n", "Tide *tables*"),
        ("\ufeff---\r\nTitle: 'Tide tables'\r\n---\r\n", "Tide tables"),
        ("---\ntitle: Tides: the tables\n---\n", "Tides: the tables"),
        ('+++\ntitle = "Tide tables"\ndate = 2021-03-04\n+++\n', "Tide tables"),
        ("[![badge](b.svg)](ci)\n\nTide `tables`\n===\n", "Tide tables"),
        ("## Not the title\n", "Spring tides"),
        ("---\n\n---\n", "Spring tides"),
        ("<!-- \0 -->\n> [!tip]-", "Spring tides"),
        ("<!DOCTYPE html><title>Rendered</title>", "Rendered"),
    ],
)
def test_the_title_is_the_front_matters_the_headings_or_the_files(crawl, text, title):
    [hit] = crawl({"Spring tides.md": f"{text}\nA lantern burns."}).search("lantern").hits
    assert (hit.title, hit.snippet) == (title, "A lantern burns.")


def test_front_matter_describes_a_page_and_text_between_two_rules_is_text(crawl):
    engine = crawl(
        {
            "a.md": "---\nlayout: medlar\ntags:\n  - quince\n---\nLantern",
            "b.md": "---\nJust a medlar\n\n---\nMore",
            "c.md": "---\nrobots: noindex\n---\nquince",
        }
    )
    assert ids(engine, "quince") == ["a.md"] and ids(engine, "medlar") == ["b.md"]


@pytest.mark.parametrize(
    "text", ["---\ndate: 2021-03-04 10:00\nlang: de\n---", '+++\ndate = 2021-03-04\nlang = "de"\n+++']
)
def test_front_matter_gives_the_date_and_the_language(text):
    record, _ = read(
        Capture("a.md", Place("http://a.test/a.md"), Media.MARKDOWN, f"{text}\nLaterne".encode())
    )
    assert (record.date, record.language) == (20210304, "de")


@pytest.mark.parametrize(
    ("headings", "fragment"),
    [
        ("## What's new in `v2.0`? (C++ & more)", "whats-new-in-v20-c--more"),
        ("## Oil\nx\n## Oil\nx\n## Oil", "oil-2"),
        ("## Été_long", "%C3%A9t%C3%A9_long"),
        ("## GET /users/{id}", "get-usersid"),
        ("## Wicks {#own}", "own"),
        ('<h2 align="center">Raw one</h2>\n', "raw-one"),
        ("## Wicks\n```sh\n# no heading\n```", "wicks"),
    ],
)
def test_headings_have_githubs_ids(crawl, headings, fragment):
    [hit] = crawl({"a.md": f"# Lamps\nOf oil.\n{headings}\nTrim the lantern."}).search("lantern").hits
    assert hit.url.endswith(f"a.md#{fragment}")


@pytest.mark.parametrize(
    ("written", "target"),
    [
        ("[x](../guide/Tide%20tables.md#low)", "guide/Tide tables.md"),
        ("[x][1]\n\n[1]: </guide/Tide tables>", "guide/Tide tables.md"),
        ("[x](../guide/)", "guide/README.md"),
        ("[x](twin.html)", "notes/twin.md"),
        ("[[tide TABLES]]", "guide/Tide tables.md"),
        ("[[Tide-tables#Low water|when]]", "guide/Tide tables.md"),
        ("| a |\n| - |\n| [[Tide tables.md\\|when]] |", "guide/Tide tables.md"),
        ("[[twin]]", "notes/twin.md"),
        ("[[guide/twin]]", "guide/twin.md"),
        ("[[1]](twin.md)", "notes/twin.md"),
        ("`[[twin]]`", None),
    ],
)
def test_links_between_files(crawl, written, target):
    others = ["guide/Tide tables.md", "guide/README.md", "guide/twin.md", "notes/twin.md"]
    engine = crawl({"notes/a.md": written} | {name: f"All about {name}" for name in others})
    assert edges(engine) == ({("notes/a.md", target)} if target else set())


def test_the_readme_is_the_entry_page_and_link_text_is_anchor_text(crawl):
    files = {f"{n}.md": f"Note {n}" for n in range(9)}
    engine = crawl(files | {"README.md": "[[0|orchard plan]] " + " ".join(f"[[{n}]]" for n in range(1, 9))})
    assert engine.report.trusted == ["README.md"] and "0.md" in ids(engine, "orchard")


@pytest.mark.parametrize(
    ("source", "built"),
    [("a.md", "a.html"), ("a.html.md", "a.html"), ("a.md", "a/index.html"), ("a.html.gz", "a.html")],
)
def test_the_source_of_a_page_beside_it_is_no_second_hit(source, built):
    site = write_site(Path("site"), {"b.md": f"[orchard]({source})", built: page("A", "A lantern, built")})
    text = b"<p>A lantern"
    write_site(site, {source: gzip.compress(text) if source.endswith(".gz") else text})
    for expected in built, source:
        search.build(site, "index", processes=1)
        engine = search.Engine.open("index")
        assert ids(engine, "lantern") == [expected] and edges(engine) == {("b.md", expected)}
        (site / built).unlink(missing_ok=True)


def test_gzipped_pages_are_read_whatever_their_names_and_within_the_limits(crawl):
    long = gzip.compress(page("Long", f"quince {random.Random(0).randbytes(9000).hex(' ', 4)}").encode())
    engine = crawl(
        {
            "a.html": gzip.compress(page("A", "lantern " + link("b.html") + link("all.tar.gz")).encode()),
            "b.html.gz": gzip.compress(page("B", "lantern").encode()),
            "c.md.gz": gzip.compress(b"# C\nlantern"),
            "all.tar.gz": gzip.compress(b"\0lantern"),
            "cut.html.gz": long[:-2000],
            "bomb.html.gz": gzip_bomb(),
            "junk.html.gz": long[:10] + b"\xff" * 99,
        }
    )
    assert set(ids(engine, "lantern")) == {"a.html", "b.html.gz", "c.md.gz"}
    assert edges(engine) == {("a.html", "b.html.gz"), ("a.html", "all.tar.gz")}
    assert engine.report.skipped == [("bomb.html.gz", TOO_LARGE), ("junk.html.gz", "damaged compression")]
    assert ids(engine, "quince") == ["cut.html.gz"] and "cut.html.gz" in engine.report.warnings[0]


def test_the_packed_copy_of_an_excluded_page_stays_out(crawl):
    pay = page("Pay", "salaries").encode()
    files = {"a.html": page("A"), "pay.html": pay, "pay.html.gz": gzip.compress(pay)}
    assert not ids(crawl(files, exclude=["pay.html"]), "salaries")


def mhtml(address, html, charset="utf-8"):
    return (
        "From: <Saved by Blink>\r\nMIME-Version: 1.0\r\n"
        'Content-Type: multipart/related;\r\n\ttype="text/html";\r\n\tboundary="--B"\r\n\r\n'
        f"----B\r\nContent-Type: text/html; charset={charset}\r\nContent-Transfer-Encoding: base64\r\n"
        f"Content-Location: {address}\r\n\r\n{base64.encodebytes(html.encode(charset)).decode()}\r\n"
        "----B\r\nContent-Type: text/html\r\n\r\n<p>An advertisement\r\n----B--\r\n"
    )


def test_saved_pages_link_to_each_other_by_the_addresses_that_they_came_from(crawl):
    whole = mhtml("https://c.example/", page("Cut", "quince " * 99))
    engine = crawl(
        {
            "one.mhtml": mhtml("https://a.example/x/1", page("Берег", link("../y", "orchard")), "koi8-r"),
            "two.mht": mhtml("https://a.example/y", page("Two", "<h2 id=w>Wicks</h2>lantern")),
            "cut.mhtml": whole[:600],
            "none.mhtml": whole[:100],
        }
    )
    assert edges(engine) == {("one.mhtml", "two.mht")} and ids(engine, "берег") == ["one.mhtml"]
    assert engine.search("lantern").hits[0].url.endswith("two.mht#w") and not ids(engine, "advertisement")
    assert ids(engine, "quince") == ["cut.mhtml"] and "cut.mhtml" in engine.report.warnings[0]
    assert engine.report.skipped == [("none.mhtml", "MHTML file without a page")]


def test_a_live_site_may_send_them_too():
    routes = {
        "/": hub("Front", "a.md", "packed"),
        "/a.md": Reply("# A\n[on](b.mhtml)", type="text/plain"),
        "/b.mhtml": Reply(mhtml("https://a.example/", page("B", "lantern")), type="multipart/related"),
        "/packed": Reply(gzip.compress(page("Packed", "lantern").encode())),
    }
    with serving(routes) as site:
        assert set(ids(site.crawl(), "lantern")) == {f"{site.url}/b.mhtml", f"{site.url}/packed"}
