"""Runs through the Python API, the real background service and real workers."""

import sqlite3
import time
from contextlib import closing

import pytest
from safetensors.numpy import load_file

from egan_core import UserError, Workspace
from egan_core.data.profile import profile
from egan_core.spec.machine import Device, choose
from egan_core.spec.names import STRATEGIES
from tests import samples
from tests.processes import ENDLESS, result, under_way, until
from tests.samples import TINY


def test_a_search_is_recorded_and_a_repeat_is_recalled(workspace):
    run = workspace.wait(workspace.search("digits", **TINY))
    trials = workspace.trials(run)
    assert (run.dataset, run.progress) == ("Digits", 1)
    assert run.test > 0.3
    assert [step.epoch for step in workspace.steps(trials[0])] == list(range(1, 13))
    assert sum(workspace.steps(trials[0])[-1].alpha) == pytest.approx(7)
    weights = load_file(workspace.store.artifacts.weights(trials[-1].key))
    assert sum(each.size for each in weights.values()) == run.parameters
    again = Workspace().wait(workspace.search("Digits", **TINY))
    assert (result(again), again.search_seconds) == (result(run), run.search_seconds)
    assert "reused" in again.notes[0]


@pytest.mark.parametrize("name", ["Graphs", "Proteins_in_tissues"])
def test_collections_in_the_data_folder_can_be_searched(name, workspace, tmp_path):
    samples.write_tu(samples.raw_folder(tmp_path, "Graphs"), "Graphs")
    samples.write_ppi(samples.raw_folder(tmp_path, "Proteins_in_tissues"))
    options = {"readouts": "sum,mean,max,attention"} if name == "Graphs" else {}
    run = workspace.wait(Workspace(data=tmp_path).search(name, **TINY, **options))
    assert (run.state, run.metric) == ("done", "accuracy" if name == "Graphs" else "micro_f1")


def test_cancel_frees_the_service_and_a_queued_run_never_starts(workspace):
    running, queued = (workspace.search("Counting", **ENDLESS, seed=seed) for seed in (1, 2))
    under_way(workspace, running)
    assert workspace.run(queued).state == "queued"
    assert [workspace.cancel(run).state for run in (queued, running)] == ["cancelled"] * 2
    after = workspace.wait(workspace.train("Counting", "gin", epochs=5))
    assert workspace.cancel(after).state == "done"
    assert not workspace.trials(queued)


def test_a_short_run_is_not_stuck_behind_a_long_one(workspace):
    long = workspace.search("Counting", epochs=100_000, searches=100, seed=6)
    until(lambda: sum(trial.epoch > 0 for trial in workspace.trials(long)) >= 2)
    assert workspace.wait(workspace.train("Counting", "gat", epochs=5)).state == "done"
    assert workspace.run(long).state == "running"


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_every_strategy_obeys_cancel(strategy, workspace):
    options = {"epochs": 100_000, "trials": 10_000, "searches": 1, "workers": 1}
    run = workspace.search("Counting", strategy=strategy, **options, seed=7)
    under_way(workspace, run)
    assert workspace.cancel(run).state == "cancelled"
    seed = STRATEGIES.index(strategy)
    workspace.wait(workspace.train("Counting", "gcn", epochs=1, repeats=1, seed=seed))

    def is_still():
        before = workspace.trials(run)
        time.sleep(0.3)
        return workspace.trials(run) == before

    until(is_still)


def test_a_comparison_runs_only_the_method_that_is_added(workspace):
    options = TINY | {"splits": 2, "trials": 2, "repeats": 1, "seed": 8}
    first = workspace.wait(workspace.compare("Digits", methods="egan,gcn", **options))
    before = {trial.key for trial in workspace.trials(first)}
    more = workspace.wait(workspace.compare("Digits", methods="egan,gcn,mlp", **options))
    assert {t.lane for t in workspace.trials(more) if t.key not in before} == {"0 mlp", "1 mlp"}
    assert more.results[:2] == first.results
    assert [(e.method, e.split) for e in workspace.entries(more) if e.method == "mlp"] == [
        ("mlp", 0),
        ("mlp", 1),
    ]


