"""Readers for the benchmarks' raw formats. Each takes the folder that holds the files."""

import json
import pickle
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from egan_core.data.dataset import TEST, TRAIN, UNUSED, VALIDATION, Array, Dataset

_MAX_DEGREE_FEATURE = 64


def _table(path: Path, dtype: Any = np.int64, delimiter: str = ",", skiprows: int = 0) -> Array:
    return np.loadtxt(path, dtype, delimiter=delimiter, skiprows=skiprows, ndmin=2)


def _roles(count: int, train: Any, validation: Any, test: Any) -> Array:
    roles = np.full(count, UNUSED, np.int8)
    roles[train], roles[validation], roles[test] = TRAIN, VALIDATION, TEST
    return roles


def _one_hot(codes: Array) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(codes), np.float32), (np.arange(len(codes)), codes)))


def planetoid(folder: Path, prefix: str) -> Dataset:
    """Cora, CiteSeer and PubMed. These files are pickles: read them only after a checksum."""

    def part(name: str) -> Any:
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            return pickle.loads((folder / f"ind.{prefix}.{name}").read_bytes(), encoding="latin1")

    test = _table(folder / f"ind.{prefix}.test.index")[:, 0]
    known = part("allx")
    # CiteSeer's files skip 15 nodes. As in PyG, they get no features and class 0.
    rows, nodes = np.concatenate([np.arange(known.shape[0]), test]), test.max() + 1
    features = _one_hot(rows).T @ sparse.vstack([known, part("tx")])
    labels = np.zeros(nodes, np.int64)
    labels[rows] = np.vstack([part("ally"), part("ty")]).argmax(1)
    edges = np.array([(u, v) for u, others in part("graph").items() for v in others]).T
    train = len(part("y"))
    public = _roles(nodes, slice(train), slice(train, train + 500), test)
    return Dataset.build(features, edges, labels, public_roles=public)


def gnn_benchmark(folder: Path, file: str) -> Dataset:
    """The Coauthor and Amazon graphs. As in PyG, word counts become 0 or 1."""
    with np.load(folder / file) as arrays:
        words, links = (
            sparse.csr_array(
                tuple(arrays[f"{name}_{part}"] for part in ("data", "indices", "indptr")),
                shape=tuple(arrays[f"{name}_shape"]),
            )
            for name in ("attr", "adj")
        )
        return Dataset.build(words > 0, links.tocoo().coords, arrays["labels"])


def geom_gcn(folder: Path, words_are_listed: bool = False) -> Dataset:
    """Texas and Wisconsin, with a 0 or 1 per word, and Actor, which lists the words present."""
    rows = np.loadtxt(folder / "out1_node_feature_label.txt", object, delimiter="\t", skiprows=1)
    rows = rows[np.argsort(rows[:, 0].astype(int))]
    values = [np.array(text.split(","), int) for text in rows[:, 1]]
    if words_are_listed:
        node = np.repeat(np.arange(len(values)), [len(words) for words in values])
        features = sparse.csr_array((np.ones(len(node), bool), (node, np.concatenate(values))))
    else:
        features = np.stack(values)
    edges = _table(folder / "out1_graph_edges.txt", delimiter="\t", skiprows=1).T
    return Dataset.build(features, edges, rows[:, 2].astype(int))


def heterophilous(folder: Path, file: str) -> Dataset:
    """Minesweeper and Tolokers, with their ten splits."""
    with np.load(folder / file) as arrays:
        labels = arrays["node_labels"]
        masks = zip(*(arrays[f"{name}_masks"] for name in ("train", "val", "test")), strict=True)
        roles = np.stack([_roles(len(labels), *split) for split in masks])
        return Dataset.build(arrays["node_features"], arrays["edges"].T, labels, roles=roles)


