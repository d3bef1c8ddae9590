"""Pages that trust does not reach, copies that pose as originals, and hosts that vote for themselves."""

import pytest
from helpers import ids, link, page
from spam_sites import prose

QUERY = "clock winding"


def village(fans=2, host=""):
    """A front page, eight diaries, and a workshop that some of them call by `QUERY`."""
    files = {
        "shop.html": page("Clock winding by Ada", "<p>Clock winding and oiling, for towers and halls.</p>")
    }
    for number in range(8):
        praise = f"We get our {link('shop.html', QUERY)} done there." * (number < fans)
        files[f"diary{number}.html"] = page(f"Diary {number}", f"<p>{prose(number)} {praise}</p>")
    files["index.html"] = page("Village", "".join(f"<p>{link(name, name[:-5])}</p>" for name in files))
    return {host + name: html for name, html in files.items()}


def lure(query, text=""):
    return page(query, f"<h1>{query}</h1><p>{text or f'{query} ' * 12}</p>")


@pytest.mark.parametrize("count", [1, 5, 200])
@pytest.mark.parametrize("text", ["", "Our clock winding is the finest clock winding there is."])
@pytest.mark.parametrize("fans", [0, 2])
def test_pages_out_of_reach_do_not_beat_a_linked_page_about_the_query(crawl, count, text, fans):
    lures = {
        f"x/clock-winding-{n}.html": lure(QUERY, text).replace("</p>", f" offer{n}</p>") for n in range(count)
    }
    engine = crawl(village(fans) | lures)
    found = ids(engine, QUERY)
    assert found[0] == "shop.html"
    assert set(lures) <= set(found)
    assert [
        hit.id for offset in range(0, 60, 6) for hit in engine.search(QUERY, 6, offset=offset).hits
    ] == found[:60]


def test_nor_one_that_only_answers_it_in_passing(crawl):
    question = "how often does a tower clock need oiling"
    files = village() | {
        "shop.html": page("Ada", "<p>A tower clock will often need oiling: twice a year.</p>")
    }
    hits = crawl(files | {"x.html": lure(question)}).search(question, explain=True).hits
    assert hits[0].id == "shop.html"
    [held] = [hit for hit in hits if hit.id == "x.html"]
    assert held.explanation.parts[-1].name == "out of reach"
    assert sum(part.score for part in held.explanation.parts) == pytest.approx(held.score, rel=1e-5)


def test_an_honest_orphan_wins_its_own_name(crawl):
    orphan = page("Bell winding", "<h1>Bell winding</h1><p>Ropes and wheels mended.</p>")
    assert ids(crawl(village() | {"bells.html": orphan}), "bell winding")[0] == "bells.html"


def test_pages_behind_a_menu_that_needs_javascript_are_not_held_back(crawl):
    files = {f"guide{n}.html": page(f"Guide {n}", f"<p>{prose(n)}</p>") for n in range(12)} | {
        "index.html": page("Home", link("about.html", "About") + link("legal.html", "Legal")),
        "about.html": page("About", "<p>We write on many things, from clock winding to the tides.</p>"),
        "legal.html": page("Legal", "<p>All rights kept.</p>"),
        "clocks.html": page(
            "Clocks", "<p>Clock winding takes a key. Do the winding when the clock has struck.</p>"
        ),
    }
    assert ids(crawl(files), QUERY) == ["clocks.html", "about.html"]


@pytest.mark.parametrize("host", ["", "village.example/"])
@pytest.mark.parametrize("way_in", [False, True])
@pytest.mark.parametrize("claims", [False, True])
def test_a_copy_does_not_replace_its_original(crawl, host, way_in, claims):
    files, farm = village(host=host), "farm.example/" if host else "farm/"
    claim = "<link rel=canonical href=a.html>" * claims
    for name in "ab":
        files[f"{farm}{name}.html"] = files[f"{host}shop.html"].replace("<title>", f"{claim}<title>")
    for number in range(60):
        links = link("a.html", QUERY) + link(f"{(number + 1) % 60}.html") + link(f"../{host}index.html")
        files[f"{farm}{number}.html"] = page(f"Fan {number}", f"<p>{prose(number + 9)} {links}</p>")
    if way_in:
        into = link(f"{'../' * bool(host)}{farm}0.html", "a friend")
        files[f"{host}diary7.html"] = files[f"{host}diary7.html"].replace("</p>", f"{into}</p>")
    assert ids(crawl(files), QUERY)[0] == f"{host}shop.html"


def test_an_original_may_name_a_copy_as_canonical(crawl):
    files = village()
    files["shop.html"] = files["new.html"] = files["shop.html"].replace(
        "<title>", "<link rel=canonical href=new.html><title>"
    )
    assert ids(crawl(files), QUERY)[0] == "new.html"


@pytest.mark.parametrize("size", [20, 600])
@pytest.mark.parametrize("front_page", [False, True])
def test_a_host_cannot_vote_itself_above_another_by_its_size(crawl, size, front_page):
    farm = {
        f"{n}.html": page(f"P{n}", f"<p>{prose(n + 9)} {link('win.html', QUERY) * (n % 2)} at{n}</p>")
        for n in range(size)
    }
    farm["index.html"] = page("Farm", "".join(f"<p>{link(name, name[:-5])}</p>" for name in farm))
    farm["win.html"] = page("Casino", "chips")
    files = village(host="village.example/") | {f"farm.example/{name}": html for name, html in farm.items()}
    if front_page:
        files["index.html"] = page("Mirrors", link("farm.example/") + link("village.example/"))
    assert ids(crawl(files), QUERY)[0] == "village.example/shop.html"


def test_a_small_host_does_not_silence_a_large_one(crawl):
    def weight(files):
        index = crawl(files).index
        return index.ranks.anchor_weight[index.page_of("village.example/diary0.html")]

    tiny = {
        "index.html": page("Tiny", link("a.html") + link("b.html")),
        "a.html": page("A"),
        "b.html": page("B"),
    }
    others = {
        f"t{n}.example/{name}": html.replace("<body>", f"<body>t{n}")
        for n in range(5)
        for name, html in tiny.items()
    }
    assert weight(village(host="village.example/") | others) == weight(village(host="village.example/")) == 1


def test_a_menu_passes_on_a_tenth_of_the_trust_that_prose_does(crawl):
    home = page("Home", f"<nav>{link('menu.html')}</nav><p>See {link('prose.html')} for more.</p>")
    index = crawl({"index.html": home, "menu.html": page("Menu"), "prose.html": page("Prose")}).index
    menu, in_prose = (index.ranks.trust[index.page_of(name)] for name in ("menu.html", "prose.html"))
    assert menu == pytest.approx(in_prose / 10)
