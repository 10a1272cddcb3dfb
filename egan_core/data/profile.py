"""A graph's vital statistics, for the Datasets page and for judging a proxy."""

import numpy as np
from scipy import sparse

from egan_core.data.dataset import Array, Dataset
from egan_core.spec.runs import Profile

_WEDGES = 50_000
_EDGES = 2_000_000  # Homophily is exact up to this many edge ends, and sampled evenly above.


def profile(dataset: Dataset) -> Profile:
    """Labels below 0 count as unknown."""
    degree, labels = np.diff(dataset.adjacency.indptr), dataset.labels
    if dataset.task == "multilabel":
        shares = labels.mean(0)
    else:
        shares = np.bincount(labels[labels >= 0], minlength=dataset.classes) / (labels >= 0).sum()
    return Profile(
        nodes=len(degree),
        edges=dataset.adjacency.nnz // 2,
        mean_degree=degree.mean(),
        degree_shares=(np.bincount(np.frexp(degree)[1]) / len(degree)).tolist(),
        clustering=clustering(dataset.adjacency),
        class_shares=shares.tolist(),
        homophily=homophily(dataset.adjacency, labels) if dataset.task == "node" else None,
    )


def clustering(adjacency: sparse.csr_array) -> float:
    """The mean local clustering coefficient, estimated from random pairs of neighbours.

    The standard error is at most 0.0023, whatever the size of the graph.
    """
    random, degree = np.random.RandomState(0), np.diff(adjacency.indptr)
    centres = np.flatnonzero(degree > 1)
    if not len(centres):
        return 0.0
    chosen = random.choice(centres, _WEDGES)
    first = random.randint(degree[chosen])
    second = (first + random.randint(1, degree[chosen])) % degree[chosen]
    u, v = (adjacency.indices[adjacency.indptr[chosen] + end] for end in (first, second))
    return float(adjacency[u, v].mean() * len(centres) / len(degree))


def homophily(adjacency: sparse.csr_array, labels: Array) -> float | None:
    """The share of edges that join two nodes of one class."""
    edges = np.arange(0, adjacency.nnz, 1 + adjacency.nnz // _EDGES)
    u = labels[adjacency.indices[edges]]
    v = labels[np.searchsorted(adjacency.indptr, edges, "right") - 1]
    known = (u >= 0) & (v >= 0)
    return float((u == v)[known].mean()) if known.any() else None
