"""Filters in searches, completions and messages."""

import pytest
from helpers import ids, inlink, page, write_site

import search

FILES = {
    "howto/sockets.html": page("Socket programming", "tide"),
    "library/socket.html": page("Socket objects", "tide"),
    "library/howto/old.html": page("Socks of old", "tide"),
}


@pytest.mark.parametrize("top", ["", "example.org/", "www.example.org+8080/"])
def test_a_path_after_a_slash_matches_only_at_the_top(crawl, top):
    engine = crawl({top + name: content for name, content in FILES.items()})
    assert ids(engine, "tide path:/howto") == ids(engine, "path:./HowTo/") == [f"{top}howto/sockets.html"]
    assert len(ids(engine, "tide path:howto")) == len(ids(engine, "tide -path:/howto")) == 2


def test_the_top_is_that_of_the_id_or_of_its_source(tmp_path):
    others = {name: page(name, "ferry") for name in FILES}
    folders = write_site(tmp_path / "one", FILES), write_site(tmp_path / "two", others)
    search.build(folders, "index", processes=1)
    engine = search.Engine.open("index")
    assert ids(engine, "path:/two/howto") == ["two/howto/sockets.html"]
    assert ids(engine, "path:/library/howto") == ["one/library/howto/old.html", "two/library/howto/old.html"]


def test_completions_keep_filters_and_respect_them(crawl):
    engine = crawl(FILES)
    assert engine.suggest("path:/howto sock") == ["path:/howto Socket programming"]
    assert engine.suggest("socket -path:howto o") == ["-path:howto Socket objects"]
    assert engine.suggest("-programming socke") == ["-programming Socket objects"]
    assert engine.suggest("path:nowhere sock") == []


def test_a_filter_that_matches_nothing_is_named(crawl):
    engine = crawl(FILES)
    query = "tide path:howto site:nowhere.example"
    assert engine.search(query).unmatched_filters == ["site:nowhere.example"]
    assert search.compare(engine, query).with_anchors.unmatched_filters == ["site:nowhere.example"]
    assert engine.search("tide -path:/ -path:nowhere").unmatched_filters == ["-path:/"]
    assert engine.search("zebra path:howto").unmatched_filters == []
    for command in "search", "compare", "hits":
        said = inlink(command, "--index", engine.folder, query).stdout
        assert "site:nowhere.example" in said and "howto" not in said
