"""Searching by meaning, through every interface."""

import json
import subprocess
import sys

import numpy as np
import pytest
from helpers import CORPUS, environment, ids, inlink, inlink_json, link, page, refusal
from spam_sites import PHRASE, classic_story, farmed_site, prose
from web_server import serving

import search
from indexer.format import terms
from indexer.meaning.finding import load
from indexer.meaning.passages import passages_of
from indexer.write import tiers
from search.evaluation.trec import read_topics
from search.query.sense import Sense
from search.scoring import skipping
from search.scoring.meaning import Meaning

CAT = "quay.example/lost-cat.html"
QUERIES = [*read_topics(CORPUS / "topics.tsv").values(), *read_topics(CORPUS / "questions.tsv").values()]


def test_only_meaning_answers_the_demos_questions(meant_index):
    result = inlink_json("eval", CORPUS / "questions.tsv", CORPUS / "questions.qrels", "--index", meant_index)
    *_, words, meaning = result["variants"]
    assert (words["name"], words["mrr_at_10"], meaning["wins"]) == ("both", 0, 8)
    assert meaning["mrr_at_10"] > 0.85


def test_it_keeps_the_demos_other_answers(meant_index):
    result = inlink_json("eval", CORPUS / "topics.tsv", CORPUS / "qrels.txt", "--index", meant_index)
    *_, words, meaning = result["variants"]
    assert meaning["mrr_at_10"] >= words["mrr_at_10"] - 0.02


def test_switched_off_it_is_a_plain_index(meant, demo_index):
    plain = search.Engine.open(demo_index)
    for query in QUERIES:
        assert meant.search(query, semantic=False, explain=True) == plain.search(query, explain=True)
        assert meant.search(query, model="bm25") == plain.search(query, model="bm25")


def test_the_scan_agrees_with_plain_arithmetic(meant):
    index, model = meant.index, load(meant.index.manifest.model)
    query, baseline = model.query("stormy weather"), index.manifest.model.baseline
    pages = range(0, index.size, 5)
    best = np.array([max(model.passage(each.text) @ query for each in passages_of(index, n)) for n in pages])
    found = Meaning(index, Sense(query, 1, False)).nearness[pages]
    assert found == pytest.approx((best - baseline) / (1 - baseline), abs=0.005)


def test_parts_add_up_and_pages_follow_on(meant):
    for query in QUERIES[::3]:
        results = meant.search(query, 100, explain=True)
        assert results.total == len(results.hits)
        for hit in results.hits:
            assert sum(part.score for part in hit.explanation.parts) == pytest.approx(hit.score, abs=1e-4)
        assert [hit.score for hit in meant.search(query, 3, offset=2).hits] == [
            hit.score for hit in results.hits[2:5]
        ]


def test_skipping_changes_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(terms, "TIERED_FROM", 0)
    monkeypatch.setattr(tiers, "MIN_POSTINGS", 16)
    search.build(CORPUS, tmp_path, semantic=True, processes=1)
    engine = search.Engine.open(tmp_path)
    whole = [engine.search(f"the {query}").hits for query in QUERIES]
    for name, value in ("MIN_POSTINGS", 0), ("FIRST_READ", 0), ("MOST_READ", 1):
        monkeypatch.setattr(skipping, name, value)
    found = [engine.search(f"the {query}") for query in QUERIES]
    assert [results.hits for results in found] == whole
    assert any(results.total_is_estimate for results in found)


@pytest.mark.parametrize(
    "query",
    ["xqzvk", "asdfghjkl qwertyuiop", "flurble wibble snork", "8675309", "quantum chromodynamics", "", "???"],
)
def test_nonsense_finds_nothing(meant, query):
    assert meant.search(query).total == 0


@pytest.mark.parametrize(
    "rule",
    ["-admiral", "+harbour", '"smoked herring"', "title:harbour", "site:town.example", "-path:lost-cat.html"],
)
def test_phrases_signs_and_filters_hold(meant, rule):
    assert ids(meant, "missing kitten")[0] == CAT
    found = ids(meant, f"missing kitten {rule}")
    assert found and CAT not in found
    if rule[0] != "-":
        assert set(found) <= set(ids(meant, rule, semantic=False))


def test_a_common_word_that_the_site_lacks_is_no_typo(meant):
    assert meant.search("lamb", semantic=False).corrected == "lamp"
    assert meant.search("lamb").corrected is None
    assert meant.search("harbor").corrected == "harbour"
    assert meant.search("lighthuose").corrected == "lighthouse"


def test_a_hit_opens_and_quotes_the_passage_that_answered(crawl):
    filler = "".join(f"<h2 id=s{n}>Part {n}</h2><p>{prose(n, 40)}</p>" for n in range(4))
    answer = "Visitors often ask about this. " * 7 + "Dogs and cats may travel if they are kept on a lead."
    files = {"a.html": page("Manual", f"{filler}<h2 id=rules>Rules</h2><p>{answer}</p>{filler}")}
    engine = crawl(files | {"b.html": page("Soup", "<p>Boil a leek.</p>")}, semantic=True)
    hit = engine.search("are pets allowed aboard").hits[0]
    assert (hit.reference, hit.section, hit.snippet) == ("a.html#rules", "Rules", answer)
    assert engine.search("part 2").hits[0].reference == "a.html#s2"


