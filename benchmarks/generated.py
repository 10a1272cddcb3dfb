"""Generated graphs: of any size for timing, and with planted answers for judging searches."""

from pathlib import Path

import numpy as np
from scipy import sparse

from egan_core.data.dataset import Dataset, undirected


def write_graph(
    data: Path, nodes: int, edges: int, features: int, classes: int, hub: int = 0
) -> str:
    """Write a graph of skewed degrees and 70% homophily as Reddit, and return that name."""
    random = np.random.default_rng(0)
    labels = np.arange(nodes) % classes

    def skewed(count: int) -> np.ndarray:
        return (nodes * random.random(count, np.float32) ** 2).astype(np.int32).clip(max=nodes - 1)

    source, target = skewed(edges), skewed(edges)
    alike = (target - target % classes + source % classes).clip(max=nodes - 1)
    target = np.where(random.random(edges, np.float32) < 0.7, alike, target)
    source[:hub], target[:hub] = 0, np.arange(1, hub + 1)
    x = random.standard_normal((nodes, features), np.float32)
    x += random.standard_normal((classes, features), np.float32)[labels] * 2 / features**0.5
    (folder := data / "Reddit" / "raw").mkdir(parents=True, exist_ok=True)
    # Like the published file, this lists each edge in both directions.
    both = {"row": np.concatenate([source, target]), "col": np.concatenate([target, source])}
    np.savez(folder / "reddit_graph.npz", **both)
    kinds = random.choice([1, 2, 3], nodes, p=[0.6, 0.2, 0.2])
    np.savez(folder / "reddit_data.npz", feature=x, label=labels, node_types=kinds)
    return "Reddit"


def _pooled(*pools: np.ufunc, seed: int, nodes: int = 2000) -> Dataset:
    """Classes are the quartiles of one feature, pooled over N+(v) in each of the given ways."""
    random = np.random.default_rng(seed)
    edges = random.integers(nodes, size=(2, 2 * nodes))
    links = undirected(edges, nodes) + sparse.eye_array(nodes, dtype=bool)
    features = random.normal(size=(nodes, 4))
    value = features[:, 0]
    for pool in pools:
        value = pool.reduceat(value[links.indices], links.indptr[:-1])
        value -= value.mean()
    return Dataset.build(
        features, edges, np.searchsorted(np.quantile(value, [0.25, 0.5, 0.75]), value)
    )


def _cyclic(nodes: int = 2000, classes: int = 5) -> Dataset:
    """Noisy features, and edges that mostly join each class to the next one round a circle."""
    random, labels = np.random.default_rng(2), np.arange(nodes) % classes
    source, target = random.integers(nodes, size=(2, 3 * nodes))
    following = target - target % classes + (source + 1) % classes
    target = np.where(random.random(len(source)) < 0.7, following, target)
    features = 1.2 * np.eye(classes, 16)[labels] + random.normal(size=(nodes, 16))
    return Dataset.build(features, [source, target], labels)


def _diffuse(nodes: int = 2000, classes: int = 4) -> Dataset:
    """Very noisy features, and few edges, which mostly stay within a class."""
    random, labels = np.random.default_rng(4), np.arange(nodes) % classes
    source, target = random.integers(nodes, size=(2, 2 * nodes))
    alike = target - target % classes + source % classes
    target = np.where(random.random(len(source)) < 0.8, alike, target)
    features = 0.6 * np.eye(classes, 16)[labels] + random.normal(size=(nodes, 16))
    return Dataset.build(features, [source, target], labels)


PLANTED = {
    "peak": lambda: _pooled(np.add, np.maximum, seed=3),
    "diffuse": _diffuse,
    "composite": lambda: _pooled(np.maximum, np.add, seed=0),
    "extreme": lambda: _pooled(np.maximum, np.maximum, seed=1),
    "cyclic": _cyclic,
}
