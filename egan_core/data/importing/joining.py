"""Makes one row for each id out of tables that may share ids, columns or both."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute

from egan_core.data.dataset import Array
from egan_core.data.importing.table import Table
from egan_core.spec.errors import UserError

JOINT = "\x1f"  # Between a graph's id and a node's.
_CURES = {
    "node": "Correct or remove one of them.",
    "graph": "Give each graph one class, or classify nodes: leave the graph id out with --drop.",
}


@dataclass(kw_only=True, eq=False)
class Joined(Table):
    """Its rows are those of `keys`. `codes` gives the row for each row of the `parts`, in turn."""

    keys: pd.Series
    parts: Sequence[Table]
    codes: Array

    def where(self, row: int, column: str) -> str:
        """The file and row that a cell came from."""
        ends = np.cumsum([len(part.frame) for part in self.parts])
        for part, codes in zip(self.parts, np.split(self.codes, ends[:-1]), strict=True):
            if column in part.frame and len(found := part.frame[column][codes == row].dropna()):
                return part.place(found.index[0])
        return self.name


def positions(values: pd.Series, among: pd.Series) -> Array:
    """Where each value is among distinct others, or -1."""
    found = compute.index_in(pa.chunked_array(values), pa.chunked_array(among).combine_chunks())
    return found.fill_null(-1).to_numpy()


def in_order(values: pd.Series) -> pd.Series:
    """The distinct values in an order that no file decides, and in which 9 precedes 10."""
    distinct = values.dropna().drop_duplicates()
    order = pa.table({"length": distinct.str.len(), "text": distinct})
    rows = compute.sort_indices(order, [("length", "ascending"), ("text", "ascending")])
    return distinct.take(rows.to_numpy()).reset_index(drop=True)


def join(parts: Sequence[Table], ids: pd.Series, keys: pd.Series, thing: str) -> Joined:
    """`ids` has the key of each row of the parts. Rows of one key must not disagree."""
    frame = pd.concat([part.frame for part in parts], ignore_index=True)
    codes = positions(ids, keys)
    only = _firsts(np.arange(len(codes)), codes, len(keys))
    repeats = (only >= 0).sum() < len(codes)
    columns = {}
    for column, cells in frame.items():
        cells, first = cells.astype("str") if cells.dtype == object else cells, only
        if repeats:
            rows = np.flatnonzero(cells.notna())
            first = _firsts(rows, codes, len(keys))
            if (differs := cells.array[rows] != cells.array[first[codes[rows]]]).any():
                later = rows[np.argmax(differs)]
                earlier, name = first[codes[later]], ids.iloc[later].rpartition(JOINT)[2]
                raise UserError(
                    f"{place(parts, later)}: {thing} {name!r} has {column} "
                    f"{str(cells[later])!r}, but {str(cells[earlier])!r} in "
                    f"{place(parts, earlier)}. {_CURES[thing]}"
                )
        columns[column] = cells.array.take(first, allow_fill=True)
    joined = Joined(
        name=" and ".join(dict.fromkeys(part.name for part in parts)),
        frame=pd.DataFrame(columns, range(len(keys)), copy=False),
        headed=all(part.headed for part in parts),
        keys=keys,
        parts=parts,
        codes=codes,
    )
    for part in parts:
        if part.matrix is not None or part.splits is not None:
            if len(codes) != len(part.frame) or (only < 0).any():
                raise UserError(f"{part.name} holds a whole graph. Import it by itself.")
            joined.matrix = None if part.matrix is None else part.matrix[only]
            joined.splits = None if part.splits is None else part.splits[only]
    return joined


def _firsts(rows: Array, codes: Array, count: int) -> Array:
    """For each code, the first of `rows` that has it, or -1."""
    first = np.full(count, len(codes))
    np.minimum.at(first, codes[rows], rows)
    return np.where(first < len(codes), first, -1)


def place(parts: Sequence[Table], position: int) -> str:
    """The file and row at a position in all the parts, one after another."""
    for part in parts:
        if position < len(part.frame):
            break
        position -= len(part.frame)
    return part.place(part.frame.index[position])
