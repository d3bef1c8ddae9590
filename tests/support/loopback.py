"""A real web server on loopback, whose every reply a test can script."""

import threading
import zlib
from collections import Counter
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import chain, repeat

import pytest
from helpers import link, page

import search
from crawler.sources.live import fetching, pacing


@dataclass
class Reply:
    body: object = b""  # text, bytes, or an iterator of bytes
    status: int = 200
    headers: dict = field(default_factory=dict)
    type: str = "text/html; charset=utf-8"


def moved(location, status=301):
    return Reply(status=status, headers={"Location": location})


def hub(title, *hrefs):
    return page(title, "".join(link(href) for href in hrefs))


def in_turn(*replies):
    """A route that gives these replies, and then the last one for ever."""
    queue = chain(replies, repeat(replies[-1]))
    return lambda request: next(queue)


def dropped(request):
    request.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 5000\r\n\r\n<html><title>Half")
    request.close_connection = True


def stalled(request):
    request.server.closing.wait()


def gzip_bomb():
    """About 2 MB that unpack to a page of 2 GB."""
    packer = zlib.compressobj(wbits=31)
    start = packer.compress(b"<html>") + packer.flush(zlib.Z_FULL_FLUSH)
    return start + 2048 * (packer.compress(b" " * 2**20) + packer.flush(zlib.Z_FULL_FLUSH))


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):  # a crawler hangs up on what it does not want
            super().handle()

    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        reply = self.server.routes.get(self.path, self.server.fallback)
        while callable(reply):
            reply = reply(self)
        if reply is not None:
            self.send(reply if isinstance(reply, Reply) else Reply(reply))

    def send(self, reply):
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        status, headers = reply.status, {"Content-Type": reply.type, **reply.headers}
        if isinstance(body, bytes):
            headers["Content-Length"] = len(body)
            if status == 200 and self.server.etags:
                headers["ETag"] = f'"{zlib.crc32(body)}"'
                if self.headers["If-None-Match"] == headers["ETag"]:
                    status = 304
            body = [] if status == 304 else [body]
        else:
            headers["Connection"] = "close"
        self.server.statuses[self.path] = status
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.writelines(body)

    def log_message(self, *arguments):
        pass


class Server(ThreadingHTTPServer):
    """A route is a page, a `Reply`, or a function of the request that gives one or answers by itself."""

    request_queue_size = 64

    def __init__(self, routes, fallback=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.routes, self.fallback = dict(routes), fallback or Reply(status=404)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.statuses, self.etags = [], {}, True
        self.closing = threading.Event()

    @property
    def asked(self):
        return Counter(path for path, _ in self.requests)

    def crawl(self, start="/", index="index", **options):
        """Crawl or refresh, and return an engine with the `report`, `pages` and `skips` on it, by path."""
        self.requests.clear()
        report = search.build(self.url + start, index, **{"processes": 1, "delay": 0, **options})
        return opened(index, report, self.url)


def opened(index, report, origin):
    engine = search.Engine.open(index)
    engine.report = report
    engine.pages = {page_id.removeprefix(origin) for page_id in engine.index.ids}
    engine.skips = {skip.id.removeprefix(origin): skip.reason for skip in report.skipped}
    return engine


@contextmanager
def serving(routes, fallback=None):
    with Server(routes, fallback) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()


@pytest.fixture
def short_waits(monkeypatch):
    monkeypatch.setattr(fetching, "FIRST_BACKOFF", 0.001)
    monkeypatch.setattr(pacing, "FIRST_PENALTY", 0.001)
    monkeypatch.setattr(pacing, "MAX_PENALTY", 0.01)
