import json
import re
import signal
import subprocess
import sys

import pytest

from egan_core.workers import service
from tests.processes import until
from tests.samples import TINY

EGAN = [sys.executable, "-m", "egan_core"]
FLAGS = [
    text for name, value in TINY.items() for text in (f"--{name.replace('_', '-')}", str(value))
]

pytestmark = pytest.mark.usefixtures("workspace")


def egan(*arguments):
    return subprocess.run([*EGAN, *arguments], capture_output=True, text=True, timeout=300)


def document(*arguments):
    done = egan(*arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_search_prints_the_contracts_fields_and_show_and_runs_agree():
    run = document(
        "search", "DIGITS", *FLAGS, "--layers", "2", "--aggregators", "gcn,gin", "--split", "1"
    )
    assert (run["state"], run["dataset"], run["metric"]) == ("done", "Digits", "accuracy")
    assert re.fullmatch(r"(gcn|gin),(gcn|gin)/[01]/(concat|max|lstm)", run["architecture"])
    assert 0 < run["validation"] <= 1 >= run["test"] > 0 < run["seconds"]
    assert document("show", run["run"]) == run == document("runs")[0]
    assert run["architecture"] in egan("show", run["run"]).stdout
    assert run["run"] in egan("runs").stdout


def test_workspace_says_where_runs_are_kept_and_their_size(workspace):
    found = document("workspace")
    assert found["home"] == str(workspace.home)
    assert found["bytes"] >= (workspace.home / "egan.db").stat().st_size > 0


def test_compare_and_ablate_print_results_and_write_tables(tmp_path):
    flags = [*FLAGS, "--splits", "2", "--trials", "2"]
    run = document("compare", "Digits", "--methods", "egan,mlp,asap", *flags)
    assert [row["method"] for row in run["results"]] == ["egan", "mlp", "asap"]
    egan_row, mlp, asap = run["results"]
    assert (run["test"], asap["test"]) == (egan_row["test"], None)
    assert mlp["lead"]["mean"] == pytest.approx(egan_row["test"] - mlp["test"])
    assert run["verdict"] in egan("show", run["run"], "--to", tmp_path / "table.csv").stdout
    assert f"mlp,baseline,2,{mlp['architecture']}" in (tmp_path / "table.csv").read_text().replace(
        '"', ""
    )
    ablation = document("ablate", "Digits", "layer-aggregators", *flags)
    assert [row["architecture"].endswith("/none") for row in ablation["results"]] == [False, True]


def test_a_study_says_its_cost_and_prints_its_ranks():
    flags = ["--dimension", "bn", "--setups", "2", "--epochs", "4", "--hidden", "16"]
    done = egan("study", "designs", "Digits", "Counting", *flags, "--json")
    run = json.loads(done.stdout)
    assert done.stderr.startswith("Roughly")
    assert [row["method"] for row in run["results"]] == ["batch_norm=on", "batch_norm=off"]
    assert "Mean rank" in egan("show", run["run"]).stdout


def test_a_detached_run_can_be_cancelled_resumed_and_awaited():
    run = document(
        "train",
        "Counting",
        "--arch",
        "gin,gin/1/max",
        "--epochs",
        "99999",
        "--patience",
        "0",
        "--detach",
    )
    assert run["state"] in ("queued", "running")
    assert document("cancel", run["run"])["state"] == "cancelled"
    assert document("resume", run["run"], "--detach")["state"] in ("queued", "running")
    egan("cancel", run["run"])
    assert document("show", run["run"], "--wait")["state"] == "cancelled"


def test_a_run_is_named_cloned_with_a_change_and_found_by_words():
    first = document("train", "Digits", "--arch", "gcn", "--epochs", "3", "--name", " Día  uno ")
    clone = document("clone", first["run"], "weight-decay=0.01", "--name", "two")
    assert clone["options"] == first["options"] | {"weight_decay": 0.01}
    assert document("rename", clone["run"], "Día dos")["name"] == "Día dos"
    assert [run["name"] for run in document("runs", "DÍA", "train")] == ["Día dos", "Día uno"]


def test_ctrl_c_cancels_the_run_and_leaves_no_process(workspace):
    command = [*EGAN, "search", "Counting", "--epochs", "99999"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        next(line for line in process.stderr if line.startswith("Searching"))
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    assert workspace.runs(limit=1)[0].state == "cancelled"
    until(lambda: not service.is_running(workspace.store))


def test_datasets_lists_what_needs_no_download():
    states = {each["name"]: each["state"] for each in document("datasets")}
    assert (states["Digits"], states["Cora"]) == ("built in", "not downloaded")
    assert "2,708" in egan("datasets").stdout


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("search Coar", "Did you mean Cora"),
        ("search Digits --layers 0", "layers cannot be 0"),
        ("search Digits --strategy magic", "'egan'"),
        ("search Digits --device cuda:99", "no device"),
        ("train Digits --arch gcn,gcn/1,1/max", "one skip"),
        ("train Digits", "--arch"),
        ("compare Digits --methods egan,magic", "'magic'"),
        ("compare Digits --methods asap", "labels nodes"),
        ("compare Digits --to table.doc", ".csv"),
        ("compare PROTEINS --splits 11", "10 splits"),
        ("ablate Digits width", "'layer-aggregators'"),
        ("auto Digits --budget 0", "budget cannot be"),
        ("study designs Digits --dimension colour", "'colour'"),
        ("study recommend Digits --hidden 18", "No other task is known"),
        ("search Digits --space design", "shares weights"),
        ("train Digits --arch design/mp=3", "Unknown value of mp"),
        ("show nothing", "no run"),
        ("cancel nothing", "no run"),
        ("search Digits --ray local", "HOST:PORT"),
        ("compare Digits --detach --to a.md", "no table yet"),
        ("clone nothing seed", "OPTION=VALUE"),
    ],
)
def test_a_mistake_exits_2_with_a_message(command, message):
    done = egan(*command.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def test_listing_loads_no_heavy_library():
    script = "import sys, egan_core.cli.commands; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "typer" in loaded
    assert not {"torch", "numpy", "pandas", "streamlit", "ray"} & set(loaded)
