"""A hit opens at its match, and a mirrored page behaves as it does from a plain file server."""

import re

import pytest
from browsing import until_seen
from helpers import link, page, pdf
from playwright.sync_api import expect
from waiting import until
from web_server import PIXEL, serving_site

READER = """<script>
const tried = (read) => Promise.resolve().then(read).then(() => "read", () => "refused");
const loaded = (tag, src) => new Promise((resolve, onerror) => document.body.append(
  Object.assign(document.createElement(tag), { src, onload: (event) => resolve(event.target), onerror })));
const popup = async (address) => {
  const opened = open(address);
  while (!opened.closed && opened.location.href === "about:blank")
    await new Promise((resolve) => setTimeout(resolve, 20));
  return opened;
};
Promise.all([
  () => fetch("/api/search?q=lamp"),
  () => fetch("one.html"),
  () => loaded("script", "/api/search?q=lamp"),
  () => loaded("script", "config.js"),
  () => loaded("iframe", "one.html").then((frame) => frame.contentWindow.document.title),
  () => loaded("iframe", "frames.html").then((frame) => frame.contentWindow.document.title),
  () => popup("/api/search?q=lamp").then((opened) => opened.document.body.textContent),
  () => localStorage.secret.length,
].map(tried)).then((outcomes) => (document.title = [...new Set(outcomes)]));
</script>"""
FILLER = "".join(f"<p>Plain words, number {number}, that fill a long page.</p>" for number in range(80))
MENU = "".join(
    [
        link("two.html", "Two") + link("paper.pdf", "Paper"),
        '<a href="one.html" target="_top">Top</a> <script>document.title = "ran"</script>',
    ]
)
FRAMES = (
    '<frameset cols="30%,*"><frame name="menu" src="menu.html"><frame name="main" src="one.html"></frameset>'
)
STRICT = '<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.0 Strict//EN" "http://www.w3.org/TR/xhtml1/DTD/xhtml1-strict.dtd">'
LOOSE = '<!DOCTYPE HTML PUBLIC "-//W3C//DTD HTML 4.01 Transitional//EN">'
SECTIONS = {"search": "apricot", "main": "damson", "q": "quince", "café au lait": "medlar"}


def stub(address):
    return page(head=f'<meta http-equiv="refresh" content="0; url={address}">')


