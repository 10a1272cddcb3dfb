"""Reads columns of text as the numbers that they spell, with a decimal point or a decimal comma."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from egan_core.data.importing import vocabulary
from egan_core.data.importing.encoding import FLAGS, bare, blanked, number_pattern, numbers
from egan_core.data.importing.joining import Joined
from egan_core.spec.errors import UserError
from egan_core.spec.importing import ImportOptions, UnclearError

_MOSTLY = 0.9
_GLANCE = 200
_LARGEST = 1e150  # Squares stay finite.


def parsed(
    nodes: Joined,
    columns: Collection[str],
    options: ImportOptions,
    notes: list[str],
    certain: bool = False,
) -> dict[str, pd.Series]:
    """Those of the columns that hold numbers, as floats. All of them, if that is `certain`."""
    found, dressed = {}, {}
    for column in columns:
        cells = blanked(nodes.frame[column], options.missing)
        if (plain := _plain(cells, options.decimal, certain)) is not None:
            found[column] = plain
        elif certain or _spells_numbers(cells):
            dressed[column] = cells
    marks = {column: _mark(cells) for column, cells in dressed.items()}
    if dressed and not options.decimal:
        # 1.234 is a plain number unless the other columns have decimal commas.
        texts = {
            c: nodes.frame[c].dropna().head(_GLANCE) for c in found if nodes.frame[c].dtype == "str"
        }
        marks |= {column: _mark(cells) for column, cells in texts.items()}
        if "," in marks.values():
            unsure = [
                c for c in texts if not marks[c] and texts[c].str.contains(".", regex=False).any()
            ]
            dressed |= {column: blanked(nodes.frame[column], options.missing) for column in unsure}
    usual = set(marks.values()) - {None}
    for column, cells in dressed.items():
        mark = options.decimal or marks[column] or (usual == {"."} and ".") or None
        if (
            not mark
            and (unclear := cells.str.contains(r"\d[.,]\d" if "," in usual else r"\d,\d")).any()
        ):
            mark = _unclear(nodes, column, cells, unclear, usual)
        found[column] = _read(nodes, column, cells, mark or ".", notes)
    for column, values in found.items():
        if (huge := np.abs(values) > _LARGEST).any():
            row = int(huge.argmax())
            raise UserError(
                f"{nodes.where(row, column)}: {column} is {nodes.frame[column][row]}, which is "
                "infinite or too large. Write a finite number, or leave the cell empty."
            )
    return {column: pd.Series(values) for column, values in found.items()}


def _unclear(
    nodes: Joined, column: str, cells: pd.Series, unclear: pd.Series, usual: set[str | None]
) -> str:
    """Every number in the column has three digits after its mark."""
    if usual == {","} and not cells.str.contains(".", regex=False).any():
        return ","
    row = int(unclear.argmax())
    raise UnclearError(
        f"{nodes.where(row, column)}: {cells[row]!r} in {column} may have a decimal mark or a "
        "thousands separator.",
        "decimal",
        [",", "."] if "," in usual else [".", ","],
    )


def _plain(cells: pd.Series, decimal: str | None, certain: bool) -> np.ndarray | None:
    """The quick way, for numbers as programs write them. Those with leading zeros are codes."""
    if cells.dtype.kind in "biuf":
        return cells.to_numpy(float)
    if decimal == "," or (not certain and _has_codes(cells)):
        return None
    try:
        return cells.astype("float64[pyarrow]").to_numpy(float, na_value=np.nan)
    except ValueError:
        return None


def _has_codes(cells: pd.Series) -> bool:
    return bool(cells.str.startswith("0").any() and cells.str.fullmatch(r"0\d+").any())


def _spells_numbers(cells: pd.Series) -> bool:
    """Whether nearly all the cells are numbers, or all are yes or no."""
    cells = bare(cells.iloc[:: 1 + len(cells) // 5000].dropna())
    cells = cells[~cells.isin(vocabulary.MISSING)]
    if len(cells) and cells.isin([*FLAGS, "0", "1"]).all():
        return bool(cells.str.len().max() > 1 or set(cells) in ({"y", "n"}, {"t", "f"}))
    spelt = cells.str.fullmatch(f"{number_pattern('.')}|{number_pattern(',')}")
    return len(cells) > 0 and spelt.mean() >= _MOSTLY and not _has_codes(cells)


def _mark(cells: pd.Series) -> str | None:
    """The decimal mark, if some number can be read with only one of the two."""
    cells = bare(cells.dropna())
    point, comma = (cells.str.fullmatch(number_pattern(mark)) for mark in ".,")
    points, commas = (point & ~comma).sum(), (comma & ~point).sum()
    return "," if commas > points else "." if points else None


def _read(nodes: Joined, column: str, cells: pd.Series, mark: str, notes: list[str]) -> np.ndarray:
    values = numbers(cells, mark)
    words = cells[np.isnan(values)].dropna().str.lower()
    values[words.index] = words.map(FLAGS).to_numpy(float)
    if len(strays := words[~words.isin([*FLAGS, *vocabulary.MISSING])]):
        row = strays.index[0]
        notes.append(
            f"Column {column!r} holds numbers, but {cells[row]!r} in {nodes.where(row, column)} is "
            f"not one. Such cells, {len(strays):,} in all, count as missing."
        )
    return values
