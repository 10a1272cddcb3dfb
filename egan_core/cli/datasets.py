"""The commands that list datasets and bring them in."""

from dataclasses import asdict
from typing import Annotated

import typer

from egan_core.api import Workspace
from egan_core.cli import display
from egan_core.cli.flags import AsJson
from egan_core.spec.datasets import COUNTS
from egan_core.spec.names import label

commands = typer.Typer()


@commands.command()
def datasets(
    download: Annotated[str | None, typer.Option(help="Download this dataset first.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the datasets."""
    workspace = Workspace()
    if download:
        workspace.load(download, display.announce)
    listed = [(info, workspace.library.state(info.name)) for info in workspace.datasets()]
    if as_json:
        return display.print_json([asdict(info) | {"state": state} for info, state in listed])
    rows = [
        (
            info.name,
            label(info.task),
            *(f"{getattr(info.size, n):,}" if info.size else "?" for n in COUNTS),
            state,
        )
        for info, state in listed
    ]
    display.print_table(("Dataset", "Task", *map(str.capitalize, COUNTS), "State"), rows)
