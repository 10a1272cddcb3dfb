"""The arguments and flags that several commands have."""

from pathlib import Path
from typing import Annotated

import typer

from egan_core.spec.errors import UserError
from egan_core.spec.text import TABLE_FORMATS

DatasetName = Annotated[str, typer.Argument(help="A name from: egan datasets")]
RunId = Annotated[str, typer.Argument(help="An id from: egan runs")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
Detach = Annotated[bool, typer.Option("--detach", help="Print the run and return at once.")]
RunName = Annotated[str | None, typer.Option(help="What to call the run.")]
Ray = Annotated[
    str | None, typer.Option(help="Run the trials on this Ray cluster.", metavar="ADDRESS")
]


def _table_file(path: Path | None) -> Path | None:
    if path and path.suffix.lower() not in TABLE_FORMATS:
        raise UserError(f"Give --to a file that ends in one of {', '.join(TABLE_FORMATS)}.")
    return path


TableFile = Annotated[
    Path | None,
    typer.Option(help="Write the results to a .csv, .md or .tex file.", callback=_table_file),
]
