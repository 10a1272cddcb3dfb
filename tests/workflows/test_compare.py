from dataclasses import replace

import numpy as np
import pytest

from egan_core import UserError
from egan_core.data.splits import split_roles
from egan_core.spec.comparisons import AblateOptions, CompareOptions
from tests import samples
from tests.workflows.in_process import InProcess

BRIEF = samples.TINY | {"splits": 2, "trials": 4, "repeats": 1, "epochs": 6, "train_epochs": 6}


@pytest.fixture(scope="module")
def compared():
    options = CompareOptions(**BRIEF, methods="egan,random,sage_jk,asap", architectures="gin,gcn")
    return InProcess(samples.dataset("node"), options)


def test_each_method_selects_afresh_on_each_split_with_the_same_tuning(compared):
    methods = ["egan", "random", "sage_jk", "gin,gcn/0/none"]
    assert set(compared.entries) == {(name, turn) for name in methods for turn in (0, 1)}
    tuned = [trial.data.split for trial, _ in compared.stage("tune")]
    assert sorted(tuned) == [0] * 8 + [1] * 8
    assert compared.progress == pytest.approx(1)


def test_the_table_is_made_from_the_entries(compared):
    egan, _, sage, asap, _ = compared.fields["results"]
    ours, theirs = ([compared.entries[n, i].test for i in (0, 1)] for n in ("egan", "sage_jk"))
    assert (egan.test, egan.test_std) == pytest.approx((np.mean(ours), np.std(ours, ddof=1)))
    assert sage.lead.mean == pytest.approx(np.mean(ours) - np.mean(theirs))
    assert (asap.splits, "pools whole graphs" in asap.error) == (0, True)
    assert "GraphSAGE-JK" in compared.fields["verdict"]


def test_nothing_is_tested_before_its_selection_has_ended(compared):
    assert all(o.test is None for _, o in compared.stage("search", "try", "retrain", "tune"))
    entry = compared.entries["random", 0]
    assert entry.incumbents[-1].architecture == entry.architecture
    assert entry.incumbents[-1].seconds == entry.search_seconds


def test_the_trust_sample_is_what_random_search_tried(compared):
    trust = compared.entries["egan", 0].trust
    tried = [o.validation for trial, o in compared.stage("try") if trial.data.split == 0]
    assert (trust.sample, len(trust.supernet)) == (tried, 4)


class FailingGat(InProcess):
    def train(self, trial, steps):
        if "gat" in str(getattr(trial, "architecture", "")):
            raise UserError("Out of memory.")
        return super().train(trial, steps)


def test_a_method_that_fails_is_marked_and_the_rest_go_on():
    run = FailingGat(samples.dataset("node"), CompareOptions(**BRIEF, methods="gat,gcn"))
    rows = [(row.splits, row.error) for row in run.fields["results"]]
    assert rows == [(0, "Out of memory."), (2, None)]
    with pytest.raises(UserError, match="Out of memory"):
        FailingGat(samples.dataset("node"), CompareOptions(**BRIEF, methods="gat"))


def test_data_with_one_split_is_repeated_over_seeds():
    dataset = samples.dataset("node")
    dataset = replace(dataset, roles=split_roles(dataset, 0)[None])
    run = InProcess(dataset, CompareOptions(**BRIEF, methods="random,mlp"))
    assert [(e.split, e.seed) for (name, _), e in sorted(run.entries.items()) if name == "mlp"] == [
        (0, 0),
        (0, 1),
    ]
    entry = run.entries["mlp", 0]
    assert np.mean(entry.jackknife) == pytest.approx(entry.test)
    assert "over 2 seeds" in run.fields["verdict"]


@pytest.mark.parametrize(
    ("ablation", "varied", "expected"),
    [
        ("depth", lambda trial: trial.space.layers, {1, 2, 3, 4, 5, 6}),
        ("layer-aggregators", lambda trial: len(trial.space.layer_aggregators), {1, 3}),
        ("gradient", lambda trial: trial.options.gradient, {"natural", "plain"}),
        ("families", lambda trial: len(trial.space.aggregators[0]), {12, 11, 8, 7}),
    ],
)
def test_an_ablation_changes_its_one_thing(ablation, varied, expected):
    options = AblateOptions(**BRIEF | {"splits": 1, "searches": 1, "tune": 0}, ablation=ablation)
    run = InProcess(samples.dataset("node"), options)
    assert {varied(trial) for trial, _ in run.stage("search")} == expected
    assert run.fields["verdict"].startswith("No verdict from one split")
