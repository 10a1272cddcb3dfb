"""Kills workers, the service and the app at random moments. `benchmarks/faults.py` runs more."""

import os
import random
import subprocess
import sys
import time
from contextlib import suppress
from itertools import count
from typing import NamedTuple

import psutil

from egan_core.spec.paths import APP_FOLDER
from tests.processes import are_gone, free_port, result, services_of, until, workers_of

SEARCH = {"epochs": 100, "searches": 3, "train_epochs": 80, "tune": 4, "finalists": 1}


class Kill(NamedTuple):
    victim: str
    became: str
    seconds: float  # Until the run showed as ended, or recorded another epoch.


def _finished(workspace, run):
    return {trial.key: trial.outcome for trial in workspace.trials(run) if trial.outcome}


def _app(workspace):
    command = [sys.executable, "-m", "streamlit", "run", "app.py", f"--server.port={free_port()}"]
    environment = os.environ | {"EGAN_HOME": str(workspace.home)}
    return psutil.Popen(command, cwd=APP_FOLDER, env=environment, stdout=subprocess.DEVNULL)


def _kill(workspace, run, victim, targets):
    def epochs():
        return [trial.epoch for trial in workspace.trials(run)]

    before, workers, start = _finished(workspace, run), workers_of(workspace), time.monotonic()
    for target in targets:
        with suppress(psutil.NoSuchProcess):
            target.kill()
    until(lambda: are_gone(targets))
    seen = epochs()
    until(lambda: not workspace.run(run).active or epochs() != seen)
    kill = Kill(victim, (now := workspace.run(run)).state, time.monotonic() - start)
    is_third_death = "died 3 times on one trial" in str(now.error)
    is_interrupted = (victim, now.state) == ("service", "interrupted")
    assert now.state in ("running", "done") or is_interrupted or is_third_death, (kill, now.error)
    assert before.items() <= _finished(workspace, run).items()
    if victim == "service":
        until(lambda: are_gone(workers))
    return kill


def havoc(workspace, victims, seed):
    """Searches go on under the kills. Gives the kills, and each search's result by its seed."""
    draw, victims, kills, results, app = random.Random(seed), list(victims), [], {}, None
    for number in count(100 * seed):
        run, finished = workspace.search("Counting", **SEARCH, seed=number), {}
        while victims and workspace.run(run).state != "done":
            app = app or (_app(workspace) if victims[-1] == "app" else None)
            until(lambda r=run: workspace.run(r).state != "queued")
            time.sleep(draw.uniform(0, 3))
            victim, workers = victims.pop(), until(lambda: workers_of(workspace))
            targets = {
                "worker": [draw.choice(workers)],
                "workers": workers,
                "service": services_of(workspace),
                "app": [app],
            }
            kills.append(_kill(workspace, run, victim, targets[victim]))
            finished |= _finished(workspace, run)
            if victim == "app":
                app.wait()
                app = None
            if workspace.run(run).state in ("interrupted", "failed"):
                workspace.resume(run)
        results[number] = result(workspace.wait(run))
        assert finished.items() <= _finished(workspace, run).items()  # With their own timings.
        if not victims:
            with workspace.store.transaction() as connection:
                assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            return kills, results


def undisturbed(workspace, seeds):
    return {
        n: result(workspace.wait(workspace.search("Counting", **SEARCH, seed=n))) for n in seeds
    }
