"""Servers that fail, stall, overload, or never end."""

import asyncio
import datetime
import json
import os
import shutil
import ssl
import subprocess
import sys
import threading
import time
from email.utils import formatdate
from itertools import count, repeat

import pytest
from helpers import COMMAND, environment, inlink, link, page, refusal
from loopback import Reply, dropped, gzip_bomb, hub, in_turn, moved, serving, short_waits, stalled  # noqa: F401
from waiting import PATIENCE, reserved_port

from crawler.base.errors import InlinkError
from crawler.base.limits import TOO_DEEP, TOO_LARGE
from crawler.sources.live import fetching, pacing, traps

pytestmark = pytest.mark.usefixtures("short_waits")
GOOD = {"/": hub("Front", "bad", "good"), "/good": page("Good")}


@pytest.fixture
def fake_clock(monkeypatch):
    """The pacer's time passes only when it sleeps."""

    class Clock:
        now = 0.0
        Semaphore, Lock = asyncio.Semaphore, asyncio.Lock

        def monotonic(self):
            return self.now

        async def sleep(self, seconds):
            self.now += seconds

    clock = Clock()
    monkeypatch.setattr(pacing, "time", clock)
    monkeypatch.setattr(pacing, "asyncio", clock)
    return clock


def trickle(request):
    def drops():
        while not request.server.closing.wait(0.05):
            yield b" "

    return Reply(drops())


def garbage(request):
    request.wfile.write(b"this is not HTTP\r\n\r\n")
    request.close_connection = True


@pytest.mark.parametrize("fault", [Reply(status=429), Reply(status=503), Reply(status=500), dropped])
def test_a_passing_fault_is_retried(fault):
    with serving(GOOD | {"/bad": in_turn(fault, fault, page("Mended"))}) as site:
        engine = site.crawl()
    assert engine.pages == {"/", "/bad", "/good"} and site.asked["/bad"] == 3


@pytest.mark.parametrize(
    ("fault", "reason", "attempts"),
    [
        (Reply(status=429), "HTTP 429", 3),
        (Reply(status=503), "HTTP 503", 3),
        (Reply(status=404), "HTTP 404", 1),
        (Reply(status=410), "HTTP 410", 1),
        (Reply(status=403), "HTTP 403", 1),
        (Reply(status=302), "HTTP 302", 1),
        (moved("http://[bad"), "HTTP 301", 1),
        (moved("/bad"), "redirect that leads nowhere in the crawl", 1),
        (dropped, "connection dropped", 3),
        (garbage, "malformed reply", 3),
        (stalled, "timed out", 3),
        (trickle, "timed out", 3),
    ],
)
def test_a_lasting_fault_costs_one_page_and_is_counted(fault, reason, attempts, monkeypatch):
    if reason == "timed out":
        monkeypatch.setattr(fetching, "PATIENCE", 2)  # a thousand times what the good pages take
    with serving(GOOD | {"/bad": fault}) as site:
        engine = site.crawl()
    assert (engine.pages, engine.skips) == (set(GOOD), {"/bad": reason})
    assert site.asked["/bad"] == attempts


def test_an_unreachable_start_url_gets_one_line_and_leaves_nothing_behind():
    with serving({}) as site:
        assert "HTTP 404; check the address" in refusal("crawl", site.url)
    with reserved_port() as port, pytest.raises(InlinkError, match="could not connect; check the address"):
        site.url = f"http://127.0.0.1:{port}"
        site.crawl()
    assert not os.path.exists("inlink-index") and not os.path.exists("index")


def test_a_failing_robots_txt_forbids_everything():
    with serving(GOOD | {"/robots.txt": Reply(status=500)}) as site:
        with pytest.raises(InlinkError, match=r"robots\.txt could not be read \(HTTP 500\)"):
            site.crawl()
        assert set(site.asked) == {"/robots.txt"}


def test_crawl_delay_and_retry_after_are_waited_for(fake_clock):
    busy = in_turn(Reply(status=429, headers={"Retry-After": "100"}), page("Front"))
    with serving({"/robots.txt": "User-agent: *\nCrawl-delay: 7", "/": busy}) as site:
        site.crawl()
    assert list(site.asked.items()) == [("/robots.txt", 1), ("/", 2), ("/sitemap.xml", 1)]
    assert fake_clock.now == 7 + 100 + 7


