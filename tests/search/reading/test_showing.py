"""A stored page reads as Markdown, and an independent parser finds the page's structure in that."""

import html
import os
import pty
import subprocess
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from helpers import COMMAND, environment, inlink, inlink_json, link, page, refusal, write_site
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import search
from crawler.store.layout import read_line
from search.reading.markdown import markdown
from search.reading.pages import Section

CODE = "def tide(hour):\n    if hour < 6:\n\n        return '```'\n\treturn a * b"
BODY = f"""
<h1 id=top>Tide tables</h1><p>Read __init__ and a * b first.</p>
<h2 id=use>Use</h2>
<h3 id="café au lait">From code</h3><pre>{html.escape(CODE)}</pre>
<h3>Steps</h3><ol><li id=moor>Moor<ul><li>fore</li><li>aft</li></ul></li>
<li><p>Wait</p><pre>sleep  6</pre></li></ol>
<h2 id=times>Times</h2>
<table><tr><th>Port</th><th></th><th>High</th></tr>
<tr><td>Holm|Quay</td><td>x</td><td><p>six</p><p>ten</p></td></tr></table>
"""


@pytest.fixture
def engine():
    files = {
        "tides.html": page(
            "Tides - Harbour", BODY + link("chart.zip"), "<meta name=description content=Ads>"
        ),
        "c#.html": page("Sharp", "<h2 id=a>First</h2>one<h2 id=b>Second</h2>two"),
        "chart.zip": b"PK\0",
    }
    search.build(write_site(Path("site"), files), "inlink-index", processes=1)
    return search.Engine.open("inlink-index")


def rendered(text):
    return BeautifulSoup(MarkdownIt().enable(["table", "strikethrough"]).render(text), "html.parser")


def texts(soup, selector):
    return [" ".join(each.get_text(" ").split()) for each in soup.select(selector)]


def test_headings_code_lists_and_tables_are_intact(engine):
    text = inlink("show", "tides.html").stdout
    assert text == search.read(engine, "tides.html").markdown == inlink_json("show", "tides.html")["markdown"]
    assert text.startswith("# Tide tables\n\nRead `__init__` and a * b first.\n")
    soup = rendered(text)
    assert (texts(soup, "h2"), texts(soup, "h3")) == (["Use", "Times"], ["From code", "Steps"])
    assert [code.text for code in soup.select("pre")] == [f"{CODE}\n", "sleep  6\n"]
    assert texts(soup, "ol > li") == ["Moor fore aft", "Wait sleep 6"]
    assert texts(soup, "ol ul > li") == ["fore", "aft"]
    assert (texts(soup, "th"), texts(soup, "td")) == (["Port", "", "High"], ["Holm|Quay", "x", "six ten"])


@pytest.mark.parametrize(
    ("reference", "headings"),
    [
        ("tides.html#use", ["Use", "From code", "Steps"]),
        ("tides.html#café au lait", ["From code"]),
        ("tides.html#caf%C3%A9%20au%20lait", ["From code"]),
        ("tides.html#moor", ["Steps"]),
        ("site/tides.html#times", ["Times"]),
        ("tides.html#top", ["Tide tables", "Use", "From code", "Steps", "Times"]),
        ("c#.html", ["Sharp", "First", "Second"]),
        ("c#.html#b", ["Second"]),
    ],
)
def test_a_fragment_gives_its_section_and_those_below_it(engine, reference, headings):
    assert texts(rendered(search.read(engine, reference).markdown), "h1, h2, h3") == headings


def test_a_hit_can_be_read_by_its_reference_its_url_and_its_number(engine):
    [hit] = engine.search("holm").hits
    section = search.read(engine, "tides.html#times").markdown
    assert search.read(engine, hit.reference).markdown == search.read(engine, hit.url).markdown == section
    typed = "holm\n:show 1\n:show tides.html#times\n:show 2\n:sources\n"
    done = inlink("search", "--oneline", stdin=typed)
    assert done.stdout.split("\n", 1)[1] == section * 2 + inlink("sources").stdout
    assert "no hit 2" in done.stderr


def test_the_template_around_a_page_is_left_out_but_not_a_line_that_pages_repeat_within():
    def manual(name):
        own = f"<h1>{name}</h1><p>About {name}.</p><p>For example:</p><pre>tie {name}</pre><p>{name} ends"
        return page(name, f"<div>Small. Fast. Tarred.</div>{own}<div>Printed at the quay.</div>")

    names = [f"knot{number}" for number in range(12)]
    search.build(
        write_site(Path("site"), {f"{name}.html": manual(name) for name in names}), "index", processes=1
    )
    text = search.read(search.Engine.open("index"), "knot3.html").markdown
    assert text == "# knot3\n\nAbout knot3.\n\nFor example:\n\n```\ntie knot3\n```\n\nknot3 ends\n"


def test_what_cannot_be_shown_gets_one_line(engine):
    assert "no page nope.html" in refusal("show", "nope.html#use")
    assert "it has #use" in refusal("show", "tides.html#nope")
    assert "has no text" in refusal("show", "chart.zip", status=0)


def test_a_terminal_gets_the_pager_and_no_control_characters():
    body = "<pre>\x1b[2J red\x9b</pre>" + f"<p>{'long words ' * 30}</p>" * 30
    search.build(write_site(Path("site"), {"a.html": page("A", body)}), "inlink-index", processes=1)
    ours, terminal = pty.openpty()
    variables = environment() | {"PAGER": "cat > paged", "MANPAGER": "", "TERM": "xterm"}
    subprocess.run([*COMMAND, "show", "a.html"], stdin=terminal, stdout=terminal, env=variables, check=True)
    os.close(ours), os.close(terminal)
    lines = Path("paged").read_text().splitlines()
    assert len(lines) > 120
    assert all(len(line) <= 80 and line.isprintable() for line in lines)


MARKUP = [*"*_`\\<>[]()#-+=|~&;:.!,1aé ", " ", " ", "amp", "<b>", "**", "http:"]


@settings(max_examples=400)
@given(
    st.lists(st.sampled_from(MARKUP), min_size=1, max_size=12)
    .map(lambda parts: " ".join("".join(parts).split()))
    .filter(bool)
)
def test_any_text_renders_as_itself(text):
    lines = [read_line(mark + text) for mark in ("", "\x03", "\x05\x06")]
    soup = rendered(markdown([Section("", text, 2, lines)]))
    assert [each.text for each in soup.select("h2, p, li, th")] == [text] * 4
