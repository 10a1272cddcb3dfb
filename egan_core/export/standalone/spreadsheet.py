"""Predictions as a table, and as a CSV file in which no cell is a formula."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

_FORMULA = r"\s*[-=+@]"
_HARMLESS = r"[-+]|[-+](?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?"  # A sign, or a number.


def table(
    ids: Sequence[str], classes: Sequence[str], chances: np.ndarray, multilabel: bool, **more: Any
) -> pd.DataFrame:
    """A row for each id, from [ids, classes] probabilities. `more` are further columns."""
    columns = {"id": ids, "predicted": named(classes, chances > 0.5 if multilabel else chances)}
    if not multilabel:
        columns["confidence"] = chances.max(1).round(6)
    each = pd.DataFrame(chances.round(6), columns=[f"probability_{name}" for name in classes])
    return pd.concat([pd.DataFrame(columns | more), each], axis=1)


def named(classes: Sequence[str], values: np.ndarray) -> Any:
    """Each row's class: by its number (-1 for none), its highest score, or all that are true."""
    if values.dtype == bool:
        names = np.array(classes, object)
        return [" ".join(names[row]) for row in values]
    numbers = values if values.ndim == 1 else values.argmax(1)
    return pd.array(classes, "str").take(numbers, allow_fill=True)


def as_csv(frame: pd.DataFrame) -> bytes:
    """Text that a spreadsheet would run gets an apostrophe in front. All else stays as it is."""
    texts = {name: cells for name, cells in frame.items() if cells.dtype == "str"}
    safe = {name: cells.mask(is_formula(cells), "'" + cells) for name, cells in texts.items()}
    sink = pa.BufferOutputStream()
    csv.write_csv(pa.Table.from_pandas(frame.assign(**safe), preserve_index=False), sink)
    data = sink.getvalue().to_pybytes()
    return data if data.isascii() else b"\xef\xbb\xbf" + data  # Excel needs the mark for accents.


def is_formula(cells: pd.Series) -> pd.Series:
    return cells.str.match(_FORMULA) & ~cells.str.fullmatch(_HARMLESS)
