import networkx as nx
import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import shortest_path
from scipy.spatial import procrustes
from sklearn.decomposition import KernelPCA

from egan_core.data.geometry import RELATIONS, isomap, relations

GRID = nx.to_scipy_sparse_array(nx.grid_2d_graph(7, 12), format="csr").astype(bool)


def test_isomap_agrees_with_scikit_learns_scaling_of_all_distances():
    kernel = -0.5 * shortest_path(GRID, unweighted=True) ** 2
    expected = KernelPCA(2, kernel="precomputed").fit_transform(kernel)
    assert procrustes(expected, isomap(GRID))[2] < 1e-9


def test_each_edge_has_one_relation_and_its_reverse_the_opposite_one():
    links = sparse.csr_array(sparse.block_diag([GRID, GRID, [[False]]]) + sparse.eye_array(169))
    found = relations(links).toarray().reshape(169, RELATIONS, 169) > 0
    assert np.array_equal(found[:, [0, 1, 2, 3, 8]].sum(1), links.toarray())
    assert np.array_equal(found[:, 0], found[:, 3].T)
    assert (found[:, 4:8].sum((1, 2)) == round(links.nnz / 169) - 1).all()
