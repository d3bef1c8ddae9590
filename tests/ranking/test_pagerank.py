import shutil
import subprocess
import sys

import networkx as nx
import numpy as np
import pytest
from graphs import THREE_PAGES, edge_file, matrix, random_graph
from helpers import environment, inlink, inlink_json, link, page, refusal
from pytest import approx

from ranking import pagerank as module
from ranking.graph import link_graph
from ranking.pagerank import NotConverged, Walk, pagerank

SITE = {
    "index.html": page("Home", f"Start with {link('a.html', 'apples')} or {link('b.html', 'beans')}"),
    "a.html": page("A", f"Apples go with {link('b.html', 'pulses')} and {link('c.html', 'corn')}"),
    "b.html": page("B", f"<nav>{link('index.html', 'home')}</nav> Beans like {link('c.html', 'maize')}"),
    "c.html": page("C", "Corn is a dead end"),
}
SHAPES = {
    "chain": nx.path_graph(200, nx.DiGraph),
    "cycle with a tail": nx.DiGraph([*nx.path_graph(400).edges, (399, 150)]),
    "two-way chain": nx.path_graph(300).to_directed(),
    "two cycles": nx.DiGraph([(0, 1), (1, 2), (2, 1), (0, 3), (3, 4), (4, 5), (5, 3)]),
    **{f"random {seed}": random_graph(seed) for seed in range(12)},
}


def ranks(*arguments, key="pagerank"):
    return {each["id"]: each[key] for each in inlink_json("rank", *arguments)["pages"]}


def solved(graph, teleport):
    """By elimination, where NetworkX's own iteration would take too long."""
    system = np.eye(len(graph)) - nx.google_matrix(graph, 1 - teleport).T
    system[-1] = 1
    return np.linalg.solve(system, np.eye(len(graph))[-1])


def test_the_three_page_example():
    edges = edge_file(THREE_PAGES)
    assert ranks("--edges", edges, "--teleport", 0.5) == approx({"1": 5 / 18, "2": 4 / 9, "3": 5 / 18})
    assert ranks("--edges", edges, "--teleport", 1) == approx(dict.fromkeys("123", 1 / 3))


def test_the_trace_is_plain_power_iteration():
    result = inlink_json(
        "rank", "--edges", edge_file(THREE_PAGES), "--teleport", 0.5, "--trace", "--start", 1
    )
    trace = result["trace"]
    assert np.array(trace["matrix"]) == approx(np.array([[2, 8, 2], [5, 2, 5], [2, 8, 2]]) / 12)
    expected = np.array([[24, 0, 0], [4, 16, 4], [8, 8, 8], [6, 12, 6], [7, 10, 7]]) / 24
    assert np.array([step["scores"] for step in trace["steps"][:5]]) == approx(expected)
    assert trace["steps"][2]["change"] == approx(2 / 3)
    assert result["iterations"] == trace["steps"][-1]["step"]


def test_a_large_graph_is_traced_on_its_top_pages(demo_index):
    result = inlink_json("rank", "--index", demo_index, "--trace", "--limit", 5)
    assert result["trace"]["matrix"] is None
    traced = dict(zip(result["trace"]["pages"], result["trace"]["steps"][-1]["scores"], strict=True))
    assert traced == approx(ranks("--index", demo_index, "--limit", 5))


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("trusted", [None, [0, 3]])
def test_it_agrees_with_networkx(shape, trusted):
    graph = SHAPES[shape]
    jumps = trusted and dict.fromkeys(trusted, 1)
    expected = nx.pagerank(graph, 0.9, jumps, tol=1e-15, max_iter=10_000)
    scores = pagerank(matrix(graph), 0.1, trusted and np.array(trusted)).scores
    assert np.abs(scores - [expected[n] for n in range(len(graph))]).sum() < 1e-9
    assert scores.min() >= 0


@pytest.mark.parametrize(
    ("shape", "teleport"),
    [(shape, 0.001) for shape in SHAPES] + [(shape, 1e-5) for shape in SHAPES if "random" in shape],
)
def test_small_teleports_converge(shape, teleport):
    graph = SHAPES[shape]
    assert np.abs(pagerank(matrix(graph), teleport).scores - solved(graph, teleport)).sum() < 1e-9


