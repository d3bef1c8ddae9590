"""What counts as a page's own content, and the shape in which it is stored."""

import random

import pytest
from bs4 import BeautifulSoup
from helpers import ids, link, page

import search
from crawler.base.errors import InlinkError
from crawler.extract.content import Capture, read
from crawler.extract.media import Media
from crawler.extract.mentions import Mentions
from crawler.store.layout import BULLET, NUMBERED, read_label, read_line, read_sections
from crawler.store.records import NOFOLLOW, NOWHERE
from crawler.urls import Place, join, key

URL = "http://site.example/a/page.html"


def record_of(html, url=URL):
    return read(Capture(url, Place(url), Media.HTML, html.encode()))[0]


def lines_of(body, head=""):
    sections = read_sections(record_of(page("Notes", body, head)).text)
    return [read_line(line) for section in sections for line in section.lines]


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("<p>Pay<span class=material-icons>launch</span> here</p>", "Pay here"),
        ("<p>Pay<i aria-hidden=true>open_in_new</i> here</p>", "Pay here"),
        ("<p>Pay <span class=icons>Now</span></p>", "Pay Now"),
        (
            "<pre><span class=linenos>1</span>fire()\n<span class=linenos>2</span>cool()</pre>",
            "fire()\ncool()",
        ),
        ('<pre><span style="user-select: none">7</span>fire()</pre>', "fire()"),
        ("<table><tr><td><pre>1\n2</pre><td><pre>fire()\ncool()</pre></table>", "fire()\ncool()"),
        ("<pre class=line-numbers>fire(1)</pre>", "fire(1)"),
        ("<pre>1</pre>", "1"),
        ("<p><ruby>図<rp>(<rt>と<rp>)</ruby>書</p>", "図書"),
        ("<p>So <math><mi>π</mi><annotation>\\pi</annotation></math> is</p>", "So π is"),
        ('<p>So <span class="math">\\(\\alpha \\mathbf{x}\\)</span> is \\[\\frac{a}{b}\\]</p>', "So α x is"),
        ("<script src=mathjax.js></script><p>From $5 to $6, let $\\beta$ be</p>", "From $5 to $6, let β be"),
        ("<p>Set $HOME$ to \\(this\\)</p>", "Set $HOME$ to \\(this\\)"),
        ("<p>woad<sup><a href=#fn1>1</a></sup> and mc<sup>2</sup></p>", "woad and mc2"),
        ("<p>oak <!--googleoff: index--><b>elm</b> ash<!--googleon: index--> yew</p>", "oak yew"),
        ("<p>oak <!--noindex-->elm<!--/noindex--></p><p data-pagefind-ignore>ash</p>", "oak"),
        ("<p>oak<svg><title>Icon</title></svg></p><div role=dialog>Accept cookies</div>", "oak"),
        ("<button>Linux</button><button>Mac</button>", "Linux Mac"),
    ],
)
def test_decoration_is_not_text_and_does_not_cling_to_words(body, text):
    assert [line.text for line in lines_of(body)] == [text]


@pytest.mark.parametrize(
    "listing",
    [
        "<pre>\nif hot:\n\tcool(<b>kiln</b>)\n\n\n    wait()  # long\n</pre>",
        "<pre><div>if hot:</div><div>\tcool(kiln)<br><br><br>    wait()  # long</div></pre>",
        "<pre><a id=L1></a>if hot:\r\n<a id=L2></a>\tcool(kiln)\r\n\r\n\r\n    wait()  # long</pre>",
    ],
)
def test_code_keeps_its_lines_and_indentation(listing):
    lines = lines_of(listing)
    assert all(line.is_code for line in lines)
    assert "\n".join(line.text for line in lines) == "if hot:\n\tcool(kiln)\n\n\n    wait()  # long"


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ('<span class="k">if</span> <span class="n">a</span><span class="o">&lt;</span>b', "if a<b"),
        ('<span class="o">&</span><span class="n">para</span> &<span class="n">lt</span>', "&para &lt"),
        ('a<<span class="n">b</span> c', "a<b c"),
        ('<span class="ln">1</span><span class="n">fire</span>', "fire"),
    ],
)
def test_highlighted_code_reads_as_it_looks(code, text):
    assert [line.text for line in lines_of(f'<div class="highlight"><pre>{code}</pre></div>')] == [text]


def test_a_selector_may_name_a_highlighted_token(crawl):
    body = '<pre class="highlight"><span class="gp">prompt</span> <span class="n">fire</span></pre>'
    engine = crawl({"a.html": page("A", body)}, ignore=[".gp"])
    assert (ids(engine, "fire"), ids(engine, "prompt", correct=False)) == (["a.html"], [])


def test_an_id_in_a_menu_or_the_head_can_be_linked_to_but_starts_no_section():
    body = "<nav><h2 id=menu>Menu</h2></nav><a href=#menu>up</a> <a href=#look>on</a> <a href=#gone>off</a>"
    record = record_of(page("Notes", body, "<style id=look></style>"))
    assert len(read_sections(record.text)) == 1
    assert [read_label(each.label) for each in record.links] == [("off", "gone")]


