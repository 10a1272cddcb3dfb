"""The 20 synthetic tasks of "Design Space for Graph Neural Networks"."""

from collections import defaultdict
from functools import cache
from itertools import chain, zip_longest
from typing import NamedTuple

import networkx as nx
import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import shortest_path

from egan_core.data.dataset import Array, Dataset
from egan_core.data.proxy import pagerank

GRAPHS, NODES, CLASSES = 256, 64, 10
CLUSTERING, PATH_LENGTH = (0.3, 0.6), (1.8, 3.0)
_GRID, _DRAWS = 8, 2500


class Measured(NamedTuple):
    links: sparse.csr_array
    clustering: Array
    path_length: float


def _draw(family: str, random: np.random.RandomState) -> Measured:
    seed = int(random.randint(2**31))
    if family == "smallworld":
        neighbours, rewired = 2 * random.randint(3, 11), random.uniform(0.02, 0.4)
        graph = nx.watts_strogatz_graph(NODES, neighbours, rewired, seed)
    else:
        graph = nx.powerlaw_cluster_graph(NODES, random.randint(2, 9), random.uniform(0.2, 1), seed)
    dense = nx.to_numpy_array(graph, range(NODES))
    degree, links = dense.sum(1), sparse.csr_array(dense > 0)
    clustering = (dense @ dense * dense).sum(1) / np.maximum(degree * (degree - 1), 1)
    return Measured(links, clustering, shortest_path(dense).sum() / (NODES * (NODES - 1)))


@cache
def family(name: str) -> list[Measured]:
    """Graphs that are spread as evenly over a grid of clustering and path length as the family
    allows. Some of its cells no graph of a family can reach."""
    random, cells = np.random.RandomState(0), defaultdict(list)
    low, high = np.transpose([CLUSTERING, PATH_LENGTH])
    for _ in range(_DRAWS):
        graph = _draw(name, random)
        place = (np.array([graph.clustering.mean(), graph.path_length]) - low) / (high - low)
        if ((place >= 0) & (place < 1)).all():
            cells[tuple((place * _GRID).astype(int))].append(graph)
    return list(filter(None, chain.from_iterable(zip_longest(*cells.values()))))[:GRAPHS]


def _bins(values: Array) -> Array:
    """Classes of equal size, as far as equal values allow."""
    values = values.round(9)
    borders = np.quantile(values, np.arange(1, CLASSES) / CLASSES)
    return np.unique_inverse(np.searchsorted(borders, values)).inverse_indices


def task(name: str, feature: str, label: str) -> Dataset:
    """A node task joins the graphs into one, whose nodes are split at random."""
    graphs = family(name)
    facts = {
        "clustering": np.concatenate([graph.clustering for graph in graphs]),
        "pagerank": np.concatenate([pagerank(graph.links, tolerance=1e-6) for graph in graphs]),
    }
    if feature in facts:
        features = ((facts[feature] - facts[feature].mean()) / facts[feature].std())[:, None]
    else:
        features = np.tile(np.eye(NODES) if feature == "id" else np.ones((NODES, 1)), (GRAPHS, 1))
    edges = sparse.block_diag([graph.links for graph in graphs], "coo").coords
    if label in facts:
        return Dataset.build(features, edges, _bins(facts[label]))
    lengths, offsets = np.array([g.path_length for g in graphs]), NODES * np.arange(GRAPHS + 1)
    return Dataset.build(features, edges, _bins(lengths), "graph", graph_offsets=offsets)
