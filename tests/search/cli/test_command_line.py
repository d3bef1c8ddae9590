"""The command and its prompt, as a user meets them."""

import json
import os
import pty
import re
import select
import subprocess
import sys
from argparse import ArgumentParser
from importlib import import_module
from pathlib import Path
from urllib.request import urlopen

import pytest
from helpers import COMMAND, ROOT, environment, inlink, inlink_json, link, page, refusal, write_site
from waiting import PATIENCE
from wcwidth import wcswidth

from search.cli.main import COMMANDS
from search.weights import Weights


def test_crawl_then_search(tmp_path):
    site = write_site(
        tmp_path / "my site", {"a b.html": page("Tides", "High water at noon."), "x.css": "p {}"}
    )
    assert re.match(
        r"Indexed 1 page and 0 links in .* s\..*1  not a page, and not linked\s+x\.css",
        inlink("crawl", site).stdout,
        re.DOTALL,
    )
    results = inlink_json("search", "water")
    [hit] = results["hits"]
    assert (results["query"], results["corrected"], results["total"]) == ("water", None, 1)
    assert (hit["rank"], hit["id"], hit["title"], hit["snippet"]) == (
        1,
        "a b.html",
        "Tides",
        "High water at noon.",
    )
    with urlopen(hit["url"]) as opened:
        assert b"High water" in opened.read()
    assert inlink("search", "nothing").stdout == "No page matches nothing\n"
    assert inlink("search", "watr").stdout.startswith("Showing results for water")


def test_the_demo_leaves_the_users_index_alone(monkeypatch):
    monkeypatch.setenv("INLINK_INDEX", "mine")
    output = inlink("demo").stdout
    assert re.search(r"glimmer\.example/compare\.html +│ +bwl\.example/index\.html", output)
    assert os.listdir() == []


@pytest.mark.parametrize(
    ("arguments", "query"),
    [
        (["ferry", "-tide", "--limit", "1", "pier"], "ferry -tide pier"),
        (["--", "--json", "--", "-h"], "--json -- -h"),
    ],
)
def test_dashes_can_be_query_text(demo_index, arguments, query):
    assert inlink_json("search", "--index", demo_index, *arguments)["query"] == query


@pytest.mark.parametrize(
    ("arguments", "status", "remedy"),
    [
        (["search", "x"], 1, "inlink crawl"),
        (["crawl"], 1, "inlink crawl SOURCE"),
        (["crawl", "missing"], 1, "name a folder"),
        (["crawl", "example.org"], 1, "https://example.org/"),
        (["crawl", ".", "--index", "i", "--teleport", "0"], 1, "above 0"),
        (["crawl", ".", "--index", "i", "--language", "klingon"], 1, "such as en"),
        (["crawl", ".", "--index", "i", "--base-url", "docs"], 1, "https://host/path/"),
        (["crawl", "http://user:secret@127.0.0.1:1/"], 1, "--header"),
        (["search", "--force"], 2, "put -- before"),
        (["search", "--limit", "-1", "x"], 2, "whole number"),
        (["search", "--model", "magic", "x"], 2, "bm25f"),
        (["compare"], 1, "needs a query"),
        (["eval", "no-topics", "no-qrels"], 1, "check the path"),
        (["serach"], 2, "search"),
    ],
)
def test_a_mistake_gets_one_line_with_a_remedy(arguments, status, remedy):
    assert remedy in refusal(*arguments, status=status)
    assert os.listdir() == []


def test_a_source_or_an_option_that_does_nothing_is_pointed_out():
    write_site(Path("empty"), {})
    report = inlink_json("crawl", write_site(Path("site"), {"a.html": page("A")}), "empty", "--max-pages", 5)
    assert [warning.split()[:2] for warning in report["warnings"]] == [
        ["found", "nothing"],
        ["--max-pages", "is"],
    ]


def test_control_characters_never_reach_the_terminal(tmp_path):
    evil = "oak \x1b]0;owned\x07 &#27;[2J \x9b31m \u202e"
    name = "a\x1b[31m\n.html"
    files = {
        name: page(evil, f"<h2 id='{evil}'>{evil}</h2>{evil}" + link("b.html", evil)),
        "b.html": page(evil),
        "c\x1b.css": "",
    }
    outputs = [inlink("crawl", write_site(tmp_path / "site", files))]
    Path("topics").write_text("1\toak")
    for arguments in (
        ["search", "--explain", "oak\x1b"],
        ["compare", "oak"],
        ["rank"],
        ["search", "--json", "oak"],
        ["search", "--topics", "topics"],
    ):
        outputs.append(inlink(*arguments))
    for done in outputs:
        assert done.stdout
        assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]", done.stdout + done.stderr)


