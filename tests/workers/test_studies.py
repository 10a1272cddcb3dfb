"""Studies of the design space, through the Python API."""

import numpy as np
import pytest

from egan_core import UserError
from egan_core.analysis import studies
from egan_core.spec.studies import DesignsOptions
from tests import samples
from tests.export.runs import finished, molecules, people
from tests.workers.test_service import until

BRIEF = {"hidden": 16, "epochs": 4}


def test_a_setups_designs_differ_in_their_dimension_alone():
    options = DesignsOptions(datasets=("a", "b"), dimension="mp,dropout", setups=6)
    for setup in options.draw():
        varied = [
            len(set(values)) for values in zip(*(d.values for d in setup.designs), strict=True)
        ]
        assert sorted(varied) == [1] * 11 + [{"mp": 4, "dropout": 3}[setup.dimension]]
    assert len({setup.designs[0] for setup in options.draw()}) == 12
    assert options.model_copy(update={"setups": 9}).draw()[:12] == options.draw()


def test_a_study_is_resumed_and_warns_of_an_idle_dimension(workspace):
    samples.write_tu(samples.raw_folder(workspace.library.raw, "Shapes"), "Shapes")
    run = workspace.study(
        "designs", ["digits", "Shapes"], dimension="batch_size", setups=40, tie=0, **BRIEF
    )
    until(lambda: workspace.trials(run))
    assert workspace.cancel(run).state == "cancelled"
    run = finished(workspace, workspace.resume(run))
    (scores,) = studies.setups(["batch_size"], workspace.trials(run)).values()
    spreads = {
        task: (scores.nunique(axis=1)[[i for i in scores.index if i[1] == task]]).max()
        for task in ("Digits", "Shapes")
    }
    assert (len(scores), spreads["Digits"], spreads["Shapes"] > 1) == (40, 1, True)
    assert any("tie on Digits." in note for note in run.notes)


def test_an_overflow_ranks_last_and_the_study_goes_on(workspace):
    samples.write_ppi(folder := samples.raw_folder(workspace.library.raw, "Huge"))
    for path in folder.glob("*_feats.npy"):
        np.save(path, 1e25 * np.load(path))
    run = finished(workspace, workspace.study("designs", "Huge", dimension="bn", setups=6, **BRIEF))
    (scores,) = studies.setups(["batch_norm"], records := workspace.trials(run)).values()
    assert (scores < 0).sum().sum() == sum(each.outcome.diverged for each in records) > 0
    assert [row.splits for row in run.results] == [6, 6]


def test_scored_tasks_join_the_library_of_their_budget_and_lend_their_designs(workspace):
    workspace.import_dataset("Studied people", *people(), label="team")
    workspace.import_dataset("Studied molecules", *molecules())
    tasks = ["Studied people", "Studied molecules"]
    alike = finished(workspace, workspace.study("similarity", tasks, **BRIEF))
    assert [row.like for row in alike.results] == tasks[::-1]
    assert list((known := workspace.known_tasks(16, 4)).index) == sorted(tasks)
    assert not set(tasks) & set(workspace.known_tasks().index)

    advised = finished(workspace, workspace.study("recommend", "Digits", repeats=2, **BRIEF))
    assert [row.kind for row in advised.results] == ["recommended", "least similar"]
    assert advised.results[0].tau >= advised.results[1].tau
    assert all(row.architecture == known.loc[row.method].idxmax() for row in advised.results)
    assert (advised.architecture, advised.test) == (
        advised.results[0].architecture,
        advised.results[0].test,
    )
    with pytest.raises(UserError, match="is a study"):
        workspace.predict(advised)
