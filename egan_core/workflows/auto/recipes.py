"""Where the race's entrants come from: hand-made designs, and variations on its leaders."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from egan_core.spec import names
from egan_core.spec.datasets import Size
from egan_core.spec.names import Task
from egan_core.spec.options import Hyperparameters
from egan_core.spec.space import Architecture
from egan_core.workflows.tuning import has_words


class Recipe(NamedTuple):
    """What the race trains, and how. Users read "design", but it is no `spec.design.Design`."""

    architecture: Architecture
    hyperparameters: Hyperparameters


def _jk(aggregator: str, layers: int, **wide: Any) -> Architecture:
    return replace(Architecture.stack(aggregator, layers, "concat"), input_skip=True, **wide)


def _deep(aggregator: str, layers: int, norm: str = "batch") -> Architecture:
    return replace(Architecture.stack(aggregator, layers), residual="linear", norm=norm)


def usual(size: Size, task: Task) -> Hyperparameters:
    """Many sparse features overfit, and want far more regularising than a few dense ones."""
    if has_words(size):
        rest = {"dropout": 0.5, "feature_dropout": 0.5, "weight_decay": 5e-4}
    else:
        rest = {"dropout": 0.1 if task == "multilabel" else 0.2, "weight_decay": 1e-5}
    rate = 0.005 if task == "graph" else 0.01
    return Hyperparameters.checked(hidden=64, learning_rate=rate, activation="relu", **rest)


def hand_made(size: Size, task: Task) -> list[Recipe]:
    """Designs that each suit another kind of graph, the most widely useful first."""
    if task == "graph":
        architectures = [
            _jk("sage_mean", 2),
            _jk("dense", 1),
            _jk("gin", 3, norm="batch"),
            _jk("gcn", 3, readout="max"),
            _jk("sage_max", 2, norm="layer"),
            _jk("sage_sum", 2, norm="layer", readout="mean"),
            _jk("gcn", 1),
            _jk("gat", 2, readout="attention"),
        ]
    else:
        architectures = [
            _jk("sage_mean", 2),
            Architecture.stack("ppr", 1),
            _deep("gcn", 3),
            Architecture.stack("dense", 1),
            _jk("ppr", 1),
            Architecture.stack("gcn", 2),
            _jk("sage_sum", 2, norm="batch"),
            _jk("sage_mean", 1),
            _deep("gat", 2, "layer"),
            _deep("gcn", 8),
            _jk("sage_max", 2),
            replace(_deep("sage_mean", 6), residual="add"),
        ]
    return [Recipe(each, usual(size, task)) for each in architectures]


class Variations:
    """Draws a recipe that differs from another in a few settings."""

    def __init__(self, size: Size, task: Task, seed: int) -> None:
        self.random = np.random.default_rng(seed)
        self._ladders: dict[str, tuple[Any, ...]] = {
            "hidden": (16, 32, 64, 128, 256, 512),
            "learning_rate": (0.001, 0.002, 0.005, 0.01, 0.02, 0.04),
            "weight_decay": (0, 1e-5, 1e-4, 5e-4, 2e-3, 5e-3),
            "dropout": (0, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8),
        }
        if has_words(size):
            self._ladders["feature_dropout"] = (0, 0.2, 0.5, 0.7, 0.8)
        self._slots: dict[str, tuple[Any, ...]] = {
            "layer_aggregator": ("concat", "max", "none"),
            "residual": names.RESIDUALS,
            "norm": names.NORMS,
            "input_skip": (False, True),
        }
        if task == "graph":
            self._slots["readout"] = names.READOUTS

    def of(self, recipe: Recipe) -> Recipe:
        architecture, chosen = recipe
        for _ in range(self.random.integers(1, 4)):
            if self.random.random() < 0.55:
                chosen = self._retuned(chosen)
            else:
                architecture = self._reshaped(architecture)
        return Recipe(architecture, chosen)

    def _pick(self, choices: Any) -> Any:
        return list(choices)[self.random.integers(len(choices))]

    def _step(self, ladder: tuple[Any, ...], value: float) -> Any:
        place = int(np.abs(np.array(ladder) - value).argmin()) + self._pick((-2, -1, -1, 1, 1, 2))
        return ladder[min(max(place, 0), len(ladder) - 1)]

    def _retuned(self, chosen: Hyperparameters) -> Hyperparameters:
        name = self._pick([*self._ladders, "activation"])
        if name == "activation":
            value = "elu" if chosen.activation == "relu" else "relu"
        else:
            value = self._step(self._ladders[name], getattr(chosen, name))
        return Hyperparameters.checked(**dict(chosen) | {name: value})

    def _reshaped(self, old: Architecture) -> Architecture:
        layers, kind = (
            list(old.aggregators),
            self._pick(["depth", "depth", "all", "one", "slot", "slot"]),
        )
        if kind == "slot":
            name = self._pick(self._slots)
            new = replace(old, **{name: self._pick(self._slots[name])})
            return replace(new, skips=(True,) * len(old.skips)) if not any(new.skips) else new
        if kind == "depth":
            depth = self._step((1, 2, 3, 4, 6, 8, 12, 16), len(layers))
            layers = (layers + layers[-1:] * depth)[:depth]
        elif kind == "all":
            layers = [self._pick(("gcn", "sage_mean", "sage_max", "sage_sum", "gat"))] * len(layers)
        else:
            layers[self.random.integers(len(layers))] = self._pick(names.AGGREGATORS)
        skips = (*old.skips, *[True] * len(layers))[: len(layers) - 1]
        return replace(old, aggregators=tuple(layers), skips=skips)
