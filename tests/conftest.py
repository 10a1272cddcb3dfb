import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from egan_core import Workspace

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")

os.environ.setdefault("GOMP_SPINCOUNT", "3000")  # Spinning threads crawl on a busy machine.
REAL_DATA = os.environ.get("EGAN_DATA")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """With EGAN_TEST_ALL set, a test that would skip fails instead."""
    report = yield
    if report.skipped and os.environ.get("EGAN_TEST_ALL"):
        report.outcome = "failed"
    return report


@pytest.fixture(scope="session", autouse=True)
def _private_folders(tmp_path_factory):
    """No test may reach the user's own workspace."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EGAN_HOME", str(tmp_path_factory.mktemp("home")))
        patch.delenv("EGAN_DATA", raising=False)
        yield


def cancel_all(workspace):
    for run in workspace.store.runs("queued", "running"):
        workspace.cancel(run)


@pytest.fixture(scope="session")
def shared_workspace(_private_folders):
    """One workspace, and so one warm service, for most tests."""
    workspace = Workspace()
    workspace.warm_up()
    yield workspace
    workspace.close()


@pytest.fixture
def workspace(shared_workspace):
    shared_workspace.warm_up()
    yield shared_workspace
    cancel_all(shared_workspace)


@pytest.fixture
def own_workspace(tmp_path):
    workspace = Workspace(tmp_path / "home")
    yield workspace
    cancel_all(workspace)
    workspace.close()


@pytest.fixture
def still(own_workspace, monkeypatch):
    """The default workspace, with no service to empty its queue."""
    monkeypatch.setenv("EGAN_HOME", str(own_workspace.home))
    monkeypatch.setattr(Workspace, "_revive", lambda _: None)
    return own_workspace


@pytest.fixture
def real_data():
    """The folder of real benchmark files, if it has the named dataset."""

    def find(name):
        if not REAL_DATA or not Path(REAL_DATA, name, "raw").is_dir():
            pytest.skip(f"needs {name}/raw in EGAN_DATA")
        return Path(REAL_DATA)

    return find


@pytest.fixture
def isolated():
    """Calls a function of a test module in a process with its own mounts, and only loopback."""
    enter = ["unshare", "--map-root-user", "--net", "--mount", "--pid", "--fork", "--mount-proc"]
    enter += ["--kill-child", "sh", "-c", 'ip link set lo up && "$@"', "sh"]
    if not shutil.which("unshare") or subprocess.run([*enter, "true"]).returncode:
        pytest.skip("needs Linux namespaces, and iproute2")

    def call(function, folder):
        name = function.__name__
        script = f"from {function.__module__} import {name}; {name}({str(folder)!r})"
        command = [*enter, sys.executable, "-c", script]
        subprocess.run(command, cwd=Path(__file__).parents[1], check=True, timeout=600)

    return call
