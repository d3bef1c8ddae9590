"""Folders as wget, HTTrack and site generators leave them."""

import os
import resource
import sys
from pathlib import Path

import pytest
from helpers import edges, ids, inlink, inlink_json, link, page, pdf, write_site

import search

TIMETABLE = page("Timetable", "<p>Boats leave every hour.</p>")


def linking(href):
    return page("Links", link(href, "ferry"))


def skipped(engine):
    return dict(engine.report.skipped)


@pytest.mark.parametrize(
    ("source", "href", "target"),
    [
        ("x/y/a.html", "../../t.html#noon", "t.html"),
        ("x/y/a.html", "/t.html", "t.html"),
        ("x/a.html", " ..\\t.html\n", "t.html"),
        ("a.html", "boats", "boats/index.html"),
        ("a.html", "/boats/", "boats/index.html"),
        ("a.html", "boats/", "boats/index.htm"),
        ("a.html", "boats", "boats.html"),
        ("a.html", "boats/", "boats.html"),
        ("a.html", "t.html?utm_source=x", "t.html"),
        ("a.html", "100%2525.html", "100%25.html"),
        ("a.html", "c%23.html", "c#.html"),
        ("a.html", "été.html", "été.html"),
        ("a.html", "two words.html", "two words.html"),
        # wget
        ("a.html", "p.php?id=1", "p.php?id=1"),
        ("a.html", "p.php?id=1", "p.php?id=1.html"),
        ("a.html", "p.php?id=1", "p.php@id=1"),
        ("a.html", "p.php%3Fid=1.html", "p.php?id=1.html"),
        ("p.php?id=2", "?id=1", "p.php?id=1"),
        ("a.html", "p.php?s=a/b", "p.php?s=a%2Fb"),
        ("a.html", "p.php?s=a/b", "p.php@s=a%2Fb.html"),
        ("a.html", "p.php?q=a%20b%26c", "p.php?q=a b&c"),
        ("a.html", "list/?page=2", "list/index.html?page=2"),
        ("a.html", "list/?page=2", "list/index.html@page=2"),
        ("a.html", "v1.2", "v1.2"),
        ("a.html", "n" * 250, "n" * 236),
        ("a.html", "é" * 125, "é" * 118),
        ("one.example/a.html", "/t.html", "one.example/t.html"),
        ("one.example/a.html", "../../t.html", "one.example/t.html"),
        ("one.example/a.html", "https://two.example/t.html", "two.example/t.html"),
        ("one.example/a.html", "//WWW.two.example", "two.example/index.html"),
        ("one.example/a.html", "../two.example/t.html", "two.example/t.html"),
        ("one.example/a.html", "http://two.example:8000/t.html", "two.example:8000/t.html"),
        ("one.example/a.html", "http://two.example:8000/t.html", "two.example+8000/t.html"),
        ("one.example/a.html", "http://127.0.0.1:8000/t.html", "127.0.0.1_8000/t.html"),
        # A folder that only looks like a host's.
        ("node.js/a.html", "/t.html", "t.html"),
        ("java.base/a.html", "../t.html", "t.html"),
        # HTTrack keeps the query on a rewritten link.
        ("one.example/a.html", "p681a.html?id=1", "one.example/p681a.html"),
    ],
)
def test_a_link_reaches_the_file_that_it_was_saved_as(crawl, source, href, target):
    engine = crawl({source: linking(href), target: TIMETABLE})
    assert edges(engine) == {(source, target)}
    assert target in ids(engine, "ferry")


def test_a_link_to_another_host_does_not_reach_a_namesake(crawl):
    assert not edges(crawl({"a.html": linking("http://far.example/t.html"), "t.html": TIMETABLE}))


def test_the_exact_file_beats_one_that_may_go_by_its_name(crawl):
    files = {
        "a.html": linking("news/"),
        "b.html": page("B", link("news")),
        "news.html": page("One"),
        "news/index.html": page("Two"),
    }
    assert edges(crawl(files)) == {("a.html", "news/index.html"), ("b.html", "news.html")}


