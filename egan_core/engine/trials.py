"""Runs one trial: a search, or a training from scratch."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import torch
from safetensors.torch import save_file
from torch import Tensor

from egan_core.data.dataset import TEST, Array, Dataset
from egan_core.data.splits import split_roles
from egan_core.engine.metrics import score
from egan_core.engine.problem import Problem
from egan_core.engine.strategies import STRATEGIES
from egan_core.engine.training import Learner, train
from egan_core.spec.errors import UserError
from egan_core.spec.trials import DataSpec, Outcome, SearchTrial, Step, TrainTrial, Trial

Report = Callable[[Step], None]


@dataclass(frozen=True, eq=False)
class Bench:
    """A problem on its device, with the labels that only a final evaluation may read."""

    problem: Problem
    _labels: Array

    @classmethod
    def build(cls, dataset: Dataset, spec: DataSpec, layers: int, device: str) -> Self:
        roles = split_roles(dataset, spec.split)
        return cls(
            Problem.build(dataset, roles, spec, layers, torch.device(device)), dataset.labels
        )

    def run(self, trial: Trial, report: Report, weights: Path | None = None) -> Outcome:
        """Call `report` after each epoch. A final training saves its best state to `weights`."""
        start = time.perf_counter()
        learner = Learner(self.problem, trial.space, trial.hyperparameters, trial.seed)
        test, diverged = None, False
        if isinstance(trial, SearchTrial):
            best = _search(learner, trial, report)
            architecture = str(best.architecture)
        else:
            best, diverged = _train(learner, trial, report)
            architecture = str(trial.architecture)
            if trial.final:
                test = self._test(learner, trial, best, weights)
        return Outcome(
            architecture=architecture,
            validation=best.validation,
            validation_loss=best.validation_loss,
            epoch=best.epoch,
            parameters=sum(weight.numel() for weight in learner.network.parameters()),
            seconds=time.perf_counter() - start,
            test=test,
            diverged=diverged,
        )

    def _test(self, learner: Learner, trial: TrainTrial, best: Step, weights: Path | None) -> float:
        if best.epoch == 0:
            raise _diverged(1)
        logits, items = (part.cpu() for part in learner.predict(trial.architecture, TEST))
        if weights is not None:
            save_file(learner.network.state_dict(), weights)
        return score(self.problem.metric, logits.numpy(), self._labels[items.numpy()])


def _is_finite(step: Step) -> bool:
    return math.isfinite(step.loss + step.validation_loss)


def _diverged(epoch: int) -> UserError:
    return UserError(
        f"The loss overflowed in epoch {epoch}. Lower the learning rate, or use fewer layers "
        "that sum their neighbours (sage_sum and gin)."
    )


def _search(learner: Learner, trial: SearchTrial, report: Report) -> Step:
    for step in STRATEGIES[trial.options.strategy](learner, trial.options):
        if not _is_finite(step):
            raise _diverged(step.epoch)
        report(step)
    return step


def _train(learner: Learner, trial: TrainTrial, report: Report) -> tuple[Step, bool]:
    """The best epoch on validation, and whether the loss overflowed.

    A final training leaves the network as it was after that epoch.
    """
    best = Step(epoch=0, loss=math.inf, validation=0, validation_loss=math.inf)
    weights: list[Tensor] = [weight.detach() for weight in learner.network.parameters()]
    kept, lowest, gained = weights, math.inf, 0
    for step in train(learner, trial.architecture, trial.epochs):
        if not _is_finite(step):
            break
        report(step)
        if (step.validation, -step.validation_loss) > (best.validation, -best.validation_loss):
            best, gained = step, step.epoch
            kept = [weight.clone() for weight in weights] if trial.final else weights
        if step.validation_loss < lowest:  # A score can stall for long while the loss still falls.
            lowest, gained = step.validation_loss, step.epoch
        if 0 < trial.patience <= step.epoch - gained:
            break
    for weight, value in zip(weights, kept, strict=True):
        weight.copy_(value)
    return best, not _is_finite(step)
