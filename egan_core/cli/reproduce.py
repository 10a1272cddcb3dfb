"""`egan reproduce`: the paper's experiments."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from egan_core import reproduction
from egan_core.api import Workspace
from egan_core.cli import display
from egan_core.cli.flags import Ray
from egan_core.reproduction.experiments import PARTS, USUAL_PARTS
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
    workspace = Workspace(ray=ray)

    def follow(run: Run) -> Run:
        print(run.title, file=sys.stderr)
        return display.follow_own(workspace, run)

    budget: dict[str, Any] = {"preset": preset, "splits": splits}
    budget |= {} if trials is None else {"trials": trials}
    files = reproduction.reproduce(
        workspace, to, datasets or (), parts.split(","), follow, **budget
    )
    print(*files, sep="\n")
