"""How a page of results reads, on sites of many makes.

    python -m benchmarks.results [--show] [NAME...]

Half of the queries are the titles of pages, and half are three words from a page's text. Neither they nor
the judgement use inlink's extraction: for each site, a selector says where its content is, and patterns say
which addresses are listings, and which are editions of one page. These are model-labelled.
Sites come from Debian (see `benchmarks.sites`) or, with `git`, from GitHub. `--show` prints each miss.
"""

import random
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser

import search
from benchmarks.sites import WORK, fetch
from crawler.base.decoding import decode
from search.cli.terminal import table
from search.results import Hit

_QUERIES = 200
_OWN_SHARE = 0.7  # of a snippet's runs of three words, that must be in the page's own text
_BLOCKS = "p, li, dd, dt, td, pre, div"
_LOCALE = r"^[a-z]{2}(-[A-Za-z]{2})?/"


@dataclass(frozen=True)
class Make:
    generator: str
    content: str  # a CSS selector
    listings: str = "^$"  # of ids
    edition: str = "^$"  # the part of an id that differs between the editions of a page
    has_threads: bool = False
    repository: str = ""  # on GitHub, and after "@" a commit
    is_held_out: bool = False  # not looked at while the rules were written


MAKES = {
    "postgres": Make("DocBook", "body > div:not(.navheader):not(.navfooter)", r"^index\.html"),
    "python": Make("Sphinx", "div.body", r"^contents\.html"),
    "rustbook": Make("mdBook", "main", r"^print\.html"),
    "handbook": Make("Publican, 26 languages", "body > div:not(#banner)", r"/index\.html", _LOCALE),
    "apache": Make(
        "XSLT, 11 languages", "#page-content, .section", r"sitemap|mod/(index|directives)\.", _LOCALE
    ),
    "node": Make("its own", "#apicontent", r"^all\.html", r"\.(html|md|md\.gz)$"),
    "hugo": Make(
        "Hugo",
        ".post-content",
        r"^(?!posts/2|faq)",
        repository="lilianweng/lilianweng.github.io@95ba34c87d54bc406e3ba7de253ee3b9590b2ead",
    ),
    "news": Make(
        "its own",
        "div.post",
        r"^(inside-rust/)?index\.html",
        repository="rust-lang/blog.rust-lang.org@2d3c694aa107b0be92690ed738fd16f3292a9d05",
    ),
    "wordpress": Make(
        "WordPress",
        ".entry-content, .comment-content",
        r"^(?!\d+/\d+/(\d+/)?(?!page/)[^/]*[a-z][^/]*/)",
        repository="8none1/old_whizzy_dot_org@2f6d1435b1b7754592dd9cc09bb0a7b2c5d67c1d",
    ),
    "versions": Make(
        "MkDocs, 6 versions",
        "[role=main]",
        edition=r"^[\d.]+/",
        repository="jimporter/bfg9000@61a8bc9a804fa0c4b2669ed25dd127021c768e6b",
    ),
    "docusaurus": Make(
        "Docusaurus, 15 versions",
        ".markdown",
        "/category/",
        r"(?<=^docs/)([\d.]+|next)/",
        repository="0xSpaceShard/starknet-devnet@1b3172f2d87813b526bef6ea20af7b037cdea913",
    ),
    "mail": Make(
        "Pipermail",
        "pre",
        r"(index|date|thread|subject|author)\.html|\.txt",
        has_threads=True,
        repository="imagej/pipermail@e1ba8566b04f736fe4e2ef06b8cea2a97ef36897",
    ),
    "gtk": Make(
        "GTK-Doc",
        "div.refentry, div.chapter, div.part, div.sect1",
        r"(^index|^api-index.*)\.html",
        is_held_out=True,
    ),
    "hexo": Make(
        "Hexo, in Chinese",
        ".post-body",
        r"^(archives/|tags/|page/|index\.html)",
        repository="hamger/hamger.github.io@92a39d2e072c7381565bb5bf018ebe33c9ede395",
        is_held_out=True,
    ),
    "eigen": Make(
        "Doxygen",
        ".contents",
        r"(-members|^annotated|^classes|^files|^hierarchy|^modules|^functions.*|^dir_.*)\.html",
    ),
}


