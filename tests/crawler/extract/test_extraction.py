"""What is taken from a page: its text, its sections and its links."""

import random
from urllib.parse import unquote, urljoin, urlsplit

import pytest
from bs4 import BeautifulSoup
from helpers import ids, link, page

from crawler.extract.content import Capture, read
from crawler.extract.media import Media
from crawler.store.layout import read_label
from crawler.store.records import NAVIGATION, NOFOLLOW, SAME_PAGE, Kind
from crawler.urls import Place

URL = "http://site.example/a/b/page.html"


def record_of(html):
    return read(Capture(URL, Place(URL), Media.HTML, html.encode()))[0]


@pytest.mark.parametrize(
    "body",
    [
        "<ul><li>oak</li><li>lantern</li></ul>",
        "<p>oak<br>lantern</p>",
        "<TABLE><TR><TD>oak<TD>lantern</TABLE>",
        "<dl><dt>oak</dt><dd>lantern</dd></dl>",
        "<div>oak</div>lantern<h2>elm</h2>",
        "<p><b>L</b>an<wbr>te<span>rn</span></p>",
        "<p>lan&shy;tern</p>",
        "<p>oak&nbsp;lantern</p>",
        "<div>" * 900 + "lantern",
        "<article><footer>lantern</footer></article>",
        "<div role=tabpanel hidden>lantern</div>",
        "<nav>never closed <main>lantern</main>",
    ],
)
def test_a_word_that_a_reader_sees_is_found(crawl, body):
    assert ids(crawl({"a.html": page("Notes", body)}), "lantern", correct=False) == ["a.html"]


@pytest.mark.parametrize(
    "body",
    [
        "<script>let lantern</script>",
        "<style>.lantern {}</style>",
        "<!-- lantern -->",
        "<template>lantern</template>",
        "<nav>lantern</nav>",
        "<footer>lantern</footer>",
        "<div role=navigation>lantern</div>",
        "<p hidden>lantern</p>",
        "<p style='DISPLAY: none'>lantern</p>",
        "<p title=lantern class=lantern>",
        "<h2 id=lantern>Oak</h2>",
    ],
)
def test_a_word_that_is_not_the_pages_own_text_is_not_found(crawl, body):
    assert ids(crawl({"a.html": page("Notes", f"{body}<p>oak</p>")}), "lantern") == []


@pytest.mark.parametrize(
    ("encoding", "head", "word"),
    [
        ("latin-1", '<meta charset="iso-8859-1">', "crème"),
        ("cp1252", '<meta charset="iso-8859-1">', "manœuvre"),
        ("latin-1", "", "crème"),
        ("utf-8", "", "берег"),
        ("utf-8-sig", "", "берег"),
        ("utf-16", "", "берег"),
        ("koi8-r", '<meta charset="KOI8-R">', "берег"),
        ("shift_jis", '<meta http-equiv="Content-Type" content="text/html; charset=Shift_JIS">', "灯台"),
        ("gbk", '<meta charset="gb2312">', "灯塔"),
        ("euc_kr", '<meta charset="euc-kr">', "등대"),
    ],
)
def test_every_encoding_gives_the_same_words(crawl, encoding, head, word):
    engine = crawl({"a.html": page("Notes", f"<p>The {word} is here.</p>", head).encode(encoding)})
    assert engine.search(word).hits[0].snippet == f"The {word} is here."


def test_a_page_without_a_title_goes_by_its_heading_or_its_name(crawl):
    engine = crawl(
        {
            "a.html": page("", "<h1>Tides</h1>oak"),
            "dir/b.html": page("", "<svg><title>Icon</title></svg> oak"),
        }
    )
    assert {hit.title for hit in engine.search("oak").hits} == {"Tides", "b.html"}


@pytest.mark.parametrize(
    ("heading", "fragment"),
    [
        ("<h2 id=own>Wicks</h2>", "own"),
        ("<section id=wrapper><span id=other></span><h2>Wicks</h2>", "wrapper"),
        ("<h2><a name=inner></a>Wicks</h2>", "inner"),
        ("<a name=before></a>\n<h2>Wicks<a href='#before'>¶</a></h2>", "before"),
        ("<dl><dt id='trim(a, b)'>Wicks</dt></dl>", "trim(a,%20b)"),
        ("<h2 id=care>Care</h2><h3 id=oil>Oil</h3><h3>Wicks</h3>", "care"),
        ("<h2 id=été>Wicks</h2>", "%C3%A9t%C3%A9"),
    ],
)
def test_a_hit_links_to_its_best_section_and_quotes_it(crawl, heading, fragment):
    body = f"<h1>Lamps</h1><p id=intro>Of oil.</p>{heading}<p>Trim the lantern daily.</p><h2 id=z>Glass"
    [hit] = crawl({"a.html": page("Lamps", body)}).search("lantern").hits
    assert hit.url.endswith(f"/a.html#{fragment}")
    assert (hit.section, hit.snippet) == ("Wicks", "Trim the lantern daily.")
    assert [hit.snippet[start:stop] for start, stop in hit.highlights] == ["lantern"]


