"""One contract for every strategy. `tests/workers` checks that each obeys Cancel."""

import itertools
import time
from functools import partial

import numpy as np
import pytest

from egan_core.data.dataset import Dataset, undirected
from egan_core.spec.models import parse_model
from egan_core.spec.names import AGGREGATORS, LAYER_AGGREGATORS, ONE_SHOT, STRATEGIES
from egan_core.spec.options import SearchOptions
from tests import samples
from tests.workflows.in_process import InProcess

pytestmark = pytest.mark.parametrize("strategy", STRATEGIES)
brief = partial(SearchOptions, searches=1, repeats=0, epochs=6, trials=6, train_epochs=3, hidden=8)


def test_a_seed_fixes_every_step(strategy):
    def history(seed):
        run = InProcess(samples.dataset("node"), brief(strategy=strategy, layers=2, seed=seed))
        return [(outcome.architecture, steps) for _, _, outcome, steps in run.log]

    assert history(0) == history(0) != history(1)


@pytest.mark.parametrize(
    ("task", "space"),
    [
        ("node", {"aggregators": "gat,gin", "layer_aggregators": "max,lstm"}),
        ("graph", {"space": "wide", "aggregators": AGGREGATORS[-3:], "readouts": "mean,max"}),
        (
            "multilabel",
            {"space": "wide", "aggregators": "gcn", "layer_aggregators": LAYER_AGGREGATORS},
        ),
        ("node", {"space": "graphnas"}),
        ("graph", {"space": "condensed"}),
    ],
)
def test_the_answer_lies_in_the_space(strategy, task, space):
    barred = {"graphnas": ("egan", "snas", "darts"), "condensed": ONE_SHOT}
    if strategy in barred.get(space.get("space"), ()):
        space = {"aggregators": "gcn", "layer_aggregators": "none"}  # A space of one.
    options = brief(strategy=strategy, layers=2, **space)
    found = parse_model(InProcess(samples.dataset(task), options).fields["architecture"])
    slots = options.search_space.slots
    assert all(found.choices.get(slot.name, slot.choices[0]) in slot.choices for slot in slots)


def test_a_planted_optimum_is_found(strategy):
    """A node's class is whether it has many marked neighbours, which only a sum can tell."""
    random = np.random.default_rng(0)
    edges = random.choice(400, (2, 1600), p=(appeal := random.random(400) ** 2) / appeal.sum())
    marked = random.random(400) < 0.7
    count = undirected(edges, 400) @ marked.astype(int) + marked
    dataset = Dataset.build(np.eye(2)[marked.astype(int)], edges, count > np.median(count))
    options = brief(
        strategy=strategy,
        layers=1,
        aggregators="sage_mean,gat,sage_max,sage_sum,dense",
        layer_aggregators="none",
        epochs=120,
        train_epochs=60,
        hidden=16,
        dropout=0,
    )
    assert InProcess(dataset, options).fields["architecture"] == "sage_sum//none"


def test_a_budget_of_trials_or_epochs_is_obeyed(strategy):
    run = InProcess(samples.dataset("node"), brief(strategy=strategy, layers=2, trials=14))
    if strategy in ONE_SHOT:
        assert [len(steps) for *_, steps in run.log] == [6]
    else:
        assert len({trial.architecture for _, trial, *_ in run.log}) == len(run.log) == 14


def test_a_budget_of_seconds_is_obeyed(strategy, monkeypatch):
    """On a clock that gains a tenth of a second whenever it is read."""
    ticks = itertools.count()
    monkeypatch.setattr(time, "perf_counter", lambda: next(ticks) / 10)
    options = brief(strategy=strategy, layers=2, epochs=100_000, budget=12, repeats=1)
    run = InProcess(samples.dataset("node"), options)
    assert 12 <= sum(o.seconds for _, o in run.stage("search", "try", "retrain", "tune")) < 13
    assert run.stage("tune")
