"""The queue, with no service to empty it."""

from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import pytest

from egan_core import UserError, Workspace
from egan_core.spec import machine
from egan_core.spec.options import SearchOptions
from egan_core.spec.runs import MAX_QUEUED
from egan_core.workers.pool import Pool, Worker
from egan_core.workers.scheduler import Claim, Scheduler
from egan_core.workflows.study import Study
from tests import samples
from tests.processes import ENDLESS


def test_short_and_long_runs_have_their_own_places_which_move_up(still):
    first, second = (still.search("Counting", **ENDLESS, seed=seed) for seed in (0, 1))
    short = still.train("Counting", "gcn")
    assert [first.place, second.place, short.place] == [1, 2, 1]
    assert still.cancel(first).place is None
    assert still.run(second).activity == "Waiting in the queue: place 1"


def test_the_limit_holds_when_many_submit_at_once(still):
    def submit(seed):
        try:
            return Workspace(still.home).train("Counting", "gcn", seed=seed).state
        except UserError as error:
            return str(error).partition(":")[0]

    with ThreadPoolExecutor(8) as threads:
        answers = list(threads.map(submit, range(MAX_QUEUED + 9)))
    assert (answers.count("queued"), answers.count("The queue is full")) == (MAX_QUEUED, 9)


def test_no_run_gets_more_slots_than_there_are_cores():
    assert machine.Allowance.of([machine.cpu()], workers=10_000).slots == machine.cores()


def test_a_clone_keeps_what_was_chosen_and_follows_a_new_preset(still):
    run = still.search("Counting", layers=2, tune=1, name="mine")
    assert still.clone(run, seed=5).options == run.options | {"seed": 5}
    direct = still.search("Counting", layers=2, tune=1, preset="paper")
    assert still.clone(run, preset="paper").options == direct.options
    with pytest.raises(UserError, match="Unknown option"):
        still.clone(run, info="red")
    designs = still.compare("Counting", space="design", methods="random")
    assert still.clone(designs, preset="paper").options["trials"] == 200


def test_a_clone_has_the_runs_own_data_after_its_name_is_reused(still):
    networkx = pytest.importorskip("networkx")

    def bring(seed):
        _, edges, labels = samples.communities(seed=seed)
        graph = networkx.Graph(zip(*map(list, edges), strict=True))
        networkx.set_node_attributes(graph, dict(enumerate(labels.tolist())), "label")
        return still.import_dataset("own", graph).info.fingerprint

    old, run, new = bring(0), still.train("own", "gcn"), bring(1)
    assert still.clone(run, seed=1).fingerprint == old != new


def test_a_short_run_gets_its_slot_while_another_long_run_waits_for_one(still):
    class Sitting(Pool):
        def hire(self):
            return Worker(Mock(), state="ready")

    scheduler, dataset = Scheduler(still.store, Sitting()), samples.dataset("node")
    allowance, options = machine.Allowance((machine.cpu(),), 2, 1e10, 2), SearchOptions()
    study = Study(None, dataset, "", options, allowance)
    scheduler.pool.grow(4)
    for number, run in enumerate(["long", "long", "later", "short", "short"]):
        job = study.search(options, number)
        scheduler.add(Claim(run, job, allowance, still.home, is_short=run == "short"))
        scheduler.dispatch()
    assert [len(scheduler.running(run)) for run in ("long", "later", "short")] == [2, 0, 1]
