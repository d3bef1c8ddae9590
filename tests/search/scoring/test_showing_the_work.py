"""Explanations, link context, the textbook models by hand, and comparisons."""

import math
import random
import re

import pytest
from helpers import CORPUS, ROOT, ids, inlink, inlink_json, link, page, refusal, write_site
from reference import STEMS, files_of, random_site

import search
from search.scoring.signals import Signal

HARBOUR = {
    "index.html": page("Harbour", f"<p>{link('advice.html', 'Advice')}</p><p>{link('b.html', 'Buoys')}</p>"),
    "advice.html": page(
        "Advice",
        f"<p>Look up. To stop a boat from drifting at night, read {link('b.html', 'this')} first. Rest.</p>",
    ),
    "a.html": page("Rafts", "<p>Paint keeps a boat dry, and so does tar.</p>"),
    "b.html": page("Buoys", "<p>Chain holds a boat well, and so does rope.</p>"),
}


@pytest.mark.parametrize("model", ["bm25f", "bm25", "tfidf"])
def test_the_parts_add_up_to_the_score(crawl, model):
    chance = random.Random(1)
    engine, seen = crawl(files_of(random_site(chance, 60))), set()
    for size in 1, 1, 2, 3, 6:
        for hit in engine.search(" ".join(chance.sample(STEMS, size)), 60, model=model, explain=True).hits:
            assert sum(part.score for part in hit.explanation.parts) == pytest.approx(hit.score, rel=1e-5)
            assert all(part.meaning for part in hit.explanation.parts)
            seen |= {part.name.partition(":")[0] for part in hit.explanation.parts}
    assert model != "bm25f" or seen >= {"text", "anchors", Signal.PRIOR.label, Signal.CONTEXT.label}


def test_the_words_around_a_link_describe_its_target(crawl):
    engine, question = crawl(HARBOUR), "stop my boat drifting"
    assert ids(engine, question, pagerank=False) == ["advice.html", "b.html", "a.html"]
    assert ids(engine, question, pagerank=False, anchors=False) == ["advice.html", "a.html", "b.html"]
    [context] = engine.search(question, explain=True).hits[1].explanation.contexts
    assert context.source == "advice.html"
    assert "To stop a boat from drifting at night, read this first." in context.sentence


def test_explain_and_compare_quote_the_sentence_and_its_page(tmp_path):
    inlink("crawl", write_site(tmp_path / "site", HARBOUR))
    for command in ["search", "--explain"], ["compare", "--no-pagerank"]:
        shown = " ".join(inlink(*command, "stop my boat drifting").stdout.split())
        assert re.search('linked from advice.html in ".*stop a boat from drifting at night', shown)


def test_a_part_says_in_plain_words_who_links(demo_index):
    [hit] = search.Engine.open(demo_index).search("Brightwater", 1, explain=True).hits
    details = {part.name: part.detail for part in hit.explanation.parts}
    assert re.fullmatch(r"\d+ pages link to it as Brightwater", details["link name"])


def figures(part):
    return {name: float(value) for name, value in re.findall(r"(\w[\w ]*?) ([\d.]+)(?:[,;] |$)", part.detail)}


@pytest.mark.parametrize("anchors", [False, True])
def test_each_textbook_number_can_be_redone_from_its_explanation(demo_index, anchors):
    engine = search.Engine.open(demo_index)
    for hit in engine.search("ferry times", 20, anchors, False, model="bm25", explain=True).hits:
        for part in hit.explanation.parts:
            f = figures(part)
            idf = math.log(1 + (f["N"] - f["df"] + 0.5) / (f["df"] + 0.5))
            norm = f["k1"] * (1 - f["b"] + f["b"] * f["length"] / f["mean length"])
            assert part.score == pytest.approx(idf * f["tf"] * (f["k1"] + 1) / (f["tf"] + norm), rel=1e-4)
    for hit in engine.search("ferry times", 20, anchors, False, model="tfidf", explain=True).hits:
        for part in hit.explanation.parts:
            f = figures(part)
            own = (1 + math.log(f["tf"]) if f["tf"] >= 1 else f["tf"]) / f["page length"]
            asked = f["weight"] * math.log((f["N"] + 1) / f["df"]) / f["query length"]
            assert part.score == pytest.approx(own * asked, rel=1e-4)


