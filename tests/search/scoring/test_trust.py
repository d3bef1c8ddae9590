"""Keyword stuffing, Google bombs and link farms; and whom a crawl trusts."""

import pytest
from helpers import CORPUS, ids, inlink_json, link, page, refusal, write_site
from spam_sites import PHRASE, classic_story, farmed_site

import search


@pytest.mark.parametrize("repeats", [10, 300, 50_000])
@pytest.mark.parametrize(
    "story",
    [
        {},
        {"stuffed_title": True},
        {"front_page": False},
        {"wordings": ("{} Corporation", "the {} company")},
        {"name": "Acme Anvils"},
    ],
    ids=str,
)
def test_what_others_call_a_page_beats_what_a_rival_repeats(crawl, repeats, story):
    engine, name = crawl(classic_story(repeats, **story)), story.get("name", "Acme")
    assert set(ids(engine, name, anchors=False)[:2]) == {"rival.html", "legal.html"}
    assert ids(engine, name)[0] == ids(engine, name, pagerank=False)[0] == "home.html"


@pytest.mark.parametrize("way_in", [None, "note0.html", "index.html"])
@pytest.mark.parametrize(("size", "hosts"), [(10, 1), (10, 10), (1000, 1), (1000, 1000)])
@pytest.mark.parametrize(
    "style", [{"modest": True}, {"varied": True, "modest": True}, {"varied": True, "brazen": True}], ids=str
)
def test_a_farm_lifts_neither_its_target_nor_itself(crawl, size, hosts, way_in, style):
    assert ids(crawl(farmed_site(size, hosts, way_in=way_in, **style)), PHRASE, limit=1) == ["honest.html"]


@pytest.mark.parametrize(("hosts", "varied"), [(1, False), (2000, True)])
def test_nor_does_a_farm_of_ten_thousand(crawl, hosts, varied):
    assert ids(crawl(farmed_site(10_000, hosts, varied, "note0.html")), PHRASE, limit=1) == ["honest.html"]


def test_a_farm_of_many_hosts_is_not_taken_for_the_site(crawl):
    files = {}
    for name, html in farmed_site(60, 30).items():
        name = name if "/" in name else f"town.example/{name}"
        files[name.replace("/p1.", "/index.")] = html.replace("../target", "../town.example/target")
    engine = crawl(files)
    assert engine.report.trusted == ["town.example/index.html"]
    assert ids(engine, PHRASE)[0] == "town.example/honest.html"


def test_a_front_page_that_leads_nowhere_is_not_relied_on(crawl):
    engine = crawl(classic_story(300, front_page=False) | {"index.html": page("Home", link("legal.html"))})
    assert engine.report.trusted_count == engine.index.size
    assert ids(engine, "acme")[0] == "home.html"


def test_a_word_in_an_orphans_link_still_finds_the_target(crawl):
    files = farmed_site(10) | {"orphan.html": page("Orphan", link("note1.html", "zeppelin"))}
    assert ids(crawl(files), "zeppelin")[0] == "note1.html"


def test_trust_can_be_given_and_is_kept_by_a_refresh(tmp_path):
    site = write_site(tmp_path / "site", farmed_site(10))
    assert inlink_json("crawl", site)["trusted"] == ["index.html"]
    assert inlink_json("crawl", "--trust", site / "farm/p1.html")["trusted"] == ["farm/p1.html"]
    write_site(site, {"new.html": page("New")})
    assert inlink_json("crawl")["trusted"] == ["farm/p1.html"]
    assert "nowhere.html is not in the crawl" in refusal("crawl", "--trust", "nowhere.html")
    (site / "farm/p1.html").unlink()
    report = inlink_json("crawl")
    assert (report["trusted"], len(report["warnings"])) == (["index.html"], 1)


@pytest.mark.parametrize("model", ["bm25f", "tfidf"])
def test_the_corpus_tells_the_classic_story(demo_index, model):
    engine = search.Engine.open(demo_index)
    assert ids(engine, "Brightwater", model=model)[0] == "bwl.example/index.html"
    without = [*ids(engine, "Brightwater", model=model, anchors=False), "bwl.example/index.html"]
    assert set(without[: without.index("bwl.example/index.html")]) >= {
        "bwl.example/copyright.html",
        "glimmer.example/compare.html",
    }


def test_the_corpus_has_a_farm_that_fails_and_a_link_that_counts(demo_index):
    assert ids(search.Engine.open(demo_index), "best smoked herring")[0] == "courier.example/herring.html"
    pages = {
        page["id"]: page for page in inlink_json("rank", "--index", demo_index, "--limit", 1000)["pages"]
    }
    bell, chutney = pages["town.example/bell.html"], pages["quay.example/people/chutney.html"]
    assert bell["pagerank"] > chutney["pagerank"]
    assert bell["in_degree"] < chutney["in_degree"]
    assert len(pages) == len(list(CORPUS.rglob("*.html"))) >= 60
