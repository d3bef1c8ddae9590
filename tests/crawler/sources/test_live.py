"""What a live crawl takes, and what it never asks for."""

import asyncio
import gzip
import random
import time
import zlib

import brotli
import pytest
from helpers import edges, ids, link, page, refusal
from loopback import Reply, hub, moved, serving

from crawler.base.errors import InlinkError
from crawler.sources.live.scope import Scope, may_share_secrets


def sitemap(tag, *urls):
    entries = "".join(f"<{tag}><loc> {url} </loc></{tag}>" for url in urls)
    return f'<?xml version="1.0"?><set xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</set>'


def test_a_crawl_can_start_inside_a_running_event_loop():
    async def notebook_cell(site):
        return site.crawl("/")

    with serving({"/": page("Front")}) as site:
        assert list(asyncio.run(notebook_cell(site)).pages) == ["/"]


@pytest.mark.parametrize("start", ["/docs", "/docs/", "/docs/index.html"])
def test_nothing_outside_the_scope_is_requested_by_link_sitemap_or_redirect(start):
    with serving({}) as other, serving({}) as site:
        outside = ["/blog/", "/docs-old/", "/docs/..%2Fblog/", f"{other.url}/docs/"]
        front = hub("Front", "/docs/a", "/docs/up", "/docs/away", *outside)
        site.routes = {
            "/robots.txt": f"Sitemap: {other.url}/map.xml",
            "/docs/sitemap.xml": sitemap("url", f"{site.url}/blog/", f"{other.url}/docs/b"),
            "/docs": moved("/docs/"),
            "/docs/": front,
            "/docs/index.html": front,
            "/docs/a": page("A"),
            "/docs/up": moved("/blog/"),
            "/docs/away": moved(f"{other.url}/docs/"),
        }
        engine = site.crawl(start)
    assert len(engine.pages) == 2 and "/docs/a" in engine.pages
    assert set(site.asked) <= set(site.routes) and not other.requests
    assert engine.skips[f"{other.url}/map.xml"].startswith("sitemap not read")


@pytest.mark.parametrize(
    ("start", "destination", "folder"),
    [
        ("http://a.test/docs/", "https://a.test/docs/", "https://a.test/docs/"),
        ("http://a.test/docs", "https://www.a.test/docs/en/", "https://www.a.test/docs/"),
        ("https://www.a.test/", "https://a.test/", "https://a.test/"),
        ("https://a.test/Node.js", "https://a.test/Node.js/", "https://a.test/Node.js/"),
        ("https://a.test/v1.2", "https://a.test/v1.2/a.html", "https://a.test/v1.2/"),
        ("https://a.test/", "http://a.test/", None),
        ("https://a.test/", "https://a.test:8443/", None),
        ("https://a.test/", "https://docs.a.test/", None),
        ("https://a.test/docs/", "https://a.test/manual/", None),
    ],
)
def test_the_start_url_may_move_only_to_its_https_and_www_forms(start, destination, folder):
    scope = Scope(start).after_redirect(destination)
    assert (scope and scope.folder) == folder


def test_links_to_the_sites_other_forms_are_requested_from_its_own_origin():
    assert Scope("https://a.test/").within("http://me:pw@www.a.test/x?y") == "https://a.test/x?y"


def test_a_start_url_that_redirects_elsewhere_says_which_url_to_use():
    with serving({"/old/": moved("/new/")}) as site:
        assert f"redirects to {site.url}/new/; crawl that URL" in refusal("crawl", f"{site.url}/old/")
    assert "/new/" not in site.asked


def test_robots_txt_is_obeyed_by_longest_match_and_the_crawler_names_itself():
    rules = "\ufeffUser-agent: inlink\nDisallow: /p\nAllow: /pub\n\nUser-agent: *\nDisallow: /"
    routes = {"/robots.txt": moved("/rules"), "/rules": rules, "/": hub("Front", "pub", "private")}
    with serving(routes | {"/pub": page("Public"), "/private": page("Private")}) as site:
        engine = site.crawl()
        assert (engine.pages, engine.skips) == ({"/", "/pub"}, {"/private": "forbidden by robots.txt"})
        assert all(headers["User-Agent"].startswith("inlink/") for _, headers in site.requests)
        with pytest.raises(InlinkError, match=r"robots\.txt forbids"):
            site.crawl("/private", "other")
    assert "/private" not in site.asked


