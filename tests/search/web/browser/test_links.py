"""The Links pages: nothing is cut short without a way to the rest."""

import re

import pytest
from helpers import link, page
from playwright.sync_api import expect
from web_server import serving_site

SPOKES = [f"spoke-{number:02}.html" for number in range(60)]
NAMES = [f"name {number}" for number in range(14)]
FILES = {
    "hub.html": page("Hub", "".join(f"<p>{link(id, id[:-5])}" for id in SPOKES)),
    **{
        id: page(
            id[:-5],
            link("hub.html", "wheel") + link("gone.html", f"lost {id}") + link(f"gone-{id}"),
        )
        for id in SPOKES
    },
    "names.html": page(
        "Names", "".join(link("hub.html", name) for name in NAMES) + link("hub.html#nowhere", "astray")
    ),
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving_site(tmp_path_factory.mktemp("links"), FILES) as server:
        yield server.address


def whole_list(tab, selector):
    """The texts of a list, through all its pages."""
    tab.wait_for_url(re.compile("list="))
    texts = tab.locator(selector).all_inner_texts()
    while tab.locator("[rel=next]").count():
        tab.locator("[rel=next]").click()
        expect(tab.locator("h1")).to_contain_text(f"from number {len(texts) + 1}")
        texts += tab.locator(selector).all_inner_texts()
    return texts


@pytest.mark.parametrize(
    ("start", "name", "selector", "count"),
    [
        ("/links", "All pages", ".listing .id", 62),
        ("/links", "All authorities", ".listing .id", None),
        ("/links?q=spoke", "All authorities", ".listing .id", None),
        ("/links", "and 52 more", "tbody th", 62),
        ("/links", "and 57 more", ".broken q", 60),
        ("/links?id=hub.html", "and 36 more", ".listing .id", 61),
        ("/links?id=hub.html", "and 35 more", ".listing .id", 60),
        ("/links?id=hub.html", "All names", ".names bdi", 16),
        ("/why?q=wheel&id=hub.html", "and 55 more", ".listing .id", 60),
    ],
)
def test_every_cut_list_leads_to_the_rest(tab, server, start, name, selector, count):
    tab.goto(server + start)
    tab.get_by_role("link", name=name).click()
    texts = whole_list(tab, selector)
    assert len(set(texts)) == len(texts)
    assert len(texts) == count if count else len(texts) > 10


def test_a_neighbour_shows_all_its_link_texts(tab, server):
    tab.goto(f"{server}/links?id=hub.html&list=from&text=astray")
    tab.get_by_text("and 12 more").click()
    assert sorted(tab.locator(".words q:visible").all_inner_texts()) == sorted([*NAMES, "astray"])


def test_the_page_offers_a_querys_hubs_and_gives_figures_of_three_digits(tab, demo):
    tab.goto(f"{demo}/links")
    expect(tab.locator("main")).to_contain_text("Type a query above to see the hubs and authorities")
    tab.get_by_role("searchbox").fill("herring")
    expect(tab.get_by_role("heading", name="Hubs for")).to_contain_text("herring")
    figures = tab.locator(".listing .number").all_inner_texts()
    assert {len(re.sub(r"\D", "", figure).lstrip("0")) for figure in figures} == {3}
