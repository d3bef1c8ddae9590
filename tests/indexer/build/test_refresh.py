"""A refresh reads only what changed, and answers exactly as a fresh build does."""

import builtins
import os
import random
from pathlib import Path

import pytest
from helpers import edges, ids, inlink_json, link, page, write_site
from waiting import let_files_settle

import search

WORDS = "oak elm ash fir yew box bay fig gum oat".split()
NAMES = [f"{folder}{name}.html" for folder in ("", "dir/") for name in ("index", *"abcde")] + [
    "n.txt",
    "p.zip",
]


def random_file(chance, name):
    def words(most):
        return " ".join(chance.choices(WORDS, k=chance.randint(1, most)))

    if not name.endswith(".html"):
        return words(9).encode() + b"\0" * name.endswith(".zip")
    links = "".join(
        link(f"/{chance.choice(NAMES)}{chance.choice(['', '#s'])}", words(2))
        for _ in range(chance.randint(0, 5))
    )
    return chance.choice(
        [page(words(2), f"<p>{words(9)} {links}</p><h2 id=s>{words(2)}</h2>{words(9)}<p>the shared line</p>")]
        * 7
        + [
            page("A copy", "oak"),
            page("", links, '<meta name=robots content="noindex">'),
            page("", "", f'<meta http-equiv=refresh content="0;url=/{chance.choice(NAMES)}">'),
        ]
    )


def answers(index, report):
    engine = search.Engine.open(index)
    results = [engine.search(f"{word} shared", 50, explain=True) for word in WORDS]
    return (
        results,
        edges(engine),
        engine.index.ranks.pagerank.tolist(),
        engine.index.broken_links(),
        report.skipped,
    )


@pytest.mark.parametrize("seed", range(12))
def test_after_any_edits_a_refresh_equals_a_fresh_build(tmp_path, seed):
    chance = random.Random(seed)
    site = write_site(
        tmp_path / "site", {name: random_file(chance, name) for name in NAMES} | {"z.html": page("Always")}
    )
    search.build(site, "kept", processes=1)
    for _ in range(8):
        for name in chance.sample(NAMES, chance.randint(0, 4)):
            action = chance.random()
            if action < 0.3:
                (site / name).unlink(missing_ok=True)
            elif action < 0.4 and (site / name).exists():
                (site / name).touch()
            else:
                write_site(site, {name: random_file(chance, name)})
        refreshed = answers("kept", search.build(None, "kept", processes=1))
        assert refreshed == answers("fresh", search.build(site, "fresh", replace=True, processes=1))


@pytest.fixture
def site(tmp_path):
    folder = write_site(
        tmp_path / "site", {f"{name}.html": page(name, f"lantern {name}") for name in "abcdef"}
    )
    let_files_settle()
    search.build(folder, "index", processes=1)
    return folder


def watch_opening(monkeypatch, refuse=None):
    """Gives a log of the pages that are opened. It is a file, since forked workers open them."""
    log, real = Path("opened.log").resolve(), builtins.open

    def watched(path, *arguments, **options):
        if str(path).endswith(".html"):
            with real(log, "a") as lines:
                print(os.path.basename(path), file=lines)
            if os.path.basename(path) == refuse:
                raise PermissionError
        return real(path, *arguments, **options)

    monkeypatch.setattr(builtins, "open", watched)
    return log


def test_only_changed_files_are_read_even_if_they_keep_their_size_and_time(site, monkeypatch):
    before = (site / "a.html").stat()
    write_site(site, {"a.html": page("a", "compass a"), "g.html": page("g")})
    os.utime(site / "a.html", ns=(before.st_atime_ns, before.st_mtime_ns))
    (site / "b.html").unlink()
    opened = watch_opening(monkeypatch)
    assert search.build(None, "index", processes=1).changes == {"added": 1, "changed": 1, "removed": 1}
    assert opened.read_text().split() == ["a.html", "g.html"]
    assert ids(search.Engine.open("index"), "compass") == ["a.html"]


def test_a_file_that_is_only_touched_changes_nothing(site):
    before = search.Engine.open("index").index.manifest.file("index")
    (site / "a.html").touch()
    assert not any(search.build(None, "index", processes=1).changes.values())
    assert search.Engine.open("index").index.manifest.file("index") == before


def test_an_unreadable_file_keeps_its_stored_copy_and_is_reported(site, monkeypatch):
    write_site(site, {"a.html": page("a", "compass"), "b.html": page("b", "compass")})
    with monkeypatch.context() as patch:
        watch_opening(patch, refuse="a.html")
        report = search.build(None, "index", processes=1)
    assert report.warnings == ["a.html could not be read; its stored copy is kept"]
    assert "a.html" in ids(search.Engine.open("index"), "lantern")
    search.build(None, "index", processes=1)
    assert sorted(ids(search.Engine.open("index"), "compass")) == ["a.html", "b.html"]


def test_a_refresh_remembers_its_options_until_they_are_changed(site):
    assert inlink_json("crawl", "--index", "index", "--exclude", "a.*")["pages"] == 5
    assert inlink_json("crawl", site, "--index", "index")["pages"] == 5
    assert inlink_json("crawl", "--index", "index", "--exclude", "")["pages"] == 6


def test_many_refreshes_do_not_pile_up_files(site):
    for number in range(120):
        write_site(site, {f"new{number}.html": page(f"New {number}")})
        search.build(None, "index", processes=1)
    assert len(os.listdir("index")) < 55
