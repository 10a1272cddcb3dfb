import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from egan_core import UserError
from egan_core.data.dataset import TEST, TRAIN, VALIDATION, Dataset
from egan_core.data.excerpt import MOST_NODES, excerpt
from egan_core.data.profile import profile
from egan_core.data.proxy import pagerank, proxy_dataset, proxy_nodes, sealed
from egan_core.data.sampling import sample_neighbours
from egan_core.data.splits import split_roles
from tests import samples


def labelled(graph, classes=3):
    nodes = len(graph)
    edges = np.array(graph.edges, int).reshape(-1, 2).T
    return Dataset.build(np.arange(nodes)[:, None] + 1.0, edges, np.arange(nodes) % classes)


@pytest.fixture(scope="module")
def graph():
    graph = nx.powerlaw_cluster_graph(600, 3, 0.5, seed=0)
    graph.add_nodes_from(range(600, 610))
    return graph


@given(counts=st.lists(st.integers(1, 60), min_size=1, max_size=6), split=st.integers(0, 99))
def test_node_splits_are_stratified_and_train_on_every_class(counts, split):
    labels = np.repeat(range(len(counts) + 1), [*counts, 10])
    roles = split_roles(Dataset.build(np.ones((len(labels), 1)), [[], []], labels), split)
    for label, count in enumerate(counts):
        found = [(roles[labels == label] == role).sum() for role in (TRAIN, VALIDATION, TEST)]
        assert found[0] >= 1
        assert found == pytest.approx([0.6 * count, 0.2 * count, 0.2 * count], abs=0.99)


def test_splits_are_fixed_by_their_number():
    dataset = samples.dataset("node")
    assert "".join(map(str, split_roles(dataset, 0)[:20])) == "11131111131122112311"
    assert (split_roles(dataset, 0) != split_roles(dataset, 1)).mean() > 0.4


def test_folds_test_each_graph_once_with_balanced_classes():
    dataset = samples.dataset("graph")
    folds = np.stack([split_roles(dataset, fold) for fold in range(10)])
    assert ((folds == TEST).sum(0) == 1).all()
    assert ((folds == VALIDATION).sum(0) == 1).all()
    assert all(dataset.labels[roles == TEST].mean() == 0.5 for roles in folds)


def test_too_few_labels_are_refused():
    with pytest.raises(UserError, match="empty"):
        split_roles(labelled(nx.path_graph(4)), 0)


@pytest.mark.parametrize("task", ["node", "graph", "multilabel"])
def test_a_saved_dataset_loads_with_the_same_fingerprint(task, tmp_path):
    fingerprint = samples.dataset(task).save(tmp_path)
    loaded = Dataset.load(tmp_path / fingerprint)
    assert loaded.save(tmp_path) == fingerprint
    loaded.labels[0] += 1
    assert loaded.save(tmp_path) != fingerprint


def test_pagerank_and_the_profile_agree_with_networkx(graph):
    dataset = labelled(graph)
    np.testing.assert_allclose(
        pagerank(dataset.adjacency), list(nx.pagerank(graph, tol=1e-9).values()), rtol=2e-3
    )
    facts = profile(dataset)
    assert facts.clustering == pytest.approx(nx.average_clustering(graph), abs=0.01)
    assert facts.homophily == pytest.approx(np.mean([u % 3 == v % 3 for u, v in graph.edges]))
    shares = np.array(nx.degree_histogram(graph)) / len(graph)
    assert facts.degree_shares[:4] == pytest.approx(
        [shares[0], shares[1], shares[2:4].sum(), shares[4:8].sum()]
    )


def test_a_proxy_favours_pagerank_keeps_roles_and_hides_test_labels(graph):
    dataset = labelled(graph)
    roles, nodes = split_roles(dataset, 0), proxy_nodes(dataset.adjacency, 0.15, 0)
    proxy = proxy_dataset(sealed(dataset, roles), nodes)
    assert len(set(nodes)) == round(0.15 * len(graph))
    assert pagerank(dataset.adjacency)[nodes].mean() > 1.3 / len(graph)
    assert np.array_equal(proxy.features[:, 0], nodes + 1)
    assert np.array_equal(proxy.adjacency.toarray(), nx.to_numpy_array(graph, nodes.tolist()))
    assert np.array_equal(split_roles(proxy, 0), roles[nodes])
    assert np.array_equal(proxy.labels, np.where(roles[nodes] == TEST, -1, nodes % 3))


@given(hops=st.integers(1, 4), fanout=st.integers(1, 12), seed=st.integers(0, 99))
def test_sampled_edges_are_real_distinct_and_as_many_as_allowed(graph, hops, fanout, seed):
    random = np.random.default_rng(seed)
    seeds = random.choice(len(graph), 5, replace=False)
    nodes, edges = sample_neighbours(labelled(graph).adjacency, seeds, hops, fanout, random)
    assert nodes[:5].tolist() == seeds.tolist()
    assert len(set(nodes)) == len(nodes)
    sample = nx.from_scipy_sparse_array(edges, create_using=nx.DiGraph)
    distances = nx.multi_source_dijkstra_path_length(sample, range(5))
    for i, node in enumerate(nodes):
        drawn = set(nodes[list(sample[i])])
        assert drawn <= set(graph[node])
        assert len(drawn) == (min(fanout, graph.degree[node]) if distances[i] < hops else 0)


@pytest.mark.parametrize("edges", [0, 1, 3000])
def test_an_excerpt_is_bounded_and_true_to_the_graph(edges):
    graph = nx.gnm_random_graph(1000, edges, seed=0)
    drawn = excerpt(labelled(graph))
    assert len(drawn) == MOST_NODES
    assert nx.utils.edges_equal(drawn.edges, graph.subgraph(drawn).edges)
    assert all(group[0] == node % 3 for node, group in drawn.nodes(data="group"))
