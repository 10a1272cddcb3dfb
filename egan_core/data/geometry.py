"""Geom-GCN's structural neighbourhoods: an Isomap of the graph, and relations in its plane."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import shortest_path
from scipy.spatial import KDTree

from egan_core.data.dataset import Array

RELATIONS = 9  # Four quadrants of the graph's neighbours, four of the plane's, and the node itself.
_LANDMARKS = 128


def isomap(links: sparse.csr_array) -> Array:
    """Points in the plane whose distances follow the graph's: Landmark Isomap (de Silva and
    Tenenbaum 2003). Nodes that no path joins count as one step further than any that one does."""
    nodes = links.shape[0]
    landmarks = np.random.RandomState(0).permutation(nodes)[:_LANDMARKS]
    steps = shortest_path(links, "D", unweighted=True, indices=landmarks)
    squares = np.minimum(steps, steps[np.isfinite(steps)].max() + 1) ** 2
    centred = squares - squares[:, landmarks].mean(1, keepdims=True)
    among = centred[:, landmarks]
    values, vectors = np.linalg.eigh(-0.5 * (among - among.mean(0)))
    return -0.5 * centred.T @ (vectors[:, -2:] / np.sqrt(np.maximum(values[-2:], 1e-9)))


def relations(links: sparse.csr_array) -> sparse.csr_array:
    """From links with self-loops, a [nodes * RELATIONS, nodes] matrix with GCN's weights.

    The paper picks a radius that gives nodes as many neighbours in the plane as in the graph, on
    average. Here each takes that many nearest ones, since a radius can take in a whole cluster.
    """
    nodes, points = links.shape[0], isomap(links)
    count = min(nodes, max(2, round(links.nnz / nodes)))  # With the node itself.
    # Jitter parts the nodes that share a point, on which a k-d tree would take quadratic time.
    points += 1e-6 * np.random.RandomState(0).randn(*points.shape)
    near = KDTree(points).query(points, count)[1][:, 1:]
    in_graph = links.tocoo().coords
    target = np.concatenate([in_graph[0], np.repeat(np.arange(nodes), count - 1)])
    source = np.concatenate([in_graph[1], near.ravel()])
    quadrant = (points[source] > points[target]) @ [1, 2]
    relation = np.where(source == target, 8, quadrant + 4 * (np.arange(len(source)) >= links.nnz))
    degree = np.bincount(target, minlength=nodes)
    weights = (degree[source] * degree[target]) ** -0.5
    shape = (nodes * RELATIONS, nodes)
    return sparse.csr_array((weights, (target * RELATIONS + relation, source)), shape=shape)
