"""Neighbour sampling, for graphs too large to be one batch."""

import numpy as np
from scipy import sparse

from egan_core.data.dataset import Array


def sample_neighbours(
    adjacency: sparse.csr_array, seeds: Array, hops: int, fanout: int, random: np.random.Generator
) -> tuple[Array, sparse.csr_array]:
    """The nodes within `hops` of `seeds`, seeds first, and the sampled edges into each of them.

    A node draws at most `fanout` distinct neighbours, once. Nodes of the last hop draw none.
    """
    place = np.full(adjacency.shape[0], -1, np.int32)
    place[seeds] = np.arange(len(seeds))
    nodes, frontier, sources, counts = seeds, seeds, [], []
    for _ in range(hops):
        start = adjacency.indptr[frontier]
        degree = adjacency.indptr[frontier + 1] - start
        count = np.minimum(degree, fanout)
        # One draw from each of `count` equal stretches of a row gives distinct neighbours.
        row = np.repeat(np.arange(len(frontier)), count)
        stretch = np.arange(len(row)) - (np.cumsum(count) - count)[row]
        low, high = (end * degree[row] // count[row] for end in (stretch, stretch + 1))
        drawn = adjacency.indices[start[row] + random.integers(low, high)]
        fresh = np.zeros(len(place), bool)
        fresh[drawn] = True
        frontier = np.flatnonzero(fresh & (place < 0))
        place[frontier] = len(nodes) + np.arange(len(frontier))
        nodes = np.concatenate([nodes, frontier])
        sources.append(place[drawn])
        counts.append(count)
    source = np.concatenate(sources)
    offsets = np.cumsum(np.concatenate([[0], *counts, np.zeros(len(frontier), int)]))
    edges = np.ones(len(source), bool), source, offsets.astype(np.int32)
    return nodes, sparse.csr_array(edges, shape=(len(nodes), len(nodes)))
