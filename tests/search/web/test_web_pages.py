"""The pages as the server draws them, which is all that a browser without JavaScript gets."""

from decimal import Decimal

import pytest
from helpers import link, page
from hypothesis import given
from hypothesis import strategies as st
from web_server import serving, serving_site

import search
from search.results import Part
from search.web.drawing import telling_ids
from search.web.reasons import reasons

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


@pytest.mark.parametrize("choice", [{"pagerank": 0}, {"without": "pagerank"}], ids=str)
def test_every_why_link_of_a_comparison_explains_that_rank(demo, choice):
    rows = demo.get("/compare", q="Brightwater", **choice).html.select(".ranking li")
    assert len(rows) == 20
    for row in rows:
        why = demo.get(row.select_one(".move")["href"]).html
        assert f"number {row.select_one('.rank').text} of" in texts(why, ".verdict")[0]


@given(st.lists(st.tuples(st.floats(-1, 5), st.sampled_from(["text", "anchors"]))))
def test_the_figures_of_a_score_add_up_as_they_are_shown(scores):
    shown = reasons([Part(str(number), score, kind=kind) for number, (score, kind) in enumerate(scores)])
    parts = [part for reason in shown for part in reason.parts]
    figures = [Decimal(f"{part.score:.3f}") for part in parts]
    assert all(figures)
    assert all(abs(part.score - scores[int(part.name)][0]) <= 0.001001 for part in parts)
    assert float(sum(figures)) == pytest.approx(sum(score for score, _ in scores), abs=0.000501)


def test_a_rank_is_given_however_far_down_it_was(tmp_path):
    files = {f"{number}.html": page(f"Page {number}", f"Word {number} is lamp.") for number in range(1100)}
    files["star.html"] = page("Star", "Words. " * 400 + "And one lamp.")
    files["index.html"] = page("Home", "<p>Buy a " + link("star.html", "lamp") + "from these good people.")
    with serving_site(tmp_path, files) as server:
        answer = server.get("/api/compare", q="lamp", pagerank=0).json
        [move] = [move for move in answer["moves"] if move["id"] == "star.html"]
        assert move["rank_without"] > 1000
        assert (
            f"Up from {move['rank_without']:,} to" in server.get("/compare", q="lamp", pagerank=0).html.text
        )


def test_ids_are_cut_down_to_what_tells_them_apart():
    short = {
        "base/java/util/List.html": "…/util/List.html",
        "desktop/java/awt/List.html": "…/awt/List.html",
        "v1/guide/setup/index.html": "v1/…/setup/index.html",
        "v2/guide/setup/index.html": "v2/…/setup/index.html",
        "https://a.example/blog/post/": "…/post/",
        "index.html": "index.html",
    }
    assert telling_ids(list(short)) == short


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