def test_sitemaps_of_every_form_lead_to_pages_that_no_link_does():
    with serving({"/": page("Front"), "/a": hub("A", "c"), "/b": page("B"), "/c": page("C")}) as site:
        site.routes |= {
            "/robots.txt": f"Sitemap: {site.url}/all.xml",
            "/all.xml": sitemap("sitemap", "/all.xml", "/one.xml.gz", "/two.txt", "/none.xml", "/junk.xml"),
            "/one.xml.gz": gzip.compress(sitemap("url", f"{site.url}/a").encode()),
            "/two.txt": f"{site.url}/b\r\n",
            "/junk.xml": b"<<\0\xff",
        }
        engine = site.crawl()
    assert engine.pages == {"/", "/a", "/b", "/c"}
    assert engine.skips == {"/none.xml": "sitemap not read (missing)"}


@pytest.mark.parametrize(
    "listing",
    [
        "<urlset><url><loc>/x?q=1&r</loc></url><url><loc>/a?b=1&amp;c=2</loc></url></urlset>",
        "<urlset><url><loc>/a?b=1&c=2</loc></url></urlset>",
        "<urlset><url><loc><![CDATA[/a?b=1&c=2]]></loc></url></urlset>",
        "<rss><channel><link>/no</link><item><title>A&nbsp;B</title><link>/a?b=1&#38;c=2</link></item></channel></rss>",
        '<feed xmlns="http://www.w3.org/2005/Atom"><entry><link rel="edit" href="/no"/>'
        '<link href="/a?b=1&amp;c=2"/></entry></feed>',
    ],
)
def test_a_sitemap_may_be_a_feed_or_have_a_bare_ampersand(listing):
    with serving(
        {"/": page("Front"), "/sitemap.xml": listing, "/a?b=1&c=2": page("A"), "/no": page("No")}
    ) as site:
        assert site.crawl().pages == {"/", "/a?b=1&c=2"}


def test_a_reply_may_have_a_thousand_headers():
    with serving({"/": Reply(page("Front"), headers={f"X-{number}": "1" for number in range(990)})}) as site:
        assert site.crawl().pages == {"/"}


def test_nofollow_and_noindex_are_obeyed_in_pages_and_headers():
    routes = {
        "/": page("Front", link("hidden") + '<a rel="nofollow" href="never">x</a>'),
        "/hidden": Reply(hub("Hidden", "last"), headers={"X-Robots-Tag": "noindex"}),
        "/last": Reply(hub("Last", "never"), headers={"X-Robots-Tag": "nofollow"}),
    }
    with serving(routes) as site:
        engine = site.crawl()
    assert (engine.pages, engine.skips) == ({"/", "/last"}, {"/hidden": "noindex"})
    assert "/never" not in site.asked


def test_include_passes_through_hubs_and_exclude_is_never_requested():
    routes = {"/": hub("Front", "hub", "old/a"), "/hub": hub("Hub", "api/a"), "/api/a": page("A")}
    with serving(routes) as site:
        engine = site.crawl(include=["api"], exclude=["old"])
        assert engine.pages == {"/api/a"} and "/old/a" not in site.asked
        assert engine.skips == dict.fromkeys(["/", "/hub", "/old/a"], "excluded")
        assert site.crawl().pages == {"/api/a"} and site.statuses["/hub"] == 304
        assert site.crawl(include=[""]).pages == set(routes)


@pytest.mark.parametrize("limit", [{"max_pages": 17}, {"max_depth": 2}])
def test_a_limited_crawl_is_the_same_in_whatever_order_replies_arrive(limit):
    chance = random.Random(1)
    routes = {f"/{n}": hub(f"p{n}", *(f"/{chance.randrange(70)}" for _ in range(5))) for n in range(60)}
    routes |= {f"/{n}": moved(f"/{n - 30}") for n in range(60, 66)} | {"/": hub("Front", *"12345", "61")}

    def at_random(request):
        time.sleep(random.random() / 100)
        return routes.get(request.path, Reply(status=404))

    with serving({}, at_random) as site:
        engines = [site.crawl(index=f"index-{run}", **limit) for run in range(3)]
    first, *others = [(engine.pages, edges(engine), engine.skips) for engine in engines]
    assert others == [first, first]
    assert f"beyond --{next(iter(limit)).replace('_', '-')}" in first[2].values()
    assert len(first[0]) == limit.get("max_pages", len(first[0]))


