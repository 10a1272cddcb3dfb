"""Datasets that need no download."""

import numpy as np

from egan_core.data.dataset import Dataset, undirected


def digits() -> Dataset:
    """scikit-learn's handwritten digits, each linked to the five images most like it."""
    from sklearn.datasets import load_digits  # Importing scikit-learn takes a second.

    pixels, labels = load_digits(return_X_y=True)
    squares = (pixels**2).sum(1)
    distance = squares[:, None] + squares - 2 * pixels @ pixels.T  # Exact: pixels are integers.
    np.fill_diagonal(distance, np.inf)
    nearest = np.argsort(distance, kind="stable")[:, :5]
    edges = np.repeat(np.arange(len(labels)), nearest.shape[1]), nearest.ravel()
    return Dataset.build(pixels / 16, edges, labels)


def counting(nodes: int = 3000) -> Dataset:
    """A node's class is how many marked nodes it touches, itself included: 0-1, 2-3, 4-5 or more.

    Degrees vary widely, so the share of marked neighbours says little. Aggregators that sum can
    solve the task, and those that average or take a maximum cannot.
    """
    random = np.random.RandomState(0)
    appeal = random.uniform(0.1, 1, nodes) ** 2
    edges = random.choice(nodes, (2, 5 * nodes), p=appeal / appeal.sum())
    marked = (random.rand(nodes) < 0.35).astype(int)
    count = undirected(edges, nodes) @ marked + marked
    features = np.column_stack([marked, 1 - marked, 0.3 * random.randn(nodes, 6)])
    return Dataset.build(features, edges, np.minimum(count // 2, 3))
