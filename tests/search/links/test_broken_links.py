"""`inlink graph --broken`"""

import json

from helpers import inlink, link, page, pdf, refusal

from search.links import broken_links

SOUND = [
    "a.html#there",
    "a.html#named",
    "a.html#caf%C3%A9%20noir",
    "a.html#From%3CT%3E",
    "a.html#L1-L9",
    "a.html#top",
    "a.html#in-menu",
    "a.html#second-name",
    "#caf%C3%A9",
    "#",
    "a.html#",
    "a.html#/route",
    "a.html#there:~:text=x",
    "moved.html#there",
    "paper.pdf#nameddest",
    "draft.html#unknown",
    "https://elsewhere.example/gone.html#x",
]
TARGET = '<h2 id="there">There</h2><a name="named"></a><p id="café noir">a<p id="From%3CT%3E">b<p id="L1">c'
FILES = {
    "index.html": page("Home", "".join(map(link, SOUND)) + '<footer id="café"></footer>'),
    "a.html": page("A", TARGET + '<nav><p id="in-menu"></nav><a id="first-name" name="second-name"></a>'),
    "moved.html": page(head='<meta http-equiv="refresh" content="0; url=a.html">'),
    "paper.pdf": pdf("A paper"),
    "draft.html": page("Draft", link("a.html#unlisted"), '<meta name="robots" content="noindex">'),
}
BROKEN = page(
    "B",
    link("gone.html#x", "first")
    + link("gone.html", "second\x1b[2J")
    + link("a.html#There", "click here")
    + link("b.html#own", "own")
    + link("#within", "within")
    + '<nav><a href="moved.html#L2-L9">menu</a></nav><a rel="nofollow" href="a.html#shy">shy</a>',
)


def test_a_sound_site_passes(crawl):
    done = inlink("graph", "--broken", "--index", crawl(FILES).index.folder)
    assert (done.stdout, done.stderr) == ("", "No broken links.\n")


def test_every_broken_link_is_listed_with_its_page_and_text(crawl):
    index = crawl(FILES | {"b.html": BROKEN}).index
    done = inlink("graph", "--broken", "--index", index.folder, "--limit", 1, status=1)
    assert done.stdout.splitlines() == [
        'b.html: "menu" -> a.html#L2-L9 (no such fragment)',
        'b.html: "click here" -> a.html#There (no such fragment)',
        'b.html: "shy" -> a.html#shy (no such fragment)',
        'b.html: "own" -> b.html#own (no such fragment)',
        'b.html: "within" -> b.html#within (no such fragment)',
        'b.html: "first" -> gone.html (no such page)',
        'b.html: "second [2J" -> gone.html (no such page)',
    ]
    assert done.stderr == "7 broken links on 1 page.\n"
    found = json.loads(inlink("graph", "--broken", "--json", "--index", index.folder, status=1).stdout)
    assert found == {"total": 7, "links": list(map(vars, broken_links(index)))}
    assert inlink("graph", "--broken", "--page", "a.html", "--index", index.folder).stdout == ""


def test_an_edge_list_is_refused(tmp_path):
    (tmp_path / "edges.csv").write_text("a,b\n")
    assert "edge list" in refusal("graph", "--broken", "--edges", "edges.csv")