@pytest.mark.parametrize("many_edges", [0, 10**9])
def test_rounding_in_a_page_with_very_many_links_does_not_stop_it(monkeypatch, many_edges):
    monkeypatch.setattr(module, "_MANY_EDGES", many_edges)
    leaves, teleport = np.arange(1, 100_001), 0.001
    star = link_graph(len(leaves) + 1, np.append(leaves, 0 * leaves), np.append(0 * leaves, leaves))
    centre = (1 - teleport + teleport / (len(leaves) + 1)) / (2 - teleport)
    assert pagerank(star, teleport).scores[0] == approx(centre, abs=1e-10)


def test_extrapolation_saves_passes_and_a_bad_guess_does_no_harm(monkeypatch):
    graph = SHAPES["two cycles"]
    assert 5 * pagerank(matrix(graph)).iterations < len(list(Walk(matrix(graph), 0.1).steps()))
    monkeypatch.setattr(module, "bicgstab", lambda apply, wanted, *_: (np.arange(len(wanted)), 2))
    assert pagerank(matrix(graph)).scores == approx(solved(graph, 0.1), abs=1e-10)


def test_failure_to_converge_is_an_error(monkeypatch):
    assert "raise --teleport" in refusal("rank", "--edges", edge_file(THREE_PAGES), "--teleport", 1e-12)
    monkeypatch.setattr(module, "MAX_ITERATIONS", 20)
    with pytest.raises(NotConverged, match="raise --teleport"):
        pagerank(matrix(SHAPES["chain"]))


def test_pages_out_of_reach_of_the_trusted_get_nothing():
    edges = edge_file("a,b\nb,a\nfarm,a\n")
    assert ranks("--edges", edges, "--trust", "a", "--teleport", 0.5) == approx(
        {"a": 2 / 3, "b": 1 / 3, "farm": 0}
    )


def test_only_save_changes_the_index_and_neither_needs_the_source(crawl):
    index = crawl(SITE).index.folder
    (index.parent / "site").rename(index.parent / "gone")
    before = {file.name: file.read_bytes() for file in index.iterdir() if file.is_file()}
    changes = "--index", index, "--teleport", 0.4, "--trust", "a.html"
    tried, trust = ranks("--index", index, "--teleport", 0.4), ranks(*changes, key="trust")
    assert before == {file.name: file.read_bytes() for file in index.iterdir() if file.is_file()}
    assert tried != approx(ranks("--index", index))
    assert "Saved" in inlink("rank", *changes, "--save").stderr
    assert ranks("--index", index) == approx(tried)
    assert ranks("--index", index, key="trust") == approx(trust)


def test_the_list_shows_trust_and_in_degree(crawl):
    header, first, *_ = inlink("rank", "--index", crawl(SITE).index.folder).stdout.splitlines()
    assert header.split() == ["PageRank", "trust", "in-degree", "page"]
    assert first.split()[2:] == ["2", "c.html"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--teleport", "0"], "above 0"),
        (["--teleport", "nan"], "above 0"),
        (["--trust", "9"], "no page 9"),
        (["--trace", "--start", "9"], "no page 9"),
        (["--start", "1"], "add --trace"),
        (["--teleport", "0.5", "--save"], "no index to save to"),
    ],
)
def test_mistakes_are_named(arguments, message):
    assert message in refusal("rank", "--edges", edge_file(THREE_PAGES), *arguments)


@pytest.mark.parametrize("command", [["rank"], ["hits", "ferry"], ["crawl", "--teleport", "0.2"]])
def test_quick_commands_do_not_load_scipy(demo_index, tmp_path, command):
    index = shutil.copytree(demo_index, tmp_path / "copy")
    script = "import sys; from search.cli.main import main; "
    script += "sys.exit(main(sys.argv[1:]) or 'scipy' in sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script, *command, "--index", index], env=environment(), timeout=60
    )
    assert done.returncode == 0
