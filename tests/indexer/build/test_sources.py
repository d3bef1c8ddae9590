"""Sources come and go one at a time, and the index answers as a fresh build of them does."""

import random
import shutil
from pathlib import Path

import pytest
from helpers import edges, ids, inlink, inlink_json, link, page, refusal, stored_text, write_site
from loopback import serving
from warcs import HOST, response

import search

WORDS = "oak elm ash fir yew box bay fig".split()
FOLDERS = ("north", "south", "west")
ARCHIVES = ("old", "new")  # of one site, so that they have URLs in common
FILES = ("index.html", "a.html", "dir/b.html", "n.txt")


def random_page(chance):
    def words(most):
        return " ".join(chance.choices(WORDS, k=chance.randint(1, most)))

    starts = ["/", f"{HOST}/", *(f"https://{name}.example/" for name in FOLDERS)]
    links = "".join(link(chance.choice(starts) + chance.choice(FILES), words(2)) for _ in range(4))
    return chance.choice([page(words(2), f"<p>{words(9)} {links}", lang="")] * 5 + [page("A copy", "oak")])


def write_source(chance, name):
    if name in ARCHIVES:
        captures = [response(f"/{file}", random_page(chance)) for file in chance.sample(FILES[:3], 2)]
        return write_site(Path("archives"), {f"{name}.warc": b"".join(captures)}) / f"{name}.warc"
    files = {file: random_page(chance) for file in ["index.html", *chance.sample(FILES[1:3], 1)]}
    shutil.rmtree(f"{name}.example", ignore_errors=True)
    return write_site(Path(f"{name}.example"), files | {"n.txt": f"{name} {chance.choice(WORDS)}"})


def answers(index, report):
    engine = search.Engine.open(index)
    results = [engine.search(word, 50, explain=True) for word in (*WORDS, "north.example oak")]
    return results, edges(engine), engine.index.broken_links(), report.skipped, report.trusted


@pytest.mark.parametrize("seed", range(2))
def test_after_any_adding_removing_and_refreshing_it_answers_as_a_fresh_build(seed):
    chance, held = random.Random(seed), {}
    for _ in range(12):
        name = chance.choice(FOLDERS + ARCHIVES)
        if name not in held:
            held[name] = write_source(chance, name)
            report = search.add(held[name], "kept", processes=1)
        elif len(held) > 1 and chance.random() < 0.5:
            report = search.remove(str(held.pop(name)), "kept")
        else:
            write_source(chance, name)
            report = search.build(None, "kept", processes=1)
        shutil.rmtree("fresh", ignore_errors=True)
        assert answers("kept", report) == answers("fresh", search.build(held.values(), "fresh", processes=1))


@pytest.fixture
def manuals():
    """Two manuals in the default index. The second links to the first by its web address."""
    pages = {"index.html": page("Ropes", link("knots.html")), "knots.html": page("Knots", "bowline")}
    write_site(Path("ropes"), pages | {"draft.html": page("Draft", "unfinished")})
    hitch = link("https://ropes.example/v2/knots.html", "clove hitch")
    write_site(Path("boats/html"), {"index.html": page("Boats", hitch), "draft.html": page("Draft", "shoal")})
    search.add("ropes", "inlink-index", base_url="https://ropes.example/v2/", exclude="draft*", processes=1)
    Path("ropes").rename("elsewhere")  # so that it cannot be read again
    search.add("boats/html", "inlink-index", name="boats", processes=1)


def found(query):
    return ids(search.Engine.open("inlink-index"), query, correct=False)


def test_each_source_has_its_own_name_options_and_trusted_entry(manuals):
    ropes, boats = inlink_json("sources")["sources"]
    assert (ropes["name"], ropes["pages"], boats["name"], boats["pages"]) == ("ropes", 2, "boats", 2)
    assert ropes["options"] == {"base_url": "https://ropes.example/v2/", "exclude": ["draft*"]}
    assert ropes["last_read"] <= boats["last_read"]
    assert "--exclude 'draft*'" in inlink("sources").stdout
    assert found("draft") == ["boats/draft.html"]
    report = inlink_json("add", "boats/html", "--trust", "draft.html")
    assert report["trusted"] == ["boats/draft.html", "ropes/index.html"]


