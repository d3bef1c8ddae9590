"""Times a live crawl against wget and Scrapy: `python -m benchmarks.live SITE_FOLDER`.

The folder is served on loopback, with a pause before each reply. inlink fetches, ranks and indexes;
wget only fetches; Scrapy fetches and extracts links, over as many connections as inlink opens.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from benchmarks.tables import print_table
from crawler.sources.live.pacing import CONNECTIONS

_WGET_SAW_A_404 = 8
_SPIDER = """
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule

class Site(CrawlSpider):
    name = "site"
    start_urls = ["{url}"]
    rules = [Rule(LinkExtractor(allow="^{url}"))]
    custom_settings = dict(
        CONCURRENT_REQUESTS={connections},
        CONCURRENT_REQUESTS_PER_DOMAIN={connections},
        DOWNLOAD_DELAY=0,
        ROBOTSTXT_OBEY=True,
        HTTPPROXY_ENABLED=False,
        REMOTE_CONTROL_ENABLED=False,
        TELNETCONSOLE_ENABLED=False,
    )
"""


class SlowServer(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, site: Path, latency: float) -> None:
        super().__init__(("127.0.0.1", 0), partial(_Handler, directory=str(site)))
        self.latency = latency
        self.requests: list[str] = []


class _Handler(SimpleHTTPRequestHandler):
    server: SlowServer
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True  # or each reply would wait 40 ms more

    def do_GET(self) -> None:
        self.server.requests.append(self.path)
        time.sleep(self.server.latency)
        super().do_GET()

    def log_message(self, format: str, *args: object) -> None:
        pass


def measure(server: SlowServer, command: list[str], spider: str) -> tuple[float, int]:
    """The seconds that the command takes in an empty folder, and the requests that it makes."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "spider.py").write_text(spider)
        server.requests.clear()
        started = time.perf_counter()
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        seconds = time.perf_counter() - started
    if done.returncode not in (0, _WGET_SAW_A_404):
        sys.exit(f"{command[0]} failed: {done.stderr.strip()}")
    return seconds, len(server.requests)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", type=Path, metavar="SITE_FOLDER")
    parser.add_argument("--latency", type=float, default=0.02, help="seconds added to each reply")
    parser.add_argument("--runs", type=int, default=3, help="the median is reported")
    parser.add_argument("--scrapy", default="scrapy", metavar="PROGRAM", help="'' leaves Scrapy out")
    options = parser.parse_args()
    with SlowServer(options.site.resolve(), options.latency) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/"
        commands = {
            "inlink": [sys.executable, "-m", "search", "crawl", url, "--delay", "0", "--index", "index"],
            "wget --mirror": ["wget", "--no-config", "--no-proxy", "--quiet", "--mirror", url],
        }
        if options.scrapy:
            commands["Scrapy"] = [options.scrapy, "runspider", "--loglevel=ERROR", "spider.py"]
        spider = _SPIDER.format(url=url, connections=CONNECTIONS)
        medians, rows = {}, []
        for name, command in commands.items():
            seconds, requests = zip(
                *(measure(server, command, spider) for _ in range(options.runs)), strict=True
            )
            medians[name] = statistics.median(seconds)
            ratio = medians[name] / medians["inlink"]
            rows.append((name, f"{requests[0]:,}", f"{medians[name]:.1f}", f"{ratio:.1f}"))
        server.shutdown()
    print_table(("Crawler", "Requests", "Seconds", "Times inlink's"), rows)


if __name__ == "__main__":
    main()