FILES = {
    "index.html": page(
        "Home",
        '<img src="images//left.gif"> <a href="paper.pdf" target="_blank">Paper</a>'
        + link("two.html?tab=2&amp;x=a%20b#end", "Query")
        + link("moved.html", "Moved")
        + link("/draft.html", "Draft")
        + '<a href="prices.csv" rel="nofollow">Prices</a>'
        + '<form action="/two.html"><input name="word" aria-label="Word"></form>'
        + '<script>localStorage.setItem("theme", "dark");'
        + "document.title = localStorage.theme + document.cookie</script>",
    ),
    "images/left.gif": PIXEL,
    "paper.pdf": pdf("A paper"),
    "one.html": page("One", "first"),
    "two.html": page("Two", "second"),
    "moved.html": stub("moved-again.html"),
    "moved-again.html": stub("two.html#part"),
    "draft.html": page("Draft", "unfinished", '<meta name="robots" content="noindex">'),
    "prices.csv": "a,b",
    "framed.html": page("Framed", '<iframe src="paper.pdf"></iframe>' + READER),
    "frames.html": f"<title>Frames</title>{FRAMES}",
    "scripted-frames.html": f'<script>document.title = "Scripted"</script>{FRAMES} ',
    "menu.html": page("Menu", MENU, '<base target="main">'),
    "loose.html": f"{LOOSE}<title>Loose</title>",
    "strict.html": f'<?xml version="1.0"?>\n{STRICT}<title>Strict</title>',
    "declared.html": page("Café", '<script src="old.js"></script>', '<meta charset="iso-8859-1">').encode(
        "latin1"
    ),
    "undeclared.html": page("Old", '<script src="old.js"></script>'),
    "old.js": 'document.title = "déjà vu"'.encode("latin1"),
    "reader.html": page("Reader", READER),
    "config.js": "window.password = 1",
    "long.html": page(
        "Long",
        f"<h1>Long</h1><ul><li>{link('one.html', 'Moorings')}</ul><h2 id=all>All</h2>{FILLER}"
        f"<h3>Knots</h3><p>Tie a <b>bow-line</b>, then a sheepshank &amp; haul.</p>{FILLER}"
        f"<h2>Moorings</h2><p>Ask at the office.</p>{FILLER}",
    ),
    "wide.html": page(
        "Wide", f"<pre>{'code ' * 50}</pre><table><tr>{'<td>cell' * 40}<tr>{'<td>more' * 40}</table>"
    ),
    "unbroken.html": page("Unbroken", f"{FILLER}<p>港口很大。灯塔在北边，船在南边。</p>{FILLER}", lang="zh"),
    "gone.html": page(
        "Gone", "".join(f'<h2 id="{id}">Part</h2><p>{word}</p>{FILLER}' for id, word in SECTIONS.items())
    ),
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("opening")
    with serving_site(folder, FILES) as server:
        (folder / "site/gone.html").unlink()
        yield server.address


def shows_a_pdf(tab):
    """Chromium's viewer is a frame of its own."""
    return until_seen(tab, lambda: any(frame.url.startswith("chrome-extension:") for frame in tab.frames))


def click_in(frame, name):
    """A sandboxed frame has a process of its own, and the mouse misses it until it has been drawn."""
    link = frame.get_by_role("link", name=name)
    until(lambda: link.hover() or link.evaluate("(link) => link.matches(':hover')"))
    link.click()


def test_images_storage_and_forms_work(tab, server):
    tab.goto(f"{server}/site/index.html")
    assert tab.evaluate("[document.images[0].naturalWidth, document.title]") == [1, "dark"]
    tab.get_by_label("Word").fill("tide")
    tab.keyboard.press("Enter")
    expect(tab).to_have_url(f"{server}/site/two.html?word=tide")


@pytest.mark.parametrize(
    ("name", "address"), [("Query", "two.html?tab=2&x=a%20b#end"), ("Moved", "two.html#part")]
)
def test_a_link_keeps_its_query_and_a_stub_its_fragment(tab, server, name, address):
    tab.goto(f"{server}/site/index.html")
    tab.get_by_role("link", name=name).click()
    expect(tab).to_have_url(f"{server}/site/{address}")


@pytest.mark.parametrize(
    ("name", "reason"), [("Draft", r"draft\.html.*noindex"), ("Prices", r"prices\.csv.*nofollow")]
)
def test_a_link_to_what_the_index_left_out_says_why(tab, server, name, reason):
    tab.goto(f"{server}/site/index.html")
    tab.get_by_role("link", name=name).click()
    expect(tab.locator("main")).to_contain_text(re.compile(reason))


def test_a_pdf_opens_in_a_new_tab(tab, server):
    tab.goto(f"{server}/site/index.html")
    with tab.expect_popup() as popup:
        tab.get_by_role("link", name="Paper").click()
    assert shows_a_pdf(popup.value)


def test_a_pdf_opens_in_a_frame_of_a_page_whose_scripts_then_do_not_run(tab, server):
    tab.goto(f"{server}/site/framed.html")
    assert shows_a_pdf(tab)
    assert tab.evaluate("typeof tried") == "undefined"


@pytest.mark.parametrize(("name", "title"), [("frames.html", "Frames"), ("scripted-frames.html", "Scripted")])
def test_a_framesets_menu_navigates(tab, server, name, title):
    tab.goto(f"{server}/site/{name}")
    menu = tab.frame_locator("[name=menu]")
    assert (tab.title(), tab.frame("menu").title()) == (title, "ran")
    click_in(menu, "Two")
    expect(tab.frame_locator("[name=main]").locator("body")).to_have_text("second")
    if title == "Frames":
        click_in(menu, "Paper")
        assert shows_a_pdf(tab)
    else:  # the sandbox would block it
        with tab.expect_popup() as popup:
            click_in(menu, "Paper")
        assert shows_a_pdf(popup.value)
    click_in(menu, "Top")
    expect(tab).to_have_url(f"{server}/site/one.html")


def test_an_outside_link_leaves_the_sandbox_behind(tab, server, demo):
    tab.goto(f"{server}/site/one.html")
    tab.evaluate("(to) => (document.body.innerHTML = `<a href='${to}' target=_blank>Out</a>`)", demo)
    with tab.expect_popup() as popup:
        tab.get_by_role("link", name="Out").click()
    popup.value.wait_for_url(f"{demo}/")
    assert (tab.evaluate("origin"), popup.value.evaluate("origin")) == ("null", demo)


def test_the_doctype_and_the_encoding_stay(tab, server):
    for name, mode in ("loose", "BackCompat"), ("strict", "CSS1Compat"):
        tab.goto(f"{server}/site/{name}.html")
        assert tab.evaluate("[document.compatMode, document.doctype.publicId.length > 0]") == [mode, True]
    for name in "declared", "undeclared":
        tab.goto(f"{server}/site/{name}.html")
        assert tab.title() == "déjà vu"


def test_a_mirrored_pages_script_runs_but_reads_nothing(tab, server):
    tab.goto(server)
    tab.evaluate("localStorage.secret = 'hush'")
    tab.goto(f"{server}/site/reader.html")
    expect(tab).to_have_title("refused")


@pytest.mark.parametrize(
    ("query", "text"),
    [("sheepshank", "sheepshank"), ("moorings path:long", "Ask at the office"), ("灯塔", "灯塔")],
)
def test_a_hit_under_a_heading_without_an_id_opens_at_the_match(tab, server, query, text):
    tab.goto(f"{server}/?q={query}")
    tab.locator("[data-hit]").first.click()
    tab.wait_for_url(re.compile("/site/"))
    expect(tab.get_by_text(text)).to_be_in_viewport()


def test_every_section_of_a_stored_text_can_be_reached(tab, server):
    for word in SECTIONS.values():
        tab.goto(f"{server}/?q={word}")
        tab.locator("[data-hit]").first.click()
        expect(tab.locator("section:target p").first).to_have_text(word)
        expect(tab.locator("section:target p").first).to_be_in_viewport()
        expect(tab.get_by_role("searchbox")).to_have_value(word)


def test_a_stored_texts_code_and_tables_scroll_by_keyboard(tab, server, accessible):
    tab.set_viewport_size({"width": 390, "height": 800})
    tab.goto(f"{server}/text?id=wide.html")
    assert tab.locator("pre").evaluate("(code) => code.scrollWidth > code.clientWidth")
    accessible(tab)
