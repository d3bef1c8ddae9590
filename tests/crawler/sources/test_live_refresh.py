"""A refresh over HTTP asks only what changed, and loses nothing to a passing fault."""

import random

import pytest
from helpers import edges, ids, page
from loopback import Reply, dropped, hub, moved, serving, short_waits  # noqa: F401

from crawler.base.errors import InlinkError

pytestmark = pytest.mark.usefixtures("short_waits")
SITE = {"/": hub("Front", "hub", "a"), "/hub": hub("Hub", "b"), "/a": page("Apple"), "/b": page("Birch")}
NO_CHANGE = {"added": 0, "changed": 0, "removed": 0}


@pytest.fixture
def site():
    """A site that has been crawled once."""
    with serving(SITE) as server:
        server.crawl()
        yield server


def test_unchanged_pages_are_not_sent_again_and_those_behind_them_are_still_reached(site):
    assert site.crawl().report.changes == NO_CHANGE
    assert {site.statuses[path] for path in SITE} == {304}
    site.routes["/b"] = page("Beech")
    engine = site.crawl()
    assert engine.report.changes == NO_CHANGE | {"changed": 1}
    assert ids(engine, "beech") == [f"{site.url}/b"]


def test_last_modified_serves_where_there_is_no_etag():
    date = "Mon, 01 Jan 2024 00:00:00 GMT"

    def dated(request):
        if request.headers["If-Modified-Since"] == date:
            return Reply(status=304)
        return Reply(SITE["/"], headers={"Last-Modified": date})

    with serving(SITE | {"/": dated}) as site:
        site.etags = False
        site.crawl()
        assert site.crawl().report.changes == NO_CHANGE
    assert (site.statuses["/"], site.statuses["/b"]) == (304, 200)


@pytest.mark.parametrize("path", ["/", "/hub"])
@pytest.mark.parametrize(
    ("fault", "reason"), [(Reply(status=503), "HTTP 503"), (dropped, "connection dropped")]
)
def test_a_failing_page_keeps_its_copy_and_its_links(site, path, fault, reason):
    site.routes |= {path: fault, "/b": page("Beech")}
    engine = site.crawl()
    assert engine.pages == set(SITE) and ids(engine, "beech") == [f"{site.url}/b"]
    assert engine.report.warnings == [f"{reason}; the stored copy is kept of {site.url}{path}"]
    assert engine.skips == {path: reason}


def test_a_404_removes_a_page_and_what_only_it_led_to(site):
    del site.routes["/hub"]
    engine = site.crawl()
    assert (engine.pages, engine.skips) == ({"/", "/a"}, {"/hub": "HTTP 404"})


def test_a_failing_robots_txt_keeps_the_whole_site_unasked(site):
    site.routes["/robots.txt"] = Reply(status=503)
    engine = site.crawl()
    assert engine.pages == set(SITE) and set(site.asked) == {"/robots.txt"}
    assert "robots.txt could not be read (HTTP 503)" in engine.report.warnings[0]


def test_a_failing_sitemap_does_not_lose_the_pages_that_it_listed(site):
    site.routes |= {"/sitemap.xml": f"{site.url}/orphan", "/orphan": page("Orphan")}
    site.crawl()
    site.routes["/sitemap.xml"] = Reply(status=500)
    assert site.crawl().pages == {*SITE, "/orphan"}


@pytest.mark.parametrize("door", [Reply(status=401), Reply(status=403), moved("/login?next=x", 302)])
def test_a_refresh_without_the_login_keeps_the_pages_and_says_what_is_missing(site, door):
    site.routes |= {"/hub": door, "/login?next=x": page("Log in")}
    engine = site.crawl()
    assert engine.pages == set(SITE) and "--header" in engine.report.warnings[0]
    site.routes["/"] = door
    with pytest.raises(InlinkError, match="--header"):
        site.crawl()


def test_a_login_form_in_place_of_every_page_does_not_replace_the_index():
    routes = {f"/{n}": page(f"p{n}") for n in range(12)} | {"/": hub("Front", *map(str, range(12)))}
    with serving(routes) as site:
        site.crawl()
        site.routes = dict.fromkeys(routes, page("Who are you?"))
        with pytest.raises(InlinkError, match=r"13 pages, 12 would vanish.*--header"):
            site.crawl()
        site.routes = routes
        assert site.crawl().report.changes == NO_CHANGE


def test_after_any_edits_a_refresh_answers_as_a_fresh_crawl_does():
    chance = random.Random(2)
    paths = [f"/{n}" for n in range(12)]

    def anything():
        words = " ".join(chance.sample(["oak", "elm", "ash", "yew", "fir"], 2))
        replies = [hub(words, *chance.sample(paths, 3)), moved(chance.choice(paths)), Reply(status=404)]
        return chance.choices(replies, [6, 1, 1])[0]

    def answers(engine):
        hits = [(hit.id, hit.score) for hit in engine.search("oak elm link", limit=99).hits]
        return engine.pages, engine.skips, edges(engine), hits

    with serving({path: anything() for path in paths} | {"/": hub("Front", *paths[:5])}) as site:
        for step in range(8):
            assert answers(site.crawl()) == answers(site.crawl(index=f"fresh-{step}"))
            site.routes |= {path: anything() for path in chance.sample(paths, 3)}


def test_the_robots_header_of_a_304_counts():
    with serving({"/": hub("Front", "pay"), "/pay": Reply(page("Pay"))}) as site:
        assert site.crawl().pages == {"/", "/pay"}
        site.routes["/pay"].headers["X-Robots-Tag"] = "noindex"
        assert site.crawl().pages == {"/"}
        assert site.crawl().pages == {"/"} and site.statuses["/pay"] == 304
        site.routes["/pay"].headers.clear()
        assert site.crawl().pages == {"/", "/pay"}


def test_the_refresh_header_leads_on():
    routes = {
        "/": hub("Front", "empty", "stub", "slow"),
        "/empty": Reply(headers={"Refresh": "0; url=/a"}, type=""),
        "/stub": Reply("<p>Moved", headers={"Refresh": "2;URL='b'"}),
        "/slow": Reply(page("Slow"), headers={"Refresh": "600; url=c"}),
    }
    with serving(routes | {f"/{name}": page(name) for name in "abc"}) as site:
        assert site.crawl().pages == {"/", "/slow", "/a", "/b", "/c"}