def test_the_example_in_the_manual_is_what_the_command_prints(tmp_path):
    manual = (ROOT / "docs" / "ranking.md").read_text("utf-8")
    pages = dict(re.findall(r"^\| `(\w\.html)` \| `(.*)` \|$", manual, re.MULTILINE))
    inlink("crawl", write_site(tmp_path / "site", pages))
    command, *printed = re.search(r"```console\n\$ inlink (.*?)```", manual, re.DOTALL)[1].splitlines()
    shown = inlink(*command.split()).stdout
    assert len(printed) > 2
    assert all(line in shown for line in printed if line != "...")
    by_hand = float(re.search(r"^ {4}score .* = ([\d.]+)$", manual, re.MULTILINE)[1])
    assert inlink_json(*command.split())["hits"][0]["score"] == pytest.approx(by_hand, abs=1e-4)


def test_compare_can_contrast_the_link_scores(demo_index):
    compared = inlink_json("compare", "--index", demo_index, "--without", "pagerank", "ferry")
    for side, switches in ("without_anchors", ["--no-pagerank"]), ("with_anchors", []):
        assert compared[side] == inlink_json("search", "--index", demo_index, *switches, "ferry")
    assert {part["kind"] for move in compared["moves"] for part in move["gains"]} == {"pagerank"}
    assert (
        "Without PageRank"
        in inlink("compare", "--index", demo_index, "--without", "pagerank", "ferry").stdout
    )
    assert "neither" in refusal(
        "compare", "--index", demo_index, "--without", "pagerank", "--no-pagerank", "ferry"
    )


def test_the_prompt_switches_the_model(demo_index):
    done = inlink("search", "--index", demo_index, stdin=":model bm25\nferry\n:model nothing\n")
    assert done.stdout == inlink("search", "--index", demo_index, "--model", "bm25", "ferry").stdout
    assert "bm25f, bm25, tfidf" in done.stderr


def test_the_demo_corpus_is_ranked_well(demo_index):
    result = inlink_json("eval", CORPUS / "topics.tsv", CORPUS / "qrels.txt", "--index", demo_index)
    mrr = {variant["name"]: variant["mrr_at_10"] for variant in result["variants"]}
    assert mrr["both"] >= 0.9
    assert mrr["both"] >= mrr["text"] + 0.1


@pytest.mark.parametrize("admirers", [0, 6])
def test_all_the_words_close_together_beat_one_in_the_title(crawl, admirers):
    files = {
        f"{n}.html": page(
            f"Day {n}", f"<p>Day{n}: I saw the {link('kiln.html', 'kiln') * (n < admirers)}</p>"
        )
        for n in range(8)
    }
    files["kiln.html"] = page(
        "Kiln", "<h1>Kiln</h1><p>The kiln is hot. A kiln needs coal. Mind the kiln.</p>"
    )
    files["notes.html"] = page(
        "Notes", f"<p>{'Other matters come first. ' * 20}You may hire the kiln by the day.</p>"
    )
    files["vans.html"] = page("Vans", "<p>Hire one.</p>")
    assert ids(crawl(files), "hire kiln")[0] == "notes.html"


def test_a_quoted_context_has_its_heading_but_not_its_id(crawl):
    advice = f"<p>Look up.</p><h2 id=mooring>Drifting</h2><p>Read {link('b.html', 'this')} for a boat.</p>"
    engine = crawl(HARBOUR | {"advice.html": page("Advice", advice)})
    [hit] = [hit for hit in engine.search("drifting boat", explain=True).hits if hit.id == "b.html"]
    assert [each.sentence for each in hit.explanation.contexts] == ["Drifting · Read this for a boat."]
