"""The commands that list datasets and bring them in."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from egan_core.api import Workspace
from egan_core.cli import display, reading
from egan_core.cli.flags import AsJson
from egan_core.spec.datasets import COUNTS
from egan_core.spec.importing import ImportOptions, ImportReport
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


@commands.command("import")
def import_dataset(
    name: Annotated[str, typer.Argument(help="What to call the dataset.")],
    files: Annotated[list[Path], typer.Argument(help="Files or a folder, in any order.")],
    label: reading.Label = None,
    id: reading.Id = None,
    source: reading.Source = None,
    target: reading.Target = None,
    split_column: reading.SplitColumn = None,
    graph: reading.Graph = None,
    drop: reading.Drop = None,
    category: reading.Category = None,
    text: reading.Text = None,
    missing: reading.Missing = None,
    separator: reading.Separator = None,
    decimal: reading.Decimal = None,
    header: reading.Header = None,
    as_json: AsJson = False,
) -> None:
    """Import a graph of your own.

    Give a table of nodes and a table of edges (CSV, TSV, XLSX or Parquet; also gzip or zip), a
    GraphML, GEXF, GML, JSON or NPZ file, or a TU folder. COL is a column's name, or its number from
    1. What you leave out is worked out. --drop, --category, --text and --missing may be repeated.
    """
    given = reading.given(locals())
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