def test_a_start_page_without_the_selected_content_is_read_whole():
    with serving({"/": hub("Front", "a"), "/a": page("A", "<main>oak</main>")}) as site:
        engine = site.crawl(content="main")
    assert (engine.pages, engine.skips, engine.report.warnings) == ({"/", "/a"}, {}, [])


def test_a_redirect_adds_nothing_to_the_depth():
    routes = {"/": hub("Front", "a", "r"), "/a": hub("A", "b", "c"), "/r": moved("/b"), "/b": page("B")}
    with serving(routes) as site:
        engine = site.crawl(max_depth=1)
        assert (engine.pages, engine.skips) == ({"/", "/a", "/b"}, {"/c": "beyond --max-depth"})
        assert site.crawl(max_depth=0).pages == {"/"}


@pytest.mark.parametrize(
    ("coding", "pack"),
    [
        ("gzip", gzip.compress),
        ("br", brotli.compress),
        ("deflate", zlib.compress),
        ("deflate", lambda body: zlib.compress(body, wbits=-15)),
    ],
)
def test_compressed_pages_are_read_in_the_charset_of_their_header(coding, pack):
    filler = random.Random(0).randbytes(60_000).hex(" ", 3)
    body = pack(page("Long", f"{filler} привет").encode("koi8-r"))
    headers = {"Content-Encoding": coding}
    routes = {
        "/": hub("Front", "whole", "cut"),
        "/whole": Reply(body, headers=headers, type="text/html; charset=koi8-r"),
        "/cut": Reply(body[:-999], headers=headers),
    }
    with serving(routes) as site:
        engine = site.crawl()
        assert ids(engine, "привет") == [f"{site.url}/whole"] and f"{site.url}/cut" in ids(engine, "long")
        site.routes["/whole"] = routes["/cut"]
        assert ids(site.crawl(), "привет") == [f"{site.url}/whole"]  # the stored copy is the better one


def test_a_text_file_is_read_but_a_download_is_known_by_its_anchors_and_left_unfetched():
    sent = []

    def archive():
        while len(sent) < 1000:
            sent.append(1)
            yield b"PK\3\4" + bytes(2**20)

    routes = {
        "/": page("Front", link("notes.txt") + link("all.zip", "source bundle")),
        "/notes.txt": Reply("quince jelly", type="text/plain"),
        "/all.zip": Reply(archive(), type="application/zip"),
    }
    with serving(routes) as site:
        engine = site.crawl()
    assert ids(engine, "quince") == [f"{site.url}/notes.txt"]
    assert f"{site.url}/all.zip" in ids(engine, "source bundle")
    assert len(sent) < 30  # megabytes: what the sockets' buffers hold


def test_headers_reach_the_site_alone_and_cookies_and_proxies_are_not_used(tmp_path, monkeypatch):
    with serving({}) as other, serving({}) as proxy, serving({}) as site:
        monkeypatch.setenv("http_proxy", proxy.url)
        site.routes = {
            "/robots.txt": moved(f"{other.url}/robots.txt"),
            "/": Reply(hub("Front", "a", "away", "logout"), headers={"Set-Cookie": "seen=1"}),
            "/a": page("A"),
            "/away": moved(f"{other.url}/"),
        }
        engine = site.crawl(headers={"X-Token": "hunter2"})
    assert {(headers["X-Token"], headers["Cookie"]) for _, headers in site.requests} == {("hunter2", None)}
    assert [(path, headers["X-Token"]) for path, headers in other.requests] == [("/robots.txt", None)]
    assert not proxy.requests and engine.skips["/logout"] == "would log out"
    assert not any(b"hunter2" in file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())


def test_headers_follow_an_upgrade_to_https_but_no_other_change_of_address():
    assert may_share_secrets("http://a.test/", "https://a.test/")
    for url in "http://a.test/", "https://www.a.test/", "https://a.test:8443/":
        assert not may_share_secrets("https://a.test/", url)


def test_a_header_that_cannot_be_sent_is_refused_without_being_shown():
    with serving({}) as site, pytest.raises(InlinkError, match="one line") as error:
        site.crawl(headers={"X-Token": "hunter2\r\nHost: x"})
    assert "hunter2" not in str(error.value) and not site.requests