def test_links_between_sources_become_anchors(manuals):
    [hit] = search.Engine.open("inlink-index").search("anchor:hitch").hits
    assert (hit.id, hit.url) == ("ropes/knots.html", "https://ropes.example/v2/knots.html")


def test_a_document_that_is_linked_while_its_source_is_away_is_read_on_its_return():
    ropes = write_site(Path("ropes.example"), {"index.html": page("Ropes"), "notes.txt": "marlinspike"})
    search.add(ropes, "inlink-index", processes=1)
    ropes.rename("away")
    boats = write_site(Path("boats"), {"index.html": page("Boats", link("http://ropes.example/notes.txt"))})
    assert "could not be read" in search.add(boats, "inlink-index", processes=1).warnings[0]
    Path("away").rename(ropes)
    search.build(None, "inlink-index", processes=1)
    assert found("marlinspike") == ["ropes.example/notes.txt"]


def test_each_source_has_its_own_language():
    for name, language in ("one", "de"), ("two", "en"):
        folder = write_site(Path(name), {"a.html": page(name, "Häuser houses", lang="")})
        search.add(folder, "inlink-index", language=language, processes=1)
    assert (found("haus"), found("housing")) == (["one/a.html"], ["two/a.html"])


def test_an_id_needs_its_sources_name_only_where_it_is_ambiguous(manuals):
    index = search.Engine.open("inlink-index").index
    assert index.ids[index.page_named("knots.html")] == "ropes/knots.html"
    assert "boats/index.html or ropes/index.html" in refusal("graph", "--page", "index.html")
    search.remove("boats", "inlink-index")
    index = search.Engine.open("inlink-index").index
    assert index.ids[index.page_named("ropes/knots.html")] == "knots.html"


def test_removing_a_source_leaves_none_of_its_text(manuals):
    assert "The index has 2 pages" in inlink("remove", "Boats").stdout
    assert found("bowline") == ["knots.html"]
    assert not [word for word in ("shoal", "hitch", "boats") if word in stored_text("inlink-index").lower()]
    assert "the index is gone" in inlink("remove", "ropes").stdout
    assert not stored_text("inlink-index")
    assert "no index" in refusal("search", "bowline")


def test_sources_with_one_folder_name_are_told_apart():
    for place in "a/html", "b/html", "b/HTML":
        search.add(write_site(Path(place), {"index.html": page(place)}), "inlink-index", processes=1)
    with serving({"/docs/": page("Live")}) as server:
        search.add(f"{server.url}/docs/", "inlink-index", processes=1, delay=0)
    names = [source.name for source in search.sources("inlink-index")]
    assert names == ["html", "b/html", f"{Path.cwd().name}/b/HTML", f"127.0.0.1:{server.server_port}"]


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        (["remove", "sails"], "it has ropes, boats"),
        (["add", "elsewhere", "--name", "BOATS"], "another source is called BOATS"),
        (["add", "elsewhere", "--name", "a b"], "use letters"),
        (["add", "empty"], "found no pages"),
        (["add", "nowhere"], "does not exist"),
        (["crawl", "elsewhere"], "inlink add"),
        (["crawl", "--base-url", "https://example.org/"], "inlink add"),
    ],
)
def test_a_mistake_changes_nothing(manuals, arguments, remedy):
    write_site(Path("empty"), {"notes.txt": "no page"})
    before = Path("inlink-index/manifest.json").read_bytes()
    assert remedy in refusal(*arguments)
    assert Path("inlink-index/manifest.json").read_bytes() == before


def test_rerank_applies_or_refuses_each_option(manuals):
    for option in {"base_url": "https://example.org/"}, {"exclude": "knots*"}, {"max_pages": 1}:
        with pytest.raises(search.InlinkError, match="rerank reads nothing"):
            search.rerank("inlink-index", **option)
    assert search.rerank("inlink-index", trust="knots.html", language="de").trusted == ["ropes/knots.html"]
    assert [source.options["language"] for source in search.sources("inlink-index")] == ["de", "de"]