def test_compare_shows_moves_and_their_causes_in_80_columns(demo_index, crawl):
    output = inlink("compare", "--index", demo_index, "ferry", "times").stdout
    assert re.search(r'called "[^"]*ferry times[^"]*" by \S+\.html', output, re.IGNORECASE)
    move = inlink_json("compare", "--index", demo_index, "brightwater")["moves"][1]
    assert (move["id"], move["rank_without"], move["rank_with"]) == ("glimmer.example/compare.html", 1, 2)
    wide = crawl(
        {"灯台" * 30 + ".html": page("灯台の歴史" * 20, "灯台" * 200), "b.html": page("灯台")}
    ).index.folder
    output += inlink("compare", "--index", wide, "灯台").stdout
    assert {wcswidth(line.partition("│")[0]) for line in output.splitlines() if "│" in line} == {39}
    assert max(map(wcswidth, output.splitlines())) <= 80


def test_piped_queries_get_one_answer_each(demo_index):
    lines = "\ufeffbrightwater\r\n\r\n:anchors off\r\nbrightwater\n:next\n:bogus\n:quit\nnever\n"
    done = inlink("search", "--index", demo_index, "--json", "--limit", 1, stdin=lines)
    hits = [json.loads(line)["hits"][0] for line in done.stdout.splitlines()]
    assert [(hit["rank"], hit["id"].partition("/")[2]) for hit in hits] == [
        (1, "index.html"),
        (1, "compare.html"),
        (2, "copyright.html"),
    ]
    assert "no command :bogus" in done.stderr


def test_the_prompt_on_a_terminal(demo_index, tmp_path):
    browser = write_site(tmp_path, {"browser": '#!/bin/sh\necho "opened $1"'}) / "browser"
    browser.chmod(0o755)
    keyboard, terminal = pty.openpty()
    settings = environment() | {"BROWSER": str(browser), "TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
    prompt = subprocess.Popen(
        [*COMMAND, "search", "--index", demo_index],
        stdin=terminal,
        stdout=terminal,
        stderr=terminal,
        env=settings,
    )

    def types(keys, expected):
        """Type, and wait until the screen shows this and then a fresh prompt."""
        os.write(keyboard, keys.encode())
        screen = ""
        while not re.search(expected, screen, re.DOTALL):
            assert select.select([keyboard], [], [], PATIENCE)[0], screen
            screen += os.read(keyboard, 65536).decode(errors="replace")

    try:
        types("", "inlink>")
        types("brightwateX\x7fr\r", r"\x1b\[1;33mBrightwater.*1-10 of.*inlink>")
        types("\r", "11-20 of.*inlink>")
        types(":open 1\r", r"opened file://\S+/bwl.example/index.html.*inlink>")
        types(":explain 1\r", "anchor consensus.*inlink>")
        types(":compare\r", "With anchor text.*inlink>")
        types(":pagerank off\r", r"1-10 of.*\(no pagerank\)>")
        types("dropped\x03", r"\x1b\[\?2004l.*\(no pagerank\)>")  # which ends one prompt
        types("crossword ans\t", "wers")
        types("\r", r"solution.html.*pagerank\)>")
        types("\x1b[A", "crossword answers")
        types("\x15:help\r", r"Ctrl-D.*pagerank\)>")
        os.write(keyboard, b"\x04")
        assert prompt.wait(PATIENCE) == 0
    finally:
        prompt.kill()
        os.close(keyboard)
        os.close(terminal)


def test_searching_loads_neither_scipy_nor_the_parsers(demo_index):
    arguments = ["search", "--index", str(demo_index), "ferry"]
    script = f"import sys, search.cli.main; search.cli.main.main({arguments}); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, env=environment()
    ).stdout.split()
    assert "numpy" in loaded
    assert not {"scipy", "selectolax", "aiohttp", "w3lib", "prompt_toolkit", "rapidfuzz"} & set(loaded)


@pytest.mark.parametrize("name", COMMANDS)
def test_every_option_is_documented(name):
    manual = "".join(path.read_text() for path in (ROOT / "docs").glob("*.md"))
    parser = ArgumentParser(add_help=False)
    import_module(f"search.cli.commands.{name}").configure(parser)
    assert f"inlink {name}" in manual
    assert [option for option in re.findall(r"--[\w-]+", parser.format_usage()) if option not in manual] == []


def test_every_weight_is_documented_with_its_value():
    manual = "".join((ROOT / "docs" / page).read_text() for page in ("ranking.md", "meaning.md"))
    assert [name for name, value in Weights()._asdict().items() if f"`{name}` {value:g}" not in manual] == []
