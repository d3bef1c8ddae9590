import csv
import json
from pathlib import Path

import networkx as nx
import pytest
from graphs import DINERS, edge_file
from helpers import edges, link, page, refusal

from indexer.read.index import Index
from search.cli.main import main
from search.links import NamedGraph, in_degree_distribution

SITE = {
    "index.html": page("Home & <away>", f"See {link('a.html', 'the orchard')} and {link('gone.html')}"),
    "a.html": page("A", f"On to {link('b.html', 'beans')} or <nav>{link('index.html', 'home')}</nav>"),
    "b.html": page("B", "Nothing more"),
    "lost.html": page("Lost", f"Try {link('a.html', 'apples')} or {link('gone.html')}"),
}
AWKWARD = [
    "=1+1",
    "@x",
    "'-y",
    "#z",
    'a "b", <c> & d',
    "$\\x$",
    "esc\x1b[2J",
    "esc\x07[2J",
    "港",
    "long/" * 40,
]


@pytest.fixture
def run(capsys):
    """The command in this process, which saves loading SciPy each time."""

    def run(*arguments):
        assert main(list(map(str, arguments))) == 0
        output = capsys.readouterr().out
        return json.loads(output, parse_constant=pytest.fail) if "--json" in arguments else output

    return run


@pytest.fixture
def awkward():
    with Path("awkward.csv").open("w", encoding="utf-8", newline="") as file:
        rows = [("hub", "'" * name.startswith("'") + name) for name in AWKWARD]
        csv.writer(file).writerows([*rows, ("alone", "")])
    return "--edges", "awkward.csv"


def test_the_report_names_what_an_owner_would_mend(crawl, run):
    index = crawl(SITE).index.folder
    report = run("graph", "--index", index, "--json")
    assert (report["dead_ends"]["first"], report["orphans"]["first"]) == (["b.html"], ["lost.html"])
    [broken] = report["broken_links"]["first"]
    assert (broken["target"], broken["sources"]["first"]) == ("gone.html", ["index.html", "lost.html"])
    assert report["click_depth"]["pages"] == [1, 1, 1]
    assert run("graph", "--index", index, "--entry", "lost.html", "--json")["click_depth"]["pages"] == [
        1,
        1,
        2,
    ]
    text = run("graph", "--index", index)
    assert "gone.html\n    from index.html\n    from lost.html" in text
    assert text.index("Betweenness") < text.index("ignore direction") < text.index("Clustering")


def test_a_page_report_says_who_links_and_in_what_words(crawl, run):
    arguments = "graph", "--index", crawl(SITE).index.folder, "--page", "a.html"
    report = run(*arguments, "--json")
    words = {each["id"]: each["words"] for each in report["linked_from"]}
    assert words == {"index.html": ["the orchard"], "lost.html": ["apples"]}
    assert [(each["id"], each["in_menu"]) for each in report["links_to"]] == [
        ("b.html", False),
        ("index.html", True),
    ]
    assert (report["click_depth"], report["strong_component"]) == (1, 2)
    assert "index.html\n    “the orchard”" in run(*arguments)


def test_the_distribution_adds_up(demo_index):
    graph = NamedGraph.of_index(Index.open(demo_index))
    found = in_degree_distribution(graph)
    assert sum(found.pages) == found.at_least[0] == graph.size
    assert found.fitted[found.degrees.index(found.fit.cutoff)] == pytest.approx(found.fit.tail)


@pytest.mark.parametrize(
    ("text", "pages", "parts"), [("", 0, 0), ("a\n", 1, 1), ("a\nb\nc\n", 3, 3), ("a,b\nc,d\ne\n", 5, 3)]
)
def test_degenerate_graphs_give_sensible_answers(run, text, pages, parts):
    source = "--edges", edge_file(text)
    report = run("graph", *source, "--json", "--plot", "plot.svg", "--export", "graph.graphml")
    assert (report["pages"], report["undirected"]["components"]) == (pages, parts)
    assert len(nx.read_graphml("graph.graphml")) == pages
    for command, key in ("rank", "pagerank"), ("hits", "hub"):
        listed = run(command, *source, "--json", "--trace")["pages"]
        assert sum(each[key] for each in listed) == pytest.approx(min(pages, 1))
    for command in ["graph"], ["rank", "--trace"], ["hits", "--trace"]:
        assert f"{pages} page" in run(*command, *source)


def test_a_site_of_one_page(crawl, run):
    index = crawl({"index.html": page("Alone", "hello")}).index.folder
    assert run("graph", "--index", index, "--page", "index.html", "--json")["pagerank"] == 1
    assert "no page is a hub" in run("hits", "--index", index, "hello")


@pytest.mark.parametrize(
    "command", [["graph"], ["graph", "--page", "hub"], ["rank", "--trace"], ["hits", "--trace"]]
)
@pytest.mark.parametrize("limit", [0, 20])
def test_output_fits_80_columns_and_has_no_control_characters(run, awkward, command, limit):
    lines = run(*command, *awkward, "--limit", limit).split("\n")
    assert max(map(len, lines)) <= 80
    assert all(line.isprintable() for line in lines)


def test_exports_hold_the_graph_of_an_index(crawl, run):
    engine = crawl(SITE)
    run("graph", "--index", engine.index.folder, "--export", "out.csv", "--export", "out.graphml")
    assert set(map(tuple, csv.reader(Path("out.csv").read_text().splitlines()[1:]))) == edges(engine)
    graph = nx.read_graphml("out.graphml")
    assert set(graph.edges) == edges(engine)
    assert graph.nodes["index.html"]["title"] == "Home & <away>"
    assert [edge for edge in graph.edges if graph.edges[edge]["in_menu"]] == [("a.html", "index.html")]


def test_exports_keep_text_as_text(run, awkward):
    run("graph", *awkward, "--export", "out.csv", "--export", "out.graphml")
    expected = {"hub", "alone", *(name.replace("\x1b", "%1B").replace("\x07", "%07") for name in AWKWARD)}
    assert set(nx.read_graphml("out.graphml")) == expected
    assert set(NamedGraph.of_edge_list(Path("out.csv")).ids) == expected
    rows = csv.reader(Path("out.csv").read_text("utf-8").splitlines())
    assert not any(cell.startswith(("=", "+", "-", "@")) for row in rows for cell in row)


def test_the_plot_is_a_picture_whatever_the_pages_are_called(run, awkward):
    run("graph", *awkward, "--plot", "plot.png", "--plot", "plot.svg")
    assert Path("plot.png").read_bytes().startswith(b"\x89PNG")
    assert "Degree distribution" in Path("plot.svg").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--page", "Z"], "no page Z"),
        (["--plot", "plot.doc"], ".png or .svg"),
        (["--export", "edges.csv"], "the edge list itself"),
        (["--export", "nowhere/out.csv"], "check the path"),
    ],
)
def test_mistakes_are_named(arguments, message):
    assert message in refusal("graph", "--edges", edge_file(DINERS), *arguments)
