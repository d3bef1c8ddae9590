"""Real documentation sites, unpacked from Debian packages, and the judged queries for them.

    python -m benchmarks.sites [NAME...]

Needs `apt-get` and `dpkg-deb`. Everything goes under `benchmarks/work`, or `$INLINK_BENCH`.

The set `names` is a site's own back-of-book index, compiled by its authors: an entry is the query, and
the pages that it points to are the answers. The index pages are then removed, or their links would give
every answer away as anchor text. The other sets come from `judged/`, and are model-labelled.
"""

import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser, LexborNode

WORK = Path(os.environ.get("INLINK_BENCH") or Path(__file__).with_name("work")).absolute()
JUDGED = ("python", "postgres", "sqlite", "django", "git")
_NAMES = 500  # drawn from each index

Entries = Iterator[tuple[str, LexborNode]]  # a query, and a link to one of its answers


def _words(node: LexborNode) -> str:
    return " ".join(node.text().split())


def _sphinx_index(page: LexborHTMLParser) -> Entries:
    """`join() (in module os.path)` becomes `path.join`, and `split() (str method)` `str.split`."""
    for link in page.css("table.indextable td > ul > li > a:first-child"):
        name, _, remark = _words(link).partition(" (")
        owner = re.fullmatch(r"(?:in module|class in) ([\w.]+)\)|([\w.]+) (?:method|attribute)\)", remark)
        bare = name.removesuffix("()")
        if owner and bare.isidentifier():
            yield f"{(owner[1] or owner[2]).rpartition('.')[2]}.{bare}", link
        elif not name.startswith("("):
            yield bare if remark else name, link


def _docbook_index(page: LexborHTMLParser) -> Entries:
    for entry in page.css("dt[id^=ientry-]"):
        links = entry.css("a.indexterm")
        entry.strip_tags(["a"])
        term = re.sub(r",(?: ,)*(?: \(see [ ,]*\))?$", "", _words(entry)).removesuffix(
            " configuration parameter"
        )
        yield from ((term, link) for link in links)


def _keyword_list(page: LexborHTMLParser) -> Entries:
    return ((_words(link), link) for link in page.css("li > a") if link.prev)


@dataclass(frozen=True)
class Site:
    package: str
    folder: str  # below /usr/share/doc
    index_page: str = ""
    read_index: Callable[[LexborHTMLParser], Entries] | None = None
    giveaways: tuple[str, ...] = ()  # globs


_SPHINX = ("genindex*.html", "py-modindex.html", "searchindex.js", "objects.inv", "_sources")
SITES = {
    "python": Site("python3.11-doc", "python3.11/html", "genindex-all.html", _sphinx_index, _SPHINX),
    "postgres": Site(
        "postgresql-doc-15", "postgresql-doc-15/html", "bookindex.html", _docbook_index, ("bookindex.html",)
    ),
    "sqlite": Site(
        "sqlite3-doc",
        "sqlite3",
        "keyword_index.html",
        _keyword_list,
        ("keyword_index.html", "doc_*_crossref.html"),
    ),
    "django": Site("python-django-doc", "python-django-doc/html", "genindex.html", _sphinx_index, _SPHINX),
    "git": Site("git-doc", "git-doc"),
    "jdk": Site("openjdk-17-doc", "openjdk-17-jre-headless/api"),
    "rust": Site("rust-doc", "rust-doc/html"),
    "rustbook": Site("rust-doc", "rust-doc/html/book"),
    "apache": Site("apache2-doc", "apache2-doc/manual"),
    "node": Site("nodejs-doc", "nodejs/api"),
    "gtk": Site("libgtk-3-doc", "../gtk-doc/html/gtk3"),
    "eigen": Site("libeigen3-doc", "libeigen3-dev/html"),
    "handbook": Site("debian-handbook", "debian-handbook/html"),
}


def fetch(name: str) -> Path:
    """The folder with the site's pages, unpacked first if need be."""
    site, home = SITES[name], WORK / "sites" / name
    if not home.exists():
        home.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=home.parent) as temporary:
            work = Path(temporary)
            work.chmod(0o777)  # apt downloads as a user of its own
            subprocess.run(["apt-get", "download", "-qq", site.package], cwd=work, check=True)
            subprocess.run(["dpkg-deb", "--extract", *work.glob("*.deb"), "files"], cwd=work, check=True)
            (work / name).mkdir()
            pages = (work / "files/usr/share/doc" / site.folder).rename(work / name / "site")
            _write_sets(name, pages)
            for path in [path for glob in site.giveaways for path in pages.glob(glob)]:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
            (work / name).rename(home)
    return home / "site"


def _write_sets(name: str, pages: Path) -> None:
    sets: dict[str, dict[str, list[str]]] = defaultdict(dict)
    if (site := SITES[name]).read_index:
        answers = defaultdict(set)
        for query, link in site.read_index(LexborHTMLParser((pages / site.index_page).read_bytes())):
            page = unquote((link.attrs.get("href") or "").partition("#")[0])
            if re.search(r"[^\W\d_]{2}", query) and " " not in page and (pages / page).is_file():
                answers[query.lower()].add(page)
        drawn = random.Random(0).sample(sorted(answers), min(_NAMES, len(answers)))
        sets["names"] = {query: sorted(answers[query]) for query in drawn}
    if (table := Path(__file__).with_name("judged") / f"{name}.tsv").exists():
        for line in table.read_text("utf-8").splitlines():
            kind, query, answers_text = line.split("\t")
            sets[kind][query] = answers_text.split()
    for kind, judged in sets.items():
        topics = [f"{number}\t{query}\n" for number, query in enumerate(judged, 1)]
        qrels = [
            f"{number} 0 {page} 1\n" for number, found in enumerate(judged.values(), 1) for page in found
        ]
        pages.with_name(f"{kind}.topics.tsv").write_text("".join(topics), "utf-8")
        pages.with_name(f"{kind}.qrels").write_text("".join(qrels), "utf-8")


if __name__ == "__main__":
    for wanted in sys.argv[1:] or SITES:
        print(fetch(wanted))
