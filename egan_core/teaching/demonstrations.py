"""Small computations that each show one idea."""

from collections.abc import Callable, Iterator
from statistics import fmean

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import softmax

from egan_core.data.dataset import TRAIN, VALIDATION, Array, Dataset
from egan_core.data.splits import split_roles
from egan_core.searchers.natural_gradient import Distribution

POOLS = ("sage_sum", "sage_mean", "sage_max", "gcn", "gat")


def neighbour_weights(links: Array, values: Array, node: int, aggregator: str) -> Array:
    """What each node counts for at `node`, given one feature. Attention has a = 1 and b = 0."""
    members = (links + np.eye(len(links)) > 0).astype(float)
    own, degree = members[node], members.sum(1)
    masked = np.where(own > 0, values, -np.inf)
    return {
        "sage_sum": own,
        "sage_mean": own / degree[node],
        "sage_max": np.eye(len(links))[masked.argmax()],
        "gcn": own / np.sqrt(degree * degree[node]),
        "gat": softmax(np.maximum(masked, 0.2 * masked)),
    }[aggregator]


def told_apart(first: list[float], second: list[float]) -> dict[str, tuple[float, float]]:
    """What a sum, a mean and a maximum make of two neighbourhoods."""
    pools: dict[str, Callable[[list[float]], float]] = {"Sum": sum, "Mean": fmean, "Max": max}
    return {name: (float(pool(first)), float(pool(second))) for name, pool in pools.items()}


def descent(losses: Array, start: Array, step: float, kind: str, moves: int = 40) -> Array:
    """α after each move on the expected loss, whose gradient is just the choices' `losses`."""
    alpha = Distribution([len(losses)], step)
    alpha.theta, path = start[None], [start]
    for _ in range(moves):
        alpha.move((alpha.natural if kind == "natural" else alpha.plain)(losses[None]))
        path.append(alpha.theta[0])
    return np.array(path)


def smoothed(dataset: Dataset, layers: int) -> Iterator[Array]:
    """The features, and then their mean over N+(v) after each layer."""
    links = dataset.adjacency + sparse.eye_array(len(dataset.labels), dtype=bool)
    x = np.asarray(dataset.features, float)
    for _ in range(layers + 1):
        yield x
        x = links @ x / links.sum(1)[:, None]


def depth_scores(dataset: Dataset, layers: int) -> pd.DataFrame:
    """A ridge classifier's validation accuracy at each depth: on the last layer, and on all."""
    roles, hidden = split_roles(dataset, 0), list(smoothed(dataset, layers))
    targets = np.eye(dataset.classes)[dataset.labels]

    def accuracy(x: Array) -> float:
        known = (x := np.column_stack([x, np.ones(len(x))]))[roles == TRAIN]
        weights = np.linalg.solve(
            known.T @ known + np.eye(x.shape[1]), known.T @ targets[roles == TRAIN]
        )
        return float(((x @ weights).argmax(1) == dataset.labels)[roles == VALIDATION].mean())

    both = ((accuracy(x), accuracy(np.hstack(hidden[: k + 1]))) for k, x in enumerate(hidden))
    return pd.DataFrame(both, columns=["Last layer alone", "CONCAT of all layers"])


def winners_curse(candidates: int, items: int, truth: float = 0.8) -> tuple[float, float]:
    """The mean validation and test score of the best of equally good candidates on validation."""
    random = np.random.default_rng(0)
    best = random.binomial(items, truth, (1000, candidates)).max(1)
    return best.mean() / items, random.binomial(items, truth, 1000).mean() / items
