"""`egan reproduce`: the paper's experiments."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from egan_core.api import Workspace
from egan_core.cli import display
from egan_core.cli.flags import Ray
from egan_core.reproduction.experiments import PARTS, USUAL_PARTS, plan, started
from egan_core.spec.errors import UserError, writing
from egan_core.spec.runs import Run

commands = typer.Typer()


@commands.command()
def reproduce(
    to: Annotated[Path, typer.Option(help="The folder for tables and figures.", metavar="FOLDER")],
    datasets: Annotated[
        list[str] | None, typer.Argument(help="By default, the paper's that are present.")
    ] = None,
    preset: Annotated[str, typer.Option(help="quick, or paper for the paper's budget.")] = "quick",
    splits: Annotated[int, typer.Option(help="How many splits or folds.")] = 5,
    trials: Annotated[int | None, typer.Option(help="For each search by trial.")] = None,
    parts: Annotated[str, typer.Option(help=f"With commas, from: {', '.join(PARTS)}.")] = ",".join(
        USUAL_PARTS
    ),
    ray: Ray = None,
) -> None:
    """Rerun the paper's experiments, and write its tables and figures.

    The same command carries on after an interruption. It replaces the files that it wrote before.
    """
    from egan_core.reproduction.writing import write  # pandas is slow to import.

    workspace, ended = Workspace(ray=ray), list[tuple[str, Run]]()
    budget = {"preset": preset, "splits": splits} | ({} if trials is None else {"trials": trials})
    experiments = plan(workspace, datasets or [], parts.split(","), **budget)
    if (to / "report.html").exists() and not (to / "tables.md").exists():
        raise UserError(f"{to} holds another report. Choose an empty folder.")
    with writing(to):
        to.mkdir(parents=True, exist_ok=True)
    for experiment, run in zip(experiments, started(workspace, experiments), strict=True):
        print(f"{len(ended) + 1} of {len(experiments)}: {run.title}", file=sys.stderr)
        ended.append((experiment.part, display.follow_own(workspace, run)))
    print(*write(workspace, ended, to), sep="\n")
    if unfinished := [run for _, run in ended if run.state != "done"]:
        run = unfinished[0]
        raise UserError(f"{run.title} is {run.state}. {run.error or 'Give the command again.'}")
