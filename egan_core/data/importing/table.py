"""The form that every source takes first: tables whose rows know their place in the file."""

import re
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from egan_core.data.dataset import Array
from egan_core.data.importing.encoding import key
from egan_core.spec.errors import UserError
from egan_core.spec.importing import MAX_CELLS, MAX_COLUMNS, MAX_EDGES, within

Kind = Literal["nodes", "edges", "graphs"]

_NUMBER = r"[-+]?[\d.]+(?:[eE][-+]?\d+)?"
# As pandas and numpy print a vector, and as graph databases store one.
_VECTOR = (
    rf"\[\s*{_NUMBER}(?:,?\s+{_NUMBER}|,{_NUMBER})+\s*\]"
    rf"|{_NUMBER}(?:;{_NUMBER})+|{_NUMBER}(?:,{_NUMBER}){{5,}}"
)


@dataclass(kw_only=True, eq=False)
class Table:
    """Columns of text or numbers, named by `key`, and indexed by each row's number in `unit`s.

    `kind` is set where the format tells it. `headed` is None where the first row may be either
    column names or data; it is then kept as data, and `with_header` gives the other reading.
    Sources that come as arrays put their features in `matrix` and their splits in `splits`.
    """

    name: str
    frame: pd.DataFrame
    unit: str = "row"
    kind: Kind | None = None
    headed: bool | None = True
    directed: bool = False
    matrix: Any = None
    splits: Array | None = None
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        rows, columns = self.frame.shape
        fits(rows, columns, self.name)

    @cached_property
    def columns(self) -> list[str]:
        return list(self.frame.columns)

    def place(self, row: Any) -> str:
        return f"{self.name}, {self.unit} {row}"

    def find(self, wanted: str) -> str | None:
        """The column that a user means by a name, or else by a number from 1."""
        if key(wanted) in self.columns:
            return key(wanted)
        alike = [column for column in self.columns if word(column) == word(key(wanted)) != ""]
        if len(alike) == 1:
            return alike[0]
        if wanted.isdecimal() and 0 < int(wanted) <= len(self.columns):
            return self.columns[int(wanted) - 1]
        return None

    def with_header(self) -> "Table":
        frame = self.frame.iloc[1:].set_axis(keys(self.frame.iloc[0], self.name), axis=1)
        return Table(name=self.name, frame=frame, notes=self.notes)


def fits(rows: int, columns: int, name: str) -> None:
    within(rows, MAX_EDGES, "rows", name)
    within(columns, MAX_COLUMNS, "columns", name)
    within(rows * columns, MAX_CELLS, "cells", name)


def word(column: str) -> str:
    """A name's letters and digits, so that `Node ID`, `node_id` and `~nodeId` are one word."""
    return re.sub(r"[\W_]", "", column)


def keys(headers: Any, name: str) -> list[str]:
    found = [
        f"column {number}" if pd.isna(header) or not key(header) else key(header)
        for number, header in enumerate(headers, 1)
    ]
    if len(found) == 2 and found[0] == found[1]:  # The two ends of an edge.
        return [f"{found[0]} 1", f"{found[0]} 2"]
    if (repeated := pd.Index(found).duplicated()).any():
        raise UserError(f"{name} has two columns named {found[repeated.argmax()]!r}. Rename one.")
    return found


def tidy(cells: pd.Series) -> pd.Series:
    """Text without the spaces around it. What is empty is missing."""
    cells = cells.str.strip()
    return cells.mask(empty) if (empty := cells == "").any() else cells


def text(cells: pd.Series) -> pd.Series:
    """Ids or classes as text. Where a gap has made all the integers floats, 7.0 is 7 again."""
    if cells.dtype.kind in "iu":
        return cells.astype(f"{cells.dtype}[pyarrow]").astype("str")
    cells = cells.astype("str")
    whole = r"-?\d+\.0+|-?\d(?:\.\d+)?[eE]\+\d\d"  # As pandas and numpy write them.
    if all(part.dropna().str.fullmatch(whole).all() for part in (cells.head(50), cells)):
        values = cells.astype(float)
        if ((values % 1 == 0) & (values.abs() < 2**53) | values.isna()).all():
            return values.astype("int64[pyarrow]").astype("str")
    if cells.str.isascii().all():
        return cells
    return cells.str.normalize("NFC").str.replace("\u00a0", " ")


def from_frame(frame: pd.DataFrame, name: str, **facts: Any) -> Table:
    """A table from typed columns. An index other than the row count becomes a column."""
    fits(len(frame), frame.shape[1], name)
    headed = not frame.columns.equals(pd.RangeIndex(frame.shape[1]))
    frame = frame.set_axis(keys(frame.columns if headed else [None] * frame.shape[1], name), axis=1)
    if any(frame.index.names) or not frame.index.equals(pd.RangeIndex(len(frame))):
        names = [key(each or f"unnamed: {i}") for i, each in enumerate(frame.index.names)]
        index = frame.index.to_frame().set_axis(names, axis=1)
        frame = pd.concat([index.drop(columns=frame.columns, errors="ignore"), frame], axis=1)
    frame = frame.set_axis(pd.RangeIndex(1, len(frame) + 1))
    columns = {column: _plain(cells) for column, cells in frame.items()}
    return Table(name=name, frame=spread(columns), headed=headed, **facts)


def from_records(records: list[dict[str, Any]], name: str, kind: Kind, **facts: Any) -> Table:
    within(len(set[str]().union(*records)), MAX_COLUMNS, "attributes", name)
    frame = pd.DataFrame(records, dtype=object)
    return from_frame(frame, name, kind=kind, unit=kind[:-1], **facts)


def _plain(cells: pd.Series) -> pd.Series:
    """Numbers stay numbers, and all else becomes text."""
    if isinstance(cells.dtype, np.dtype) and cells.dtype.kind in "biuf":
        return cells.astype(np.int8) if cells.dtype.kind == "b" else cells
    if cells.dtype == object:
        values = [each.tolist() if hasattr(each, "tolist") else each for each in cells]
        cells = pd.Series(values, cells.index, object)
    return tidy(cells.astype("str"))


def spread(columns: Mapping[Hashable, pd.Series]) -> pd.DataFrame:
    """A frame in which a column of vectors has become a column for each entry."""
    wide: dict[Hashable, pd.Series] = {}
    for column, cells in columns.items():
        wide[column] = cells
        first = cells.iloc[0] if len(cells) else None
        if pd.isna(first) and cells.notna().any():
            first = cells.dropna().iloc[0]
        if not (isinstance(first, str) and re.fullmatch(_VECTOR, first)):
            continue
        filled = cells.dropna()
        if filled.str.fullmatch(_VECTOR).all() and filled.str.count(_NUMBER).nunique() == 1:
            entries = cells.str.strip("[] \n").str.split(r"[\s,;]+", regex=True, expand=True)
            del wide[column]
            wide |= {f"{column}[{number}]": entry for number, entry in entries.items()}
    return pd.DataFrame(wide, copy=False)
