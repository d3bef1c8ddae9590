"""A refresh must not wipe a source, and what a user left out stays out."""

import os
import shutil
from pathlib import Path

import pytest
from helpers import ids, inlink, inlink_json, link, page, refusal, stored_text, write_site
from loopback import Reply, hub, moved, serving
from warcs import response

import search

NUMBERS = range(20)
PROSE = "the keeper of ledger {0} counts tern{0} eggs beside rock{0} and pool{0}"
TEMPLATE = "<p>" + " ".join(f"menu{number}" for number in range(80)) + "</p>"


def ledger(number, text=PROSE):
    return page(f"Ledger {number}", f"{TEMPLATE}<p>{text.format(number)}</p>")


def ledgers(make=ledger, numbers=NUMBERS):
    return {f"p{number}.html": make(number) for number in numbers}


def refresh(**options):
    return search.build(None, "inlink-index", processes=1, **options)


def found(query):
    return ids(search.Engine.open("inlink-index"), query, correct=False)


@pytest.fixture
def site():
    folder = write_site(Path("site"), ledgers())
    search.build(folder, "inlink-index", processes=1)
    return folder


MISHAPS = {
    "would vanish": ledgers(numbers=range(9)),
    "would be skipped (empty)": ledgers(lambda number: ""),
    "would become empty": ledgers(lambda number: page(f"Ledger {number}", "<div id=app></div>")),
    "would turn noindex": ledgers(lambda number: page("", "x", "<meta name=robots content=noindex>")),
    "would turn into redirects": ledgers(
        lambda _: page(head="<meta http-equiv=refresh content='0;url=/in'>")
    ),
    "20 would turn into near-copies": ledgers(lambda number: page("Soon", f"{TEMPLATE}Back soon.")),
    "would turn into near-copies": ledgers(
        lambda number: page("Sign in", f"Sign in to see p{number}.html, or ask for help. Request r{number}f")
    ),
}


@pytest.mark.parametrize("seen", MISHAPS)
def test_a_source_that_would_lose_most_pages_keeps_them_until_the_loss_is_accepted(site, seen):
    shutil.rmtree(site)
    write_site(site, MISHAPS[seen] | {"index.html": page("It works")})
    with pytest.raises(search.InlinkError, match="--replace") as refused:
        refresh()
    assert seen in str(refused.value)
    assert len(found("keeper")) == 20
    refresh(replace=True)
    assert len(found("keeper")) < 10


@pytest.mark.parametrize(
    "files",
    [
        ledgers(numbers=range(10)),
        {f"v2/{name}": text for name, text in ledgers().items()},
        ledgers(lambda number: ledger(number).replace("menu7", "new footer")),
        ledgers(lambda number: ledger(number, "today gull{0} nests near cliff{0}, with chick{0} at bay{0}")),
    ],
    ids=["half go", "all move", "a new template", "new content in a large template"],
)
def test_ordinary_changes_are_no_mishap(site, files):
    shutil.rmtree(site)
    write_site(site, files)
    assert refresh().pages == len(files)


def test_documents_count_as_pages():
    files = {f"n{number}.txt": PROSE.format(number) for number in NUMBERS}
    site = write_site(Path("site"), files | {"index.html": hub("Notes", *files)})
    search.build(site, "inlink-index", processes=1)
    assert refresh(base_url="https://example.org/").pages == 21
    for name in files:
        os.remove(site / name)
    with pytest.raises(search.InlinkError, match="20 would vanish"):
        refresh()


def test_a_small_source_may_lose_most_pages():
    search.build(write_site(Path("site"), ledgers(numbers=range(10))), "inlink-index", processes=1)
    for number in range(9):
        os.remove(f"site/p{number}.html")
    assert refresh().pages == 1


def test_the_other_sources_refresh_and_the_command_fails(site):
    other = write_site(Path("other"), {"a.html": page("A", "lantern")})
    search.add(other, "inlink-index", processes=1)
    write_site(other, {"a.html": page("A", "compass")})
    site.rename("unmounted")
    done = inlink("crawl", status=1)
    assert "1 changed" in done.stdout
    assert f"{site.resolve()} keeps its stored pages: it does not exist" in done.stderr
    assert (found("compass"), len(found("keeper"))) == (["other/a.html"], 20)
    assert "(missing)" in inlink("sources").stdout
    Path("unmounted").rename(site)
    assert refresh().pages == 21


