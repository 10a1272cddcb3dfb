"""Puts exports on disk, whole or not at all, and over no file unless that is asked for."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from egan_core.export.bundles.writing import write_bundle
from egan_core.export.model_folder import write_model
from egan_core.export.report import report
from egan_core.export.result import Result
from egan_core.export.standalone.spreadsheet import as_csv, is_formula
from egan_core.figures.dag_svg import dag_svg
from egan_core.spec.errors import UserError

_OTHER_FORMATS = (".xlsx", ".xls", ".ods", ".json", ".tsv", ".gz", ".zip")


def export(result: Result, folder: Path, force: bool) -> list[Path]:
    """Write everything that the run has to give, and return the files."""
    run = result.run
    if run.kind == "predict":
        raise UserError(
            f"Run {run.id} only predicted. Export run {run.options['source']}, or save these "
            f"predictions with: egan predict {run.id} --to FILE"
        )
    with _writing(folder) as draft:
        for turn, model in enumerate(result.models):
            name = f"predictions-{model}.csv" if turn else "predictions.csv"
            (draft / name).write_bytes(result.predictions(model).csv())
        if not result.why_no_code:
            write_model(result, draft)
        if result.architecture:
            drawing = dag_svg(result.architecture, run.task == "graph")
            (draft / "architecture.svg").write_text(drawing, encoding="utf-8")
        (draft / "report.html").write_text(report(result), encoding="utf-8")
        write_bundle(result, draft / "bundle.zip")
        return _publish(draft, folder, force)


def check_table_file(path: Path, force: bool) -> None:
    """Refuse a place for predictions before they are computed."""
    if path.suffix.lower() in _OTHER_FORMATS:
        raise UserError("Predictions are written as CSV or Parquet. Use .csv or .parquet.")
    with _explained(path):
        _check_free(path, force)


def write_table(table: pd.DataFrame, path: Path, force: bool) -> list[str]:
    """Returns what the user should know of the file."""
    is_parquet = path.suffix.lower() == ".parquet"
    data = table.to_parquet() if is_parquet else as_csv(table)
    if path.exists() and not path.is_file():  # A pipe or a device must not be replaced.
        with _explained(path):
            path.write_bytes(data)
    else:
        path = path.resolve()  # Nor must a link.
        with _writing(path.parent) as draft:
            (draft / path.name).write_bytes(data)
            _publish(draft, path.parent, force)
    return [] if is_parquet else csv_notes(table)


def csv_notes(table: pd.DataFrame) -> list[str]:
    if not any(is_formula(cells).any() for _, cells in table.select_dtypes("str").items()):
        return []
    return [
        "In the CSV file, text that a spreadsheet would run as a formula has an apostrophe in "
        "front. For the exact text, have egan predict write a .parquet file."
    ]


def zipped_model(result: Result) -> bytes:
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch, f"egan-{result.run.id}-model")).mkdir()
        write_model(result, folder)
        return Path(shutil.make_archive(str(folder), "zip", scratch, folder.name)).read_bytes()


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(
            f"Cannot write to {path}: {error.strerror or error}. Choose another place."
        ) from None


@contextmanager
def _writing(folder: Path) -> Iterator[Path]:
    """A scratch folder on the same disk, from which files move at once."""
    with _explained(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".egan-", dir=folder) as draft:
            yield Path(draft)


def _check_free(path: Path, force: bool) -> None:
    if path.is_dir():
        raise UserError(f"{path} is a folder. Choose another place.")
    if not force and path.is_file() and path.stat().st_size:
        raise UserError(f"{path} exists. Choose another place, or replace it with --force.")


def _publish(draft: Path, folder: Path, force: bool) -> list[Path]:
    files = sorted(each for each in draft.rglob("*") if each.is_file())
    moves = {file: folder / file.relative_to(draft) for file in files}
    for target in moves.values():
        _check_free(target, force)
    for target in moves.values():
        target.parent.mkdir(exist_ok=True)
    return [file.replace(target) for file, target in moves.items()]
