"""Reruns the EGAN paper's experiments as ordinary runs, and writes their tables and figures."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from egan_core.api import Workspace
from egan_core.reproduction.experiments import USUAL_PARTS, plan, started
from egan_core.spec.errors import UserError, writing
from egan_core.spec.runs import Run


def reproduce(
    workspace: Workspace,
    to: str | Path,
    datasets: Sequence[str] = (),
    parts: Sequence[str] = USUAL_PARTS,
    wait: Callable[[Run], Run] | None = None,
    **budget: Any,
) -> list[Path]:
    """Run what is not yet done, and write the tables and figures into a folder.

    `budget` holds any options of a comparison. `wait` stands in for `workspace.wait`. If a run does
    not end as done, the others' tables are written before the `UserError`.
    """
    from egan_core.reproduction.report import write  # pandas is slow to import.

    experiments, folder = plan(workspace, datasets, parts, **budget), Path(to).expanduser()
    if (folder / "report.html").exists() and not (folder / "tables.md").exists():
        raise UserError(f"{folder} holds another report. Choose an empty folder.")
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
    runs = list(map(wait or workspace.wait, started(workspace, experiments)))
    files = write(workspace, [(e.part, r) for e, r in zip(experiments, runs, strict=True)], folder)
    if run := next((run for run in runs if run.state != "done"), None):
        raise UserError(
            f"{run.title} is {run.state}. {run.error or 'Ask again to carry on.'} "
            f"The other runs' tables are in {folder}."
        )
    return files
