"""Filters for source, language and date, and the pages that a hit stands for."""

import re

import pytest
from browsing import follow
from helpers import page, write_site
from playwright.sync_api import expect
from web_server import serving

import search

TOPICS = "fares", "stops", "rules"


def post(title, date, lang="en"):
    return page(
        title,
        f"<p>The ferry news of {title}.",
        f'<meta property="article:published_time" content="{date}">',
        lang,
    )


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("filters")
    news = {f"post-{year}.html": post(f"Post {year}", f"{year}-06-01") for year in range(2014, 2022)}
    news |= {"winter.html": post("Winter", "2021-01-01"), "faehre.html": post("Fähre", "2021-03-01", "de")}
    manual = {
        f"{version}/{name}.html": page(name, f"<p>The ferry has {name}, as of {version}.")
        for version in ("1.0", "2.0")
        for name in TOPICS
    }
    sources = [write_site(folder / "town news", news), write_site(folder / "manual", manual)]
    search.build(sources, folder / "index", processes=1)
    with serving(folder / "index") as server:
        yield server.address


def options(tab, name):
    return tab.get_by_role("navigation", name=name).get_by_role("link")


def test_every_filter_gives_as_many_results_as_it_says(tab, server):
    for query, count in ("ferry", 12), ("ferry lang:en after:2020", 11):
        tab.goto(f"{server}/?q={query}")
        offered = tab.locator(".filters a:has(.quiet)").evaluate_all(
            "(links) => links.map((link) => [link.search, Number(link.lastChild.textContent)])"
        )
        assert len(offered) == count
        for parameters, results in offered:
            assert tab.request.get(f"{server}/api/search{parameters}").json()["total"] == results


def test_filters_combine_replace_their_own_kind_and_come_off(tab, server, accessible):
    box = tab.get_by_role("searchbox")
    tab.set_viewport_size({"width": 360, "height": 700})
    tab.goto(f"{server}/?q=ferry")
    expect(options(tab, "Source")).to_have_text(["All", re.compile("town.news 10"), "manual 3"])
    assert tab.evaluate("document.documentElement.scrollWidth") <= 360
    accessible(tab)
    options(tab, "Date").get_by_text("2021").click()
    expect(options(tab, "Language")).to_have_text(["All", "English 2", "Deutsch 1"])
    follow(options(tab, "Language").get_by_text("English"))
    expect(box).to_have_value("ferry after:2021 before:2022 lang:en")
    tab.get_by_text("and 4 more").click()
    options(tab, "Date").get_by_text("2014").click()
    expect(tab.locator(".hits .id")).to_have_text([re.compile("^2014-06-01 · ")])
    options(tab, "Date").get_by_text("All").click()
    expect(box).to_have_value("ferry lang:en")


def test_an_index_of_one_kind_offers_no_filters(tab, demo):
    tab.goto(f"{demo}/?q=herring")
    expect(tab.locator("[data-hit]").first).to_be_visible()
    expect(tab.get_by_role("navigation", name=re.compile("Source|Language"))).to_have_count(0)


def test_the_newest_may_come_first_while_one_types_on(tab, server):
    tab.goto(f"{server}/?q=news")
    tab.get_by_role("link", name="Newest first").click()
    expect(tab.get_by_role("link", name="Best first")).to_be_visible()
    tab.get_by_role("searchbox").fill("ferry")
    expect(tab).to_have_url(f"{server}/?q=ferry&sort=date")
    dates = tab.locator(".hits time").all_inner_texts()
    assert dates == sorted(dates, reverse=True) != []


def test_a_hit_leads_to_the_pages_that_it_stands_for(tab, server):
    tab.goto(f"{server}/?q=fares")
    tab.get_by_text("also in 1.0").click()
    expect(tab.locator(".others a")).to_have_attribute("href", "/site/manual/1.0/fares.html")
    tab.get_by_role("link", name="Ungroup").click()
    expect(tab.locator("[data-hit]")).to_have_count(2)
    tab.locator(".hits li").filter(has_text="manual/1.0/").get_by_role("link", name="Why").click()
    expect(tab.locator(".verdict")).to_contain_text("of 2")
