"""Applies a fitted encoding: turns a table of nodes into the features that a model was trained on.

The encoding is plain JSON. This file imports nothing from EGAN, so it can travel with a model.
"""

import re
import unicodedata
import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

FLAGS = {"true": 1, "yes": 1, "t": 1, "y": 1, "false": 0, "no": 0, "f": 0, "n": 0}
WORD = r"(?u)\b\w\w+\b"
_NUMBER = r"[-+]?(?:(?:\d+|[1-9]\d?\d?(?:G\d\d\d)+)(?:D\d*)?|D\d+)(?:e[-+]?\d+)?|[-+]?inf(?:inity)?"
_TYPE = (
    r"(?<=.):(string|int|integer|long|short|byte|float|double|bool|boolean|char|date|datetime)"
    r"(\((single|set)\))?(\[\])?$"
)
_DEGREE_BINS = np.array([1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 16, 24, 32, 64, 128, 256])
_PATHS_AT_ONCE = 20_000_000


def encode(
    encoding: dict[str, Any],
    table: pd.DataFrame,
    adjacency: Any = None,
    matrix: Any = None,
    decimal: str = ".",
) -> Any:
    """The features, [nodes, features], as an array or a sparse array.

    `table` has a row for each node, of text or numbers. `adjacency`, a symmetric CSR array without
    self-loops, is needed if the encoding has a "structure", and `matrix` if it has a "matrix".
    """
    table, blocks = table.rename(columns=key), []
    for column in encoding["columns"]:
        cells = blanked(table[column["name"]], encoding["missing"])
        blocks.append(_block(column, cells, decimal))
    if "matrix" in encoding:
        blocks.append(_scaled(matrix, encoding["matrix"]))
    if "structure" in encoding:
        bins = _DEGREE_BINS.searchsorted(np.diff(adjacency.indptr), "right")
        blocks.append(_scaled(structure(adjacency), encoding["structure"]))
        blocks.append(_one_hot(bins, len(_DEGREE_BINS) + 1))
    if sum(block.size for block in blocks) < 0.4 * len(table) * sum(b.shape[1] for b in blocks):
        return sparse.hstack([sparse.csc_array(block) for block in blocks], "csc").tocsr()
    return np.vstack([(b.toarray() if sparse.issparse(b) else b).T for b in blocks]).T


def key(header: Any) -> str:
    """A column's name without what varies between files: case, spacing and a database's type."""
    return re.sub(_TYPE, "", " ".join(unicodedata.normalize("NFC", str(header)).lower().split()))


def blanked(cells: pd.Series, missing: Iterable[str]) -> pd.Series:
    """The cells without those that mean no value, whatever their letter case."""
    if not (words := [each.strip().lower() for each in missing]):
        return cells
    if cells.dtype.kind in "biuf":
        return cells.mask(cells.isin(numbers(pd.Series(words))))
    return cells.mask(folded(cells).isin(words))


def folded(cells: pd.Series) -> pd.Series:
    """Text in which letter case and spacing make no difference, and 7.0 is 7."""
    cells = cells.astype("str").str.strip().str.lower().str.replace(r"\s+", " ", regex=True)
    cells = cells if cells.str.isascii().all() else cells.str.normalize("NFC")
    return cells.str.replace(r"^(-?\d+)\.0+$", r"\1", regex=True)


def bare(cells: pd.Series) -> pd.Series:
    """Numbers without the units, spaces and signs that spreadsheets dress them in."""
    cells = cells if cells.str.isascii().all() else cells.str.normalize("NFKC")
    cells = cells.str.lower().str.replace("[\\s'\u2019$€£¥%]", "", regex=True)
    return cells.str.replace(r"^\((.*)\)$", r"-\1", regex=True).str.replace("\u2212", "-")


def number_pattern(decimal: str) -> str:
    return _NUMBER.replace("G", "[,]" if decimal == "." else "[.]").replace("D", f"[{decimal}]")


def numbers(cells: pd.Series, decimal: str = ".") -> np.ndarray:
    """NaN for what is not a number."""
    if cells.dtype.kind not in "biuf":
        cells = bare(cells.astype("str"))
        cells = cells.where(cells.str.fullmatch(number_pattern(decimal)))
        cells = cells.str.replace("," if decimal == "." else ".", "").str.replace(",", ".")
    return cells.to_numpy(float, na_value=np.nan)