def test_links_start_from_the_base_element(crawl):
    files = {
        "x/a.html": page("", link("t.html"), '<base href="/y/">'),
        "x/t.html": page("X"),
        "y/t.html": page("Y"),
    }
    assert edges(crawl(files)) == {("x/a.html", "y/t.html")}


def test_the_base_url_says_where_a_bare_folder_lives(crawl):
    files = {
        "a.html": linking("/docs/t t.html"),
        "b.html": page("B", link("https://h.example/docs/t%20t.html")),
        "t t.html": TIMETABLE,
    }
    engine = crawl(files, base_url="https://h.example/docs")
    assert edges(engine) == {("a.html", "t t.html"), ("b.html", "t t.html")}
    assert engine.search("boats").hits[0].url == "https://h.example/docs/t%20t.html"


def test_pages_that_name_their_own_address_need_no_base_url(crawl):
    target = page("Timetable", "Boats", '<link rel="canonical" href="https://h.example/blog/boats/">')
    engine = crawl({"a.html": linking("https://h.example/blog/boats/"), "boats/index.html": target})
    assert edges(engine) == {("a.html", "boats/index.html")}


def test_a_hosts_own_folder_can_be_the_source(tmp_path):
    site = write_site(
        tmp_path / "h.example", {"a.html": linking("http://h.example/t.html"), "t.html": TIMETABLE}
    )
    search.build(site, "index")
    assert edges(search.Engine.open("index")) == {("a.html", "t.html")}


def test_with_several_folders_an_id_starts_with_its_folders_name(tmp_path):
    files = {
        "one/a.html": linking("/t.html"),
        "one/t.html": TIMETABLE,
        "two/t.html": page("Other", link("../one/t.html")),
    }
    write_site(tmp_path, files)
    search.build(["one", "two"], "index")
    assert edges(search.Engine.open("index")) == {("one/a.html", "one/t.html"), ("two/t.html", "one/t.html")}


def test_html_is_known_by_its_content(crawl):
    pages = {name: page(name, "lantern") for name in ("about", "news.1", "view.php", "OLD.HTM", "odd.jpg")}
    others = {
        "photo.html": b"GIF89a\x01\x00\x01 lantern",
        "empty.html": "",
        "app.js": "x = '<html>lantern'",
        "feed": "<?xml?><rss>lantern",
    }
    engine = crawl(pages | others | {"bare.html": "just lantern"})
    assert set(ids(engine, "lantern")) == {*pages, "bare.html"}
    assert set(skipped(engine)) == set(others)


@pytest.mark.parametrize(
    "refresh",
    ['http-equiv="refresh" content="0;url=b.html"', "content=\"3; URL='b.html'\" http-equiv=Refresh"],
)
def test_a_redirect_stub_hands_its_links_on(crawl, refresh):
    stubs = {
        "old.html": page("Moved", "boats", f"<meta {refresh}>"),
        "b.html": page("", "", '<meta http-equiv=refresh content="0;url=t.html">'),
    }
    engine = crawl({"a.html": linking("old.html"), "t.html": TIMETABLE} | stubs)
    assert (edges(engine), ids(engine, "boats"), engine.report.merged) == (
        {("a.html", "t.html")},
        ["t.html"],
        2,
    )


def test_a_page_that_only_reloads_is_no_stub_and_a_loop_is_counted(crawl):
    def refresh(content):
        return page(content, "boats", f'<meta http-equiv=refresh content="{content}">')

    files = {
        "a.html": refresh("0;url=b.html"),
        "b.html": refresh("0;url=a.html"),
        "c.html": refresh("5"),
        "d.html": refresh("5;url=d.html"),
    }
    engine = crawl(files)
    assert sorted(ids(engine, "boats")) == ["c.html", "d.html"]
    assert skipped(engine) == dict.fromkeys(["a.html", "b.html"], "redirect that leads nowhere in the crawl")


