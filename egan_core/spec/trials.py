"""Trials, the units of work, and what they report."""

import hashlib
from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict

from egan_core.spec.names import Metric
from egan_core.spec.options import Hyperparameters, StrategyOptions
from egan_core.spec.runs import Stage
from egan_core.spec.space import Architecture, SearchSpace

ENGINE_VERSION = 1  # Raise it with any change to what a trial computes, so that none is reused.


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, ser_json_inf_nan="strings")


class DataSpec(_Frozen):
    """The data that a trial learns from, and how it is scored and cut into batches."""

    fingerprint: str
    split: int | Literal["public"]
    metric: Metric
    class_weights: bool = False
    batch_size: int | None = None  # Graphs, or nodes whose neighbours are sampled; None for all.


class _Trial(_Frozen):
    data: DataSpec
    hyperparameters: Hyperparameters
    seed: int
    device: str = "cpu"  # The kind of device, without an index.

    @property
    def key(self) -> str:
        """A trial is a pure function of its fields, so equal keys can share one result."""
        text = f"{ENGINE_VERSION} {self.model_dump_json()}"
        return hashlib.sha256(text.encode()).hexdigest()[:24]


class SearchTrial(_Trial):
    """One one-shot search."""

    space: SearchSpace
    options: StrategyOptions

    @property
    def epochs(self) -> int:
        return self.options.epochs


class TrainTrial(_Trial):
    """One training from scratch. Only a final one is scored on the test set."""

    architecture: Architecture
    epochs: int
    patience: int
    final: bool = False

    @property
    def space(self) -> SearchSpace:
        return SearchSpace.of(self.architecture)


Trial = SearchTrial | TrainTrial


class Step(NamedTuple):
    """The state after one epoch. A search adds `alpha`, every slot's probabilities in a row."""

    epoch: int
    loss: float
    validation: float
    validation_loss: float
    architecture: str | None = None
    alpha: tuple[float, ...] | None = None


class Outcome(_Frozen):
    """A finished trial. `epoch` is the one that the scores belong to."""

    architecture: str
    validation: float
    validation_loss: float
    epoch: int
    parameters: int
    seconds: float
    test: float | None = None
    diverged: bool = False

    @property
    def merit(self) -> tuple[float, float]:
        """What every choice maximises: the validation score, with the loss to break ties."""
        return self.validation, -self.validation_loss


class TrialRecord(_Frozen):
    """A trial as part of a run. `epoch` is the last one recorded."""

    key: str
    stage: Stage
    trial: Trial
    outcome: Outcome | None
    epoch: int
