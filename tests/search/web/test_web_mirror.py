"""Opening a hit: what is served of a mirror, and what never is."""

import os
import re
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urljoin

import pytest
from helpers import link, page, write_site
from web_server import PIXEL, serving, serving_site

import search
from crawler.urls import Place
from search.web.relink import RelinkedPage

SECRET = "hush-hush"
NOINDEX = page("Draft", SECRET + '<img src="draft.gif">', '<meta name="robots" content="noindex">')
HOME = "a.example/index.html"
LINKS = {
    "docs/": "Docs",
    "/docs/index.html": "Docs",
    "docs//index.html": "Docs",
    "http://b.example/far.html": "Far",
    "https://www.b.example/far.html#end": "Far",
    "item.php?id=1": "Item",
    "windows.php?id=2": "Windows",
    "caf%E9.html": "Café",
    "100%25%20sure%23.html": "Sure",
    "copy-of-docs.html": "Docs",
    "moved.html": "Far",
}
LEFT_OUT = ["draft.html", ".hidden.gif", "private/plan.gif", "out.gif", "to-private.gif"]
FILES = {
    HOME: page(
        "Home",
        "".join(map(link, [*LINKS, "notes.txt", "draft.html"]))
        + '<img id="plain" src="/img/dot.gif"><img id="alias" src="alias.gif">'
        + "".join(f'<img src="{name}">' for name in LEFT_OUT),
        '<link rel="stylesheet" href="/style.css?v=3" integrity="sha256-x" crossorigin>',
    ),
    "a.example/style.css?v=3": "@import '/more.css'; p { background: url(/img/back@2x.gif) }",
    "a.example/more.css": "@font-face { src: url('face.woff2?v=1#x') }",
    "a.example/face.woff2@v=1": b"wOF2\0",
    "a.example/img/dot.gif": PIXEL,
    "a.example/img/real.gif": PIXEL,
    "a.example/img/back@2x.gif": PIXEL,
    "a.example/alias.gif": Path("img/real.gif"),
    "a.example/docs/index.html": page("Docs", "manual"),
    "a.example/copy-of-docs.html": page("Docs", "manual"),
    "a.example/moved.html": page(head='<meta http-equiv="refresh" content="0; url=../b.example/far.html">'),
    "a.example/item.php?id=1.html": page("Item"),
    "a.example/windows.php@id=2.html": page("Windows"),
    os.fsdecode(b"a.example/caf\xe9.html"): page("Café", head='<meta charset="latin1">').encode("latin1"),
    "a.example/100% sure#.html": page("Sure"),
    "a.example/notes.txt": "jottings",
    "b.example/far.html": page("Far"),
    "a.example/draft.html": NOINDEX,
    "a.example/draft-link.html": Path("draft.html"),
    "a.example/to-private.gif": Path("private/plan.gif"),
    "a.example/out.gif": Path("../../outside.gif"),
    "../outside.gif": SECRET,
    **{
        f"a.example/{name}": SECRET
        for name in (
            "secrets.txt backup.sql config.json config.js unused.gif draft.gif .hidden.gif .git/config "
            "private/plan.gif private/index.html img/dot.gif.gz"
        ).split()
    },
}


@pytest.fixture(scope="module")
def mirror(tmp_path_factory):
    with serving_site(tmp_path_factory.mktemp("mirror"), FILES, exclude=["private"]) as server:
        yield server


def opened(server, address):
    answer = server.get(address.partition("#")[0])
    return opened(server, answer.headers["Location"]) if answer.status == 302 else answer


def test_an_asset_is_served_before_any_page_has_been(tmp_path):
    with serving_site(tmp_path, FILES) as server:
        assert server.get("/site/a.example/img/back@2x.gif").body == PIXEL