def test_a_link_has_its_target_fragment_text_and_flags():
    body = """<nav><a href="/">Home</a></nav> <a href="../x.html#Top%20Part"> two
        <b>words</b> </a> <a href="y.html"><img alt="picture"></a>
        <a rel="UGC" href="//other.example/z">spam</a> <map><area href="m.html" alt="map"></map>
        <a href="mailto:a@b.example">mail</a> <a href="#own" id="own">own</a> <a href="#lost">lost</a>
        <a href="javascript:go()">script</a> <a href="http://[broken/">broken</a>"""
    assert {
        (each.target, *read_label(each.label), each.flags) for each in record_of(page("", body)).links
    } == {
        ("site.example/", "Home", "", NAVIGATION),
        ("site.example/a/x.html", "two words", "Top%20Part", 0),
        ("site.example/a/b/y.html", "picture", "", 0),
        ("other.example/z", "spam", "", NOFOLLOW),
        ("site.example/a/b/m.html", "map", "", 0),
        ("", "lost", "lost", SAME_PAGE),
    }


@pytest.mark.parametrize("seed", range(25))
def test_links_agree_with_beautiful_soup(seed):
    chance = random.Random(seed)
    starts = ["", "./", "../", "../../../", "/", "/c/", "//far.example/", "https://far.example/d/", "e/../"]
    ends = ["x.html", "y/", "caf%C3%A9.html", "p.php?id=1&amp;b=2", "x.html#part"]
    texts = ["plain", "<em>two</em> words", " spaced\n out ", "a &amp; b", "naïve"]
    wrappers = [
        "<p>{}</p>",
        "<ul><li>{}</li></ul>",
        "<table><tr><td>{}</td></tr></table>",
        "<nav>{}</nav>",
        "{}",
    ]
    links = [link(chance.choice(starts) + chance.choice(ends), chance.choice(texts)) for _ in range(30)]
    base = chance.choice(["", '<base href="/base/">', '<base href="https://cdn.example/v2/index.html">'])
    html = page("Links", "".join(chance.choice(wrappers).format(each) for each in links), base)

    soup = BeautifulSoup(html, "lxml")
    start = urljoin(URL, soup.base["href"]) if soup.base else URL
    expected = set()
    for anchor in soup.find_all("a"):
        parts = urlsplit(urljoin(start, anchor["href"]))
        path = urljoin("http://h/", parts.path.lstrip("/")).removeprefix(
            "http://h"
        )  # urljoin keeps ".." after a host
        target = parts.netloc + unquote(path) + (f"?{parts.query}" if parts.query else "")
        expected.add((target, " ".join(anchor.get_text().split()), parts.fragment))
    assert {(each.target, *read_label(each.label)) for each in record_of(html).links} == expected


@pytest.mark.parametrize("seed", range(40))
def test_no_markup_breaks_a_build(crawl, seed):
    chance = random.Random(seed)
    pieces = (
        "<h1>|</h1>|<h2 id=a>|<dt id='b c'>|<a href=b.html>|<a href='#'>|</a>|<a name=n>|<nav>|</nav>|"
        "<table>|<td>|<p>|<svg>|<title>|</title>|<frameset>|<body id=x>|<base href=//>|<!--|-->|&#30;|&#0;|"
        "\x00|\x1e|\x1f|\t|\n|\f|\x01|oak|oak|oak |C++|a.b|灯台|\u00ad| |<select>|<textarea>|<pre>|"
        "<img alt='\x1e\x00'>|<i id='\x1e'>|<h3 hidden>"
    ).split("|")
    files = {f"{name}.html": "<p>elm " + "".join(chance.choices(pieces, k=40)) for name in "abc"}
    engine = crawl(files)
    assert not [skip for skip in engine.report.skipped if "parsed" in skip.reason]
    for hit in engine.search("oak elm 灯台 a.b c++", explain=True).hits:
        assert not set(hit.snippet + hit.title + hit.section) & set("\0\x1e\x1f\t\n")
        assert all(hit.snippet[start:stop].strip() for start, stop in hit.highlights)


@pytest.mark.parametrize(
    "opening", ["<div>", "<b>", "<div></span>", "<ul><li>", "<svg><div/>", "<span><div></span>"]
)
def test_extreme_nesting_is_refused(opening):
    record = record_of("<span>" + opening * 100_000)
    assert (record.kind, record.reason) == (Kind.SKIPPED, "nested more than 4,096 deep")


@pytest.mark.parametrize(
    "body",
    [
        "<p><a href=x>one</a><br><img src=y>" * 9000,
        "<table>" + "<tr><td>cell" * 9000,
        "<table>" + "<tr><td><font size=2><b>never closed" * 9000,
        "<script>" + "if(a<b)c();" * 9000 + "</script>",
        "<svg>" + "<path d='M0 0'/>" * 9000 + "</svg>",
    ],
    ids=["paragraphs", "cells", "old style", "script", "drawing"],
)
def test_a_long_flat_page_is_not_taken_for_a_deep_one(body):
    assert record_of(body).kind is Kind.PAGE
