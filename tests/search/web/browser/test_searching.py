"""The search page: typing, the keyboard and the history."""

import html
import re
from urllib.parse import urlencode

import pytest
from browsing import arrives, follow, until_seen
from helpers import link, page
from playwright.sync_api import expect
from web_server import serving_site

STAR = "bwl.example/index.html"
MARKUP = 'lamp "><img src=x onerror=alert(1)><i id=injected>'
ARABIC_TITLE, ARABIC_SECTION = "دليل المدير", "تثبيت الحزم"


@pytest.fixture(scope="module")
def odd_site(tmp_path_factory):
    text = html.escape(MARKUP)
    files = {
        "index.html": page("Home", link("lamp.html", text) + link("javascript:alert(1)", "lamp")),
        "lamp.html": page(text, f"<h2 id='{text}'>{text}</h2><p>{text}</p>"),
        "javascript:alert(1).html": page("lamp", link(f"missing{text}")),
        "ar.html": page(f"Debian {ARABIC_TITLE}", f"<h2 id=a>{ARABIC_SECTION}</h2><p>مستودع</p>", lang="ar"),
    }
    with serving_site(tmp_path_factory.mktemp("odd"), files) as server:
        yield server.address


def test_typing_shows_results_and_a_hit_opens_with_its_style_and_images(tab, demo):
    tab.goto(demo)
    tab.get_by_role("searchbox", name="Search").press_sequentially("Brightwater")
    expect(tab).to_have_url(f"{demo}/?q=Brightwater")
    expect(tab.get_by_role("status")).to_have_text(re.compile(r"\d+ pages"))
    tab.locator("[data-hit]").first.click()
    arrives(tab, f"{demo}/site/{STAR}")
    assert tab.evaluate("[...document.images].map((image) => image.naturalWidth > 0)") == [True] * 4
    expect(tab.locator("body")).not_to_have_css("background-color", "rgba(0, 0, 0, 0)")
    tab.go_back()
    expect(tab.locator(".hits .id").first).to_have_text(STAR)


def press(tab, *keys):
    for key in keys:
        tab.keyboard.press(key)


def test_the_keyboard_is_enough(tab, demo):
    tab.goto(f"{demo}/?q=herring")
    tab.keyboard.press("/")
    tab.keyboard.type("brightw")
    expect(tab).to_have_url(f"{demo}/?q=brightw")
    press(tab, "ArrowDown", "ArrowRight", "ArrowLeft", "Enter", "ArrowDown", "ArrowDown", "ArrowUp", "Enter")
    arrives(tab, f"{demo}/site/{STAR}")
    tab.go_back()
    expect(tab.get_by_role("searchbox")).to_have_value("Brightwater")


def test_keys_wait_for_the_results_that_they_are_meant_for(tab, demo):
    tab.goto(f"{demo}/?q=herring")
    held = []
    tab.route(f"{demo}/?q=brightw", lambda route: held.append(route))
    tab.get_by_role("searchbox").fill("brightw")
    press(tab, "ArrowDown", "Enter", "ArrowDown", "Enter")
    until_seen(tab, lambda: held)
    expect(tab.get_by_role("searchbox")).to_be_focused()
    held[-1].continue_()
    arrives(tab, f"{demo}/site/{STAR}")
    tab.go_back()
    expect(tab).to_have_url(f"{demo}/?q=Brightwater")


def test_what_is_typed_before_the_script_arrives_is_searched_for(tab, demo):
    held = []
    tab.route("**/page.js*", lambda route: held.append(route))
    tab.goto(demo, wait_until="commit")
    tab.get_by_role("searchbox").fill("tide")
    until_seen(tab, lambda: held)[0].continue_()
    expect(tab).to_have_title("tide · inlink")


