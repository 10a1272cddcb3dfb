"""Numbered, seeded, stratified splits."""

import numpy as np

from egan_core.data.dataset import TEST, TRAIN, UNUSED, VALIDATION, Array, Dataset
from egan_core.spec.datasets import FOLDS
from egan_core.spec.errors import UserError

_DEAL = np.array([TRAIN, VALIDATION, TRAIN, TEST, TRAIN], np.int8)  # 60 / 20 / 20


def split_roles(dataset: Dataset, split: int | str) -> Array:
    """The role of each item: each node, or each graph in graph classification."""
    if split == "public" and dataset.public_roles is not None:
        roles = dataset.public_roles
    elif dataset.roles is not None:
        roles = dataset.roles[int(split)]
    else:
        roles = drawn_roles(dataset.labels, int(split), folds=dataset.task == "graph")
    for role, name in [(TRAIN, "training"), (VALIDATION, "validation"), (TEST, "test")]:
        if not (roles == role).any():
            raise UserError(f"Split {split} leaves the {name} set empty. Use more labelled data.")
    return roles


def drawn_roles(labels: Array, split: int, folds: bool = False) -> Array:
    """A stratified split, or a fold, of the items that have a class."""
    roles, known = np.full(len(labels), UNUSED, np.int8), labels >= 0
    roles[known] = (_fold if folds else _stratified)(labels[known], split)
    return roles


def _by_class(labels: Array, seed: int) -> Array:
    """The items in order of class, shuffled within each."""
    # The legacy generator's stream is frozen, so a split stays the same in every numpy version.
    shuffled = np.random.RandomState(seed).permutation(len(labels))
    return shuffled[np.argsort(labels[shuffled], kind="stable")]


def _stratified(labels: Array, split: int) -> Array:
    """Deal each class out like cards. The first goes to training, so a class of one is learnt."""
    order = _by_class(labels, split)
    rank = np.arange(len(labels)) - np.searchsorted(labels[order], labels[order])
    return _DEAL[rank % len(_DEAL)][np.argsort(order)]


def _fold(labels: Array, split: int) -> Array:
    """Fold `split` tests and the next one validates, so each graph is tested exactly once."""
    fold = np.argsort(_by_class(labels, 0)) % FOLDS
    roles = np.select([fold == split, fold == (split + 1) % FOLDS], [TEST, VALIDATION], TRAIN)
    return roles.astype(np.int8)