@pytest.mark.parametrize(
    "folder", ["", "./", "../", "../../../", "/", "b/../c/", "https://Other.example/d/", "//x/"]
)
def test_a_link_leads_where_a_browser_would_go(folder):
    for href in (folder + name for name in ("e.html", "f-1", "..", ".g", "h:i", "%6A.html", "k?l/m")):
        address = join(URL, href)
        assert Place(URL).target(href) == (key(address) if address else "")


def test_a_phrase_runs_over_a_line_end_in_preformatted_text(crawl):
    engine = crawl({"a.html": page("Mail", "<pre>Please trim the\nlantern\n\ndaily</pre>")})
    assert ids(engine, '"trim the lantern"') == ["a.html"] and ids(engine, '"lantern daily"') == []


def test_lists_and_tables_stay_what_they_are():
    lines = lines_of("<ul><li>oak<p>tall<ol><li>acorn</ol><li>elm</ul>after")
    assert [(line.text, line.depth, line.item) for line in lines] == [
        ("oak", 1, BULLET),
        ("tall", 1, ""),
        ("acorn", 2, NUMBERED),
        ("elm", 1, BULLET),
        ("after", 0, ""),
    ]
    lines = lines_of("<table><tr><th>Day<th>Tide<th><tr><td><td>high<td>6:10</table>")
    assert [(line.text, line.starts_row, line.cells) for line in lines] == [
        ("Day", True, 1),
        ("Tide", False, 1),
        ("high", True, 2),
        ("6:10", False, 1),
    ]
    layout = lines_of("<ul><li><h2>Oak</h2>tall</ul><table><tr><td>menu<td>text</table>")
    assert not any(line.depth or line.cells for line in layout)


@pytest.mark.parametrize("seed", range(20))
def test_lines_and_the_places_of_links_agree_with_beautiful_soup(seed):
    chance = random.Random(seed)
    blocks = []
    for number in range(30):
        pieces = ["oak", " ", "\n  ", "é", "<i>elm</i>", "&nbsp;", f"<b id=b{number}></b>", ""]
        inline = chance.choices(pieces, k=6)
        inline.insert(chance.randrange(7), link(f"{number}.html", f"to{number}") * chance.randrange(2))
        tag = chance.choice(["p", "div", "h2", "blockquote"])
        blocks.append(f"<{tag}>{''.join(inline)}</{tag}>")
    record = record_of(page("", "".join(blocks)))
    texts = (" ".join(BeautifulSoup(block, "lxml").get_text().split()) for block in blocks)
    stored = [line for section in read_sections(record.text) for line in (section.heading, *section.blocks)]
    assert stored[1:] == list(filter(None, texts))
    assert len(record.links) == "".join(blocks).count("href")
    for each in record.links:
        assert record.text.startswith(read_label(each.label)[0], each.offset)


def test_a_link_in_a_menu_stands_nowhere():
    assert [each.offset for each in record_of(page("", f"<nav>{link('b.html')}</nav>oak")).links] == [NOWHERE]


@pytest.mark.parametrize(
    ("markup", "votes"),
    [
        ("<div class=comment><p>Nice {}</p></div>", False),
        ("<ol class=commentlist><li>Nice {}</ol>", False),
        ("<div id=comments><h2>Replies</h2><p>Nice {}</div>", False),
        ("<article itemprop=comment>Nice {}</article>", False),
        ("<pre><span class=comment># see {}</span></pre>", True),
        ("<pre><div class=comment># see {}</div></pre>", True),
        ("<section id=comments><h2>Comments</h2><p>As in {}</section>", True),
        ("<div class='post has-comments'>As in {}</div>", True),
    ],
)
def test_a_link_in_a_readers_comment_does_not_vote(markup, votes):
    [only] = record_of(page("Notes", markup.format(link("b.html", "boilers")))).links
    assert (only.flags & NOFOLLOW == 0) == votes


@pytest.mark.parametrize(
    "unseen",
    [
        ("", '<meta name="description" content="{}">'),
        ("", '<meta name="keywords" content="{}">'),
        ('<img src="a.png" alt="{}">', ""),
        ("<div style='display:none'><h2>{}</h2></div>", ""),
        ("<div role=tabpanel hidden>{}</div>", ""),
    ],
)
def test_unseen_text_is_found_but_stuffing_it_does_not_pay(crawl, unseen):
    body, head = (each.format("Lantern lanterns LANTERN " * 300) for each in unseen)
    engine = crawl(
        {
            "a.html": page("Casino", f"<p>Chips are sold at the door.</p>{body}", head),
            "b.html": page("Notes", "<p>Trim the lantern daily, and keep the lantern dry.</p>"),
        }
    )
    assert ids(engine, "lantern") == ["b.html", "a.html"]
    assert engine.search("casino").hits[0].snippet == "Chips are sold at the door."


