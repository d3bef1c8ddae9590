"""An index of format 2 opens whole, as it is and when it is built again from its stored crawl."""

import shutil
from dataclasses import replace

import pytest
from harbour import FIXTURE, write_index
from helpers import ids

import search
from indexer.format.manifest import MANIFEST, read_manifest, verify
from indexer.format.vectors import DEFAULT_MODEL
from search.links import broken_links


@pytest.fixture(
    scope="module",
    params=[(origin, how) for origin in ("released", "fresh") for how in ("opened", "upgraded")],
    ids="-".join,
)
def engine(request, tmp_path_factory):
    (origin, how), index = request.param, tmp_path_factory.mktemp("format-2") / "index"
    if origin == "fresh":
        write_index(index, semantic=False)
    else:
        shutil.copytree(FIXTURE, index)
    if how == "upgraded":
        manifest = read_manifest(index)
        outdated = replace(manifest, versions=replace(manifest.versions, stemmer="0"))
        (index / MANIFEST).write_bytes(outdated.encode())
    engine = search.Engine.open(index)
    if origin == "released":
        assert engine.index.manifest.model.name == DEFAULT_MODEL and engine.index.manifest.vectors_file
    return engine


def found(engine, query, **options):
    """By words alone, which needs no model."""
    return ids(engine, query, semantic=False, correct=False, **options)


def first(engine, query, **options):
    return engine.search(query, semantic=False, **options).hits[0]


def test_its_sources_and_settings(engine):
    assert verify(engine.folder).settings.teleport == 0.2
    assert [(source.name, source.pages, source.options) for source in search.sources(engine.folder)] == [
        ("harbour", 13, {"base_url": "https://harbour.example/", "ignore": [".advert"]}),
        ("notes", 2, {}),
        ("mail", 2, {}),
    ]
    assert found(engine, "loop in:notes") == ["notes/Knots.md"]
    assert found(engine, "loop in:harbour") == found(engine, "kippers") == found(engine, "unfinished") == []


def test_its_words(engine):
    for query in '"last ferry"', "leaving", "pier_limit", ":=", "4096", "sailings":
        assert found(engine, query) == ["harbour/times.html"], query
    assert found(engine, "Haus") == ["harbour/de/welcome.html"]
    assert found(engine, "灯台") == ["harbour/ja/welcome.html"]
    assert first(engine, "tickts").url == "https://harbour.example/fares.pdf#page=2"
    assert engine.suggest("owl") == ["owl boat"]


def test_its_links(engine):
    hit = first(engine, "anchor:owl", explain=True)
    assert (hit.url, hit.section) == ("https://harbour.example/times.html#night", "At night")
    assert hit.explanation.anchors[0].sources == ["harbour/index.html"]
    assert found(engine, "anchor:packet") == found(engine, "anchor:timetable") == ["harbour/times.html"]
    assert found(engine, "anchor:hitches") == ["notes/Knots.md"]
    assert found(engine, "anchor:chart") == ["harbour/chart.zip"]
    assert [(each.target, each.text) for each in broken_links(engine.index)] == [
        ("harbour/gone.html", "buses")
    ]


@pytest.mark.parametrize(
    ("query", "lead", "relation", "labels"),
    [
        ("bilge", "harbour/2.0/pump.html", "version", ["1.0"]),
        ("marina", "harbour/en/welcome.html", "translation", ["Deutsch", "日本語"]),
        ("scrape barnacles", "http://a.test/2.html", "thread", ["2020-06-01"]),
    ],
)
def test_its_families(engine, query, lead, relation, labels):
    assert found(engine, query) == [lead]
    others = first(engine, query).others
    assert sorted((other.relation, other.label) for other in others) == [(relation, each) for each in labels]


def test_its_dates(engine):
    hits = engine.search("weather", sort="date", semantic=False).hits
    assert [(hit.title, hit.date) for hit in hits] == [("Regatta", "2021-03-20"), ("Gale", "2019-11-05")]
    assert found(engine, "weather before:2020") == ["harbour/news/2019/11/05/gale.html"]
    assert first(engine, "bowline").date == "2020-06-01"


def test_its_text(engine):
    assert search.read(engine, "harbour/old.html#day").markdown == (
        "## By day\n\n| From | At |\n| --- | --- |\n| Quay | noon |\n\n1. Queue\n2. Board\n\n"
        "```\npier_limit := 4,096\n```\n"
    )