def ppi(folder: Path) -> Dataset:
    """The training, validation and test graphs of PPI, side by side."""
    features, labels, edges = [], [], []
    graph_sizes, roles = list[int](), list[int]()
    for name, role in [("train", TRAIN), ("valid", VALIDATION), ("test", TEST)]:
        links = json.loads((folder / f"{name}_graph.json").read_bytes())["links"]
        pairs = np.array([(link["source"], link["target"]) for link in links])
        graph = np.load(folder / f"{name}_graph_id.npy")
        if (np.diff(graph) < 0).any():
            raise ValueError(f"{name}_graph_id.npy does not list the graphs one after another")
        edges.append(pairs[graph[pairs[:, 0]] == graph[pairs[:, 1]]] + len(roles))
        features.append(np.load(folder / f"{name}_feats.npy"))
        labels.append(np.load(folder / f"{name}_labels.npy"))
        graph_sizes.extend(np.unique_counts(graph).counts)
        roles.extend([role] * len(graph))
    return Dataset.build(
        np.concatenate(features),
        np.concatenate(edges).T,
        np.concatenate(labels),
        "multilabel",
        graph_offsets=np.cumsum([0, *graph_sizes]),
        roles=np.array([roles], np.int8),
    )


def tu(folder: Path, prefix: str) -> Dataset:
    """A TU collection. Features are the node labels, else the attributes, else the degree."""
    edges = _table(folder / f"{prefix}_A.txt").T - 1
    graph = _table(folder / f"{prefix}_graph_indicator.txt")[:, 0] - 1
    labels = np.unique_inverse(_table(folder / f"{prefix}_graph_labels.txt")[:, 0]).inverse_indices
    sizes = np.bincount(graph)
    if (np.diff(graph) < 0).any() or len(sizes) != len(labels) or not sizes.all():
        raise ValueError("the graph indicator does not list each labelled graph's nodes in turn")
    if (graph[edges[0]] != graph[edges[1]]).any():
        raise ValueError("an edge joins two different graphs")
    if (path := folder / f"{prefix}_node_labels.txt").exists():
        features = sparse.hstack([_one_hot(codes - codes.min()) for codes in _table(path).T])
    elif (path := folder / f"{prefix}_node_attributes.txt").exists():
        features = _table(path, np.float32)
        features = (features - features.mean(0)) / np.maximum(features.std(0), 1e-12)
    else:
        degree = np.bincount(edges[0], minlength=len(graph))
        features = _one_hot(degree.clip(max=_MAX_DEGREE_FEATURE))
    if features.shape[0] != len(graph):
        raise ValueError(f"{path.name} has {features.shape[0]} rows for {len(graph)} nodes")
    return Dataset.build(features, edges, labels, "graph", graph_offsets=np.cumsum([0, *sizes]))


def reddit(folder: Path) -> Dataset:
    with np.load(folder / "reddit_graph.npz") as graph:
        edges = graph["row"], graph["col"]
    with np.load(folder / "reddit_data.npz") as arrays:
        kind = arrays["node_types"]
        roles = _roles(len(kind), kind == 1, kind == 2, kind == 3)
        return Dataset.build(arrays["feature"], edges, arrays["label"], roles=roles[None])


def ogb_nodes(folder: Path) -> Dataset:
    """An Open Graph Benchmark node task, such as ogbn-arxiv, with its own split."""
    labels = _table(folder / "node-label.csv.gz")[:, 0]
    parts = (_table(folder / f"{name}.csv.gz")[:, 0] for name in ("train", "valid", "test"))
    features = _table(folder / "node-feat.csv.gz", np.float32)
    roles = _roles(len(labels), *parts)
    return Dataset.build(features, _table(folder / "edge.csv.gz").T, labels, roles=roles[None])


def ogb_graphs(folder: Path) -> Dataset:
    """An Open Graph Benchmark set of molecules, such as ogbg-molhiv. Each of an atom's features
    is a category. Each graph numbers its own nodes, and the bonds' features are not used."""
    names = ("graph-label", "num-node-list", "num-edge-list", "train", "valid", "test")
    labels, nodes, edges, *parts = (_table(folder / f"{name}.csv.gz")[:, 0] for name in names)
    offsets = np.cumsum([0, *nodes])
    pairs = _table(folder / "edge.csv.gz").T + np.repeat(offsets[:-1], edges)
    features = sparse.hstack([_one_hot(codes) for codes in _table(folder / "node-feat.csv.gz").T])
    roles = _roles(len(labels), *parts)[None]
    return Dataset.build(features, pairs, labels, "graph", graph_offsets=offsets, roles=roles)
