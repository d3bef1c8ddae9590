"""Scores against a naive reference, and the promises that the formula keeps."""

import random
from itertools import product

import pytest
from helpers import ids, link, page
from reference import STEMS, Reference, files_of, random_site

import search
from indexer.format import terms
from indexer.write import merge, runs, tiers
from search.scoring.models import MODELS
from search.weights import checked_weights


def random_query(chance):
    return [root + chance.choice(["", "", "s"]) for root in chance.sample(STEMS, chance.randint(1, 5))]


def scores(engine, words, **options):
    hits = engine.search(" ".join(words), 1000, snippets=False, **options).hits
    return {hit.id.removesuffix(".html"): hit.score for hit in hits}


@pytest.mark.parametrize(("seed", "size"), [(0, 8), (1, 15), (2, 25), (3, 50)])
def test_scores_equal_the_reference(crawl, seed, size):
    chance = random.Random(seed)
    site = random_site(chance, size)
    engine = crawl(files_of(site))
    weights = checked_weights({"k1": 3, "b": 1, "anchor": 5, "question_words": 2} if seed % 2 else {})
    reference = Reference(site, engine.index, weights)
    for model, anchors, pagerank, _ in product(MODELS, [True, False], [True, False], range(2)):
        words = random_query(chance)
        found = scores(engine, words, model=model, anchors=anchors, pagerank=pagerank, weights=weights)
        assert found == pytest.approx(getattr(reference, model)(words, anchors, pagerank), rel=1e-5), words
        assert list(found.values()) == sorted(found.values(), reverse=True)


@pytest.mark.parametrize("model", MODELS)
def test_no_anchors_equals_an_index_built_without_anchor_text(crawl, model):
    chance = random.Random(5)
    site = random_site(chance, 45)
    with_text, without = crawl(files_of(site)), crawl(files_of(site, anchor_text=False))
    for words in (random_query(chance) for _ in range(25)):
        expected = scores(without, words, model=model)
        assert scores(with_text, words, model=model, anchors=False) == expected
        assert scores(with_text, words, model=model) != expected


def test_an_index_is_the_same_however_it_is_cut_into_runs(crawl, monkeypatch):
    files = files_of(random_site(random.Random(6), 50))
    monkeypatch.setattr(terms, "TIERED_FROM", 0)
    monkeypatch.setattr(tiers, "MIN_POSTINGS", 24)
    whole = crawl(files).index.pages.file
    monkeypatch.setattr(runs, "_RUN_CHARACTERS", (100, 900))
    monkeypatch.setattr(merge, "_POSTINGS_AT_ONCE", (10, 100))
    cut = crawl(files).index.pages.file
    for name in set(whole.names) - {"shards"}:
        assert whole[name].tolist() == cut[name].tolist(), name


def test_hits_do_not_depend_on_how_many_are_asked_for(crawl):
    engine = crawl(files_of(random_site(random.Random(7), 60)))
    everything = engine.search("oak elm", 100).hits
    assert [
        hit for offset in range(0, 70, 7) for hit in engine.search("oak elm", 7, offset=offset).hits
    ] == everything
    assert engine.search("oak elm", 0).total == len(everything) == 60


def test_equal_pages_come_in_the_order_of_their_ids(crawl):
    names = [f"{number:02}.html" for number in range(50)]
    engine = crawl({name: page("Note", f"<p>oak elm fir {name[:2]}</p>") for name in reversed(names)})
    assert ids(engine, "oak elm fir") == names


def test_an_explanation_adds_up_and_names_the_anchors_with_their_sources(crawl):
    files = {
        "a.html": page("A", "take the " + link("t.html#noon", "night ferry")),
        "b.html": page("B", link("t.html", "boats")),
    }
    engine = crawl(files | {"t.html": page("Times", "<h2 id=noon>Noon</h2>One ferry leaves.")})
    hit = engine.search("ferry", explain=True).hits[0]
    parts = {part.name: part.score for part in hit.explanation.parts}
    assert {"text: ferry", "anchors: ferry", "link name", "section", "links"} <= set(parts)
    assert sum(parts.values()) == pytest.approx(hit.score, rel=1e-6)
    assert [(anchor.text, anchor.fragment, anchor.sources) for anchor in hit.explanation.anchors] == [
        ("night ferry", "noon", ["a.html"])
    ]


def test_an_anchor_counts_for_the_section_that_it_points_into(crawl):
    target = page(
        "Times", "<h2 id=day>Day</h2>Hourly.<h2 id=night>Night</h2><p>At ten.</p><p id=late>And at two.</p>"
    )
    [hit, _] = (
        crawl({"a.html": page("A", "take the " + link("t.html#late", "owl")), "t.html": target})
        .search("owl")
        .hits
    )
    assert (hit.url.rpartition("/")[2], hit.snippet) == ("t.html#night", "At ten. And at two.")


def test_words_that_stand_together_and_whole_names_come_first(crawl):
    files = {
        "apart.html": page("Notes", "tide one two three four five six seven table"),
        "close.html": page("Notes", "one two three four tide table five six seven"),
        "longer.html": page("Tide table for next year"),
        "whole.html": page("Tide table"),
        "numbered.html": page("2.1. Tide table"),
    }
    assert ids(crawl(files), "tide table") == [
        "whole.html",
        "numbered.html",
        "longer.html",
        "close.html",
        "apart.html",
    ]


def test_an_unmarked_template_is_neither_content_nor_endorsement(crawl):
    menu = (
        f"<div>{link('terms.html', 'Warranty')} | {link('0.html', 'Home')} | {link('1.html', 'Shop')}</div>"
    )
    footer = "<div>Warranty, warranty: ask about our warranty.</div>"
    files = {
        f"{number}.html": page(f"Item {number}", f"{menu}<p>Rope number {number}.</p>{footer}")
        for number in range(12)
    }
    files["terms.html"] = page("Terms", f"{menu}<p>Small print.</p>{footer}")
    files["care.html"] = page(
        "Care", f"{menu}<p>Oil keeps the warranty good for many a long year.</p>{footer}"
    )
    engine = crawl(files)
    first, second, *others = engine.search("warranty", pagerank=False).hits
    assert {first.id, second.id} == {"care.html", "terms.html"}
    assert others[0].score < second.score / 2
    [anchor] = engine.index.anchors(engine.index.page_of("terms.html"))
    assert (len(anchor.sources), anchor.votes) == (13, pytest.approx(0.5, abs=0.02))


@pytest.mark.parametrize("text", ["click here", "Next »", "Read more…"])
def test_filler_is_no_name_for_a_page(crawl, text):
    assert ids(crawl({"a.html": page("A", link("t.html", text)), "t.html": page("T")}), text) == ["a.html"]


def test_a_weight_that_makes_no_sense_is_refused(crawl):
    engine = crawl({"a.html": page("oak")})
    for weights in (
        {"nothing": 1},
        {"title": -1},
        {"b": 2},
        {"k1": 0},
        {"link": float("nan")},
        {"title": 1e300},
        search.Weights(k1=0),
        search.Weights(title="4"),
    ):
        with pytest.raises(search.InlinkError, match="weight"):
            engine.search("oak", weights=weights)