def test_copies_become_one_page_that_receives_all_their_links(crawl):
    files = {
        "a.html": linking("t.html?s=1"),
        "b.html": page("B", link("guide/t.html", "packet") + link("t.html")),
        "t.html.orig": TIMETABLE + " ",
    }
    copies = {
        "guide/t.html": TIMETABLE,
        "t.html?s=1": TIMETABLE + "<!-- saved later -->",
        "t.html": TIMETABLE,
        "s.html": Path("t.html"),
    }
    engine = crawl(files | copies)
    assert ids(engine, "boats") == ["t.html"]
    assert edges(engine) == {("a.html", "t.html"), ("b.html", "t.html")}


def test_pages_that_differ_only_in_where_they_lead_are_not_copies(crawl):
    assert (
        crawl(
            {"a.html": linking("b.html"), "b.html": linking("c.html"), "c.html": linking("a.html")}
        ).index.size
        == 3
    )


def test_canonical_merges_true_copies_only(crawl):
    head = '<link rel="canonical" href="/the/original.html">'
    files = {
        "the/original.html": page("Boats", "boats" + link("x.html"), head),
        "c.html": page("Boats", "boats" + link("y.html", "link"), head),
        "x.html": page("Other", "other boats", head),
    }
    assert sorted(ids(crawl(files), "boats")) == ["the/original.html", "x.html"]


def test_noindex_and_nofollow_are_obeyed_and_counted(crawl):
    engine = crawl(
        {
            "draft.html": page(
                "Draft", "boats" + link("t.html", "packet"), '<meta name="ROBOTS" content="NOINDEX, follow">'
            ),
            "a.html": page("A", link("t.html", "bargain"), '<meta name="robots" content="nofollow">'),
            "b.html": page("B", '<a rel="ugc nofollow" href="t.html">bargain</a>'),
            "t.html": TIMETABLE,
        }
    )
    assert ids(engine, "boats") == ids(engine, "packet") == ["t.html"]
    assert sorted(ids(engine, "bargain")) == ["a.html", "b.html"]
    assert (edges(engine), skipped(engine), engine.report.nofollow) == (set(), {"draft.html": "noindex"}, 2)


def test_noindex_holds_wherever_it_stands(crawl):
    late = page("Draft", "<p>boats</p><meta name=robots content=noindex>")
    assert ids(crawl({"draft.html": late, "t.html": TIMETABLE}), "boats") == ["t.html"]


def test_symlinks_end_and_never_leave_the_folder(crawl, tmp_path):
    write_site(tmp_path / "private", {"secret.html": page("Secret", "boats")})
    links = {
        "latest": Path("."),
        "out": tmp_path / "private",
        "out.html": tmp_path / "private/secret.html",
        "loop": Path("loop"),
    }
    hidden = {".git/page.html": page("Git", "boats"), "git.html": Path(".git/page.html")}
    engine = crawl({"a.html": linking("latest/t.html"), "t.html": TIMETABLE} | links | hidden)
    assert (ids(engine, "boats"), edges(engine)) == (["t.html"], {("a.html", "t.html")})
    assert {"out", "out.html", "loop", ".git", "git.html"} <= set(skipped(engine))