@pytest.mark.parametrize(("number", "title"), list(enumerate(LINKS.values())), ids=list(LINKS))
def test_links_stay_within_the_mirror(mirror, number, title):
    href = mirror.get(f"/site/{HOME}").html.select("a")[number]["href"]
    assert href.startswith("/site/")
    assert opened(mirror, href).html.title.text == title


@pytest.mark.parametrize("title", sorted(set(LINKS.values())))
def test_a_hit_opens_whatever_its_files_name(mirror, title):
    assert mirror.get(mirror.first_hit(f"title:{title}")).html.title.text == title


def test_styles_images_and_fonts_come_with_a_page(mirror):
    html = mirror.get(f"/site/{HOME}").html
    for image in html.select("#plain, #alias"):
        assert mirror.get(image["src"], {"Accept-Encoding": "gzip"}).body == PIXEL
    assert set(html.link.attrs) == {"rel", "href"}
    style = mirror.get(html.link["href"])
    assert style.headers["Content-Type"] == "text/css"
    more, image = (mirror.get(address) for address in re.findall('"(.*?)"', style.body.decode()))
    assert (image.body, image.headers["Content-Type"]) == (PIXEL, "image/gif")
    font = mirror.get(re.search('"(.*?)#x"', more.body.decode())[1])
    assert (font.headers["Content-Type"], font.headers["Access-Control-Allow-Origin"]) == ("font/woff2", "*")


@pytest.mark.parametrize("name", ["index.html", "notes.txt", "img/dot.gif", "more.css"])
def test_what_is_served_is_sandboxed(mirror, name):
    headers = mirror.get(f"/site/a.example/{name}").headers
    assert headers["Content-Security-Policy"].startswith("sandbox ")
    assert "allow-same-origin" not in headers["Content-Security-Policy"]
    assert "Access-Control-Allow-Origin" not in headers


@pytest.mark.parametrize(
    "name",
    [
        *LEFT_OUT,
        *"secrets.txt backup.sql config.json config.js unused.gif draft.gif".split(),
        *".git/config %2egit/config".split(),
        *"private/ draft draft.html/ draft.html?x DRAFT.html %64raft.html draft-link.html img/".split(),
        *"docs/../draft.html ../../outside.gif %2e%2e/%2e%2e/outside.gif ..%2f..%2foutside.gif %00".split(),
    ],
)
def test_what_the_index_left_out_is_not_served(mirror, name):
    assert mirror.get(f"/site/{HOME}").status == 200
    answer = mirror.get(f"/site/a.example/{name}")
    assert answer.status == 404
    assert SECRET.encode() not in answer.body


@pytest.mark.parametrize("visited_before", [False, True])
def test_a_page_that_is_gone_or_swapped_for_a_symlink_opens_as_stored_text(tmp_path, visited_before):
    names = "gone.html", "swapped.html", "folder/page.html"
    files = {name: page(name, f'<h2 id="part">Part</h2><p>kept {name}</p>') for name in names}
    files |= {"index.html": page("Home", '<img src="dot.gif">'), "dot.gif": PIXEL, "secrets.txt": SECRET}
    site, outside = tmp_path / "site", write_site(tmp_path / "outside", {"page.html": SECRET})
    with serving_site(tmp_path, files) as server:
        if visited_before:
            assert server.get("/site/dot.gif").body == PIXEL
        for name in *names, "dot.gif":
            (site / name).unlink()
        (site / "folder").rmdir()
        write_site(
            site, {"swapped.html": Path("secrets.txt"), "folder": outside, "dot.gif": outside / "page.html"}
        )
        for name in names:
            assert opened(server, f"/site/{name}").html.select_one("#part p").text == f"kept {name}"
        assert server.get("/site/dot.gif").status == 404


def test_several_folders_keep_their_own_roots_and_include_spares_their_styles(tmp_path):
    style = '<link rel="stylesheet" href="/s.css">'
    names = "one", "two too"
    folders = [
        write_site(tmp_path / name, {"index.html": page(name, head=style), "s.css": name}) for name in names
    ]
    search.build(folders, tmp_path / "index", processes=1, include=["*.html"])
    with serving(tmp_path / "index") as server:
        for name in names:
            assert server.get(server.get(server.first_hit(name)).html.link["href"]).body.decode() == name