def days(cells: pd.Series, day_first: bool) -> np.ndarray:
    """Days since 1970, and NaN for what is not a date."""
    codes, distinct = pd.factorize(cells.astype("str"), use_na_sentinel=False)
    dates = pd.to_datetime(distinct, format="ISO8601", errors="coerce", utc=True)
    with warnings.catch_warnings(action="ignore"):
        rest = distinct.where(dates.isna())
        rest = pd.to_datetime(rest, format="mixed", dayfirst=day_first, errors="coerce", utc=True)
    start, day = pd.Timestamp(0, tz="UTC").as_unit("s"), pd.Timedelta(days=1).as_unit("s")
    return np.fmax((dates - start) / day, (rest - start) / day).to_numpy()[codes]


def structure(adjacency: Any) -> np.ndarray:
    """Each node's degree, its clustering, and the mean, least and greatest degree next to it."""
    degree = np.diff(adjacency.indptr)
    linked, size = degree > 0, np.log1p(degree)
    around, starts = degree[adjacency.indices], adjacency.indptr[:-1][linked]
    near = np.zeros((3, len(degree)))
    if linked.any():
        near[:, linked] = [f.reduceat(around, starts) for f in (np.add, np.minimum, np.maximum)]
    near[0] /= np.maximum(degree, 1)
    clustering = 2 * _triangles(adjacency) / np.maximum(degree * (degree - 1.0), 1)
    return np.column_stack([size, clustering, *np.log1p(near)])


def _triangles(adjacency: Any) -> np.ndarray:
    """Edges point to the end of higher degree, so that hubs do not multiply the paths."""
    order = np.argsort(np.diff(adjacency.indptr))
    up = sparse.triu(adjacency[order][:, order], format="csr").astype(np.int32)
    counts = np.zeros(len(order))
    # A triangle u < v < w is met at (u, w) by way of v, and at (v, w) by way of u.
    for first_step, is_from_u in [(up, True), (up.T.tocsr(), False)]:
        paths = np.cumsum(first_step @ np.diff(up.indptr).astype(np.int64))
        cuts = paths.searchsorted(np.arange(_PATHS_AT_ONCE, paths[-1], _PATHS_AT_ONCE))
        for start, stop in zip([0, *cuts], [*cuts, len(order)], strict=True):
            closed = (first_step[start:stop] @ up).multiply(up[start:stop])
            counts[start:stop] += closed.sum(1)
            counts += closed.sum(0) if is_from_u else 0
    return counts[np.argsort(order)]


def _block(column: dict[str, Any], cells: pd.Series, decimal: str) -> Any:
    match column["kind"]:
        case "number":
            return _scaled(numbers(cells, decimal)[:, None], column)
        case "date":
            return _scaled(days(cells, column["day_first"])[:, None], column)
        case "flag":
            values = numbers(cells, decimal)
            if cells.dtype.kind not in "biuf":
                values = np.fmax(values, folded(cells).map(FLAGS).to_numpy(float))
            return _one_hot(np.where(values > 0, 0, -1), 1)
        case "category":
            values = column["values"]
            return _one_hot(pd.Index(values).get_indexer(folded(cells)), len(values))
    from sklearn.feature_extraction.text import TfidfVectorizer

    vectorizer = TfidfVectorizer(vocabulary=column["words"], token_pattern=WORD)
    vectorizer.idf_ = np.array(column["idf"])
    return sparse.csc_array(vectorizer.transform(folded(cells).fillna("")), dtype=np.float32)


def _scaled(values: np.ndarray, fitted: dict[str, Any]) -> np.ndarray:
    """A missing value becomes the mean."""
    scaled = np.subtract(values, fitted["mean"], dtype=np.result_type(values, np.float32))
    scaled /= fitted["scale"]
    scaled[np.isnan(scaled)] = 0
    return scaled.astype(np.float32, copy=False)


def _one_hot(codes: np.ndarray, width: int) -> sparse.csc_array:
    """Rows whose code is -1 stay empty."""
    rows = np.flatnonzero(codes >= 0).astype(np.int32)
    ones = np.ones(len(rows), np.float32), (rows, codes[rows].astype(np.int32))
    return sparse.csc_array(ones, shape=(len(codes), width))
