"""The waits that a person feels, through the command line and in Chromium."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from statistics import median
from unittest.mock import patch

from playwright.sync_api import Page, sync_playwright

from benchmarks.harness import finish, fresh_workspace, table, warm
from egan_core import Workspace
from egan_core.analysis import tables
from egan_core.figures import search as figures
from tests.processes import app_command, free_port, listening

EGAN = [sys.executable, "-m", "egan_core"]
HEADINGS = {"Runs": "Runs", "Search": "Search", "Run": "Search on", "Datasets": "Datasets"}


def seconds(action: Callable[[], object], times: int = 5) -> float:
    def once() -> float:
        start = time.perf_counter()
        action()
        return time.perf_counter() - start

    return median(once() for _ in range(times))


def first_epoch(workspace: Workspace, **options: object) -> tuple[float, set[str]]:
    """The seconds until a search has recorded an epoch, and what it said meanwhile."""
    start, said = time.perf_counter(), set()
    for run in workspace.watch(workspace.search("Counting", **options)):
        said.add(run.activity)
        if any(trial.epoch for trial in workspace.trials(run)):
            break
    return time.perf_counter() - start, said


@contextmanager
def browser() -> Iterator[Page]:
    command = app_command(port := free_port())
    with listening(command, port, stdout=subprocess.DEVNULL), sync_playwright() as driver:
        chromium = driver.chromium.launch(executable_path=shutil.which("chromium"))
        yield chromium.new_page(base_url=f"http://127.0.0.1:{port}")


def switch(page: Page, name: str) -> float:
    """The seconds from a click in the navigation until the new page's script has ended."""
    script = """([name, heading]) => new Promise(done => {
        const start = performance.now();
        const links = [...document.querySelectorAll('[data-testid=stTopNavLink]')];
        links.find(link => link.innerText === name).click();
        const timer = setInterval(() => {
            const titles = [...document.querySelectorAll('h1')].map(h => h.textContent);
            const idle = document.querySelector('[data-test-script-state=notRunning]');
            if (idle && titles.length === 1 && titles[0].startsWith(heading)) {
                clearInterval(timer);
                done((performance.now() - start) / 1000);
            }
        }, 5);
    })"""
    time.sleep(1)
    return page.evaluate(script, [name, HEADINGS[name]])


def switches(page: Page, names: list[str], when: str) -> Iterator[tuple[str, float]]:
    first, *later = ([switch(page, name) for name in names] for _ in range(4))
    for i, name in enumerate(names):
        yield f"Switch to {name}, {when} (first visit {first[i]:.2f})", median(r[i] for r in later)


def refresh(workspace: Workspace, run: str) -> None:
    """What the Run page reads and draws for a search."""
    (record,) = workspace.trials(run)
    steps = workspace.steps(record, 100)
    figures.alpha_history(tables.alphas(record.trial.space, steps), record.epoch, 0)


def rows() -> Iterator[tuple[str, float]]:
    with tempfile.TemporaryDirectory() as cache, patch.dict(os.environ, NUMBA_CACHE_DIR=cache):
        for name in ("First epoch after installing", "First epoch with a cold service"):
            with fresh_workspace() as workspace:
                wait, said = first_epoch(workspace)
            yield f"{name} (says that it compiles: {'Compiling' in str(said)})", wait
    with fresh_workspace() as workspace:
        folders = {"EGAN_HOME": str(workspace.home), "EGAN_DATA": str(workspace.library.raw)}
        for epochs in (100, 10_000):
            run = finish(
                workspace, workspace.search("Digits", epochs=epochs, searches=1, repeats=0)
            )
            yield (
                f"A refresh's data at epoch {epochs:,}",
                seconds(lambda r=run: refresh(workspace, r.id), 50),
            )
        warm(workspace)
        for i in range(1000):
            workspace.store.add_run(
                workspace.runs(limit=1)[0].model_copy(update={"id": f"{i:08x}"})
            )
        finish(workspace, workspace.search("Cora"))  # What the Run page opens.
        with patch.dict(os.environ, folders):
            for word in ("--help", "runs"):
                yield (
                    f"`egan {word}`, 1,000 runs",
                    seconds(lambda w=word: subprocess.check_output([*EGAN, w])),
                )
            with browser() as page:
                page.goto("/")
                page.get_by_role("button", name="Run a demo search").wait_for()
                yield from switches(page, list(HEADINGS), "1,000 runs")
                page.goto("/search?dataset=Cora&epochs=100000")
                (start := page.get_by_role("button", name="Start search")).wait_for()
                time.sleep(2)
                point = page.locator(".st-key-search_score .trace")
                picture = page.locator(".egan-supernet output").get_by_text("Epoch")
                first = seconds(lambda: (start.click(), picture.wait_for()), 1)
                more = seconds(lambda: point.first.wait_for(state="attached"), 1)
                yield "From Start to the first epoch in the supernet picture", first
                yield "From Start to the first point of the validation chart", first + more
                yield from switches(page, ["Runs", "Run"], "while both cores search")


if __name__ == "__main__":
    table(["Wait", "Seconds"], ((name, f"{wait:.3g}") for name, wait in rows()))