def test_a_long_crawl_delay_is_announced_before_the_wait():
    with serving({"/robots.txt": "User-agent: *\nCrawl-delay: 600", "/": page("Front")}) as site:
        command = [*COMMAND, "crawl", site.url, "--max-pages", "30", "--processes", "1"]
        with subprocess.Popen(command, env=environment(), stderr=subprocess.PIPE, text=True) as process:
            note = process.stderr.readline()
            process.kill()
    assert "10 minutes between requests" in note and "30 pages will take 5 hours" in note


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_an_unknown_certificate_gets_a_remedy_that_works(monkeypatch):
    making = (
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out own.pem -subj /CN=x"
    )
    subprocess.run(["openssl", *making.split(), "-addext", "subjectAltName=IP:127.0.0.1"], check=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("own.pem", "key")
    with serving({"/": page("Front")}) as site:
        site.get_request = lambda: (context.wrap_socket(site.socket.accept()[0], server_side=True), ("", 0))
        url = site.url.replace("http", "https")
        line = refusal("crawl", url)
        assert "certificate not accepted: self" in line and "SSL_CERT_FILE" in line
        monkeypatch.setenv("SSL_CERT_FILE", "own.pem")
        assert "Indexed 1 page" in inlink("crawl", url, "--delay", 0).stdout


def test_retry_after_may_be_a_date_or_nonsense():
    assert pacing.seconds_to_wait(formatdate(time.time() + 10**6, usegmt=True)) > 10**5
    assert {pacing.seconds_to_wait(text) for text in ("", "soon", "-5", "nan", formatdate(0))} == {0}


def test_the_pace_drops_when_the_server_slows_or_strains_and_then_recovers():
    for trouble in (lambda pacer: pacer.answered(4.0), pacing.Pacer.strained):
        pacer = pacing.Pacer(0)
        trouble(pacer)
        assert pacer.gap > 0
        for _ in range(20):
            pacer.answered(0.01)
        assert pacer.gap == 0


def test_requests_overlap_up_to_the_limit_and_no_further():
    together, waiting, most = threading.Barrier(pacing.CONNECTIONS, timeout=PATIENCE), set(), []

    def slow(request):
        waiting.add(request.path)
        together.wait()
        most.append(len(waiting))
        waiting.remove(request.path)
        return page(request.path)

    paths = [f"/p{n}" for n in range(3 * pacing.CONNECTIONS)]
    with serving({"/": hub("Front", *paths)} | dict.fromkeys(paths, slow)) as site:
        site.crawl()
    assert max(most) == pacing.CONNECTIONS


@pytest.mark.parametrize(
    ("headers", "why"), [({}, "stopped answering"), ({"Retry-After": "9999"}, "long pause")]
)
def test_a_server_that_stays_overloaded_is_left_alone(headers, why):
    paths = [f"/p{n}" for n in range(100)]
    routes = {"/": hub("Front", *paths)} | dict.fromkeys(paths, Reply(status=503, headers=headers))
    with serving(routes) as site:
        engine = site.crawl()
    [warning] = engine.report.warnings
    assert why in warning and set(engine.skips) == set(paths) and len(site.asked) < 50


def test_redirect_loops_and_endless_redirects_end():
    routes = GOOD | {"/": hub("Front", "ping", "0", "good"), "/ping": moved("/pong"), "/pong": moved("/ping")}
    routes |= {f"/{n}": moved(f"/{n + 1}") for n in range(100)}
    with serving(routes) as site:
        engine = site.crawl()
        assert engine.pages == set(GOOD) and engine.skips["/21"] == traps.ENDLESS_REDIRECTS
        site.routes["/"] = moved("/ping")
        with pytest.raises(InlinkError, match="redirects without end"):
            site.crawl(index="other")


def calendar(request):
    day = int(request.path.partition("=")[2])
    title = f"{datetime.date.fromordinal(700_000 + 20 * day):%A %d %B %Y}: no events"
    return hub(title, f"?day={day - 1}", f"?day={day + 1}")


def growing(request):
    return hub(f"You are at {request.path}", "more/")


def tokens(request, numbers=count()):  # noqa: B008
    return hub("Same", f"/trap?visitor={next(numbers)}", f"/trap?visitor={next(numbers)}")


@pytest.mark.parametrize(
    ("entrance", "trap", "reason", "most"),
    [
        ("/calendar?day=0", calendar, traps.REPEATING_PAGES, traps.MAX_LOOKALIKES + 10),
        ("/more/", growing, traps.REPEATING_PATH, 10),
        ("/trap", tokens, traps.REPEATING_PAGES, 50),
    ],
)
def test_a_trap_ends_by_itself_and_is_counted(entrance, trap, reason, most):
    routes = GOOD | {"/": hub("Front", entrance, "good"), "/robots.txt": "", "/sitemap.xml": ""}
    with serving(routes, trap) as site:
        engine = site.crawl()
    assert "/good" in engine.pages and set(engine.skips.values()) == {reason}
    assert len(site.requests) < most


def test_session_ids_are_dropped_and_their_links_still_count():
    numbers = count()

    def with_sessions(request):
        links = link(f"/a?id=1&PHPSESSID={next(numbers)}") + link(f"/b;jsessionid={next(numbers)}")
        return page(request.path, links + link("/c?sid=7"))

    paths = ["/", "/a?id=1", "/b", "/c?sid=7"]
    with serving(dict.fromkeys(paths, with_sessions)) as site:
        engine = site.crawl()
    assert engine.pages == set(paths) and engine.report.edges == 9 and not engine.skips


def test_a_catalogue_with_long_pagination_is_no_trap(monkeypatch):
    monkeypatch.setattr(traps, "MAX_LOOKALIKES", 10)
    routes = {"/": hub("Front", "/list?page=0"), "/list?page=100": page("End")}
    for n in range(100):
        items = {f"/item?id={k}": hub(f"Item {k}", "/") for k in range(12 * n, 12 * n + 12)}
        routes |= items | {f"/list?page={n}": hub(f"Goods of kind{n}", *items, f"?page={n + 1}")}
    with serving(routes) as site:
        engine = site.crawl()
    assert engine.pages == set(routes) and not engine.skips


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_bombs_and_endless_bodies_are_refused_under_a_memory_cap():
    import resource

    routes = GOOD | {
        "/": hub("Front", "bomb", "endless", "deep", "good"),
        "/bomb": Reply(gzip_bomb(), headers={"Content-Encoding": "gzip"}),
        "/endless": Reply(repeat(b"<p>more</p>" * 9999)),
        "/deep": "<div>" * 100_000,
    }
    with serving(routes) as site:
        done = inlink(
            *("crawl", site.url, "--json", "--delay", 0, "--processes", 1),
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30)),
        )
    report = json.loads(done.stdout)
    assert report["pages"] == 2
    assert [skip["reason"] for skip in report["skipped"]] == [TOO_LARGE, TOO_DEEP, TOO_LARGE]


def test_a_killed_crawl_resumes_without_fetching_its_pages_again(tmp_path):
    reached = threading.Event()
    routes = {f"/{n}": hub(f"p{n}", f"/{n + 1}") for n in range(20)} | {"/": hub("Front", "0")}
    with serving(routes | {"/20": lambda request: reached.set() or stalled}) as site:
        arguments = ["crawl", site.url, "--index", "index", "--delay", "0", "--header", "X-Token: hunter2"]
        with subprocess.Popen([*COMMAND, *arguments, "--processes", "1"], env=environment()) as process:
            reached.wait(PATIENCE)
            process.kill()
        journal = tmp_path / "index" / "journal"
        assert b"hunter2" not in b"".join(file.read_bytes() for file in journal.iterdir())
        site.routes["/20"] = page("Last")
        engine = site.crawl(headers={"X-Token": "hunter2"})
    assert engine.pages == set(site.routes) and not journal.exists()
    assert set(site.asked) == {"/robots.txt", "/20", "/sitemap.xml"}
