"""What goes wrong on a server: killed processes, full disks and damaged files."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from egan_core import UserError, Workspace
from egan_core.workers import service
from tests.processes import (
    ENDLESS,
    app_command,
    are_gone,
    free_port,
    listening,
    services_of,
    under_way,
    until,
    workers_of,
)
from tests.workers import chaos


def test_kills_at_random_moments_lose_nothing_and_change_no_result(workspace, own_workspace):
    pytest.importorskip("streamlit")
    victims = ["worker", "service", "app", "workers", "service"]
    kills, results = chaos.havoc(own_workspace, victims, seed=1)
    assert sorted(kill.victim for kill in kills) == sorted(victims)
    assert results == chaos.undisturbed(workspace, results)


def test_a_trial_that_kills_its_workers_fails_its_run_only(workspace):
    run = workspace.search("Counting", epochs=100_000, searches=1, seed=4)
    while workspace.run(run).active:
        seen = workspace.trials(run)
        until(lambda seen=seen: workspace.trials(run) != seen or not workspace.run(run).active)
        for worker in workers_of(workspace) * any(each.epoch for each in workspace.trials(run)):
            worker.kill()
    assert "lack of memory" in workspace.run(run).error
    assert workspace.wait(workspace.train("Counting", "gcn", epochs=5)).state == "done"


@pytest.mark.skipif(sys.platform != "linux", reason="limits a process's memory")
def test_running_out_of_memory_or_overflowing_says_what_to_do(workspace):
    workspace.wait(workspace.train("Counting", "gcn", epochs=2, seed=21))
    for worker in workers_of(workspace):
        worker.rlimit(psutil.RLIMIT_AS, (worker.memory_info().vms + 10**8, psutil.RLIM_INFINITY))
    hungry = workspace.train("Counting", "gin,gin,gin,gin", hidden=4096, epochs=1, repeats=1)
    assert "ran out of memory" in workspace.wait(hungry).error
    for worker in workers_of(workspace):
        worker.kill()
    deep = ",".join(["sage_sum"] * 16)
    wild = workspace.train("Digits", deep, learning_rate=1, hidden=256, repeats=1, epochs=20)
    wild = workspace.wait(wild)
    assert "overflow" in str(wild.error or wild.notes)
    assert workspace.wait(workspace.train("Counting", "gcn", epochs=2, seed=22)).state == "done"


def test_a_damaged_file_is_named_and_its_cure_works(workspace):
    run = workspace.wait(workspace.train("Digits", "gat", epochs=2, repeats=1, seed=23))
    (trial,) = workspace.trials(run)
    for path in workspace.store.artifacts.files(trial.key):
        path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(UserError, match=r"outputs.safetensors is damaged"):
        workspace.predict(run)
    with pytest.raises(UserError, match="is damaged"):
        workspace.result(run).weights(trial.key)
    workspace.delete(run)
    again = workspace.wait(workspace.train("Digits", "gat", epochs=2, repeats=1, seed=23))
    assert len(workspace.predict(again)) == 1797

    name = "play-count-n333"
    folder = workspace.library.converted / workspace.library.prepare(name)
    (folder / "labels.npy").write_bytes(b"")
    assert f"{folder} is damaged" in workspace.wait(workspace.train(name, "gcn")).error
    shutil.rmtree(folder)
    assert workspace.wait(workspace.train(name, "gcn", epochs=2)).state == "done"


def on_a_small_disk(folder):
    """Runs in a mount namespace of its own."""
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=24m", "none", folder], check=True)
    workspace, filler = Workspace(f"{folder}/home"), Path(folder, "filler")

    def fill(spare=0):
        with filler.open("ab", buffering=0) as file:
            file.write(bytes(shutil.disk_usage(folder).free - spare))

    earlier = workspace.wait(workspace.train("Counting", "gcn", epochs=2))
    fill(spare=2 << 20)
    wide = workspace.train("Counting", "gin", hidden=1024, epochs=1, repeats=1)
    assert "Free some space" in workspace.wait(wide).error
    assert workspace.wait(workspace.train("Counting", "gat", epochs=2)).state == "done"

    long = workspace.search("Counting", **ENDLESS)
    under_way(workspace, long)
    with filler.open("ab", buffering=0) as file:
        while workspace.store.run(long.id).active and (workspace.home / "reserve").exists():
            try:
                file.write(bytes(4096))
            except OSError:
                break
    assert "Free some space" in workspace.wait(long).error
    workspace.delete(long)
    filler.unlink()
    assert workspace.wait(workspace.resume(wide)).state == "done"
    assert workspace.run(earlier) == earlier
    with workspace.store.transaction() as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]

    workspace.close()
    until(lambda: are_gone(services_of(workspace)) and not service.is_running(workspace.store))
    until(lambda: subprocess.run(["mount", "-o", "remount,ro", folder]).returncode == 0)
    for attempt in (lambda: workspace.train("Counting", "gin"), lambda: Workspace(workspace.home)):
        with pytest.raises(UserError, match="Free some space"):
            attempt()


def test_a_full_or_unwritable_disk_fails_the_run_and_leaves_the_store_whole(tmp_path, isolated):
    isolated(on_a_small_disk, tmp_path)


def test_a_service_that_breaks_fails_its_runs(own_workspace, monkeypatch):
    monkeypatch.setenv("EGAN_IDLE_SECONDS", "never")
    assert "never" in own_workspace.wait(own_workspace.train("Counting", "gcn")).error


def test_an_idle_service_exits_with_its_workers(own_workspace, monkeypatch):
    monkeypatch.setenv("EGAN_IDLE_SECONDS", "1")
    own_workspace.warm_up()
    processes = until(lambda: workers_of(own_workspace)) + services_of(own_workspace)
    until(lambda: are_gone(processes))


def test_ctrl_c_on_the_app_leaves_no_process(own_workspace):
    pytest.importorskip("streamlit")
    port, environment = free_port(), os.environ | {"EGAN_HOME": str(own_workspace.home)}
    with listening(app_command(port), port, env=environment, start_new_session=True) as app:
        processes = psutil.Process(app.pid).children(recursive=True)
        assert len(processes) >= 3
        os.killpg(app.pid, signal.SIGINT)
        app.wait(60)
        until(lambda: are_gone(processes))
