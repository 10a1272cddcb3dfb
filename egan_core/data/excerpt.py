"""A piece of a dataset that is small enough to draw."""

import networkx as nx
import numpy as np
from scipy import sparse

from egan_core.data.dataset import Array, Dataset
from egan_core.spec.importing import Names

MOST_NODES = 400
_MOST_EDGES = 4000
_WALK_STEPS = 40


def excerpt(dataset: Dataset, names: Names | None = None) -> "nx.Graph[int]":
    """The whole graph, a few whole graphs, or nodes on random walks, with `group` and `name`."""
    random, starts, count = np.random.default_rng(0), dataset.graph_offsets, dataset.size.nodes
    if dataset.task == "graph" and starts is not None:
        graphs = random.permutation(len(starts) - 1)
        graphs = graphs[np.diff(starts)[graphs] <= max(MOST_NODES / 3, np.diff(starts).min())]
        graphs = graphs[: max(1, (np.cumsum(np.diff(starts)[graphs]) <= MOST_NODES).sum())]
        nodes = np.concatenate([np.arange(starts[i], starts[i + 1]) for i in graphs])[:MOST_NODES]
        classes = dataset.labels[np.searchsorted(starts, nodes, "right") - 1]
    else:
        nodes = np.arange(count) if count <= MOST_NODES else _walk(dataset.adjacency, random)
        classes = dataset.labels[nodes]
    if dataset.task == "multilabel":
        groups = [(n, f"{20 * n} to {20 * n + 19} labels") for n in (classes.sum(1) // 20).tolist()]
    else:
        titles = names.classes if names else [f"Class {n}" for n in range(dataset.classes)]
        groups = [(n, titles[n]) if n >= 0 else (len(titles), "No class") for n in classes.tolist()]
    ids = names.ids if names and dataset.task == "node" else None
    graph: nx.Graph[int] = nx.Graph()
    graph.add_nodes_from(
        (n, {"group": group, "name": ids[n] if ids else str(n)})
        for n, group in zip(nodes.tolist(), groups, strict=True)
    )
    edges = nodes[np.array(sparse.triu(dataset.adjacency[nodes][:, nodes]).coords)].T
    graph.add_edges_from(random.permutation(edges)[:_MOST_EDGES].tolist())
    return graph


def _walk(adjacency: sparse.csr_array, random: np.random.Generator) -> Array:
    """Random walks, which stay connected where a uniform sample would have few edges."""
    starts, seen = adjacency.indptr, set[int]()
    while len(seen) < MOST_NODES:
        node = int(random.choice(adjacency.indices)) if adjacency.nnz else len(seen)
        walk = {node}
        for _ in range(_WALK_STEPS if adjacency.nnz else 0):
            node = int(adjacency.indices[random.integers(starts[node], starts[node + 1])])
            walk.add(node)
            if len(seen | walk) >= MOST_NODES:
                break
        if walk <= seen:  # The walks keep to a small part of the graph: add any other node.
            walk = {int(random.integers(len(starts) - 1))}
        seen |= walk
    return np.array(sorted(seen))