def test_the_keys_go_on_after_a_page_turn_and_after_going_back(tab, demo):
    hits = tab.locator("[data-hit]")
    tab.goto(f"{demo}/?q=Brightwater")
    press(tab, "ArrowDown")
    expect(hits.first).to_be_focused()
    tab.get_by_role("link", name="Next").press("Enter")
    expect(tab.get_by_role("status")).to_contain_text("from number 11")
    press(tab, "ArrowDown", "ArrowDown", "Enter")
    arrives(tab, re.compile("/site/"))
    tab.go_back()
    expect(hits.nth(1)).to_be_focused()
    tab.go_back()
    expect(tab.locator(".hits .id").first).to_have_text(STAR)
    press(tab, "ArrowDown", "Enter")
    arrives(tab, f"{demo}/site/{STAR}")


def test_enter_on_an_unchanged_query_adds_nothing_to_the_history(tab, demo):
    tab.goto(f"{demo}/?q=tide")
    tab.goto(f"{demo}/?q=smoked%20herring")
    for _ in range(2):
        press(tab, "/", "Enter")
        expect(tab.locator("[data-hit]").first).to_be_focused()
    tab.go_back()
    expect(tab.get_by_role("searchbox")).to_have_value("tide")


@pytest.mark.parametrize("number", [50, 5000])
def test_a_page_beyond_the_end_is_the_last(tab, demo, number):
    tab.goto(f"{demo}/?q=Brightwater&page={number}")
    expect(tab.locator("[data-hit]").first).to_be_visible()
    expect(tab.locator(".paging a").last).to_have_attribute("aria-current", "page")


def test_one_letter_is_not_told_that_nothing_matches(tab, demo):
    tab.goto(demo)
    expect(tab.get_by_role("searchbox")).to_be_focused()  # autofocus waits for a frame, perhaps past the load
    tab.keyboard.type("j")
    expect(tab).to_have_title("j · inlink")
    expect(tab.locator("main")).not_to_contain_text("No page")


def test_a_correction_can_be_declined_and_stays_so_until_the_query_changes(tab, demo):
    tab.goto(f"{demo}/?q=lighthuose")
    tab.get_by_role("link", name="Search instead for lighthuose").click()
    expect(tab.locator("main")).to_contain_text("No page matches lighthuose")
    follow(tab.get_by_role("link", name="Compare", exact=True))
    expect(tab).to_have_url(f"{demo}/compare?q=lighthuose&correct=0")
    expect(tab.locator("main")).to_contain_text("No page matches lighthuose")
    tab.get_by_role("searchbox").fill("lighthoues")
    expect(tab.locator(".note b")).to_have_text("lighthouse")


def test_an_arabic_section_follows_its_title(tab, odd_site):
    tab.goto(f"{odd_site}/?q=مستودع")
    title_end, section_start = tab.locator("[data-hit]").evaluate("""(link) => {
      const title = new Range();
      title.selectNode(link.firstChild);
      const boxes = [...title.getClientRects()];
      const section = link.querySelector("bdi").getBoundingClientRect();
      return [Math.max(...boxes.map((box) => box.right)), section.left];
    }""")
    assert title_end < section_start


def test_going_back_undoes_what_was_typed(tab, demo):
    tab.goto(f"{demo}/?q=herring")
    tab.get_by_role("searchbox").fill("tide")
    expect(tab).to_have_title("tide · inlink")
    tab.go_back()
    expect(tab.get_by_role("searchbox")).to_have_value("herring")
    expect(tab.locator("mark").first).to_have_text(re.compile("herring", re.IGNORECASE))


def test_searching_and_comparing_work_without_javascript(browser, demo):
    with browser.new_context(java_script_enabled=False) as context:
        tab = context.new_page()
        tab.goto(demo)
        tab.get_by_role("searchbox").fill("Brightwater")
        tab.keyboard.press("Enter")
        expect(tab.locator(".hits .id").first).to_have_text(STAR)
        follow(tab.get_by_role("link", name="Compare", exact=True))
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
