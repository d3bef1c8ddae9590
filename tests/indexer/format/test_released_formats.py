"""An index that a release wrote must open, whole, in every later release. Never rebuild these fixtures."""

import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from helpers import COMMAND, ROOT, environment, ids, inlink, inlink_json, page, refusal, write_site

import search
from crawler.sources.source import CrawlOptions
from indexer.format.manifest import FORMAT_VERSION, MANIFEST, read_manifest, verify

FORMAT_1 = ROOT / "tests" / "fixtures" / "format-1"  # of /srv/harbour, which is not there


@pytest.fixture
def index(tmp_path):
    return shutil.copytree(FORMAT_1, tmp_path / "index")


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


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def rewrite(index, **changes):
    (index / MANIFEST).write_bytes(replace(read_manifest(index), **changes).encode())


def test_format_1_opens_whole_without_its_source_and_says_so_once(index, capsys):
    assert_answers(index)
    assert_answers(index)
    assert capsys.readouterr().err.count("upgraded the index") == 1
    manifest = verify(index)
    assert manifest.versions.format == FORMAT_VERSION
    assert (manifest.summary["pages"], manifest.summary["links"], manifest.settings.teleport) == (6, 5, 0.1)
    [source] = manifest.sources
    assert (source.name, source.options) == ("harbour", CrawlOptions(base_url="https://harbour.example/"))
    assert not set(os.listdir(index)) & {path.name for path in FORMAT_1.glob("*.shard")}


@pytest.mark.parametrize("command", ["check", "rank", "graph", "search ferry", "rank --teleport 0.3 --save"])
def test_any_command_upgrades(index, command):
    assert inlink(*command.split(), "--index", index).stderr.count("upgraded the index") == 1
    assert not read_manifest(index).is_outdated
    assert_answers(index)


def test_a_refresh_upgrades_even_though_the_source_is_gone(index):
    said = inlink("crawl", "--index", index, status=1).stderr
    assert "upgraded the index" in said
    assert "/srv/harbour keeps its stored pages" in said
    assert_answers(index)


# Permissions do not bind root, so the refusal is made here.
READ_ONLY = """
import errno, os, sys
from search.cli.main import main
folder = sys.argv[-1]
def refuse(event, arguments):
    writes = event in ("os.mkdir", "os.utime") or event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    if writes and str(arguments[0]).startswith(folder + "/"):
        raise OSError(errno.EROFS, "Read-only file system")
sys.addaudithook(refuse)
sys.exit(main())
"""


def search_read_only(index):
    command = [sys.executable, "-c", READ_ONLY, "search", "owl", "--index", index]
    done = subprocess.run(command, env=environment(), capture_output=True, text=True, check=True)
    return done.stdout, done.stderr


def test_a_read_only_index_works_through_a_copy_in_the_cache(index, tmp_path):
    hits, said = search_read_only(index)
    assert "times.html" in hits
    assert str(tmp_path / "cache") in said
    assert search_read_only(index) == (hits, "")
    assert contents(index) == contents(FORMAT_1)
    [copy] = tmp_path.glob("cache/inlink/upgraded/*/*")
    assert_answers(copy)


DIE_AT_STEP = """
import os, sys, search
steps = iter(range(int(sys.argv[1]), -1, -1))
sys.addaudithook(lambda event, _: event in ("os.rename", "os.remove") and not next(steps) and os._exit(9))
search.Engine.open(sys.argv[2])
"""


def test_an_upgrade_that_is_killed_leaves_the_old_index_or_the_new(tmp_path):
    formats = []
    for step in range(0, 100, 5):
        index = shutil.copytree(FORMAT_1, tmp_path / str(step))
        died = subprocess.run([sys.executable, "-c", DIE_AT_STEP, str(step), index], env=environment())
        formats.append(verify(index).versions.format)
        if formats[-1] == 1:
            assert all((index / name).read_bytes() == data for name, data in contents(FORMAT_1).items())
        assert_answers(index)
        if not died.returncode:
            break
    assert formats == sorted(formats)
    assert formats.count(1) > 1
    assert formats[-1] == FORMAT_VERSION


def test_of_several_processes_one_upgrades_and_all_answer(index):
    command, pipes = [*COMMAND, "search", "owl", "--index", index], subprocess.PIPE
    rivals = [subprocess.Popen(command, env=environment(), stdout=pipes, stderr=pipes) for _ in range(3)]
    hits, said = zip(*(rival.communicate() for rival in rivals), strict=True)
    assert all(b"times.html" in each for each in hits)
    assert b"".join(said).count(b"\n") == 1


def test_a_damaged_index_is_not_upgraded(index):
    shard = next(index.glob("*.shard"))
    shard.write_bytes(b"x" + shard.read_bytes()[1:])
    assert "damaged" in refusal("search", "--index", index, "ferry")
    assert read_manifest(index).versions.format == 1


def test_a_later_format_is_refused_by_name(index):
    rewrite(index, versions=replace(read_manifest(index).versions, format=99))
    assert "upgrade inlink" in refusal("search", "--index", index, "ferry")


@pytest.mark.parametrize("other", [{"stemmer": "0.1"}, {"analyser": 0}])
def test_an_index_by_another_stemmer_or_analyser_is_indexed_again(monkeypatch, other):
    site, index = write_site(Path("site"), {"a.html": page("A", "two intervals")}), Path("index").resolve()
    with monkeypatch.context() as patch:
        patch.setattr("indexer.analysis.stems._stemmer", lambda language: None)
        search.build(site, index, processes=1)
    shutil.rmtree(site)
    assert ids(search.Engine.open(index), "interval", correct=False) == []
    rewrite(index, versions=replace(read_manifest(index).versions, **other))
    assert "read-only" in search_read_only(index)[1]
    assert ids(search.Engine.open(index), "interval", correct=False) == ["a.html"]


def test_a_refresh_reads_again_what_an_older_extractor_made(tmp_path):
    site = write_site(tmp_path / "site", {"a.html": page("A", "lantern"), "b.html": page("B", "rope")})
    older = "import crawler.base.version as v, search; v.EXTRACTOR_VERSION = 0; search.build('site', 'old')"
    subprocess.run([sys.executable, "-c", older], env=environment(), check=True)
    site.rename("away")
    inlink("crawl", "--index", "old", "--teleport", "0.2", status=1)
    Path("away").rename(site)
    assert [inlink_json("crawl", "--index", "old")["changes"]["changed"] for _ in range(2)] == [2, 0]
