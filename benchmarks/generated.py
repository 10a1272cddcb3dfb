"""Generated graphs of any size, written in Reddit's file format so that a workspace loads them."""

from pathlib import Path

import numpy as np


def write_graph(
    data: Path, nodes: int, edges: int, features: int, classes: int, hub: int = 0
) -> str:
    """Write a graph with skewed degrees and 70% homophily, and return the name to ask for."""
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
