"""ZIM files, in which Kiwix ships whole sites."""

import gzip
import random
import sys
from pathlib import Path

import pytest
from helpers import edges, ids, link, page, pdf, refusal, write_site
from reference import STEMS, files_of, random_site
from zims import write_zim

import search
from crawler.base.limits import MAX_PAGE_BYTES, TOO_LARGE

ZIM = Path("wiki.zim")
WIKI = {
    "Main_Page": page("Welcome", link("Pharos", "tower of light") + link("Why%3F") + link("AC/DC", "band")),
    "Lighthouse": page("Lighthouse", '<h2 id="Lamp">Lamp</h2><p>Paraffin</p><img src="img/a.png">'),
    "Why?": page("Why", link("notes.pdf")),
    "AC/DC": page("Current", link("../Lighthouse")),
    "img/a.png": b"\x89PNG\0",
    "notes.pdf": pdf("quince"),
}


def crawled(source=ZIM, index="index", **options):
    report = search.build(source, index, **{"processes": 1, **options})
    engine = search.Engine.open(index)
    engine.report = report
    return engine


def test_redirects_are_aliases_and_the_main_page_is_trusted():
    engine = crawled(write_zim(ZIM, WIKI, "Start", {"Pharos": "Lighthouse", "Start": "Main_Page"}))
    assert engine.report.trusted == ["Main_Page"] and "Lighthouse" in ids(engine, '"tower of light"')
    assert edges(engine) == {
        *(("Main_Page", target) for target in ("Lighthouse", "Why?", "AC/DC")),
        ("AC/DC", "Lighthouse"),
        ("Why?", "notes.pdf"),
    }
    assert engine.search("paraffin").hits[0].url.endswith("Lighthouse#Lamp")
    assert ids(engine, "quince") == ["notes.pdf"]


def test_a_zim_file_answers_as_its_folder_does_however_it_is_split():
    files = files_of(random_site(random.Random(0), 60))
    files |= {"a.html.gz": gzip.compress(page("A", link("b.py")).encode()), "b.py": f"# {STEMS[0]}"}
    write_zim(ZIM, dict(random.Random(1).sample(sorted(files.items()), len(files))), "index.html", {}, 4000)
    folder, zim = crawled(write_site(Path("site"), files), "of-folder"), crawled(processes=2)
    assert len(list(Path("index").glob("*.shard"))) > 2 and edges(zim) == edges(folder)
    for word in STEMS:
        ours, theirs = (
            [(hit.id, hit.score, hit.snippet) for hit in each.search(word).hits] for each in (zim, folder)
        )
        assert ours == theirs


def test_a_refresh_follows_a_new_edition_and_new_globs():
    crawled(write_zim(ZIM, WIKI, "Main_Page"))
    stages = set()
    assert not any(crawled(progress=lambda stage, *_: stages.add(stage)).report.changes.values())
    assert "reading" not in stages
    write_zim(ZIM, WIKI | {"Lighthouse": page("Lighthouse", "Electric")}, "Main_Page")
    engine = crawled()
    assert engine.report.changes["changed"] == 1 and ids(engine, "electric") == ["Lighthouse"]
    assert not ids(crawled(exclude=["Light*"]), '"electric"')


def test_damage_and_a_page_that_unpacks_too_large_cost_only_themselves():
    noise = random.Random(0).randbytes(3000).hex(" ", 4)
    files = {"noise": page("Noise", noise), "huge": "<p>" + " " * MAX_PAGE_BYTES} | WIKI
    data = write_zim(ZIM, files, "Main_Page", {}, 4000).read_bytes()
    start = data.index(b"\x28\xb5\x2f\xfd")  # of the first compressed cluster
    ZIM.write_bytes(data[: start + 4] + b"\xff" * 99 + data[start + 103 :])
    engine = crawled()
    assert {("noise", "damaged ZIM entry"), ("huge", TOO_LARGE)} < set(engine.report.skipped)
    assert ids(engine, "paraffin") == ["Lighthouse"]


@pytest.mark.parametrize("kept", [0, 50, -200])
def test_a_file_that_is_cut_short_gets_one_line(kept):
    ZIM.write_bytes(write_zim(ZIM, WIKI, "Main_Page").read_bytes()[:kept])
    assert "cut short, damaged or no ZIM file; download it again" in refusal("crawl", ZIM)


def test_a_folder_of_zim_files_says_how_to_read_them():
    write_zim(write_site(Path("library"), {}) / ZIM, WIKI, "Main_Page")
    assert "1 ZIM file (name it as a source" in refusal("crawl", "library")


def test_without_the_extra_its_name_is_given(monkeypatch):
    write_zim(ZIM, WIKI, "Main_Page")
    monkeypatch.setitem(sys.modules, "libzim.reader", None)
    with pytest.raises(search.InlinkError, match=r"pip install .*\[zim\]"):
        crawled()
