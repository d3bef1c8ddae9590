"""Paging, one line for each hit, and a hit's name."""

import json
from pathlib import Path

import pytest
from helpers import inlink, inlink_json, page, refusal, write_site
from wcwidth import wcswidth

from search.cli.terminal import width


def test_offset_and_prev_page_through_one_ranking(demo_index):
    query = "harbour", "--index", demo_index
    hits = inlink_json("search", *query, "--limit", "6")["hits"]
    assert inlink_json("search", *query, "--limit", "2", "--offset", "4")["hits"] == hits[4:]
    typed = "harbour\n:prev\n:next\n:next\n:prev\n"
    done = inlink("search", "--json", "--limit", "2", "--index", demo_index, stdin=typed)
    pages = [json.loads(line)["hits"] for line in done.stdout.splitlines()]
    assert pages == [hits[:2], hits[2:4], hits[4:], hits[2:4]]
    assert "first hits" in done.stderr


def test_a_hit_names_its_section_however_long_the_title():
    title = "The very long title of a page about " + "the harbour and " * 6
    body = "<p>Opening.</p><h2 id=night>At night</h2><p>The owl\tboat\nleaves.</p>"
    write_site(Path("site"), {"a.html": page(title, body)})
    inlink("crawl", "site")
    assert "… › At night" in inlink("search", "owl").stdout.splitlines()[0]
    url = Path("site/a.html").resolve().as_uri()
    line = f"a.html#night\t{title.strip()} › At night\t{url}#night\tThe owl boat leaves.\n"
    assert inlink("search", "--oneline", "owl", "leavs").stdout == line
    assert inlink("search", "--oneline", stdin="owl\nowl\n").stdout == line * 2
    assert inlink("search", "--oneline", "zzz").stdout == ""
    assert "--oneline" in refusal("search", "--oneline", "--json", "owl")


@pytest.mark.parametrize(
    "text", ["plain", "a › b…", "灯台 ｶﾅ", "cafe\u0301 – x", "🔬 👍🏽 🇳🇴", "\u1112\u1161\u11ab"]
)
def test_widths_agree_with_the_library_that_is_seldom_loaded(text):
    assert width(text) == wcswidth(text)