def test_a_race_has_an_answer_when_cancelled_and_keeps_its_trials_when_resumed(workspace):
    run = workspace.auto("Digits", budget=8, seed=9)
    until(lambda: workspace.run(run).architecture)
    stopped = workspace.cancel(run)
    assert (stopped.validation > 0.5, stopped.test) == (True, None)
    finished = {trial.key for trial in workspace.trials(run) if trial.outcome}
    resumed = workspace.wait(workspace.resume(run))
    assert finished <= {trial.key for trial in workspace.trials(run) if trial.outcome}
    assert resumed.test == getattr(resumed, resumed.headline).test > 0.9
    assert all(workspace.store.artifacts.weights(key).exists() for key in resumed.ensemble.trials)


def test_deleting_a_run_keeps_what_another_run_shares(workspace):
    options = {"epochs": 3, "seed": 12}
    one, two = (
        workspace.wait(workspace.train("Digits", "gin", repeats=n, **options)) for n in (1, 2)
    )
    shared, own = workspace.trials(two)
    workspace.delete(two)
    assert two.id not in [run.id for run in workspace.runs()]
    assert (workspace.trials(one), len(workspace.steps(shared))) == ([shared], 3)
    assert [workspace.store.artifacts.weights(t.key).exists() for t in (shared, own)] == [
        True,
        False,
    ]
    running = workspace.search("Counting", **ENDLESS, seed=13)
    under_way(workspace, running)
    with pytest.raises(UserError, match="Cancel it first"):
        workspace.delete(running)
    workspace.delete(workspace.cancel(running))
    assert workspace.wait(workspace.train("Digits", "gin", repeats=2, **options)).test == two.test


def test_a_profile_without_homophily_is_stored_and_read_back(workspace):
    run = workspace.wait(workspace.train("Counting", "gcn", epochs=1))
    profiles = {"proxy": profile(samples.dataset("graph"))}
    workspace.store.update_run(run.id, ["done"], profiles=profiles)
    assert profiles["proxy"].homophily is None
    assert workspace.run(run).profiles == profiles


def test_a_missing_device_is_explained(workspace):
    run = workspace.wait(workspace.train("Counting", "gcn", device="cuda:99"))
    assert (run.state, "no device cuda:99" in run.error) == ("failed", True)


@pytest.mark.parametrize(
    ("wanted", "gpus", "chosen"),
    [
        ("auto", 0, ["cpu"]),
        ("auto", 2, ["cuda:0", "cuda:1"]),
        ("cuda:1", 2, ["cuda:1"]),
        ("cpu", 2, ["cpu"]),
    ],
)
def test_auto_takes_every_gpu(wanted, gpus, chosen):
    present = [Device(f"cuda:{i}", "GPU", 1e9) for i in range(gpus)]
    assert [
        device.name for device in choose(wanted, [*present, Device("cpu", "CPU", 1e9)])
    ] == chosen


def test_a_job_that_cannot_fit_is_refused_before_it_starts(own_workspace):
    with pytest.raises(UserError, match="Lower the width"):
        own_workspace.search("Reddit", hidden=4096, layers=16, memory=8, device="cpu")
    assert not own_workspace.runs()


def test_a_long_trial_is_read_in_a_bounded_number_of_points(workspace):
    (trial,) = workspace.trials(
        workspace.wait(workspace.train("Digits", "gcn", epochs=700, patience=0, repeats=1))
    )
    epochs = [step.epoch for step in workspace.steps(trial, 100)]
    assert (epochs[0], epochs[-1], 50 <= len(epochs) <= 101) == (1, 700, True)


def test_a_workspace_from_a_newer_version_is_refused_untouched(own_workspace):
    with closing(sqlite3.connect(path := own_workspace.home / "egan.db")) as connection:
        connection.execute("PRAGMA user_version = 999")
    before = path.read_bytes()
    with pytest.raises(UserError, match="newer EGAN"):
        Workspace(own_workspace.home)
    assert path.read_bytes() == before
