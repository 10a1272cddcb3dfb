"""A real Ray cluster of two nodes, in a network namespace that has only loopback."""

import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

import pandas as pd
import psutil
import pytest

from egan_core import Workspace
from tests import samples
from tests.processes import ENDLESS, are_gone, result, under_way, until

ADDRESS = "127.0.0.2:6379"
SETTINGS = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "",  # Or Ray would report that reporting is off.
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": "token-of-the-test",
    "RAY_gcs_rpc_server_reconnect_timeout_s": "5",  # Ray would take a minute to give up.
    "PYTHONUNBUFFERED": "1",
}
SEARCH = {"epochs": 300, "train_epochs": 40, "tune": 2, "tune_hidden": 32, "repeats": 2}


def node(stack, hidden, *flags):
    """A node that cannot see the workspace's folder."""
    ray = [str(Path(sys.executable).with_name("ray")), "start", "--block", *flags]
    ray += ["--object-store-memory=100000000", "--disable-usage-stats"]
    hide = ["unshare", "-m", "sh", "-c", 'mount -t tmpfs none "$0" && exec "$@"', hidden]
    process = psutil.Popen([*hide, *ray], stdout=subprocess.PIPE, text=True)
    stack.callback(kill, process)
    next(line for line in process.stdout if "Ray runtime started" in line)
    return process


def kill(process):
    with suppress(psutil.NoSuchProcess):
        for each in [process, *process.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                each.kill()


def actors(process):
    return [each for each in process.children(recursive=True) if "Relay" in each.name()]


def outcomes(workspace, run):
    return [
        (trial.key, trial.outcome.model_copy(update={"seconds": 0}), trial.epoch)
        for trial in workspace.trials(run)
    ]


def on_two_nodes(folder):
    os.environ |= SETTINGS
    here, there = Workspace(f"{folder}/here"), Workspace(f"{folder}/there", ray=ADDRESS)
    features, edges, labels = samples.communities()
    nodes = pd.DataFrame(features).add_prefix("x").assign(id=range(len(labels)), label=labels)
    links = pd.DataFrame({"source": edges[0], "target": edges[1]})
    with ExitStack() as stack:
        scratch = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        os.environ["HOME"] = scratch  # Without this file, Ray asks clouds which one it is in.
        Path(scratch, "ray_bootstrap_config.yaml").write_text("provider: {type: local}")
        for workspace in (here, there):
            stack.callback(workspace.close)
            workspace.import_dataset("own", nodes, links)
        expected = here.search("own", **SEARCH)
        first = ["--head", "--include-dashboard=false", f"--temp-dir={scratch}"]
        head = node(stack, folder, *first, "--num-cpus=1", "--node-ip-address=127.0.0.2")
        second = node(
            stack, folder, f"--address={ADDRESS}", "--num-cpus=1", "--node-ip-address=127.0.0.3"
        )

        # Two endless searches show that both nodes work, and cancelling them frees both.
        endless = there.search("own", **ENDLESS)
        until(lambda: sum(trial.epoch > 0 for trial in there.trials(endless)) == 2)
        busy = actors(head) + actors(second)
        assert (len(actors(second)), there.run(endless).device) == (1, "2 × Ray node")
        run = there.search("own", **SEARCH)
        there.cancel(endless)
        until(lambda: are_gone(busy))

        until(lambda: sum(t.epoch > 0 and not t.outcome for t in there.trials(run)) == 2)
        kill(second)
        run, expected = there.wait(run), here.wait(expected)
        assert result(run) == result(expected)
        assert outcomes(there, run) == outcomes(here, expected)
        new = nodes.drop(columns="label")[:100], links[(links < 100).all(axis=1)]
        for files in ((), new):
            predicted = (
                w.predict(r, *files, warn=str) for w, r in ((there, run), (here, expected))
            )
            pd.testing.assert_frame_equal(*predicted)
        until(lambda: not actors(head))  # An idle service gives the cluster back.

        assert "no device cuda" in there.wait(there.train("own", "gcn", device="cuda")).error
        stranded = there.search("own", **ENDLESS)
        under_way(there, stranded)
        kill(head)
        assert "resume" in there.wait(stranded).error
        Workspace(there.home).resume(stranded)
        until(lambda: there.run(stranded).device == "CPU")
        there.cancel(stranded)


def test_a_cluster_gives_the_local_results_even_if_a_node_is_killed(tmp_path, isolated):
    if not Path(sys.executable).with_name("ray").exists():
        pytest.skip("needs the ray extra")
    isolated(on_two_nodes, tmp_path)
