"""An index that a release wrote must open, whole, in every later release. Never rebuild these fixtures."""

import shutil

import pytest
from helpers import ROOT, ids, inlink_json, refusal

import search
from indexer.format import manifest


@pytest.fixture
def index(tmp_path):
    return shutil.copytree(ROOT / "tests" / "fixtures" / "format-1", tmp_path / "index")


def assert_answers(index):
    engine = search.Engine.open(index)
    hit = engine.search("owl boat", explain=True).hits[0]
    assert (hit.id, hit.url) == ("times.html", "https://harbour.example/times.html#night")
    assert (hit.section, hit.snippet) == ("At night", "The last ferry leaves at ten.")
    assert hit.explanation.anchors[0].sources == ["index.html"]
    assert (
        ids(engine, '"last ferry"')
        == ids(engine, "leaving")
        == ids(engine, "pier_limit")[:1]
        == ["times.html"]
    )
    assert ids(engine, "Haus", correct=False) == ["de.html"]
    assert ids(engine, "灯台") == ["ja.html"]
    assert ids(engine, "chart")[0] == "chart.zip"
    assert engine.search("tickts").hits[0].id == "fares.txt"
    assert engine.index.page_of("old.html") == engine.index.page_of("times.html")
    assert engine.index.broken_links() == [(engine.index.page_of("index.html"), "gone.html")]


def test_format_1_opens_whole(index):
    assert inlink_json("check", "--index", index)["pages"] == 6
    assert sum(page["pagerank"] for page in inlink_json("rank", "--index", index)["pages"]) == pytest.approx(
        1
    )
    assert_answers(index)


def test_format_1_can_be_built_again_from_its_stored_crawl(index):
    search.rerank(index, teleport=0.3)
    assert_answers(index)


def test_a_later_format_is_refused_by_name(index, monkeypatch):
    old = manifest.read_manifest(index)
    monkeypatch.setattr(manifest, "FORMAT_VERSION", 99)
    (index / manifest.MANIFEST).write_bytes(old.encode())
    assert "upgrade inlink" in refusal("search", "--index", index, "ferry")
