"""`inlink serve` as a process on a free loopback port, and a client that sends paths exactly as written."""

import json
import re
import subprocess
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPMessage
from typing import NamedTuple
from urllib.parse import urlencode

from bs4 import BeautifulSoup
from helpers import COMMAND, environment, write_site

import search

PIXEL = b"GIF89a\x01\0\x01\0\x80\0\0\0\0\0\xff\xff\xff,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;"


class Answer(NamedTuple):
    status: int
    headers: HTTPMessage
    body: bytes

    @property
    def json(self):
        assert self.headers["Content-Type"] == "application/json"
        return json.loads(self.body)

    @property
    def html(self):
        return BeautifulSoup(self.body, "html.parser", from_encoding=self.headers.get_content_charset())


class Server(NamedTuple):
    port: int
    pid: int

    @property
    def address(self):
        return f"http://127.0.0.1:{self.port}"

    def get(self, path, headers=None, method="GET", **parameters):
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            target = f"{path}?{urlencode(parameters)}" if parameters else path
            connection.request(method, target, headers=headers or {})
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())

    def first_hit(self, query):
        """Where the search page's first link leads."""
        return self.get("/", q=query).html.select_one("[data-hit]")["href"]


@contextmanager
def serving(index, *options):
    """The server must stop cleanly, and have had no traceback."""
    command = [*COMMAND, "serve", "--index", str(index), "--port", "0", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment()) as process:
        try:
            greeting = process.stderr.readline()
            port = re.search(r"http://127\.0\.0\.1:(\d+)/", greeting)
            assert port, greeting
            yield Server(int(port[1]), process.pid)
        finally:
            process.terminate()
            said = process.communicate(timeout=60)[1]
    assert (process.returncode, said) == (0, "")


def serving_site(folder, files, *arguments, **options):
    """Write these files as `folder/site`, index them, and serve the index."""
    search.build(write_site(folder / "site", files), folder / "index", processes=1, **options)
    return serving(folder / "index", *arguments)