def test_an_english_model_leaves_other_languages_alone(crawl):
    files = {
        "a.html": page("Fähre", "<p>Die Fähre fährt jeden Tag vom Hafen zur Insel.</p>", lang="de"),
        "b.html": page("Marigold", "<p>Die Marigold liegt im Hafen.</p>", lang="de"),
        "c.html": page("Ferry", "<p>The ferry Marigold sails to the island every day.</p>"),
        "d.html": page("Flowers", "<p>The marigold is an orange flower. Frost makes it die.</p>"),
        "e.html": page("旅館", "<p>港の旅館に泊まる。</p>", lang="ja"),
    }
    engine = crawl(files, semantic=True)
    for query in "wann fährt die Fähre zur Insel", "Hafen", "旅館", "où est le bateau pour l'île":
        assert engine.search(query).hits == engine.search(query, semantic=False).hits
    for query in "marigold", "marigold boat":
        assert ids(engine, query).index("b.html") == ids(engine, query, semantic=False).index("b.html")


def test_spam_loses_by_meaning_too(crawl):
    assert ids(crawl(classic_story(40, stuffed_title=True), semantic=True), "Acme")[0] == "home.html"
    farmed = crawl(farmed_site(30, brazen=True), semantic=True)
    assert ids(farmed, PHRASE)[0] == ids(farmed, PHRASE, semantic=False)[0] == "honest.html"


def test_a_crowd_of_orphans_does_not_bury_the_page_that_trust_reaches(crawl):
    files = {f"{n}.html": page(f"Diary {n}", f"<p>{prose(n)}</p>") for n in range(30)}
    files["smith.html"] = page("Smith", "<p>We mend boilers and radiators, and get your home warm again.</p>")
    files["index.html"] = page("Town", "".join(f"<p>{link(name, name[:-5])}</p>" for name in files))
    lure = "<p>We mend boilers and radiators, and get your house warm again. Offer {}.</p>"
    files |= {f"x/{n}.html": page("Boilers", lure.format(n)) for n in range(25)}
    assert ids(crawl(files, semantic=True), "central heating repair")[0] == "smith.html"


def test_the_command_and_the_prompt(meant_index, demo_index):
    lines = "missing kitten\n:without semantic\n:compare\n:semantic off\nmissing kitten\n"
    done = inlink("search", "--index", meant_index, "--json", "--explain", stdin=lines)
    meant, compared, worded = map(json.loads, done.stdout.splitlines())
    assert meant["hits"][0]["id"] == CAT
    assert meant["hits"][0]["explanation"]["parts"][0]["name"] == "meaning"
    assert (compared["moves"][0]["id"], compared["moves"][0]["rank_without"]) == (CAT, None)
    assert CAT not in [hit["id"] for hit in worded["hits"]]
    assert CAT not in inlink("search", "--index", meant_index, "--no-semantic", "missing kitten").stdout
    assert "With meaning" in inlink("compare", "--index", meant_index, "--without=semantic", "kitten").stdout
    assert "crawl --semantic" in refusal("compare", "--index", demo_index, "--without=semantic", "kitten")


def test_the_api_and_the_pages(meant_index):
    with serving(meant_index) as server:
        assert server.get("/api/search", q="missing kitten").json["hits"][0]["id"] == CAT
        assert server.get("/api/search", q="recycling", semantic="false").json["total"] == 0
        compared = server.get("/api/compare", q="recycling", without="semantic").json
        assert (compared["without_anchors"]["total"], compared["moves"][0]["rank_with"]) == (0, 1)
        assert CAT in server.first_hit("missing kitten")
        assert "Its meaning" in server.get("/why", q="missing kitten", id=CAT).html.text
        assert "What meaning changes" in server.get("/compare", q="kitten", without="semantic").html.text


@pytest.mark.parametrize("has_model", [True, False])
def test_a_search_opens_no_socket(meant_index, has_model, tmp_path):
    program = (
        "import sys, search\n"
        "sys.addaudithook(lambda event, _: event[7:] in ('connect', 'getaddrinfo') and print(event))\n"
        f"print(search.Engine.open({str(meant_index)!r}).search('recycling').total)"
    )
    variables = environment() | ({} if has_model else {"HF_HUB_CACHE": str(tmp_path)})
    del variables["ORT_DISABLE_TELEMETRY"]
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, env=variables)
    assert (done.stdout, "is missing" in done.stderr) == (f"{int(has_model)}\n", not has_model)
    assert not (tmp_path / "cache" / "Microsoft").exists()  # where ONNX Runtime queues its telemetry
