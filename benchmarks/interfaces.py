"""Each feature's seconds through Python, the command line and the pages, on a user's CSV files.

The runs are short and fixed, so that what an interface adds stands out. Each does the same runs,
which are deleted in between so that no trial is recalled. The workers and the app are warm.
"""

import argparse
import os
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch
from urllib.parse import urlencode

from playwright.sync_api import Page

from benchmarks import importing
from benchmarks.harness import finish, fresh_workspace, table, warm
from benchmarks.waiting import EGAN, browser, seconds
from egan_core import Workspace

BRIEF = {"searches": 2, "epochs": 30, "train_epochs": 30, "tune": 0, "repeats": 1}
PAIRED = BRIEF | {"splits": 2, "searches": 1}
STUDY = {"setups": 2, "epochs": 8, "hidden": 16}
Timings = dict[str, float]

once = partial(seconds, times=1)


def in_python(workspace: Workspace, files: list[Path], folder: Path) -> Timings:
    def run(method: str, *arguments: str, **options: Any) -> float:
        return once(lambda: finish(workspace, getattr(workspace, method)(*arguments, **options)))

    found = {"Import": once(lambda: workspace.import_dataset("own", *files))}
    found["Search"] = run("search", "own", **BRIEF)
    searched = workspace.runs(1)[0]
    return found | {
        "Predictions": once(lambda: workspace.predict(searched).to_csv(folder / "python.csv")),
        "Export": once(lambda: workspace.export(searched, folder / "python")),
        "Predict for new files": once(lambda: workspace.predict(searched, *files, warn=str)),
        "Auto, 5 s": run("auto", "own", budget=5),
        "Compare": run("compare", "own", methods="egan,gcn", trials=2, **PAIRED),
        "Ablate": run("ablate", "own", "layer-aggregators", **PAIRED),
        "Study": run("study", "designs", "own", **STUDY),
    }


def by_command(workspace: Workspace, files: list[Path], folder: Path) -> Timings:
    def egan(*words: object, **options: Any) -> float:
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
        command = [*EGAN, *map(str, words), *flags]
        return once(lambda: subprocess.run(command, check=True, capture_output=True))

    found = {"Import": egan("import", "own", *files)}
    found["Search"] = egan("search", "own", **BRIEF)
    searched = workspace.runs(1)[0].id
    return found | {
        "Predictions": egan("predict", searched, to=folder / "own.csv"),
        "Export": egan("export", searched, to=folder / "command"),
        "Predict for new files": egan("predict", searched, *files, to=folder / "new.csv"),
        "Auto, 5 s": egan("auto", "own", budget=5),
        "Compare": egan("compare", "own", methods="egan,gcn", trials=2, **PAIRED),
        "Ablate": egan("ablate", "own", "layer-aggregators", **PAIRED),
        "Study": egan("study", "designs", "own", **STUDY),
    }


def on_pages(page: Page, files: list[Path]) -> Timings:
    def button(name: str) -> Any:
        return page.get_by_role("button", name=name, exact=True)

    def run(path: str, start: str, sign: str, **options: Any) -> float:
        page.goto(f"/{path}?{urlencode({'dataset': 'own'} | options)}")
        button(start).wait_for()
        return once(lambda: (button(start).click(), page.get_by_text(sign, exact=True).wait_for()))

    def download(*names: str) -> None:
        for name in names:
            with page.expect_download() as file:
                button(name).click()
            file.value.path()

    def upload(then: Callable[[], object]) -> float:
        (field := page.locator("input[type=file]")).wait_for(state="attached")
        return once(lambda: (field.set_input_files(files), then()))

    def keep() -> None:
        page.get_by_role("textbox", name="Name").fill("own")
        button("Import").click()
        page.wait_for_url("**dataset=own*")

    page.goto("/datasets")
    found = {"Import": upload(keep)}
    found["Search"] = run("search", "Start search", "Done", **BRIEF)
    others = "Model (zip)", "Report (HTML)", "DAG (SVG)", "Run bundle (zip)"
    auto = {"goal": "Find the best model", "seconds": 5}
    pair = {"searchers": "EGAN", "baselines": "GCN", "trials": 2}
    return found | {
        "Predictions": once(lambda: download("Predictions (CSV)")),
        "Export": once(lambda: download(*others)),
        "Predict for new files": upload(lambda: download("New predictions (CSV)")),
        "Auto, 5 s": run("search", "Start search", "Done", **auto),
        "Compare": run("compare", "Compare", "Verdict", **PAIRED | pair),
        "Ablate": run("ablations", "Run the ablation", "Verdict", **PAIRED),
        "Study": run("design", "Start the study", "Done", tasks="own", **STUDY),
    }


def measure(nodes: int) -> list[Timings]:
    with tempfile.TemporaryDirectory() as scratch, fresh_workspace() as workspace:
        importing.write(folder := Path(scratch), nodes)
        files = sorted(folder.glob("*.csv"))
        warm(workspace)
        with patch.dict(os.environ, EGAN_HOME=str(workspace.home)), browser() as page:
            page.set_default_timeout(180_000)
            found = []
            for each in (in_python, by_command):
                found.append(each(workspace, files, folder))
                for run in workspace.runs():
                    workspace.delete(run)
            return [*found, on_pages(page, files)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nodes", type=int, nargs="*", default=[3000, 30_000])
    sizes = parser.parse_args().nodes
    columns = [column for nodes in sizes for column in measure(nodes)]
    header = [f"{way}, {nodes:,}" for nodes in sizes for way in ("Python", "Command", "Page")]
    rows = ([name, *(f"{column[name]:.1f}" for column in columns)] for name in columns[0])
    table(["Seconds, by nodes", *header], rows)


if __name__ == "__main__":
    main()
