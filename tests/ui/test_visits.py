"""What one browser tab may do with the workspace."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from egan_core import UserError
from egan_core.spec.runs import GUEST_SECONDS, MAX_QUEUED
from egan_core.ui.visit import GuestVisit, Visit
from egan_core.workers import execution
from egan_core.workers.pool import Pool
from egan_core.workers.scheduler import Scheduler
from tests.processes import ENDLESS, until


def test_a_double_click_starts_one_run_and_another_wish_starts_another(still):
    visit = Visit()
    with ThreadPoolExecutor(2) as threads:
        first, second = threads.map(lambda _: visit.search("Counting"), range(2))
    assert first.id == second.id != visit.search("Counting", layers=2).id
    assert len(still.runs()) == 2


@pytest.mark.parametrize(
    ("dataset", "options", "message"),
    [
        ("Counting", ENDLESS, "up to 2 min"),
        ("Counting", {"budget": 3600}, "up to 2 min"),
        ("Counting", {"hidden": 1024, "epochs": 1, "searches": 1, "repeats": 0}, "1 GB"),
        ("Counting", {"device": "cuda"}, "device auto"),
        ("Cora", {}, "cannot download"),
        ("TU:NCI1", {}, "cannot download"),
    ],
)
def test_a_guest_starts_only_small_runs_on_data_that_is_there(still, dataset, options, message):
    with pytest.raises(UserError, match=message):
        GuestVisit().search(dataset, **options)
    assert not still.runs()


def test_a_guests_race_is_held_to_the_memory_cap(still):
    assert GuestVisit().auto("Counting", memory=500).options["memory"] == 1


def test_a_guest_changes_and_takes_nothing_and_leaves_room_in_the_queue(still):
    run = GuestVisit().train("Counting", "gcn")
    for action in ("cancel", "resume", "rename", "delete", "predict", "open_bundle"):
        with pytest.raises(UserError, match="cannot do this"):
            getattr(GuestVisit(), action)(run)
    for i in range(1, MAX_QUEUED // 2):
        still.store.add_run(run.model_copy(update={"id": str(i)}))
    with pytest.raises(UserError, match="queue is full"):
        GuestVisit().train("Counting", "gat")
    assert Visit().train("Counting", "gat").state == "queued"


def test_a_guests_run_that_outlasts_its_forecast_is_ended(still, monkeypatch):
    run = GuestVisit().train("Counting", "gcn")
    still.store.update_run(run.id, ["queued"], state="running")
    carried = execution.Execution(still.store, Scheduler(still.store, Pool()), run)
    assert carried.tick()
    monkeypatch.setattr(execution, "GUEST_SECONDS", 0)
    until(lambda: not carried.tick())
    assert f"may take {GUEST_SECONDS} s" in still.run(run).error