def _folder(name: str) -> Path:
    repository, _, commit = MAKES[name].repository.partition("@")
    if not repository:
        return fetch(name)
    folder = WORK / "sites" / name / "site"
    if not any(folder.glob("*.html")):
        subprocess.run(["git", "init", "-q", folder], check=True)
        address = f"https://github.com/{repository}"
        subprocess.run(["git", "fetch", "-q", "--depth=1", address, commit], cwd=folder, check=True)
        subprocess.run(["git", "checkout", "-q", commit], cwd=folder, check=True)
    return folder


def _words(text: str) -> list[str]:
    """Chinese and Japanese have a word for each character."""
    return re.findall(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+", text.lower())


def _own_words(path: Path, make: Make) -> list[str]:
    """Those of the page's content, without headings, line numbers and the blocks that are only links."""
    tree = LexborHTMLParser(decode(path.read_bytes()))
    tree.strip_tags(["script", "style", "h1", "h2", "h3", "h4", "h5", "h6"])
    for node in tree.css(".lineno"):
        node.inner_html = ""
    for block in tree.css(_BLOCKS)[::-1]:
        linked = sum(len(link.text(strip=True)) for link in block.css("a[href]"))
        if linked > 0.8 * len(block.text(strip=True)):
            block.inner_html = ""
    for node in tree.css(f"{_BLOCKS}, br"):
        node.insert_before(" ")
        node.insert_after(" ")
    return _words(" ".join(node.text() for node in tree.css(make.content)))


def _title(path: Path) -> str:
    title = LexborHTMLParser(decode(path.read_bytes())).css_first("title")
    return " ".join(title.text().split()) if title else ""


def _queries(folder: Path, make: Make) -> list[str]:
    chance = random.Random(0)
    paths = sorted(folder.rglob("*.html"))
    paths = [path for path in paths if not re.search(make.listings, path.relative_to(folder).as_posix())]
    queries: dict[str, None] = {}
    for number, path in enumerate(chance.choices(paths, k=4 * _QUERIES)):
        words = [word for word in _own_words(path, make) if word.isalpha()]
        if len(words) >= 30 and len(queries) < _QUERIES:
            start = chance.randrange(len(words) - 3)
            name = re.split(r" [-–—|] ", re.sub(r"^\[.*?\]", "", _title(path)))[0]
            chosen = _words(name) if number % 2 else words[start : start + 3]
            queries[re.sub(r"(?<=[\u3040-\u9fff]) (?=[\u3040-\u9fff])", "", " ".join(chosen))] = None
    return list(filter(None, queries))


def _is_own_text(hit: Hit, folder: Path, make: Make) -> bool:
    words, own = _words(hit.snippet), f" {' '.join(_own_words(folder / hit.id, make))} "
    runs = [f" {' '.join(words[start : start + 3])} " for start in range(len(words) - 2)]
    return bool(runs) and sum(run in own for run in runs) >= _OWN_SHARE * len(runs)


def _wasted(hits: list[Hit], folder: Path, make: Make) -> list[Hit]:
    """The listings, and the hits that repeat a higher one."""
    seen, wasted = set(), []
    for hit in hits:
        answer = re.sub(make.edition, "", hit.id)
        if make.has_threads:
            answer = hit.id.partition("/")[0] + (_title(folder / hit.id).lower() or hit.id)
        if answer in seen or re.search(make.listings, hit.id):
            wasted.append(hit)
        seen.add(answer)
    return wasted


def _measure(name: str, show: bool) -> tuple[str, ...]:
    folder, make = _folder(name), MAKES[name]
    search.build(folder, WORK / "inlink" / name, replace=True)
    engine = search.Engine.open(WORK / "inlink" / name)
    answered = own = places = wasted = 0
    for query in _queries(folder, make):
        if hits := engine.search(query).hits:
            is_own, spare = _is_own_text(hits[0], folder, make), _wasted(hits, folder, make)
            answered, own, places, wasted = (
                answered + 1,
                own + is_own,
                places + len(hits),
                wasted + len(spare),
            )
            if show and not is_own:
                print(f"{name}: {query!r} gives {hits[0].id}: {hits[0].snippet}")
            if show and spare:
                print(f"{name}: {query!r} has {', '.join(hit.id for hit in spare)}")
    label = name + " (held out)" * make.is_held_out
    return label, make.generator, str(answered), f"{own / answered:.3f}", f"{wasted / places:.3f}"


def main() -> None:
    names = [name for name in sys.argv[1:] if name != "--show"] or list(MAKES)
    rows = [_measure(name, "--show" in sys.argv) for name in names]
    print(
        table(("site", "made by", "queries", "own text", "repeats and listings"), rows, text_columns=[0, 1])
    )


if __name__ == "__main__":
    main()