def test_httracks_own_files_are_not_part_of_the_site(crawl):
    comment = "<!-- Mirrored from one.example/p.php?id=1 by HTTrack Website Copier/3.x -->"
    engine = crawl(
        {
            "index.html": page("Local index", link("one.example/index.html", "Start") + "boats"),
            "hts-log.txt": "boats",
            "hts-cache/new.html": page("Cache", "boats"),
            "one.example/index.html": linking("http://one.example/p.php?id=1") + link("b.html"),
            "one.example/b.html": page("B"),
            "one.example/p681a.html": comment + TIMETABLE,
        }
    )
    assert ids(engine, "boats") == ["one.example/p681a.html"]
    assert "one.example/p681a.html" in ids(engine, "ferry")
    assert engine.report.trusted == ["one.example/index.html"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"exclude": ["old"]}, "a.html docs/b.html docs/b.htm"),
        ({"exclude": ["/old/"]}, "a.html docs/b.html docs/b.htm docs/old/c.html"),
        ({"exclude": ["*.htm", "old/*"]}, "a.html docs/b.html"),
        ({"include": ["docs/**/*.html"]}, "docs/b.html docs/old/c.html"),
        ({"include": ["./docs"], "exclude": ["c.html"]}, "docs/b.html docs/b.htm"),
    ],
)
def test_include_and_exclude_take_globs(crawl, options, expected):
    names = ["a.html", "docs/b.html", "docs/b.htm", "docs/old/c.html", "old/d.html"]
    engine = crawl({name: page(name, "boats") for name in names}, **options)
    assert set(ids(engine, "boats")) == set(expected.split())
    assert set(skipped(engine).values()) == {"excluded"}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_name_that_is_not_utf8_breaks_nothing(tmp_path):
    folder = write_site(
        tmp_path / os.fsdecode(b"caf\xe9"),
        {"a.html": linking("na%EFve.html"), os.fsdecode(b"na\xefve.html"): TIMETABLE},
    )
    write_site(folder, {os.fsdecode(b".h\xffdden"): ""})
    assert inlink_json("crawl", folder)["links"] == 1
    [hit] = inlink_json("search", "boats")["hits"]
    assert hit["id"] == "na%EFve.html"
    assert hit["url"].endswith("/caf%E9/na%EFve.html")
    assert inlink_json("crawl")["changes"] == {"added": 0, "changed": 0, "removed": 0}


def test_linked_files_are_found_by_their_text_or_by_their_anchors(crawl):
    links = (
        link("r.pdf", "annual")
        + link("n.txt", "minutes")
        + link("p.zip", "download")
        + link("bad.pdf", "torn")
    )
    engine = crawl(
        {
            "a.html": page("Files", links + '<a rel=nofollow href="u.txt">shy</a>'),
            "r.pdf": pdf("Nothing yet", "The lantern report"),
            "n.txt": "A crème\r\nlantern.\r\n".encode("cp1252"),
            "p.zip": b"PK\x03\x04\x00 lantern",
            "u.txt": "lantern",
            "bad.pdf": b"%PDF-1.4 lantern",
        }
    )
    hits = {hit.id: hit for hit in engine.search("lantern").hits}
    assert set(hits) == {"r.pdf", "n.txt"}
    assert hits["r.pdf"].url.endswith("r.pdf#page=2")
    assert hits["n.txt"].snippet == "A crème lantern."
    assert [ids(engine, word)[0] for word in ("annual", "minutes", "download")] == ["r.pdf", "n.txt", "p.zip"]
    assert skipped(engine) == {"u.txt": "not a page, and not linked", "bad.pdf": "damaged or encrypted PDF"}


def test_broken_links_are_those_within_the_mirror(crawl):
    body = link("gone.html") + link("http://far.example/") + link("old/x.html") + link("t.html")
    engine = crawl({"a.html": page("A", body), "t.html": TIMETABLE, "old/x.html": page()}, exclude=["old"])
    assert engine.index.broken_links() == [(0, "gone.html")]


def test_pages_past_the_limits_are_refused_within_a_gigabyte(tmp_path):
    many = "".join(f"<a href={number}>x</a>" for number in range(200_001))
    files = {
        "a.html": linking("huge.txt"),
        "t.html": TIMETABLE,
        "deep.html": "<div>" * 100_000,
        "many.html": many,
    }
    site = write_site(
        tmp_path / "site", files | {"huge.html": "<html>" + "a " * 3000, "huge.txt": "a " * 3000}
    )
    for name in "huge.html", "huge.txt":
        os.truncate(site / name, 2**30)
    done = inlink("crawl", site, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30)))
    assert "deep.html" in done.stdout
    reasons = {skip["id"]: skip["reason"].split()[0] for skip in inlink_json("crawl")["skipped"]}
    assert reasons == {
        "deep.html": "nested",
        "huge.html": "larger",
        "huge.txt": "larger",
        "many.html": "more",
    }
    assert inlink_json("search", "boats")["total"] == 1
