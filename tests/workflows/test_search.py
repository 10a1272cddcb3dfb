"""The whole protocol, with its trials run in this process."""

from dataclasses import replace

import numpy as np
import pytest

from egan_core import UserError
from egan_core.data.dataset import TEST, Dataset
from egan_core.data.splits import split_roles
from egan_core.spec.options import SearchOptions, TrainOptions
from tests import samples
from tests.workflows.in_process import InProcess


def test_validation_picks_the_winner_and_only_final_trials_are_tested():
    options = SearchOptions(**samples.TINY | {"searches": 3, "finalists": 2, "tune": 5})
    run = InProcess(samples.dataset("node"), options)
    assert [len(run.stage(name)) for name in ("search", "retrain", "tune", "final")] == [
        3,
        3,
        10,
        2,
    ]
    assert {o.architecture for _, o in run.stage("search")} == {
        o.architecture for _, o in run.stage("retrain")
    }
    winner, _ = max(
        run.stage("retrain", "tune"),
        key=lambda each: (each[1].validation, -each[1].validation_loss),
    )
    finals = run.stage("final")
    assert {(t.architecture, t.hyperparameters) for t, _ in finals} == {
        (winner.architecture, winner.hyperparameters)
    }
    assert len({winner.seed, *(trial.seed for trial, _ in finals)}) == 3
    assert all(outcome.test is None for _, outcome in run.stage("search", "retrain", "tune"))
    assert run.fields["test"] == pytest.approx(np.mean([outcome.test for _, outcome in finals]))
    assert run.progress == pytest.approx(1)


@pytest.mark.parametrize(
    ("task", "extra"), [("node", {}), ("node", {"proxy": 0.5}), ("graph", {}), ("multilabel", {})]
)
def test_changing_test_labels_changes_only_the_test_score(task, extra):
    dataset = samples.dataset(task)
    roles, labels = split_roles(dataset, 0), dataset.labels.copy()
    labels[roles == TEST] = labels[roles == TEST] == 0
    options = SearchOptions(**samples.TINY, **extra, class_weights=True, batch_size=4)
    honest, changed = (
        InProcess(replace(dataset, roles=roles[None], labels=each), options)
        for each in (dataset.labels, labels)
    )
    assert [(t, steps) for _, t, _, steps in honest.log] == [
        (t, steps) for _, t, _, steps in changed.log
    ]
    differing = {name for name in honest.fields if honest.fields[name] != changed.fields[name]}
    assert {"test"} <= differing <= {"test", "test_std", "search_seconds"}


def test_without_repeats_the_run_stops_after_the_search():
    run = InProcess(samples.dataset("node"), SearchOptions(**samples.TINY | {"repeats": 0}))
    assert {stage for stage, *_ in run.log} == {"search"}
    assert run.fields["validation"] == max(outcome.validation for _, outcome in run.stage("search"))
    assert "test" not in run.fields


def test_a_proxy_serves_the_search_alone():
    run = InProcess(samples.dataset("node"), SearchOptions(**samples.TINY, proxy=0.4))
    nodes = {stage: run.datasets[int(t.data.fingerprint)].size.nodes for stage, t, *_ in run.log}
    assert nodes == {"search": 60, "retrain": 150, "tune": 150, "final": 150}
    assert [graph.nodes for graph in run.fields["profiles"].values()] == [150, 60]


def test_the_test_score_is_that_of_the_best_epoch():
    dataset = samples.dataset("graph")
    options = TrainOptions(arch="gcn,gcn", epochs=40, patience=0, repeats=1, learning_rate=0.3)
    ((_, _, long, steps),) = InProcess(dataset, options).log
    assert len(steps) == 40 > long.epoch
    ((_, _, short, _),) = InProcess(dataset, options.model_copy(update={"epochs": long.epoch})).log
    assert (short.test, short.validation) == (long.test, max(step.validation for step in steps))


def test_patience_stops_a_training_that_no_longer_gains():
    options = TrainOptions(arch="gcn", epochs=5000, patience=5, repeats=1)
    ((_, _, outcome, steps),) = InProcess(samples.dataset("node"), options).log
    lowest = min(steps, key=lambda step: step.validation_loss)
    assert len(steps) == max(outcome.epoch, lowest.epoch) + 5


def test_an_overflow_is_reported_with_advice():
    dataset = samples.dataset("node")
    huge = replace(dataset, features=dataset.features * 1e37)
    with pytest.raises(UserError, match="overflowed"):
        InProcess(huge, TrainOptions(arch=",".join(["sage_sum"] * 16), epochs=3))


def test_a_graph_that_does_not_fit_is_sampled_and_the_run_says_so():
    dataset = Dataset.build(*samples.communities(nodes=30_000))
    options = TrainOptions(arch="sage_mean", hidden=256, epochs=2, repeats=1)
    whole = InProcess(dataset, options)
    needed = whole.study.planner.estimate().peak_bytes
    sampled = InProcess(dataset, options, memory=needed - 1.5e8)
    assert not whole.notes
    assert "sample up to 10 neighbours" in sampled.notes[0]
    assert sampled.log[0][1].data.batch_size
    assert sampled.fields["test"] > 0.95


@pytest.mark.parametrize("task", ["node", "graph"])
@pytest.mark.parametrize("space", ["paper", "wide", "graphnas", "design", "condensed"])
def test_a_result_from_any_space_is_tuned_at_the_offered_widths_and_tested(space, task):
    brief = {"trials": 2, "train_epochs": 2, "layers": 2, "tune": 4, "repeats": 1}
    options = SearchOptions(strategy="random", space=space, hidden=24, tune_hidden=32, **brief)
    run = InProcess(samples.dataset(task), options)
    widths = {trial.hyperparameters.hidden for trial, _ in run.stage("tune")}
    assert widths == ({24} if space == "graphnas" else {24, 32})
    assert 0 <= run.fields["test"] <= 1
