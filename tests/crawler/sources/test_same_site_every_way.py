"""One site gives the same pages, links and hits, whether crawled live, mirrored or archived."""

import re
import shutil
import subprocess

import pytest
from helpers import edges, ids, link, page
from loopback import Reply, moved, serving

import search

MENU = f"<nav>{link('/', 'Home')}{link('/guide/', 'Guide')}</nav>"
SITE = {
    "/robots.txt": Reply("User-agent: *\nDisallow: /private", type="text/plain"),
    "/": page(
        "Orchard",
        link("guide/", "growing fruit")
        + link("tree.php?id=1", "apple")
        + link("tree.php?id=2", "pear")
        + link("caf%C3%A9.html", "tea room")
        + link("private.html", "staff")
        + link("missing.html", "lost"),
    ),
    "/guide/": page("Guide", MENU + link("pruning.html#winter", "cutting back") + link("../prices", "costs")),
    "/guide/pruning.html": page("Pruning", f"{MENU}<h2 id=winter>Winter</h2>Cut each apple tree in January."),
    "/tree.php?id=1": page(
        "Malus", MENU + "A crisp fruit. " + link("/how-we-used-to-prune.html", "cutting back")
    ),
    "/tree.php?id=2": page("Pyrus", MENU + "A soft fruit. " + link("/notes.txt", "harvest log")),
    "/caf%C3%A9.html": page("Café", MENU + "Cider and cake. " + link("/map.png", "site plan")),
    "/prices": page("Prices", MENU + "Cider by the jug, and cider by the barrel."),
    "/how-we-used-to-prune.html": moved("/guide/pruning.html"),
    "/notes.txt": Reply("Quince picked in October.", type="text/plain"),
    "/map.png": Reply(b"\x89PNG\r\n\x1a\n\0\0", type="image/png"),
    "/private.html": page("Staff"),
}
QUERIES = ["apple", "pear", "cutting back", "tea room", "cider", "quince", "site plan", "growing fruit"]


def outline(engine):
    """Pages, links and top hits, under names that do not depend on the source."""

    def name(page_id):
        path = page_id.removeprefix("http://").partition("/")[2].replace("%C3%A9", "é")
        # wget saves a redirect as a copy, and with -k points every link at it, so either name may be kept.
        path = path.replace("how-we-used-to-prune", "guide/pruning")
        return re.sub(r"(index)?\.html$", "", path)

    links = {(name(source), name(target)) for source, target in edges(engine)}
    return sorted(map(name, engine.index.ids)), links, [name(ids(engine, query)[0]) for query in QUERIES]


@pytest.mark.skipif(not shutil.which("wget"), reason="needs wget")
@pytest.mark.parametrize(
    ("flags", "source"),
    [([], "mirror"), (["-k", "-E"], "mirror"), (["--warc-file=site"], "site.warc.gz")],
)
def test_wget_and_a_live_crawl_agree(flags, source):
    with serving(SITE) as site:
        live = outline(site.crawl())
        command = ["wget", "--no-config", "--no-proxy", "-q", "--mirror", "-P", "mirror", *flags, site.url]
        assert subprocess.run(command, timeout=60).returncode == 8  # for the missing page
    report = search.build(source, "copy", processes=1)
    assert outline(search.Engine.open("copy")) == live
    assert len(live[0]) == 9 and not report.warnings