def test_a_source_that_keeps_its_pages_still_drops_the_excluded(site):
    site.rename("unmounted")
    with pytest.raises(search.InlinkError):
        refresh(exclude="p3.html")
    assert len(found("keeper")) == 19
    assert "tern3" not in stored_text("inlink-index")
    Path("unmounted").rename(site)
    assert refresh().pages == 19


def wiki(locked):
    def behind_login(number):
        return lambda request: ledger(number) if request.headers["Cookie"] == "s=crumb" else locked

    return {f"/p{n}": behind_login(n) for n in NUMBERS} | {"/": hub("Wiki", *(f"p{n}" for n in NUMBERS))}


@pytest.mark.parametrize("locked", [page("Sign in", "Who are you?"), Reply(status=404), moved("/")])
def test_an_expired_login_costs_no_page(locked):
    with serving(wiki(locked)) as server:
        server.crawl(headers={"Cookie": "s=crumb"})
        with pytest.raises(search.InlinkError, match="keeps its stored pages"):
            server.crawl(headers={"Cookie": "s=stale"})
        assert len(ids(search.Engine.open("index"), "keeper")) == 20
        assert not any(server.crawl(headers={"cookie": "s=crumb"}).report.changes.values())


def test_a_refresh_without_the_headers_makes_no_request():
    with serving(wiki(Reply(status=401))) as server:
        server.crawl(headers={"Cookie": "s=crumb"})
        assert not [path for path in Path("index").iterdir() if b"crumb" in path.read_bytes()]
        server.requests.clear()
        assert "header Cookie" in refusal("crawl", "--index", "index")
        assert not server.requests
        inlink("crawl", "--index", "index", "--header", "")
        assert search.sources("index")[0].options == {"delay": 0}


def test_a_header_goes_only_to_the_sources_that_had_it():
    with serving(wiki(Reply(status=401))) as private, serving({"/": page("Public", "open")}) as public:
        private.crawl(headers={"Cookie": "s=crumb"})
        search.add(public.url, "index", processes=1, delay=0)
        search.build(None, "index", processes=1, headers={"Cookie": "s=crumb"})
        assert [headers["Cookie"] for _, headers in public.requests] == [None] * len(public.requests)


def test_replies_that_were_journalled_under_other_headers_are_not_reused():
    def interrupt(stage, done, total):
        if stage == "storing":
            raise KeyboardInterrupt

    with serving(wiki(page("Sign in", "Who are you?"))) as server:
        with pytest.raises(KeyboardInterrupt):
            server.crawl(headers={"Cookie": "s=stale"}, progress=interrupt)
        assert len(ids(server.crawl(headers={"Cookie": "s=crumb"}), "keeper")) == 20


def test_options_that_leave_most_pages_out_are_no_mishap(site):
    assert refresh(include="p1.html").pages == 1
    routes = {f"/p{n}": ledger(n) for n in NUMBERS} | {"/all": hub("All", *(f"p{n}" for n in NUMBERS))}
    with serving(routes | {"/": hub("Wiki", "all")}) as server:
        for option, narrow in {"max_pages": 2, "max_depth": 1, "exclude": "/all"}.items():
            assert len(server.crawl(max_pages="", max_depth="").pages) == 22
            assert len(server.crawl(**{option: narrow}).pages) <= 2


def test_a_folder_may_hold_both_pages_and_warc_files():
    captures = [response(f"/p{number}.html", ledger(number)) for number in NUMBERS]
    folder = write_site(Path("site"), {"a.warc": b"".join(captures)})
    assert search.build(folder, "inlink-index", processes=1).pages == 20
    write_site(folder, {"readme.html": page("Readme", "archives")})
    assert refresh().pages == 21
    host = found('"tern3"')[0].split("/")[2]
    write_site(folder, {f"{host}/p3.html": ledger(3, "mirrored tern3"), f"{host}/p4.html": ledger(4)})
    assert refresh(exclude=f"/{host}/p4.html").pages == 20
    assert (found('"tern3"'), found('"tern4"')) == ([f"{host}/p3.html"], [])


