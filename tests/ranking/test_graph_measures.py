import networkx as nx
import numpy as np
import pytest
from graphs import edge_file, matrix, random_graph
from pytest import approx
from scipy import stats

from ranking.measures import paths, ties
from ranking.measures.paths import betweenness, starting_points
from ranking.measures.powerlaw import fit_power_law
from ranking.measures.ties import Ties, small_world
from search.links import NamedGraph
from search.links.report import Structure


def structure(graph):
    return Structure(NamedGraph.of_edge_list(edge_file(graph)), limit=1000)


def values(scored):
    return {int(each.id): each.value for each in scored}


def pairs(edges):
    return {frozenset(map(int, edge)) for edge in edges}


def test_three_neighbours_with_one_tie_have_clustering_a_third():
    assert structure("a,b\nc,a\na,d\nb,c\n").position(0).clustering == approx(1 / 3)


@pytest.mark.parametrize("seed", range(25))
def test_directed_measures_agree_with_networkx(seed, monkeypatch):
    monkeypatch.setattr(paths, "_BATCH_WORK", 500)
    graph = random_graph(seed)
    report = structure(graph).report()
    assert values(report.in_degree.highest) == {n: degree for n, degree in graph.in_degree if degree}
    assert values(report.out_degree.highest) == {n: degree for n, degree in graph.out_degree if degree}
    assert set(map(int, report.orphans.first)) == {n for n, degree in graph.in_degree if not degree}
    assert set(map(int, report.dead_ends.first)) == {n for n, degree in graph.out_degree if not degree}
    sizes = sorted(map(len, nx.strongly_connected_components(graph)), reverse=True)
    assert [part.pages for part in report.strong_components.first] == sizes
    assert report.click_depth.pages == list(map(len, nx.bfs_layers(graph, 0)))
    assert report.click_depth.unreachable.count == len(graph) - 1 - len(nx.descendants(graph, 0))
    assert not report.betweenness.is_estimate
    expected = {n: share for n, share in nx.betweenness_centrality(graph).items() if share}
    assert values(report.betweenness.highest) == approx(expected, abs=1e-12)


@pytest.mark.parametrize("seed", range(25))
def test_undirected_measures_agree_with_networkx(seed, monkeypatch):
    monkeypatch.setattr(ties, "_BATCH_PAIRS", 20)
    graph = random_graph(seed)
    measures, plain = structure(graph).report().undirected, graph.to_undirected()
    assert Ties(matrix(graph)).clustering() == approx(list(nx.clustering(plain).values()))
    assert (measures.ties, measures.components) == (len(plain.edges), nx.number_connected_components(plain))
    assert measures.average_clustering == approx(nx.average_clustering(plain))
    assert measures.transitivity == approx(nx.transitivity(plain))
    assert pairs(measures.bridges.first) == pairs(nx.bridges(plain))
    assert pairs(measures.local_bridges.first) == pairs(nx.local_bridges(plain, with_span=False))
    largest = plain.subgraph(max(nx.connected_components(plain), key=len))
    assert measures.small_world.average_distance == approx(nx.average_shortest_path_length(largest))


def test_betweenness_survives_more_paths_than_a_float_can_count():
    rungs = 1100
    ladder = nx.DiGraph((2 * n + a, 2 * n + 2 + b) for n in range(rungs) for a in (0, 1) for b in (0, 1))
    shares = betweenness(matrix(ladder), np.array([0]))
    assert shares[2] == approx((len(ladder) - 4) / 2 / (len(ladder) - 2))


def test_large_graphs_are_sampled_the_same_way_each_time_and_marked(monkeypatch):
    graph = nx.barabasi_albert_graph(600, 3, seed=1).to_directed()
    exact = structure(graph).report()
    monkeypatch.setattr(paths, "EXACT_WORK", 500_000)
    assert len(starting_points(matrix(graph))) < 150
    sampled = structure(graph).report()
    assert sampled == structure(graph).report()
    world, exact_world = sampled.undirected.small_world, exact.undirected.small_world
    assert sampled.betweenness.is_estimate and world.is_estimate and not exact_world.is_estimate
    assert world.average_distance == approx(exact_world.average_distance, rel=0.05)
    assert sampled.betweenness.highest[0].value == approx(exact.betweenness.highest[0].value, rel=0.3)


def test_rewiring_a_ring_lattice_makes_a_small_world():
    ring, rewired, chaos = (
        small_world(Ties(matrix(nx.watts_strogatz_graph(1000, 10, share, seed=1)))) for share in (0, 0.01, 1)
    )
    assert rewired.average_distance < ring.average_distance / 4
    assert rewired.clustering > 0.95 * ring.clustering
    assert [world.is_small_world for world in (ring, rewired, chaos)] == [False, True, False]
    assert chaos.average_distance == approx(chaos.random_distance, rel=0.05)


@pytest.mark.parametrize("seed", range(10))
def test_the_exponent_of_a_power_law_is_found(seed):
    assert fit_power_law(np.random.default_rng(seed).zipf(2.1, 10_000)).exponent == approx(2.1, abs=0.1)


def test_the_cutoff_is_where_the_law_begins():
    random = np.random.default_rng(1)
    drawn = random.zipf(2.5, 500_000)
    law = fit_power_law(np.append(drawn[drawn >= 10], random.integers(0, 10, 5000)))
    assert 10 <= law.cutoff <= 20
    assert law.exponent == approx(2.5, abs=0.1)


def test_the_fit_is_the_likeliest():
    degrees = np.random.default_rng(0).zipf(2.1, 10_000)
    law = fit_power_law(degrees)
    tail = degrees[degrees >= law.cutoff]

    def likelihood(exponent):
        return (stats.zipf.logpmf(tail, exponent) - stats.zipf.logsf(law.cutoff - 1, exponent)).sum()

    assert likelihood(law.exponent) > max(likelihood(law.exponent + nudge) for nudge in (-0.001, 0.001))


@pytest.mark.parametrize("degrees", [[], [0] * 50, [4] * 50, [1, 2, 3]])
def test_there_is_no_fit_without_enough_to_go_on(degrees):
    assert fit_power_law(np.array(degrees, np.int64)) is None
