"""A site that adopts the server as its search: behind a real nginx, with the box on a second origin."""

import re
import shutil
import socket
import subprocess
from contextlib import ExitStack
from typing import NamedTuple

import pytest
from helpers import page
from playwright.sync_api import expect
from waiting import reserved_port, until
from web_server import serving_site

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
CONFIGURATION = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
  access_log off; types {{ text/html html; }}
  client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
  uwsgi_temp_path temp; scgi_temp_path temp;
  server {{ listen 127.0.0.1:{0}; location /search/ {{ proxy_pass {inlink}; }} }}
  server {{ listen 127.0.0.1:{1}; location /search/ {{ proxy_pass {inlink}/; }} }}
  server {{
    listen 127.0.0.1:{2}; listen 127.0.0.1:{3}; root site;
    add_header Content-Security-Policy "default-src 'self' http://127.0.0.1:{0}";
  }}
}}
"""

pytestmark = pytest.mark.skipif(not NGINX, reason="needs nginx on the PATH")


class Origins(NamedTuple):
    proxy: str
    stripping_proxy: str  # takes /search off the path
    site: str
    stranger: str  # has the same pages, and is not allowed


@pytest.fixture(scope="module")
def ports():
    with ExitStack() as stack:
        yield [stack.enter_context(reserved_port()) for _ in Origins._fields]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(scope="module")
def origins(tmp_path_factory, ports):
    folder = tmp_path_factory.mktemp("own")
    origins = Origins(*(f"http://127.0.0.1:{port}" for port in ports))
    box = f'<script src="{origins.proxy}/search/static/box.js" data-limit="3" defer></script>'
    files = {
        "index.html": page("Home", f"<main><h1>Home</h1>{box}</main>"),
        "ferry.html": page("Ferry &lt;i&gt;", "<h1>Ferry</h1><h2 id=times>Times</h2><p>𝄞 It leaves at noon."),
        **{f"boat-{number}.html": page(f"Boat {number}", f"A boat, number {number}.") for number in range(5)},
    }
    options = "--base-path", "/search/", "--public", "--allow-origin", origins.site
    with serving_site(folder, files, *options, base_url=f"{origins.site}/") as server:
        (folder / "nginx.conf").write_text(CONFIGURATION.format(*ports, inlink=server.address))
        with subprocess.Popen([NGINX, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as nginx:
            try:
                until(lambda: nginx.poll() is not None or all(map(is_listening, ports)))
                assert nginx.poll() is None
                yield origins
            finally:
                nginx.terminate()


@pytest.mark.parametrize("proxy", ["proxy", "stripping_proxy"])
def test_the_search_page_works_behind_a_proxy(tab, origins, proxy):
    start, failed = f"{getattr(origins, proxy)}/search/", []
    tab.on("response", lambda answer: answer.ok or failed.append(answer.url))
    tab.goto(start)
    expect(tab.locator("header form")).to_have_css("display", "flex")
    expect(tab.get_by_role("searchbox")).to_be_focused()
    tab.keyboard.type("noon")
    expect(tab).to_have_url(f"{start}?q=noon")
    expect(tab.get_by_role("link", name=re.compile("Why|Compare|Links"))).to_have_count(0)
    assert failed == []
    tab.locator("[data-hit]").click()
    expect(tab).to_have_url(f"{origins.site}/ferry.html#times")


def test_the_box_finds_and_opens_by_keyboard(tab, origins):
    tab.goto(origins.site)
    tab.get_by_role("combobox").fill("noo")
    expect(tab.get_by_role("option")).to_have_text(re.compile("^Ferry <i> › Times"))
    expect(tab.locator("mark")).to_have_text("noon")
    tab.keyboard.press("Escape")
    expect(tab.get_by_role("listbox")).to_be_hidden()
    for key in "n", "ArrowDown", "Enter":  # sooner than the answer
        tab.keyboard.press(key)
    expect(tab).to_have_url(f"{origins.site}/ferry.html#times")


def test_the_box_fits_a_phone_and_leads_to_all_results(tab, origins, accessible):
    tab.set_viewport_size({"width": 360, "height": 700})
    tab.goto(origins.site)
    tab.locator("main").evaluate("(main) => (main.style.paddingLeft = '150px')")
    tab.get_by_role("combobox").fill("boat")
    expect(tab.get_by_role("option")).to_have_count(4)
    expect(tab.get_by_role("listbox")).to_be_in_viewport(ratio=1)
    tab.keyboard.press("ArrowUp")
    expect(tab.get_by_role("option", selected=True)).to_have_text("All 5 results")
    accessible(tab)
    tab.get_by_role("option").last.click()
    expect(tab).to_have_url(f"{origins.proxy}/search/?q=boat")


def test_the_box_gets_nothing_on_an_origin_that_is_not_allowed(tab, origins):
    tab.goto(origins.stranger)
    tab.get_by_role("combobox").fill("boat")
    expect(tab.get_by_role("status")).to_contain_text("does not answer")
    tab.keyboard.press("Enter")
    expect(tab.locator("[data-hit]")).to_have_count(5)