def test_replace_keeps_the_options_of_the_sources_that_stay(site):
    refresh(exclude="p3.html", teleport=0.2, base_url="https://example.org/")
    other = write_site(Path("other"), {"p3.html": page("Other")})
    assert search.build([other, site], "inlink-index", replace=True, processes=1).pages == 20
    assert [source.options for source in search.sources("inlink-index")] == [
        {"base_url": "https://example.org/", "exclude": ["p3.html"]},
        {},
    ]


def test_every_remembered_option_can_be_cleared(site):
    options = {
        "--include": "p*",
        "--exclude": "p3*",
        "--base-url": "https://example.org/",
        "--language": "de",
    }
    options |= {
        "--trust": "p1.html",
        "--teleport": "0.2",
        "--max-pages": "5",
        "--max-depth": "2",
        "--delay": "0",
    }
    with serving({"/": page("Live")}) as server:
        search.add(server.url, "inlink-index", processes=1, delay=0)
        inlink("crawl", *(word for option in options.items() for word in option))
        assert all(len(source.options) > 4 for source in search.sources("inlink-index"))
        inlink("crawl", *(word for option in options for word in (option, "")))
    assert [source.options for source in search.sources("inlink-index")] == [{}, {}]
    assert inlink_json("rank")["teleport"] == 0.1


@pytest.mark.parametrize(
    ("cwd", "typed"),
    [
        (".", "site/old [2]/"),
        (".", "./site/old [2]"),
        (".", "{here}/site/old [2]/"),
        (".", "shortcut/old [2]/pay.html"),
        (".", "site/old*/*.html"),
        ("site", "old [2]"),
        ("site/docs", "../old [2]/"),
    ],
)
def test_a_pattern_may_be_a_path_as_a_shell_completes_it(tmp_path, monkeypatch, cwd, typed):
    site = write_site(tmp_path / "site", {"docs/a.html": page("A"), "old [2]/pay.html": page("Pay")})
    (tmp_path / "shortcut").symlink_to(site)
    monkeypatch.chdir(cwd)
    for option, left in ("exclude", "docs/a.html"), ("include", "old [2]/pay.html"):
        report = search.build(site, tmp_path / option, processes=1, **{option: typed.format(here=tmp_path)})
        assert (list(search.Engine.open(tmp_path / option).index.ids), report.warnings) == ([left], [])


def test_a_pattern_that_matches_nothing_is_reported(site):
    assert refresh(exclude=["p3.html", "privat"]).warnings == [
        "--exclude privat matches nothing; write it as a path within the source"
    ]


def test_a_pattern_for_all_sources_does_not_undo_that_of_one(site):
    other = write_site(Path("other"), {"a.html": page("A"), "pay.html": page("Pay", "salaries")})
    search.add(other, "inlink-index", exclude="pay.html", processes=1)
    assert "would drop --exclude pay.html from other" in refusal("crawl", "--exclude", "p3.html")
    assert not found("salaries")


@pytest.mark.parametrize("way", ["deleted", "excluded", "noindex"])
def test_no_file_has_the_text_of_a_page_that_has_gone(site, way):
    write_site(site, {"p3.html": ledger(3, "salaries " + link("p1.html", "bonus"))})
    refresh()
    assert "salaries" in stored_text("inlink-index")
    if way == "deleted":
        os.remove(site / "p3.html")
    elif way == "noindex":
        write_site(site, {"p3.html": page("Pay", "salaries", "<meta name=robots content=noindex>")})
    refresh(exclude="p3.html" if way == "excluded" else None)
    text = stored_text("inlink-index")
    assert "tern4" in text
    assert not [word for word in ("salaries", "bonus", "tern3") if word in text]


@pytest.mark.parametrize("name", ["pipe", "pipe.warc"])
def test_a_pipe_is_refused(name):
    os.mkfifo(name)
    assert "is a pipe" in refusal("crawl", name)


def test_an_index_is_known_without_its_lock_file(site):
    search.build(site, site / "inner", processes=1)
    os.remove(site / "inner" / "inlink.lock")
    assert ("inner", "an inlink index") in refresh().skipped
    assert "is an inlink index" in refusal("crawl", site / "inner", "--index", "second")
    assert search.build(None, site / "inner", processes=1).pages == 20
