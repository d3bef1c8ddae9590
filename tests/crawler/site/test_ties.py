"""Copies and families are the connected parts of a graph of ties."""

import networkx as nx
import numpy as np
import pytest

from crawler.site.ties import tied_sets


@pytest.mark.parametrize("count", [0, 1, 60, 150, 400])
def test_tied_sets_agree_with_networkx(count):
    first, second = np.random.default_rng(count).integers(200, size=(2, count))
    parts = nx.connected_components(nx.Graph(list(zip(first.tolist(), second.tolist(), strict=True))))
    assert tied_sets(zip(first.tolist(), second.tolist(), strict=True)) == sorted(
        sorted(part) for part in parts if len(part) > 1
    )
