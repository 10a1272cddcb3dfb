"""The commands that list datasets and bring them in."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from egan_core.api import Workspace
from egan_core.cli import display
from egan_core.cli.flags import AsJson
from egan_core.spec.datasets import COUNTS
from egan_core.spec.importing import ImportOptions, ImportReport, flag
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


def import_flag(name: str, metavar: str = "COL") -> Any:
    about = ImportOptions.model_fields[name].description
    return typer.Option(flag(name), help=about, metavar=metavar)


@commands.command("import")
def import_dataset(
    name: Annotated[str, typer.Argument(help="What to call the dataset.")],
    files: Annotated[list[Path], typer.Argument(help="Files or a folder, in any order.")],
    label: Annotated[str | None, import_flag("label")] = None,
    id: Annotated[str | None, import_flag("id")] = None,
    source: Annotated[str | None, import_flag("source")] = None,
    target: Annotated[str | None, import_flag("target")] = None,
    split_column: Annotated[str | None, import_flag("split_column")] = None,
    graph: Annotated[str | None, import_flag("graph")] = None,
    drop: Annotated[list[str] | None, import_flag("drop")] = None,
    category: Annotated[list[str] | None, import_flag("category")] = None,
    text: Annotated[list[str] | None, import_flag("text")] = None,
    missing: Annotated[list[str] | None, import_flag("missing", "TEXT")] = None,
    separator: Annotated[str | None, import_flag("separator", ",|;|tab|space")] = None,
    decimal: Annotated[str | None, import_flag("decimal", ".|,")] = None,
    header: Annotated[
        bool | None,
        typer.Option("--header/--no-header", help=ImportOptions.model_fields["header"].description),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Import a graph of your own.

    Give a table of nodes and a table of edges (CSV, TSV, XLSX or Parquet; also gzip or zip), a
    GraphML, GEXF, GML, JSON or NPZ file, or a TU folder. COL is a column's name, or its number from
    1. What you leave out is worked out. --drop, --category, --text and --missing may be repeated.
    """
    given = {k: v for k, v in locals().items() if k in ImportOptions.model_fields and v is not None}
    report = Workspace().import_dataset(name, *files, **given)
    if as_json:
        return display.print_json(report.summary())
    display.print_table(("Imported", report.info.name), _facts(report))


def _facts(report: ImportReport) -> list[tuple[str, str]]:
    summary, fields = report.summary(), ImportOptions.model_fields
    counts = [*COUNTS[report.info.task != "graph" :], "labelled"]
    uses = Counter(use for use in report.columns.values() if not use.startswith("left out"))
    return [
        ("Task", f"{label(report.info.task)}, by {label(report.info.metric)}"),
        *((count.capitalize(), f"{summary[count]:,}") for count in counts),
        *((f"{fields[role].title} column", repr(column)) for role, column in report.roles.items()),
        *(("Feature columns", f"{count:,} as {use}") for use, count in uses.items()),
        *(("Check", warning) for warning in report.warnings),
    ]
