"""What a large index does to save time gives the hits that reading every posting does."""

import random

import numpy as np
import pytest
from helpers import page
from random_sites import answers, dated, plain, random_options, random_query, text, translations, versions

import search
from indexer.format import terms
from indexer.read import postings
from indexer.write import tiers
from search.query import matching
from search.scoring import first_pass, skipping


def act_as_if_large(monkeypatch):
    for name, value in ("MIN_POSTINGS", 0), ("MIN_ALLOWED", 0), ("FIRST_READ", 50), ("MOST_READ", 1):
        monkeypatch.setattr(skipping, name, value)
    monkeypatch.setattr(postings, "SEARCHED_FROM", 0)
    monkeypatch.setattr(postings, "PROBE", 0.05)
    monkeypatch.setattr(matching, "COMMON", 100)
    monkeypatch.setattr(matching, "AT_ONCE", 200)
    for name, value in ("_SPARSE", 1), ("_SPARSE_CALLS", 0), ("_SORTED", 4):
        monkeypatch.setattr(first_pass, name, value)


def assert_skipping_changes_nothing(engine, chance, monkeypatch):
    cases = [(random_query(chance), random_options(chance)) for _ in range(200)]
    expected = answers(engine, cases)
    assert not any(results.total_is_estimate for results in expected)
    act_as_if_large(monkeypatch)
    found = answers(engine, cases)
    for case, results, whole in zip(cases, found, expected, strict=True):
        assert results.hits == whole.hits, case
        assert results.total == whole.total or results.total_is_estimate, case
    assert sum(results.total_is_estimate for results in found) > 40
    return found


@pytest.fixture(autouse=True)
def every_index_has_tiers(monkeypatch):
    monkeypatch.setattr(terms, "TIERED_FROM", 0)
    monkeypatch.setattr(tiers, "MIN_POSTINGS", 64)


@pytest.mark.parametrize("site", [plain, dated, versions, translations])
def test_skipping_never_changes_the_hits(crawl, monkeypatch, site):
    chance = random.Random(site.__name__)
    found = assert_skipping_changes_nothing(crawl(site(chance)), chance, monkeypatch)
    folded = any(hit.others for results in found if results.total_is_estimate for hit in results.hits)
    assert folded == (site in (versions, translations))


def test_nor_where_pages_list_posts(crawl, monkeypatch):
    chance = random.Random(0)
    engine = crawl(plain(chance))
    engine.index.families.is_feed = engine.index.pages.row % 3 == 0
    assert_skipping_changes_nothing(engine, chance, monkeypatch)


def trees():
    """Many pages that are named for three trees, and one that mentions five and ranks far behind."""
    chance = random.Random(0)
    files = {f"a{number}.html": page("oak elm fir", text(chance, 5 + number)) for number in range(100)}
    files |= {
        f"b{number}.html": page("Note", f"ash yew {text(chance, 9 + number // 4)}") for number in range(800)
    }
    return files | {"full.html": page("Note", f"oak elm fir ash yew {text(chance, 2000)}")}


def test_a_page_far_behind_still_drops_the_lists_of_posts_that_have_less(crawl, monkeypatch):
    engine = crawl(trees())
    engine.index.families.is_feed = np.arange(engine.index.size) < 20
    cases = [("oak elm fir ash yew", {"weights": {"rarity_power": 0}, "pagerank": False})]
    expected = answers(engine, cases)
    assert expected[0].total == engine.index.size - 20
    act_as_if_large(monkeypatch)
    assert answers(engine, cases) == expected


def test_a_page_that_is_met_in_no_tier_may_still_win_by_its_links(crawl, monkeypatch):
    engine = crawl(trees())
    prior = np.full(engine.index.size, 1e-6, np.float32)
    prior[engine.index.page_of("full.html")] = 10
    engine.index.ranks.prior = prior
    engine, cases = search.Engine(engine.index), [("ash", {"weights": {"link": 5}})]
    [expected] = answers(engine, cases)
    act_as_if_large(monkeypatch)
    [found] = answers(engine, cases)
    assert found.total_is_estimate and found.hits == expected.hits and found.hits[0].id == "full.html"


def test_an_estimate_is_near_the_total(crawl, monkeypatch):
    engine = crawl(plain(random.Random(0)))
    total = engine.search("w3 w9 path:a").total
    act_as_if_large(monkeypatch)
    results = engine.search("w3 w9 path:a")
    assert results.total_is_estimate and results.total == pytest.approx(total, rel=0.1)
