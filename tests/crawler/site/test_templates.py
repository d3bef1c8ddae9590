"""What a site's pages share, by their words or by their place, is not their content or their name."""

import pytest
from helpers import ids, link, page

TREES = "oak elm ash yew fir box bay fig".split()
BIRDS = "wren rook lark swift crane stork heron finch".split()


def site(before="", after="", title="{tree}"):
    """Each page is about a tree. `{bird}` and `{next}` differ from page to page too."""
    files = {}
    for tree, bird, following in zip(TREES, BIRDS, TREES[1:] + TREES[:1], strict=True):
        words = {"tree": tree, "bird": bird, "next": link(f"{following}.html", f"All about the {following}")}
        text = f"<p>The {tree} grows well in any deep soil.<p>Prune the {tree} in winter, on a dry day.</p>"
        body = f"{before}<div class=text><h1>{tree}</h1>{text * 2}</div>{after}".format(**words)
        files[f"{tree}.html"] = page(title.format(**words), body)
    return files


@pytest.mark.parametrize(
    "margin",
    [
        "<div class=sidebar><p>Today we are all watching the {bird} on its nest.</p></div>",
        "<div id=x7><h3>Seen today</h3><p>We are all watching the {bird} on its nest.</p></div>",
        "<table><tr><td><a href=oak.html>Home</a><td>{bird}<td>Garden manual</table>",
        "<ul><li>Next message: {next}<li>{bird}<li>Sorted by date<li>Sorted by thread</ul>",
    ],
)
@pytest.mark.parametrize("side", ["before", "after"])
def test_a_margin_is_template_even_where_its_words_differ(crawl, margin, side):
    engine = crawl(
        site(**{side: margin})
        | {"birds.html": page("Birds", "<p>" + "Many nest here. " * 30 + "A wren too.")}
    )
    assert ids(engine, "wren")[0] == "birds.html"
    for query in "oak", "dry day oak", "wren oak":
        [hit] = engine.search(f"{query} path:oak").hits
        assert set(hit.snippet.lower().split()).isdisjoint({"wren", "home", "next", "sorted", "today"})


def test_a_block_of_the_pages_own_beside_its_text_is_content(crawl):
    engine = crawl(site(after="<div class=details><p>The {bird} nests in it every spring.</p></div>"))
    assert engine.search("wren").hits[0].snippet == "The wren nests in it every spring."


@pytest.mark.parametrize(
    "title",
    ["{tree} | Hill Farm", "Hill Farm: {tree}", "{tree} — Trees — Hill Farm", "Hill Farm", "Untitled", ""],
)
def test_a_title_is_the_pages_own_name(crawl, title):
    assert crawl(site(title=title)).search("elm").hits[0].title == "elm"


def test_a_title_keeps_a_part_that_few_pages_share(crawl):
    files = site(title="{tree} - {bird}") | {"index.html": page("Hill Farm", "<h1>Welcome</h1>")}
    engine = crawl(files)
    assert [engine.search(word).hits[0].title for word in ("elm", "welcome")] == ["elm - rook", "Hill Farm"]


def test_a_day_on_which_the_whole_site_was_built_is_no_date(crawl):
    files = {
        name: html.replace("<title>", "<meta name=date content=2020-06-01><title>")
        for name, html in site().items()
    }
    assert {hit.date for hit in crawl(files).search("soil").hits} == {None}


def test_completions_are_clean_names(crawl):
    labels = ["Next: Oak care »", "« Oak care", "Oak care (12)", "Continue reading Oak care", "“Oak care”"]
    files = {
        f"{number}.html": page("Notes", f"<p>See {link('care.html', label)} now.")
        for number, label in enumerate(labels)
    }
    files["menu.html"] = page("Menu", f"<nav>{link('care.html', 'WeiterOak oak')}</nav>")
    engine = crawl(files | {"care.html": page("3.1. Oak care", "Water it.")})
    assert engine.suggest("oa") == ["Oak care"]


def test_with_a_base_url_a_hit_has_its_canonical_address(crawl):
    def named(href):
        return page("Notes", f"<p>Oak at {href}</p>", f'<link rel="canonical" href="{href}">')

    files = {
        "index.html": named("https://farm.example/"),
        "a/index.html": named("https://farm.example/a/"),
        "b.html": named("/pretty-b"),
        "c.html": named("/"),
        "d.html": named("https://elsewhere.example/d"),
    }
    hits = crawl(files, base_url="https://farm.example/").search("oak").hits
    paths = {hit.id: hit.url.removeprefix("https://farm.example") for hit in hits}
    assert paths == {
        "index.html": "/",
        "a/index.html": "/a/",
        "b.html": "/pretty-b",
        "c.html": "/c.html",
        "d.html": "/d.html",
    }


@pytest.mark.parametrize(("having", "field"), [(20, "body"), (24, "template")])
def test_all_the_pages_decide_whether_half_repeat_a_line(crawl, having, field):
    # Every other page has it, which is all that an evenly spread sample sees.
    notice = "<p>Mind the gap.</p>"
    files = {
        f"{n:02}.html": page(
            f"Stop {n}", f"<p>Trams call at stop{n}.</p>{notice * (n % 2 == 0 and n < 2 * having)}"
        )
        for n in range(48)
    }
    assert crawl(files).search("gap", explain=True).hits[0].explanation.parts[0].detail == f"1 in {field}"
