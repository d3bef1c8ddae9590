"""The pages in a real, headless Chromium."""

import html
import re
import shutil
from urllib.parse import urlencode

import pytest
from helpers import link, page
from playwright.sync_api import expect, sync_playwright
from web_server import serving, serving_site

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
STAR = "bwl.example/index.html"
MARKUP = 'lamp "><img src=x onerror=alert(1)><i id=injected>'
READER = """<script>
const tried = (read) => Promise.resolve().then(read).then(() => "read", () => "refused");
const loaded = (tag, src) => new Promise((resolve, onerror) => document.body.append(
  Object.assign(document.createElement(tag), { src, onload: (event) => resolve(event.target), onerror })));
Promise.all([
  () => fetch("/api/search?q=lamp"),
  () => fetch("lamp.html"),
  () => loaded("script", "/api/search?q=lamp"),
  () => loaded("script", "config.js"),
  () => loaded("iframe", "lamp.html").then((frame) => frame.contentWindow.document.title),
  () => localStorage.length,
].map(tried)).then((outcomes) => (document.title = [...new Set(outcomes)]));
</script>"""

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH")
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)


@pytest.fixture
def tab(browser):
    """No script may fail in it, or open a dialog."""
    with browser.new_context() as context:
        tab, trouble = context.new_page(), []
        tab.on("pageerror", lambda error: trouble.append(error))
        tab.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        yield tab
    assert trouble == []


@pytest.fixture(scope="module")
def demo(demo_index):
    with serving(demo_index) as server:
        yield server.address


@pytest.fixture(scope="module")
def odd_site(tmp_path_factory):
    text = html.escape(MARKUP)
    files = {
        "index.html": page("Home", link("lamp.html", text) + link("javascript:alert(1)", "lamp")),
        "lamp.html": page(text, f"<h2 id='{text}'>{text}</h2><p>{text}</p>"),
        "javascript:alert(1).html": page("lamp", link(f"missing{text}")),
        "reader.html": page("Reader", READER),
        "config.js": "window.password = 1",
    }
    with serving_site(tmp_path_factory.mktemp("odd"), files) as server:
        yield server.address


def test_typing_shows_results_and_a_hit_opens_with_its_style_and_images(tab, demo):
    tab.goto(demo)
    tab.get_by_role("searchbox", name="Search").press_sequentially("Brightwater")
    expect(tab).to_have_url(f"{demo}/?q=Brightwater")
    expect(tab.get_by_role("status")).to_have_text(re.compile(r"\d+ pages"))
    tab.locator("[data-hit]").first.click()
    tab.wait_for_url(f"{demo}/site/{STAR}")
    assert tab.evaluate("[...document.images].map((image) => image.naturalWidth > 0)") == [True] * 4
    expect(tab.locator("body")).not_to_have_css("background-color", "rgba(0, 0, 0, 0)")
    tab.go_back()
    expect(tab.locator(".hits .id").first).to_have_text(STAR)


def test_the_keyboard_is_enough(tab, demo):
    tab.goto(f"{demo}/?q=herring")
    tab.keyboard.press("/")
    tab.keyboard.type("brightw")
    expect(tab).to_have_url(f"{demo}/?q=brightw")
    for key in "ArrowDown", "ArrowRight", "ArrowLeft", "Enter":
        tab.keyboard.press(key)
    tab.wait_for_url(f"{demo}/?q=Brightwater")
    for key in "/", "ArrowDown", "ArrowDown", "ArrowDown", "ArrowUp", "Enter":
        tab.keyboard.press(key)
    expect(tab).to_have_url(f"{demo}/site/{STAR}")


def test_going_back_undoes_what_was_typed(tab, demo):
    tab.goto(f"{demo}/?q=herring")
    tab.get_by_role("searchbox").fill("tide")
    expect(tab).to_have_title("tide · inlink")
    tab.go_back()
    expect(tab.get_by_role("searchbox")).to_have_value("herring")
    expect(tab.locator("mark").first).to_have_text(re.compile("herring", re.IGNORECASE))


def test_comparing_draws_the_rise_and_switches_pagerank(tab, demo):
    tab.goto(f"{demo}/?q=Brightwater")
    tab.get_by_role("link", name="Compare", exact=True).click()
    expect(tab.locator(".with .id").first).to_have_text(STAR)
    expect(tab.locator(f".without [data-page='{STAR}']")).to_have_count(0)
    tab.locator(".with li").first.hover()
    expect(tab.locator("path.up.picked")).to_have_attribute("data-page", STAR)
    tab.get_by_role("switch", name="PageRank").click()
    expect(tab).to_have_url(f"{demo}/compare?q=Brightwater&pagerank=0")
    tab.locator(".with .move").first.click()
    expect(tab.locator(".kicker")).to_contain_text("without PageRank")


def test_searching_and_comparing_work_without_javascript(browser, demo):
    with browser.new_context(java_script_enabled=False) as context:
        tab = context.new_page()
        tab.goto(demo)
        tab.get_by_role("searchbox").fill("Brightwater")
        tab.keyboard.press("Enter")
        expect(tab.locator(".hits .id").first).to_have_text(STAR)
        tab.get_by_role("link", name="Compare", exact=True).click()
        for pagerank in False, True:
            tab.get_by_role("switch").set_checked(pagerank)
            with tab.expect_navigation():
                tab.get_by_role("button", name="Apply").click()
            expect(tab.get_by_role("switch")).to_be_checked(checked=pagerank)


def test_markup_in_a_title_an_anchor_and_a_query_stays_text(tab, odd_site):
    def check():
        expect(tab.locator("main")).to_contain_text(MARKUP)
        expect(tab.locator("#injected, [onerror], a[href^='javascript:' i]")).to_have_count(0)

    tab.goto(odd_site)
    tab.get_by_role("searchbox").fill(MARKUP)
    expect(tab).to_have_title(f"{MARKUP} · inlink")
    check()
    for path in "/", "/compare", "/links", "/text", "/why":
        tab.goto(f"{odd_site}{path}?{urlencode({'q': MARKUP, 'id': 'lamp.html'})}")
        check()
    expect(tab.get_by_role("searchbox")).to_have_value(MARKUP)
    expect(tab.locator(".anchors q")).to_have_text(MARKUP)
    for path in "/links", "/?q=lamp", f"/text?{urlencode({'id': MARKUP})}":
        tab.goto(odd_site + path)
        check()


def test_a_mirrored_pages_script_runs_but_reads_nothing(tab, odd_site):
    tab.goto(f"{odd_site}/site/reader.html")
    expect(tab).to_have_title("refused")


def test_no_page_is_wider_than_a_phone(tab, demo):
    tab.set_viewport_size({"width": 340, "height": 700})
    for path in "/?", "/?q=lamp", "/compare?q=lamp", "/links?", f"/links?id={STAR}", f"/why?q=lamp&id={STAR}":
        tab.goto(demo + path)
        assert tab.evaluate("document.documentElement.scrollWidth") <= 340, path
