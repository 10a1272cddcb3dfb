"""Proxy graphs for transfer (section 3.3): Random PageRank Node sampling."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from egan_core.data.dataset import TEST, TRAIN, VALIDATION, Array, Dataset
from egan_core.spec.errors import UserError


def pagerank(adjacency: sparse.csr_array, damping: float = 0.85, tolerance: float = 1e-4) -> Array:
    """Power iteration on an undirected graph, until the ranks move by less than `tolerance`."""
    degree = np.diff(adjacency.indptr)
    links = adjacency.astype(np.float32)
    rank = np.full(len(degree), 1 / len(degree))
    while True:
        flow = damping * (links @ (rank / np.maximum(degree, 1)).astype(np.float32)).astype(float)
        previous, rank = rank, flow + (1 - flow.sum()) / len(rank)
        if np.abs(rank - previous).sum() < tolerance:
            return rank


def proxy_nodes(adjacency: sparse.csr_array, fraction: float, seed: int) -> Array:
    """A share of the nodes, drawn without replacement in proportion to their PageRank."""
    rank = pagerank(adjacency)
    count = max(1, round(fraction * len(rank)))
    return np.sort(np.random.RandomState(seed).choice(len(rank), count, replace=False, p=rank))


def sealed(dataset: Dataset, roles: Array) -> Dataset:
    """The dataset with `roles` as its only split, and -1 for every label that is held out."""
    labels = np.where(np.isin(roles, (TRAIN, VALIDATION)), dataset.labels, -1)
    return replace(dataset, labels=labels, roles=roles[None], public_roles=None)


def proxy_dataset(dataset: Dataset, nodes: Array) -> Dataset:
    """The subgraph on `nodes` of a `sealed` dataset. Each node keeps its role."""
    assert dataset.roles is not None
    roles = dataset.roles[:, nodes]
    if not np.isin((TRAIN, VALIDATION, TEST), roles).all():
        raise UserError(
            f"A proxy of {len(nodes)} nodes is too small to hold all parts of the split. Raise "
            "the proxy fraction, or set it to 1."
        )
    return dataset.subgraph(nodes)
