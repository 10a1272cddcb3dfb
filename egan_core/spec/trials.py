"""Trials, the units of work, and what they report."""

import hashlib
from typing import ClassVar, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict

from egan_core.spec.models import Model, Searchable, Space
from egan_core.spec.names import Metric
from egan_core.spec.options import Hyperparameters, StrategyOptions
from egan_core.spec.runs import Stage

ENGINE_VERSION = 3  # Raise it with any change to what a trial computes, so that none is reused.


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, ser_json_inf_nan="strings")


class DataSpec(_Frozen):
    """The data that a trial learns from, and how it is scored and cut into batches."""

    fingerprint: str
    split: int | Literal["public"] | None  # None for data that is only predicted.
    metric: Metric
    class_weights: bool = False
    batch_size: int | None = None  # Graphs, or nodes whose neighbours are sampled; None for all.


class _Trial(_Frozen):
    data: DataSpec
    hyperparameters: Hyperparameters
    seed: int
    device: str = "cpu"  # The kind of device, without an index.
    seconds: float = 0  # It ends with the epoch in which these have passed, unless they are 0.

    @property
    def key(self) -> str:
        """A trial is a pure function of its fields, so equal keys can share one result."""
        text = f"{ENGINE_VERSION} {self.model_dump_json()}"
        return hashlib.sha256(text.encode()).hexdigest()[:24]


class SearchTrial(_Trial):
    """One one-shot search. At its end it scores the `probes` with the shared weights."""

    space: Searchable
    options: StrategyOptions
    probes: tuple[Model, ...] = ()

    @property
    def epochs(self) -> int:
        return self.options.epochs


class _OneModel(_Trial):
    architecture: Model

    @property
    def space(self) -> Space:
        return self.architecture.space


class TrainTrial(_OneModel):
    """One training from scratch. It drops out at a hurdle, an epoch and a validation score, that
    it has not reached by then.

    A `kept` one that does not drop out stores its weights and outputs. A `final` one does too,
    and is alone in being scored on the test set.
    """

    epochs: int
    patience: int
    hurdles: tuple[tuple[int, float], ...] = ()
    kept: bool = False
    final: bool = False


class PredictTrial(_OneModel):
    """Stores the outputs on `data` of the training whose key is `weights`."""

    weights: str
    mean_graph_size: float  # In the data that it learnt from.
    epochs: ClassVar[int] = 1


Trial = SearchTrial | TrainTrial | PredictTrial


def lane_name(method: str, turn: int) -> str:
    return f"{turn} {method}"


class Step(NamedTuple):
    """The state after one epoch. A search adds `alpha`, every slot's probabilities in a row."""

    epoch: int
    loss: float
    validation: float
    validation_loss: float
    architecture: str | None = None
    alpha: tuple[float, ...] | None = None
    seconds: float | None = None  # Since the trial began.
    sampled: str | None = None  # The last architecture that a search trained in this epoch.
    temperature: float | None = None


class Outcome(_Frozen):
    """A finished trial. `epoch` is the one that the scores belong to.

    `marks` are a search's scores for its probes, or a training's at each hurdle that it reached.
    """

    architecture: str
    validation: float
    validation_loss: float
    epoch: int
    parameters: int
    seconds: float
    test: float | None = None
    diverged: bool = False
    dropped: bool = False
    marks: tuple[float, ...] = ()

    @property
    def merit(self) -> tuple[float, float]:
        """What every choice maximises: the validation score, with the loss to break ties."""
        return self.validation, -self.validation_loss


class TrialRecord(_Frozen):
    """A trial as part of a run. `epoch` is the last one recorded.

    In a comparison, `lane` names the method and the turn that it belongs to.
    """

    key: str
    stage: Stage
    lane: str = ""
    trial: Trial
    outcome: Outcome | None
    epoch: int


def lane_turn(lane: str) -> int:
    return int(lane.partition(" ")[0])
