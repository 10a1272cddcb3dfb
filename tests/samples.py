"""Small generated datasets, in memory and in the benchmarks' true file formats."""

import json
import pickle

import numpy as np
from scipy import sparse

from egan_core.data.dataset import Dataset

TINY = {"epochs": 12, "searches": 2, "train_epochs": 12, "tune": 2, "tune_hidden": 32, "repeats": 2}


def communities(nodes=150, classes=3, features=8, seed=0):
    """Features, edges and labels of a graph whose neighbours mostly share a class."""
    random = np.random.default_rng(seed)
    labels = np.arange(nodes) % classes
    source = random.integers(nodes, size=3 * nodes)
    target = (source + classes * random.integers(nodes // classes, size=len(source))) % nodes
    x = np.eye(classes, features)[labels] + 0.6 * random.normal(size=(nodes, features))
    return x.astype(np.float32), np.stack([source, target]), labels


def collection(graphs=40, seed=0):
    """Node kinds, edges, graph labels and offsets of paths (class 0) and cliques (class 1)."""
    random = np.random.default_rng(seed)
    labels, sizes = np.arange(graphs) % 2, random.integers(4, 9, graphs)
    offsets = np.cumsum([0, *sizes])
    edges = [
        (start + u, start + v)
        for start, size, clique in zip(offsets, sizes, labels, strict=False)
        for u in range(size)
        for v in range(size)
        if u != v and (clique or abs(u - v) == 1)
    ]
    return random.integers(3, size=offsets[-1]), np.array(edges).T, labels, offsets


def dataset(task):
    if task == "node":
        return Dataset.build(*communities())
    kinds, edges, labels, offsets = collection()
    if task == "graph":
        return Dataset.build(np.eye(3, 40)[kinds], edges, labels, task, graph_offsets=offsets)
    roles = np.repeat(np.arange(len(labels)) % 3 + 1, np.diff(offsets)).astype(np.int8)
    x = np.eye(3)[kinds] + 0.1
    return Dataset.build(x, edges, np.eye(3)[kinds], task, graph_offsets=offsets, roles=roles[None])


def raw_folder(root, name):
    (folder := root / name / "raw").mkdir(parents=True)
    return folder


def write_tu(folder, name, node_labels=True, attributes=False):
    kinds, edges, labels, offsets = collection()
    tables = {
        "A": edges.T + 1,
        "graph_indicator": np.repeat(np.arange(len(labels)), np.diff(offsets)) + 1,
        "graph_labels": 2 * labels - 1,
    }
    tables |= {"node_labels": kinds + 1} if node_labels else {}
    tables |= {"node_attributes": np.stack([kinds, 7 * kinds**2], 1)} if attributes else {}
    for part, table in tables.items():
        np.savetxt(folder / f"{name}_{part}.txt", table, "%d", ", ")


def write_ppi(folder):
    for seed, name in enumerate(["train", "valid", "test"]):
        kinds, edges, _, offsets = collection(graphs=4, seed=seed)
        graph = {
            "directed": True,
            "multigraph": False,
            "graph": {},
            "nodes": [{"id": node} for node in range(len(kinds))],
            "links": [{"source": u, "target": v} for u, v in [(0, 0), *edges.T.tolist()]],
        }
        (folder / f"{name}_graph.json").write_text(json.dumps(graph))
        np.save(folder / f"{name}_feats.npy", np.eye(3)[kinds] - 0.3)
        np.save(folder / f"{name}_labels.npy", np.eye(3, 5, dtype=int)[kinds])
        np.save(
            folder / f"{name}_graph_id.npy", 4 * seed + np.repeat([1, 2, 3, 4], np.diff(offsets))
        )


def write_reddit(folder):
    x, edges, labels = communities()
    links = sparse.coo_matrix((np.ones(edges.shape[1]), edges), shape=(len(x), len(x)))
    sparse.save_npz(folder / "reddit_graph.npz", (links + links.T).tocoo())
    kinds = np.arange(len(x)) // 50 + 1
    np.savez(folder / "reddit_data.npz", feature=x, label=labels, node_types=kinds)


def write_arxiv(folder):
    x, edges, labels = communities()
    tables = {"raw/edge": edges.T, "raw/node-feat": x, "raw/node-label": labels}
    parts = zip(["train", "valid", "test"], np.split(np.arange(len(x)), 3), strict=True)
    for name, table in (tables | {f"split/time/{name}": part for name, part in parts}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        np.savetxt(folder / f"{name}.csv.gz", table, "%.9g", ",")


def write_molhiv(folder):
    kinds, edges, labels, offsets = collection()
    edges = edges[:, edges[0] < edges[1]]  # Each bond is listed once.
    graph = np.searchsorted(offsets, edges[0], "right") - 1
    tables = {
        "raw/edge": (edges - offsets[graph]).T,
        "raw/node-feat": np.stack([kinds, kinds % 2], 1),
        "raw/graph-label": labels,
        "raw/num-node-list": np.diff(offsets),
        "raw/num-edge-list": np.bincount(graph),
    }
    parts = zip(["train", "valid", "test"], np.split(np.arange(40), [20, 30]), strict=True)
    for name, table in (tables | {f"split/scaffold/{name}": part for name, part in parts}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        np.savetxt(folder / f"{name}.csv.gz", table, "%d", ",")


def write_planetoid(folder, name):
    x, edges, labels = communities(nodes=660)
    x, y = sparse.csr_matrix(np.maximum(x, 0)), np.eye(3)[labels]
    test = np.random.default_rng(0).permutation(np.arange(600, 660))
    graph = {u: edges[1][edges[0] == u].tolist() for u in range(660)}
    parts = {
        "x": x[:60],
        "y": y[:60],
        "allx": x[:600],
        "ally": y[:600],
        "tx": x[test],
        "ty": y[test],
    }
    for part, value in (parts | {"graph": graph}).items():
        (folder / f"ind.{name}.{part}").write_bytes(pickle.dumps(value, 2))
    np.savetxt(folder / f"ind.{name}.test.index", test, "%d")


def write_gnn_benchmark(folder, file):
    x, edges, labels = communities()
    links = sparse.csr_matrix((np.ones(edges.shape[1]), edges), shape=(len(x), len(x)))
    matrices = {"attr": sparse.csr_matrix(np.maximum(x, 0).round()), "adj": links}
    parts = ("data", "indices", "indptr", "shape")
    arrays = {f"{name}_{part}": getattr(m, part) for name, m in matrices.items() for part in parts}
    np.savez(folder / file, labels=labels, **arrays)


def write_webkb(folder, name):
    x, edges, labels = communities()
    rows = [
        f"{i}\t{','.join(str(int(v > 1)) for v in row)}\t{labels[i]}\n" for i, row in enumerate(x)
    ]
    (folder / "out1_node_feature_label.txt").write_text("node_id\tfeature\tlabel\n" + "".join(rows))
    np.savetxt(folder / "out1_graph_edges.txt", edges.T, "%d", "\t", header="a\tb", comments="")
    masks = dict.fromkeys(["train_mask", "val_mask", "test_mask"], labels == 0)
    for split in range(10):
        np.savez(folder / f"{name}_split_0.6_0.2_{split}.npz", **masks)


def write_heterophilous(folder, file):
    x, edges, labels = communities(classes=2)
    roles = np.random.default_rng(0).integers(3, size=(10, len(x)))
    masks = {f"{name}_masks": roles == i for i, name in enumerate(["train", "val", "test"])}
    np.savez(folder / file, node_features=x, node_labels=labels, edges=edges.T, **masks)
