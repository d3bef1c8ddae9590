"""Crashes, full disks, damage, rival writers and careless commands."""

import os
import random
import resource
import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil
import pytest
from helpers import environment, ids, inlink, inlink_json, page, refusal, write_site
from waiting import until

import search
from crawler.base.errors import DamagedIndex
from crawler.base.workers import can_fork
from indexer.format.manifest import read_manifest, read_mark, verify

INDEX = Path("inlink-index")


@pytest.fixture
def site(tmp_path):
    """A site whose index says "lantern" while its files already say "compass"."""
    folder = write_site(tmp_path / "site", {"a.html": page("A", "lantern"), "b.html": page("B", "rope")})
    search.build(folder, INDEX, processes=1)
    return write_site(folder, {"a.html": page("A", "compass")})


def found(word):
    verify(INDEX)
    return ids(search.Engine.open(INDEX), word)


def litter():
    manifest = read_manifest(INDEX)
    marks = {"inlink.lock", "inlink.mark", read_mark(INDEX, manifest.sources[0].location).name}
    return set(os.listdir(INDEX)) - {*manifest.files, "manifest.json", *marks}


DIE_AT_STEP = """
import os, sys, search
steps = iter(range(int(sys.argv[1]), -1, -1))
sys.addaudithook(lambda event, _: event in ("os.rename", "os.remove") and not next(steps) and os._exit(9))
search.build(None, "inlink-index", processes=1)
"""


def test_a_build_that_dies_at_any_step_leaves_a_whole_index(site):
    outcomes = []
    for step in range(100):
        write_site(site, {"a.html": page("A", "lantern")})
        search.build(site, INDEX, processes=1)
        assert not litter()
        write_site(site, {"a.html": page("A", "compass")})
        died = subprocess.run([sys.executable, "-c", DIE_AT_STEP, str(step)], env=environment()).returncode
        outcomes.append((found("lantern"), found("compass")))
        if not died:
            break
    old, new = (["a.html"], []), ([], ["a.html"])
    assert outcomes == [old] * outcomes.count(old) + [new] * outcomes.count(new)
    assert outcomes.count(old) > 5
    assert outcomes.count(new) > 1


def test_a_full_disk_leaves_the_previous_index(site):
    write_site(site, {"c.html": page("C", " ".join(f"w{number}" for number in range(20_000)))})
    message = refusal(
        "crawl", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
    )
    assert "disk space" in message
    assert (found("lantern"), litter()) == (["a.html"], set())


STALL = """
import time, search
search.build(None, "inlink-index", processes=2, progress=lambda *_: (print(flush=True), time.sleep(60)))
"""


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_second_writer_is_refused_and_a_killed_one_leaves_nothing_behind(site):
    with subprocess.Popen([sys.executable, "-c", STALL], env=environment(), stdout=subprocess.PIPE) as writer:
        try:
            writer.stdout.readline()
            workers = psutil.Process(writer.pid).children()
            assert "another inlink is writing" in refusal("crawl")
            assert found("lantern") == ["a.html"]
        finally:
            writer.kill()
    inlink("crawl")
    assert (found("compass"), litter()) == (["a.html"], set())
    assert len(workers) == 2
    until(lambda: all(map(has_ended, workers)))


def test_an_open_engine_outlives_a_rebuild(site):
    engine = search.Engine.open(INDEX)
    search.build(site, INDEX, replace=True, processes=1)
    assert engine.search("lantern").hits[0].snippet == "lantern"
    assert ids(engine.refreshed(), "compass") == ["a.html"]


def test_opening_never_fails_during_rebuilds(site, monkeypatch):
    monkeypatch.setattr("crawler.base.workers.can_fork", can_fork)  # as it is outside the tests

    def rebuild():
        for number in range(25):
            write_site(site, {"a.html": page("A", f"rope {number}")})
            search.build(site, INDEX, processes=1)

    writer = threading.Thread(target=rebuild)
    writer.start()
    totals = set()
    while writer.is_alive():
        totals.add(search.Engine.open(INDEX).search("rope").total)
        time.sleep(0.001)
    assert totals <= {1, 2}
    assert 2 in totals


def data_files():
    return [INDEX / name for name in (*read_manifest(INDEX).files, "manifest.json")]


def test_a_missing_or_short_file_is_refused_on_opening(site):
    for path in data_files():
        whole = path.read_bytes()
        for damage in path.unlink, lambda: path.write_bytes(whole[:-1]), lambda: path.write_bytes(b""):  # noqa: B023
            damage()
            with pytest.raises(DamagedIndex, match=path.name):
                search.Engine.open(INDEX)
        path.write_bytes(whole)
    assert found("lantern") == ["a.html"]


def test_check_finds_any_changed_byte(site):
    chance = random.Random(0)
    for path in data_files():
        whole = path.read_bytes()
        for place in [0, len(whole) - 1, *chance.sample(range(len(whole)), 150)]:
            path.write_bytes(
                whole[:place] + bytes([whole[place] ^ 1 << chance.randrange(8)]) + whole[place + 1 :]
            )
            with pytest.raises(DamagedIndex):
                verify(INDEX)
        assert path.name in refusal("check")
        path.write_bytes(whole)
    assert inlink_json("check")["pages"] == 2


def test_a_search_that_trips_over_damage_says_so(site):
    path = INDEX / read_manifest(INDEX).file("index")
    whole = path.read_bytes()
    path.write_bytes(whole.replace(b"a.html", b"\xff.html"))
    assert "the index is damaged" in refusal("search", "lantern")


def test_a_damaged_index_can_be_built_again(site):
    data_files()[0].write_bytes(b"")
    inlink("crawl")
    assert found("compass") == ["a.html"]
    (INDEX / "manifest.json").write_text("{")
    assert "--replace" in refusal("crawl", site)
    inlink("crawl", site, "--replace")
    assert (found("compass"), litter()) == (["a.html"], set())


@pytest.mark.parametrize("name", ["notes.txt", "manifest.json"])
def test_a_folder_with_other_things_in_it_is_left_alone(site, name):
    folder = write_site(Path("mine"), {name: "{}"})
    assert "not empty and not an index" in refusal("crawl", site, "--index", folder, "--replace")
    assert [(path.name, path.read_text()) for path in folder.iterdir()] == [(name, "{}")]


def test_an_index_of_other_sources_is_replaced_only_on_request(site):
    other = write_site(Path("other"), {"z.html": page("Z", "compass")})
    assert "--replace" in refusal("crawl", other)
    assert found("lantern") == ["a.html"]
    inlink("crawl", other, "--replace")
    assert found("compass") == ["z.html"]


def test_an_empty_crawl_replaces_nothing(site):
    for path in site.iterdir():
        path.write_text("")
    assert "found no pages (skipped: 2 empty)" in refusal("crawl", site, "--replace")
    assert found("lantern") == ["a.html"]
    refusal("crawl", site, "--index", "new")
    assert not Path("new").exists()


def test_an_index_is_never_read_as_a_source(site):
    for _ in range(2):
        report = inlink_json("crawl", site, "--index", site / "index")
        assert (report["pages"], report["skipped"]) == (2, [{"id": "index", "reason": "an inlink index"}])
    assert "is an inlink index" in refusal("crawl", INDEX, "--index", "second")
    assert "both the source and the index" in refusal("crawl", site, "--index", site)
