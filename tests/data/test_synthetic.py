import networkx as nx
import numpy as np
import pytest

from egan_core.data import synthetic
from egan_core.data.catalog import CATALOG


def test_there_are_20_tasks_and_none_is_given_its_label():
    names = [name.split("-") for name in CATALOG if name.startswith(("smallworld", "scalefree"))]
    assert len(names) == 20
    assert all(feature != label for _, feature, label in names)


@pytest.mark.parametrize("family", ["smallworld", "scalefree"])
def test_features_and_labels_agree_with_networkx(family):
    nodes, graphs = (synthetic.task(family, "clustering", label) for label in ("pagerank", "path"))
    parts = (nodes.adjacency[i : i + 64, i : i + 64] for i in range(0, 64 * 40, 64))
    drawn = [nx.from_scipy_sparse_array(part) for part in parts]
    clustering = np.array([list(nx.clustering(graph).values()) for graph in drawn])
    lengths = np.array([nx.average_shortest_path_length(graph) for graph in drawn])
    ranks = np.concatenate([list(nx.pagerank(graph, tol=1e-9).values()) for graph in drawn])
    assert np.corrcoef(clustering.ravel(), nodes.features[: 64 * 40, 0])[0, 1] == pytest.approx(1)
    assert (np.diff(graphs.labels[np.argsort(lengths)]) >= 0).all()
    assert (np.diff(nodes.labels[np.argsort(ranks)]) < 0).mean() < 0.005
    assert 0.3 <= clustering.mean(1).min() < 0.35 < 0.55 < clustering.mean(1).max() <= 0.6
    assert 1.8 <= lengths.min() < 2 < 2.8 < lengths.max() <= 3
    assert set(np.bincount(graphs.labels)) == {25, 26}
