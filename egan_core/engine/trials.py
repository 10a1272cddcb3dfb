"""Runs one trial: a search, a training from scratch, or a prediction."""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import torch
from safetensors.torch import load_file, save_file

from egan_core.data.dataset import TEST, UNUSED, Array, Dataset
from egan_core.data.metrics import score
from egan_core.data.splits import split_roles
from egan_core.engine.outputs import outputs
from egan_core.engine.problem import Problem
from egan_core.engine.strategies import one_shot
from egan_core.engine.training import Learner, train
from egan_core.spec.errors import UserError, reading, writing
from egan_core.spec.paths import Artifacts
from egan_core.spec.trials import (
    DataSpec,
    Outcome,
    PredictTrial,
    SearchTrial,
    Step,
    TrainTrial,
    Trial,
)

Report = Callable[[Step], None]
_UNTRAINED = Step(epoch=0, loss=math.inf, validation=0, validation_loss=math.inf)


@dataclass(frozen=True, eq=False)
class Bench:
    """A problem on its device, with the labels that only a final evaluation may read."""

    problem: Problem
    _tested: Array
    _labels: Array

    @classmethod
    def build(cls, dataset: Dataset, spec: DataSpec, layers: int, device: str) -> Self:
        if spec.split is None:
            roles = np.full(len(dataset.labels), UNUSED, np.int8)
        else:
            roles = split_roles(dataset, spec.split)
        problem = Problem.build(dataset, roles, spec, layers, torch.device(device))
        return cls(problem, roles == TEST, dataset.labels)

    def run(self, trial: Trial, report: Report, artifacts: Artifacts) -> Outcome:
        """Call `report` after each epoch."""
        start, problem = time.perf_counter(), self.problem

        def reported(steps: Iterable[Step]) -> Iterator[Step]:
            for step in steps:
                if math.isfinite(step.loss + step.validation_loss):
                    report(step := step._replace(seconds=time.perf_counter() - start))
                yield step

        if isinstance(trial, PredictTrial):
            shape = replace(problem.shape, mean_graph_size=trial.mean_graph_size)
            problem = replace(problem, shape=shape)
        learner = Learner(problem, trial.space, trial.hyperparameters, trial.seed)
        if isinstance(trial, SearchTrial):
            steps = one_shot(learner, trial.options, trial.seconds)
            best, facts = _search(learner, trial, reported(steps))
        elif isinstance(trial, TrainTrial):
            steps = train(learner, trial.architecture, trial.epochs)
            best, facts = _train(learner, trial, reported(steps))
            if trial.final or (trial.kept and best.epoch and not facts["dropped"]):
                facts["test"] = self._keep(learner, trial, best, artifacts)
        else:
            with reading(path := artifacts.weights(trial.weights)):
                learner.network.load_state_dict(load_file(path))
            outputs(learner, trial.architecture).save(artifacts.outputs(trial.key))
            best, facts = _UNTRAINED, {"architecture": str(trial.architecture)}
        return Outcome(
            validation=best.validation,
            validation_loss=best.validation_loss,
            epoch=best.epoch,
            parameters=sum(weight.numel() for weight in learner.network.parameters()),
            seconds=time.perf_counter() - start,
            **facts,
        )

    def _keep(
        self, learner: Learner, trial: TrainTrial, best: Step, artifacts: Artifacts
    ) -> float | None:
        """Store the weights and outputs, and return the test score of a final one."""
        if best.epoch == 0:
            raise _diverged(1)
        with writing(path := artifacts.weights(trial.key)):
            save_file(learner.network.state_dict(), path)
        (found := outputs(learner, trial.architecture)).save(artifacts.outputs(trial.key))
        if not trial.final:
            return None
        return score(self.problem.metric, found.logits[self._tested], self._labels[self._tested])


def _diverged(epoch: int) -> UserError:
    return UserError(
        f"The loss overflowed in epoch {epoch}. Lower the learning rate, or use fewer layers "
        "that sum their neighbours (sage_sum and gin)."
    )


def _search(
    learner: Learner, trial: SearchTrial, steps: Iterable[Step]
) -> tuple[Step, dict[str, Any]]:
    for step in steps:
        if step.seconds is None:
            raise _diverged(step.epoch)
    nothing = learner.problem.labels.new_zeros((), dtype=torch.float32)
    marks = [learner.report(0, nothing, probe).validation for probe in trial.probes]
    return step, {"architecture": step.architecture, "marks": marks}


def _train(
    learner: Learner, trial: TrainTrial, steps: Iterable[Step]
) -> tuple[Step, dict[str, Any]]:
    """The best epoch on validation. A training that is kept leaves the network as it was then."""
    best, hurdles, marks, dropped = _UNTRAINED, dict(trial.hurdles), [], False
    state = kept = list(learner.network.state_dict().values())
    lowest, gained = math.inf, 0
    for step in steps:
        if step.seconds is None:  # Its loss overflowed.
            break
        if (step.validation, -step.validation_loss) > (best.validation, -best.validation_loss):
            best, gained = step, step.epoch
            kept = [each.clone() for each in state] if trial.kept or trial.final else state
        if step.validation_loss < lowest:  # A score can stall for long while the loss still falls.
            lowest, gained = step.validation_loss, step.epoch
        if step.epoch in hurdles:
            marks.append(best.validation)
            dropped = best.validation < hurdles[step.epoch]
        if dropped or 0 < trial.patience <= step.epoch - gained or 0 < trial.seconds < step.seconds:
            break
    for each, value in zip(state, kept, strict=True):
        each.copy_(value)
    facts = {"diverged": step.seconds is None, "dropped": dropped, "marks": marks}
    return best, facts | {"architecture": str(trial.architecture)}
