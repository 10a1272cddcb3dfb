"""The commands that take a run's results out, and bring a run in."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from egan_core.api import Workspace
from egan_core.cli import display, reading
from egan_core.cli.flags import AsJson, RunId

commands = typer.Typer()

Force = Annotated[bool, typer.Option("--force", help="Replace files that exist.")]


@commands.command()
def export(
    run: RunId,
    to: Annotated[Path, typer.Option(help="The folder to write.", metavar="FOLDER")],
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Export a run's predictions, model, report, DAG and bundle.

    The model is plain torch and PyG code with its weights, and works without EGAN.
    """
    workspace = Workspace()
    files = [str(path) for path in workspace.export(run, to, force)]
    notes = [*filter(None, [workspace.result(run).why_no_code])]
    if as_json:
        return display.print_json({"run": run, "folder": str(to), "files": files, "notes": notes})
    print(*files, *(f"Note: {note}" for note in notes), sep="\n")


@commands.command()
def predict(
    run: RunId,
    to: Annotated[Path, typer.Option(help="The .csv or .parquet file to write.", metavar="FILE")],
    files: Annotated[list[Path] | None, typer.Argument(help="A new graph's files.")] = None,
    model: Annotated[
        str | None,
        typer.Option(help="Of an auto run: single or ensemble. By default the headline."),
    ] = None,
    id: reading.Id = None,
    source: reading.Source = None,
    target: reading.Target = None,
    graph: reading.Graph = None,
    separator: reading.Separator = None,
    decimal: reading.Decimal = None,
    header: reading.Header = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Predict with a run's model, for its own graph or for new files.

    New files need the columns that the model was trained on, except for the class.
    """
    given = reading.given(locals())
    from egan_core.export.files import check_table_file, write_table  # pandas is slow to import.

    check_table_file(to, force)
    workspace, warnings = Workspace(), list[str]()
    table = workspace.predict(run, *files or [], model=model, warn=warnings.append, **given)
    warnings += write_table(table, to, force)
    used = model or next(iter(workspace.result(run).models))
    summary: dict[str, Any] = {"run": run, "model": used, "file": str(to), "rows": len(table)}
    if as_json:
        return display.print_json(summary | {"warnings": warnings})
    for warning in warnings:
        print(f"Check: {warning}", file=sys.stderr)
    print(f"Wrote {len(table):,} predictions of the {used} model to {to}")


@commands.command("open")
def open_bundle(
    bundle: Annotated[Path, typer.Argument(help="The bundle.zip of an export.")],
    as_json: AsJson = False,
) -> None:
    """Add a run from another workspace to this one, with its model and its data."""
    from egan_core.export.provenance import command

    run = Workspace().open_bundle(bundle)
    if as_json:
        return display.print_json(run.summary() | {"command": command(run)})
    display.print_run(run)
    print(f"\nTo repeat it:\n{command(run)}")
