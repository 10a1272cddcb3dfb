"""The race, on a clock that gains a hundredth of a second whenever it is read."""

import itertools
import time
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import f1_score

from egan_core import Architecture, UserError
from egan_core.data.dataset import TEST
from egan_core.data.splits import split_roles
from egan_core.spec.options import AutoOptions
from egan_core.workflows.auto import recipes
from tests import samples
from tests.workflows.in_process import InProcess


@pytest.fixture
def race(monkeypatch):
    def run(dataset, budget):
        ticks = itertools.count()
        monkeypatch.setattr(time, "perf_counter", lambda: next(ticks) / 128)
        return InProcess(dataset, AutoOptions(budget=budget, metric="micro_f1"))

    return run


@pytest.mark.parametrize("task", ["node", "graph", "multilabel"])
def test_a_race_keeps_its_budget_and_its_choices_owe_nothing_to_test_labels(task, race):
    dataset = samples.dataset(task)
    roles, labels = split_roles(dataset, 0), dataset.labels.copy()
    labels[roles == TEST] = labels[roles == TEST] == 0
    honest, changed = (
        race(replace(dataset, roles=roles[None], labels=each), 4)
        for each in (dataset.labels, labels)
    )
    assert 0.8 * 4 < sum(outcome.seconds for _, _, outcome, _ in honest.log) < 1.1 * 4
    assert honest.log == changed.log
    for name in ("single", "ensemble"):
        ours, theirs = honest.fields[name], changed.fields[name]
        assert (ours.trials, ours.validation) == (theirs.trials, theirs.validation)
        assert ours.test > theirs.test


def test_the_ensemble_is_the_mean_of_its_members_and_validation_picks_the_headline(race):
    dataset = samples.dataset("node")
    run, tested = race(dataset, 14), split_roles(dataset, 0) == TEST
    single, ensemble = run.fields["single"], run.fields["ensemble"]
    chances = np.mean([run.outputs(key).probabilities("node") for key in ensemble.trials], 0)
    expected = f1_score(dataset.labels[tested], chances[tested].argmax(1), average="micro")
    assert ensemble.test == pytest.approx(expected)
    assert run.fields["validation"] == max(single.validation, ensemble.validation)
    assert all(run.artifacts.weights(key).exists() for key in single.trials + ensemble.trials)
    assert any(outcome.dropped for _, outcome in run.stage("race"))
    assert set(single.trials) <= {trial.key for trial, _ in run.stage("confirm")}


def test_a_race_outlives_its_failed_trials():
    class Fragile(InProcess):
        def train(self, trial, steps):
            if "ppr" in str(getattr(trial, "architecture", "ppr")):
                raise UserError("Out of memory.")
            return super().train(trial, steps)

    run = Fragile(samples.dataset("node"), AutoOptions(budget=1))
    assert (run.fields["test"] > 0.7, len(set(run.notes))) == (True, 2)


@pytest.mark.parametrize("task", ["node", "graph"])
def test_every_variation_is_a_valid_design(task):
    size = samples.dataset(task).size
    variations, depths = recipes.Variations(size, task, 0), set()
    for design in recipes.hand_made(size, task):
        for _ in range(100):
            architecture, _ = design = variations.of(design)
            assert Architecture.parse(str(architecture)) == architecture
            assert task == "graph" or architecture.readout == "sum"
            depths.add(len(architecture.aggregators))
    assert {1, 16} <= depths
