"""The pages as the server draws them, which is all that a browser without JavaScript gets."""

import pytest
from helpers import page
from web_server import serving, serving_site

import search

STAR = "bwl.example/index.html"


@pytest.fixture(scope="module")
def demo(demo_index):
    with serving(demo_index) as server:
        yield server


def texts(html, selector):
    return [" ".join(node.get_text().split()) for node in html.select(selector)]


def test_paging_reaches_every_hit_in_order(demo, demo_index):
    found, following = [], {"href": "/?q=Brightwater"}
    while following:
        html = demo.get(following["href"]).html
        found += texts(html, ".hits .id")
        following = html.select_one("[rel=next]")
    assert found == [hit.id for hit in search.Engine.open(demo_index).search("Brightwater", 100).hits]
    assert len(found) > 20


def test_a_hit_is_highlighted_and_opens_at_its_section(demo, demo_index):
    hits = search.Engine.open(demo_index).search("Brightwater").hits
    html = demo.get("/", q="Brightwater").html
    assert set(texts(html, "mark")) == {"Brightwater"}
    assert texts(html, ".snippet") == [hit.snippet for hit in hits]
    fragments = [link["href"].partition("#")[2].partition(":~:")[0] for link in html.select("[data-hit]")]
    assert fragments == [hit.url.partition("#")[2] for hit in hits]
    assert any(fragments)


@pytest.mark.parametrize(("typed", "shown"), [("lighthuose", "lighthouse"), ("the brightw", "the brightw*")])
def test_a_misspelt_or_unfinished_word_is_announced(demo, typed, shown):
    assert texts(demo.get("/", q=typed).html, ".note b") == [shown]


def test_every_why_link_of_a_comparison_explains_that_rank(demo):
    html = demo.get("/compare", q="Brightwater", pagerank=0).html
    for row in html.select(".ranking li"):
        why = demo.get(row.select_one(".move")["href"]).html
        assert f"number {row.select_one('.rank').text} of" in texts(why, ".kicker")[0]
        *parts, total = map(float, texts(why, ".parts .number"))
        assert sum(parts) == pytest.approx(total, abs=0.005)


def test_why_names_the_anchors_and_their_sources(demo):
    html = demo.get("/why", q="Brightwater", id=STAR).html
    assert texts(html, ".anchors q")[0] == "Brightwater"
    assert "index.html" in texts(html, ".sources a")
    assert demo.get("/why", q="Brightwater", id=STAR, anchors=0).status == 404


def test_the_links_page_leads_to_a_pages_neighbours(demo, demo_index):
    html = demo.get("/links").html
    assert texts(html, ".listing .id")[0] == "index.html"
    assert len(html.select(".listing")) == 3
    assert html.select(".plot circle")
    broken = search.Engine.open(demo_index).index.broken_links()
    assert set(texts(html, ".broken tbody th")) == {f"{target} No such page" for _, target in broken} != set()
    assert "Linked from" in texts(demo.get(html.select_one(".listing a")["href"]).html, "h2")
    assert "Hubs for herring" in texts(demo.get("/links", q="herring").html, "h2")


def test_every_page_opens_for_a_site_of_one_page(tmp_path):
    paths = "/?q=alone", "/compare?q=alone", "/why?q=alone&id=a.html", "/links", "/links?id=a.html"
    with serving_site(tmp_path, {"a.html": page("Alone")}) as server:
        assert {server.get(path).status for path in (*paths, "/text?id=a.html", "/?q=alone&page=9")} == {200}


@pytest.mark.parametrize("path", ["/", "/compare?q=a", "/links", f"/text?id={STAR}", "/nothing"])
def test_pages_use_only_the_servers_own_scripts_and_styles(demo, path):
    answer = demo.get(path)
    policy = answer.headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
    used = [node.get("src") or node["href"] for node in answer.html.select("script, link, img")]
    assert {demo.get(address).status for address in used} == {200}
