"""Watching runs, and the processes that carry them out."""

import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import psutil

ENDLESS = {"epochs": 100_000, "searches": 2}


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


def under_way(workspace, run):
    return until(lambda: any(trial.epoch for trial in workspace.trials(run)))


def result(run):
    assert run.state == "done", run.error
    return run.architecture, run.hyperparameters, run.validation, run.test


def _children(process, word):
    found = []
    for child in process.children(recursive=True):
        with suppress(psutil.Error):
            found += [child] * any(word in each for each in child.cmdline())
    return found


def services_of(workspace):
    """The service that this process, or one that it started, has started for a workspace."""
    return _children(psutil.Process(), str(workspace.home))


def workers_of(workspace):
    return [each for service in services_of(workspace) for each in _children(service, "spawn_main")]


def are_gone(processes):
    for each in processes:
        with suppress(psutil.NoSuchProcess):
            if each.status() != "zombie":
                return False
    return True


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def listening(command, port, **settings):
    """A server of our own, once it accepts connections on a port of this machine."""

    def answers():
        assert server.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(command, **settings) as server:
        try:
            until(answers)
            yield server
        finally:
            server.terminate()


def app_command(port):
    return [sys.executable, "-m", "egan_core", "app", "--no-browser", "--port", str(port)]
