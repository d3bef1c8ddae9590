import networkx as nx
import numpy as np
import pytest
from graphs import DINERS, edge_file, ends
from helpers import inlink, inlink_json, link, page, refusal
from pytest import approx

from ranking.hits import NEIGHBOURS, Edges, base_set, hits
from search.links import NamedGraph, around_query, hubs_and_authorities, whole_graph


def site_with_menus(tag):
    """Twelve pages in every menu, and three guides that recommend one of two makers of kayaks."""
    menu = f"<{tag}>{''.join(link(f'menu{n}.html', f'Section {n}') for n in range(12))}</{tag}>"
    bodies = {f"menu{n}.html": f"<p>Notice number {n}</p>" for n in range(12)}
    bodies |= {"maker.html": "<p>We build boats</p>", "other.html": "<p>We sell paddles</p>"}
    for n in range(3):
        also = f"or {link('other.html', 'those')}" * (n == 0)
        bodies[f"guide{n}.html"] = f"<p>Kayak guide {n}: ask {link('maker.html', 'them')} {also}</p>"
    return {name: page(name, menu + body) for name, body in bodies.items()}


def test_the_diners_example_by_hand():
    trace = inlink_json("hits", "--edges", edge_file(DINERS), "--trace")["trace"]
    assert trace["pages"] == list("12345ABCD")
    assert trace["sums"][0] == {"authorities": [3, 3, 1, 2, 2, 0, 0, 0, 0], "hubs": [0] * 5 + [8, 6, 6, 7]}
    assert trace["sums"][1]["authorities"][:5] == [21, 20, 6, 15, 13]
    assert trace["steps"][1]["authorities"][:5] == approx(np.array([21, 20, 6, 15, 13]) / 75)


def test_the_listed_pages_include_the_best_hubs():
    pages = inlink_json("hits", "--edges", edge_file(DINERS), "--limit", 2)["pages"]
    assert [each["id"] for each in pages] == ["1", "A"]


@pytest.mark.parametrize("seed", range(10))
def test_it_agrees_with_networkx(seed):
    graph = nx.gnm_random_graph(40, 160, seed, directed=True)
    hubs, authorities = nx.hits(graph, tol=1e-14)
    last = hits(Edges(len(graph), *ends(graph)))
    assert last.is_settled
    assert last.hubs == approx(list(hubs.values()), abs=1e-9)
    assert last.authorities == approx(list(authorities.values()), abs=1e-9)


@pytest.mark.parametrize(
    ("text", "authorities"),
    [("a\n", [1]), ("a\nb\n", [0.5, 0.5]), ("a,a\n", [1]), ("a,b\nc,d\n", [0.5, 0.5, 0, 0])],
)
def test_degenerate_graphs_have_scores_that_sum_to_one(text, authorities):
    result = hubs_and_authorities(whole_graph(NamedGraph.of_edge_list(edge_file(text))))
    assert [each.authority for each in result.pages] == authorities
    assert sum(each.hub for each in result.pages) == 1


def test_a_near_tie_is_reported_as_unsettled():
    stars = "".join(f"{hub},{hub}{n}\n" for hub, size in (("a", 1500), ("b", 1499)) for n in range(size))
    assert "still moved" in inlink("hits", "--edges", edge_file(stars)).stderr


@pytest.mark.parametrize("tag", ["nav", "div"])
def test_menus_do_not_decide_the_answer(crawl, tag):
    engine = crawl(site_with_menus(tag))
    graph = NamedGraph.of_index(engine.index)
    for subgraph in around_query(graph, engine, "kayak"), whole_graph(graph):
        result = hubs_and_authorities(subgraph)
        assert [each.id for each in result.authorities] == ["maker.html", "other.html"]
        assert result.hubs[0].id == "guide0.html"
    assert hubs_and_authorities(whole_graph(graph, menus=True)).authorities[0].id.startswith("menu")


def test_a_site_of_nothing_but_menus_keeps_them(crawl):
    engine = crawl({"a.html": page("A", f"<nav>{link('b.html')}</nav>"), "b.html": page("B", "end")})
    assert hubs_and_authorities(whole_graph(NamedGraph.of_index(engine.index))).authorities[0].id == "b.html"


def test_neighbours_are_capped():
    graph = nx.star_graph(500).to_directed()
    pages, edges = base_set(Edges(len(graph), *ends(graph)), np.array([0]), np.ones(1))
    assert len(pages) == edges.size == NEIGHBOURS + 1


def test_a_page_that_the_whole_site_cites_does_not_win_every_query():
    everywhere, topical = 0, 1
    graph = nx.DiGraph([(n, everywhere) for n in range(2, 200)] + [(n, topical) for n in range(2, 6)])
    pages, edges = base_set(Edges(200, *ends(graph)), np.arange(2, 8), np.ones(6))
    assert pages[hits(edges).authorities.argmax()] == topical


def test_a_query_without_hits_is_no_error(demo_index):
    assert inlink_json("hits", "--index", demo_index, "qqqqqqqq")["pages"] == []
    assert "No page matches" in inlink("hits", "--index", demo_index, "--trace", "qqqqqqqq").stdout


def test_an_edge_list_has_no_words():
    assert "no text to search" in refusal("hits", "--edges", edge_file(DINERS), "soup")
