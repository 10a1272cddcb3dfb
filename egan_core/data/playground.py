"""Generates the playground's graphs."""

import numpy as np
from scipy import sparse

from egan_core.data.dataset import Array, Dataset, undirected
from egan_core.spec.playground import Playground

_CHAIN = 4  # The nodes from a distant class's source to the node that has it.


def _edges(kinds: Array, settings: Playground, random: np.random.RandomState) -> Array:
    """Degrees vary widely, so that a count differs from a share."""
    count, appeal = len(kinds) * settings.degree // 2, random.uniform(0.1, 1, len(kinds)) ** 2
    source = random.choice(len(kinds), count, p=appeal / appeal.sum())
    other = (kinds[source] + random.randint(1, kinds.max() + 1, count)) % (kinds.max() + 1)
    wanted = np.where(100 * random.rand(count) < settings.homophily, kinds[source], other)
    target = np.empty_like(source)
    for kind in range(kinds.max() + 1):
        shares = appeal * (kinds == kind)
        target[wanted == kind] = random.choice(
            len(kinds), (wanted == kind).sum(), p=shares / shares.sum()
        )
    return np.stack([source, target])


def generate(settings: Playground) -> Dataset:
    random, nodes, puzzle = np.random.RandomState(0), settings.nodes, settings.puzzle
    kinds = random.randint(3 if puzzle == "classes" else 2, size=nodes)
    features, labels = np.eye(kinds.max() + 1)[kinds], kinds
    if puzzle == "distant":
        place = np.arange(nodes) % _CHAIN
        (linked,) = np.nonzero(place)
        edges, features = np.stack([linked - 1, linked]), features * (place == 0)[:, None]
        labels = np.where(place == _CHAIN - 1, np.roll(kinds, _CHAIN - 1), -1)
    else:
        edges = _edges(kinds, settings, random)
    links = undirected(edges, nodes) + sparse.eye_array(nodes, dtype=bool)
    if puzzle == "count":
        labels = (count := links @ kinds) > np.median(count)
    elif puzzle == "extreme":
        value = np.abs(random.randn(nodes)) * (2 * kinds - 1)
        largest = np.maximum.reduceat(value[links.indices], links.indptr[:-1])
        features, labels = np.column_stack([value, np.ones(nodes)]), largest > np.median(largest)
    noise = settings.noise / 100 * random.randn(*features.shape)
    return Dataset.build(features + noise, edges, labels)