def test_odd_markup_costs_neither_the_page_nor_a_heading():
    svg = record_of(page("Plan", "oak<svg><a xlink:href=b.html><text>shed</text></a></svg>"))
    assert [each.target for each in svg.links] == ["site.example/a/b.html"]
    xhtml = '<?xml version="1.0"?><html><head><script src="a.js"/></head><body><p>dredged</p></body></html>'
    assert "dredged" in record_of(xhtml).text
    for inner in "<button>Wicks</button>", "<div>Wicks</div>":
        [_, section] = read_sections(record_of(page("", f"<h2 id=w>{inner}</h2>Trim.")).text)
        assert (section.address, section.heading, section.blocks) == ("w", "Wicks", ["Trim."])


def test_error_pages_are_skipped_and_counted_but_a_page_about_an_error_is_not(crawl):
    engine = crawl(
        {
            "index.html": page("Home", link("codes/404.html") + link("gone.html") + link("help.html")),
            "404.html": page("Farm", "<h1>404</h1><p>Try the search box.</p>"),
            "gone.html": page("Page not found | Farm", "<p>Try the search box.</p>"),
            "codes/404.html": page("404 Not Found", "<p>The server has nothing there.</p>"),
            "help.html": page("File not found", "<p>Check the name of the file, and try again.</p>" * 20),
        }
    )
    assert {(skip.id, skip.reason) for skip in engine.report.skipped} == {
        ("404.html", "error page"),
        ("gone.html", "error page"),
    }


def test_selectors_choose_the_content_and_a_refresh_follows_their_change(crawl):
    body = f"elm<div class=side>ash {link('b.html', 'boats')}</div><div id=text>oak <p class=ad>yew</p></div>"
    engine = crawl({"a.html": page("A", body), "b.html": page("B", "elm")}, content="#text", ignore=[".ad"])
    found = {word: ids(engine, word, correct=False) for word in ("oak", "ash", "yew", "elm", "boats")}
    assert found == {"oak": ["a.html"], "ash": [], "yew": [], "elm": ["b.html"], "boats": ["b.html"]}
    assert engine.report.warnings == []
    [warning] = search.build(None, engine.folder, content="#txet", processes=1).warnings
    assert "--content #txet matches nothing" in warning
    search.build(None, engine.folder, content="", processes=1)
    engine = engine.refreshed()
    assert (ids(engine, "ash"), ids(engine, "yew", correct=False)) == (["a.html"], [])
    with pytest.raises(InlinkError, match="--ignore div> is not a CSS selector"):
        search.build(None, engine.folder, ignore="div>")


def test_mentions_miss_no_word_and_rule_out_those_that_are_far_from_there():
    words, chance = ["katex", "hidden", "line-num", "pagefind-ignore"], random.Random(0)
    mentions = Mentions(words)
    for _ in range(300):
        source = "".join(
            chance.choices([*words, "x", "ab", "kate", "hidde", "-ignore"], k=chance.randrange(5))
        )
        assert mentions.in_source(source.encode()) >= {word for word in words if word in source}
    assert mentions.in_source(b"<p>oak and elm</p>") == set()


@pytest.mark.parametrize(
    ("path", "head", "body", "date"),
    [
        ("a", '<meta property="article:published_time" content="2020-06-01T10:00:00Z">', "", 20200601),
        ("a", '<script type="application/ld+json">{"datePublished": "2020-06-01"}</script>', "", 20200601),
        ("a", "", "<h1>Oak</h1><time datetime=2020-06-01>Monday</time>", 20200601),
        ("a", "", "<h1>Oak</h1><p class=post-date>June 1, 2020</p>", 20200601),
        ("a", "", "<h1>Oak</h1><p class=date>1st June 2020</p>", 20200601),
        ("a", "", "<h1>Oak</h1><p class=date>01/06/2020</p>", 0),
        ("a", "", "<h1>Oak</h1><p class=update>June 1, 2020</p><p>It fell on June 2, 2020.</p>", 0),
        ("a", "", "<h1>Oak</h1>" + "<p>oak" * 9 + "".join(f"<p><time>2020-06-0{n}</time>" for n in "123"), 0),
        ("a", '<meta name="date" content="2020-02-30">', "", 0),
        ("2020/06/01/oak.html", "", "", 20200601),
        ("posts/2020-06-01-oak/", "", "", 20200601),
        ("2020/06/oak.html", "", "", 20200600),
        ("2020-June/0001.html", "", "<i>Mon Jun  1 14:56:11 CDT 2020</i><p>Next message: elm", 20200601),
        ("0001.html", "", "<p>From: Ann<p>Date: Mon, 1 Jun 2020 14:56:11 +0200", 20200601),
        ("rfc/2020/1234.html", "", "", 0),
    ],
)
def test_a_date_comes_from_metadata_markup_or_the_address(path, head, body, date):
    assert record_of(page("Oak", body or "oak", head), f"http://site.example/{path}").date == date