def test_a_base_url_leads_into_the_mirror(tmp_path):
    files = {"index.html": page("Home", link("/docs/a.html")), "a.html": page("Aye")}
    with serving_site(tmp_path, files, base_url="https://site.example/docs/") as server:
        assert server.get(server.first_hit("home")).html.a["href"] == "/site/a.html"


def test_a_page_from_an_archive_opens_as_stored_text(tmp_path):
    body = f"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n{page('Old', '<p>long ago</p>')}"
    head = (
        "WARC/1.1\r\nWARC-Type: response\r\nWARC-Record-ID: <urn:uuid:1>\r\n"
        "WARC-Date: 2020-01-01T00:00:00Z\r\n"
        "WARC-Target-URI: http://old.example/?a=1&b=2\r\nContent-Type: application/http; msgtype=response\r\n"
    )
    (tmp_path / "old.warc").write_bytes(f"{head}Content-Length: {len(body)}\r\n\r\n{body}\r\n\r\n".encode())
    search.build(tmp_path / "old.warc", tmp_path / "index", processes=1)
    with serving(tmp_path / "index") as server:
        assert opened(server, server.first_hit("old")).html.select_one("section p").text == "long ago"


def test_a_page_of_a_live_site_opens_at_its_address(tmp_path):
    site = write_site(tmp_path / "site", {"index.html": page("Live")})
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site)) as live:
        threading.Thread(target=live.serve_forever, daemon=True).start()
        start = f"http://127.0.0.1:{live.server_port}/"
        search.build(start, tmp_path / "index", processes=1, delay=0)
        live.shutdown()
    with serving(tmp_path / "index") as server:
        assert server.first_hit("live") == start


@pytest.mark.parametrize(
    ("html", "relinked"),
    [
        ('<img srcset="a.gif 1x,b.gif 2x, c.gif">', 'srcset="/d/a.gif 1x,/d/b.gif 2x, /d/c.gif"'),
        ('<p style="background: URL( a.gif )">', "URL( &quot;/d/a.gif&quot; )"),
        ("<style>p > b { background: url('a.gif') }</style>", 'p > b { background: url("/d/a.gif") }'),
        ('<base href="/e/"><img src="a.gif">', '<base ><img src="/e/a.gif">'),
        ("<A title='>' HREF = a.html?x&copy=1&amp;y>", 'href="/d/a.html?x&amp;copy=1&amp;y">'),
        ("<meta http-equiv=Refresh content='5;URL=a.html#b'>", 'content="5;URL=/d/a.html#b"'),
        ("<script src=a.js></script><svg><title/><use href=b.svg />", '<use href="/d/b.svg" />'),
        ("<script>'<img src=a.gif>'</script><!-- <img src=a.gif> --><textarea><img src=a.gif>", None),
        ('<?xml version="1.0"?><!DOCTYPE html PUBLIC "-//W3C//DTD HTML 4.0//EN"><p><b></p><i a="', None),
    ],
)
def test_addresses_are_found_wherever_a_page_has_them(html, relinked):
    def resolve(place, href):
        return urljoin(place.url, href).removeprefix("http://site.example")

    assert (relinked or html) in RelinkedPage(html, Place("http://site.example/d/"), resolve, resolve).html


@pytest.mark.parametrize("piece", ["<a ", '<a b="', "<!--", "<title>", "<a b= ", "<style>url( ", "&a", "<"])
def test_a_page_of_unclosed_pieces_is_relinked_in_linear_time(piece):
    html, start = piece * 600_000, time.process_time()
    assert RelinkedPage(html, Place("http://site.example/"), lambda *_: None, lambda *_: None).html == html
    assert time.process_time() - start < 25
