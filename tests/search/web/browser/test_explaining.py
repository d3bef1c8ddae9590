"""Compare, and Why this result."""

import re
from decimal import Decimal

import pytest
from browsing import follow
from helpers import link, page
from playwright.sync_api import expect
from web_server import serving_site

STAR = "bwl.example/index.html"
# For each line, the rows that its ends lie in; null for an end below the lists.
JOINED = """[...document.querySelectorAll(".slopes path")].map((path) => {
  const row = (side, length) => {
    const { y } = path.getPointAtLength(length).matrixTransform(path.getScreenCTM());
    const rows = [...document.querySelectorAll(`.${side} li`)];
    const middle = (row) => row.getBoundingClientRect().y + row.offsetHeight / 2;
    return rows.find((row) => Math.abs(middle(row) - y) < 2)?.dataset.page;
  };
  return [path.dataset.page, row("without", 0) ?? null, row("with", path.getTotalLength()) ?? null];
})"""


def rows(tab, side):
    return tab.locator(f".{side} li").evaluate_all("(rows) => rows.map((row) => row.dataset.page)")


def test_comparing_picks_out_a_pages_line_and_keeps_its_switch_through_why(tab, demo):
    tab.goto(f"{demo}/?q=Brightwater")
    follow(tab.get_by_role("link", name="Compare", exact=True))
    expect(tab.locator(".with .id").first).to_have_text(STAR)
    expect(tab.locator(f".without [data-page='{STAR}']")).to_have_count(0)
    tab.locator(".without li").first.hover()
    expect(tab.locator("path.down.picked")).to_have_attribute("data-page", rows(tab, "without")[0])
    tab.get_by_role("switch", name="PageRank").click()
    expect(tab).to_have_url(f"{demo}/compare?q=Brightwater&pagerank=0")
    follow(tab.locator(".with .move").first)
    expect(tab.locator(".kicker")).to_contain_text("without PageRank")
    follow(tab.get_by_role("link", name="Compare", exact=True))
    expect(tab.get_by_role("switch")).not_to_be_checked()
    tab.get_by_role("link", name="PageRank", exact=True).click()
    expect(tab.get_by_role("heading", level=1)).to_have_text("What PageRank changes")
    tab.get_by_role("searchbox").fill("herring")
    expect(tab).to_have_url(f"{demo}/compare?q=herring&without=pagerank")


@pytest.mark.parametrize(("query", "width"), [("marigold -ferry", 1200), ("Brightwater", 390)])
def test_lines_join_the_right_rows_and_every_move_is_explained(tab, demo, query, width):
    tab.set_viewport_size({"width": width, "height": 800})
    tab.goto(f"{demo}/compare?q={query}")
    before, after, lines = rows(tab, "without"), rows(tab, "with"), tab.evaluate(JOINED)
    assert lines == [[id, id if id in before else None, id if id in after else None] for id, *_ in lines]
    assert {id for id, *_ in lines} >= set(before) & set(after) != set()
    moved = {*before, *after} - {one for one, other in zip(before, after, strict=False) if one == other}
    assert set(tab.locator(".reason .id").all_inner_texts()) == moved != set()
    expect(tab.locator(".reason > div > p:first-child")).to_have_text(
        [re.compile("anchor text")] * len(moved)
    )


def test_it_says_so_when_nothing_moves(tab, demo):
    tab.goto(f"{demo}/compare?q=path:lost-cat")
    expect(tab.locator("main")).to_contain_text("Nothing moves")


def test_why_leads_with_a_sentence_defines_its_parts_and_adds_up(tab, demo):
    tab.goto(f"{demo}/why?q=Brightwater&id={STAR}")
    expect(tab.locator(".verdict")).to_contain_text(
        re.compile("number 1 .*because of what other pages say", re.S)
    )
    expect(tab.locator(".part:not(:has(.id))")).to_have_count(0)
    expect(tab.locator(".kind th").first).to_have_text("The words of links to it")
    parts, kinds, [total] = (
        list(map(Decimal, tab.locator(f".{row} .number").all_inner_texts()))
        for row in ("part", "kind", "total")
    )
    assert all(parts)
    assert sum(parts) == sum(kinds) == total
    score = tab.request.get(f"{demo}/api/search?q=Brightwater").json()["hits"][0]["score"]
    assert float(total) == pytest.approx(score, abs=0.000501)


@pytest.mark.parametrize("path", ["/", "/compare"])
def test_the_links_to_why_look_like_links_and_are_large_enough(tab, demo, path):
    tab.goto(f"{demo}{path}?q=herring")
    why = tab.locator("a[href^='/why']").first
    assert why.bounding_box()["height"] >= 24
    expect(why.get_by_text("why", exact=True).or_(why).last).to_have_css("text-decoration-line", "underline")


def test_a_phone_tells_pages_of_one_title_apart(tab, tmp_path):
    ids = [f"java.module/a-long-way/down/java/{package}/List.html" for package in ("awt", "util")]
    files = {id: page("List", f"A list in {id}.") for id in ids}
    tab.set_viewport_size({"width": 390, "height": 800})
    with serving_site(tmp_path, files | {"index.html": page("Home", "".join(map(link, ids)))}) as server:
        for path, names in ("/compare?q=list", ".with .short"), ("/links", ".listing .id"):
            tab.goto(server.address + path)
            for package in "awt", "util":
                name = tab.locator(names).filter(has_text=f"{package}/List").first
                expect(name).to_be_visible()
                assert name.evaluate("(name) => name.scrollWidth <= name.clientWidth")
