"""`in:NAME` filters, and a word that names a source prefers it."""

from pathlib import Path

import pytest
from helpers import ids, inlink_json, link, page, write_site

import search


@pytest.fixture
def engine():
    common = {"licence.html": page("Licence", "free as air"), "index.html": page("Home", link("json.html"))}
    manuals = {
        "postgres": page("Operators", "These are the functions that read JSON."),
        "sqlite-doc-3": page("JSON functions", "They are much like those of PostgreSQL. Mistrial."),
        "mistral": page("Winds", "No functions here."),
    }
    for name, text in manuals.items():
        search.add(write_site(Path(name), common | {"json.html": text}), "inlink-index", processes=1)
    return search.Engine.open("inlink-index")


def sources(engine, query):
    return [hit.source for hit in engine.search(query).hits]


def test_in_keeps_the_pages_of_the_sources_that_it_names(engine):
    assert sources(engine, "functions in:Postgres") == ["postgres"]
    assert sources(engine, "functions in:sqlite in:mistral") == ["sqlite-doc-3", "mistral"]
    assert sources(engine, "functions -in:sqlite-doc-3 -in:mistral") == ["postgres"]
    assert engine.search("functions in:doc").unmatched_filters == ["in:doc"]


def test_under_in_a_word_is_as_rare_as_in_that_source():
    texts = {"ropes": ["bend", "hitch", "hitch", "hitch"], "roads": ["bend"] * 12}
    for name, words in texts.items():
        files = {f"{n}.html": page("Note", f"{word} {name}{n}") for n, word in enumerate(words)}
        search.add(write_site(Path(name), files), "inlink-index", processes=1)
    engine = search.Engine.open("inlink-index")
    assert ids(engine, "bend hitch path:ropes")[0] != "ropes/0.html"
    assert ids(engine, "bend hitch in:ropes")[0] == "ropes/0.html"


def test_under_in_a_page_is_as_long_as_in_that_source():
    notes = {f"{n}.html": page("Note", "knot " * n + f"filler{n} " * n**3) for n in range(1, 5)}
    books = {f"{n}.html": page("Book", f"chapter{n} " * 3000) for n in range(4)}
    search.add(write_site(Path("notes"), notes), "alone", processes=1)
    for folder in Path("notes"), write_site(Path("books"), books):
        search.add(folder, "together", processes=1)
    alone, together = (
        [hit.score for hit in search.Engine.open(index).search("in:notes knot", pagerank=False).hits]
        for index in ("alone", "together")
    )
    assert len(alone) == 4 and together == pytest.approx(alone)


def test_a_page_that_several_sources_have_is_in_each(engine):
    assert [len(ids(engine, f"air in:{name}")) for name in ("postgres", "sqlite", "mistral")] == [1, 1, 1]


def test_a_word_that_names_a_source_prefers_it_and_hides_no_other(engine):
    assert sources(engine, "json functions")[0] == "sqlite-doc-3"
    results = engine.search("postgresql json functions", explain=True)
    assert results.hits[0].id == "postgres/json.html"
    assert {hit.source for hit in results.hits} == {"postgres", "sqlite-doc-3", "mistral"}
    for hit in results.hits:
        assert sum(part.score for part in hit.explanation.parts) == pytest.approx(hit.score, abs=1e-5)


def test_a_name_is_an_ordinary_word_in_quotes_or_beside_in(engine):
    assert ids(engine, '"postgresql"') == ids(engine, "in:sqlite postgresql") == ["sqlite-doc-3/json.html"]


def test_a_name_that_no_page_has_is_no_typo(engine):
    results = engine.search("mistral air winds")
    assert (results.corrected, results.hits[0].source) == (None, "mistral")


def test_judgements_without_the_sources_name_still_hold(engine):
    Path("topics").write_text("1\tin:postgres functions\n2\tair\n3\tfunctions\n")
    Path("qrels").write_text("1 0 json.html 1\n2 0 licence.html 1\n3 0 json.html 1\n")
    evaluation = inlink_json("eval", "topics", "qrels")
    assert evaluation["variants"][-1]["mrr_at_10"] == pytest.approx(2 / 3)
    assert evaluation["missing"] == ["json.html"]
