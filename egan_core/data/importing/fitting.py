"""Decides what each column is, and fits the encoding that `encoding.py` applies."""

import re
from typing import Any

import numpy as np
import pandas as pd

from egan_core.data.dataset import Array
from egan_core.data.importing import vocabulary
from egan_core.data.importing.encoding import WORD, days, folded
from egan_core.spec.datasets import kept_sparse

MOST_CATEGORIES = 500
MOST_WORDS = 2000
_FEW = 20
_DATE = (
    r"(\d{4}[/-]\d\d?[/-]\d\d?|\d\d?[./-]\d\d?[./-]\d\d(\d\d)?"
    r"|(\d\d?[ -][a-z]{3,9}[ -]|[a-z]{3,9} \d\d?, )\d{4})([ t].{4,24})?"
)

# What becomes of a column: a kind of feature, or the reason why it is none.
USES = {
    "number": "number, standardised",
    "flag": "0 or 1",
    "category": "category",
    "text": "free text",
    "date": "date",
    "name": "left out: names or identifiers",
    "constant": "left out: all but empty, or the same in every row",
    "unclear date": "left out: dates whose day and month could be swapped; write 2024-12-31",
}


def in_order(columns: list[str]) -> list[str]:
    """By name, so that the order in the file makes no difference, and with x9 before x10."""
    return sorted(columns, key=lambda c: (re.sub(r"\d+", lambda digits: digits[0].zfill(12), c), c))


def fit(name: str, cells: pd.Series, kind: str | None = None) -> dict[str, Any]:
    """A column's entry in the encoding. Its `kind` is one of `USES`."""
    if not cells.count():
        return {"name": name, "kind": "constant"}
    if cells.dtype.kind == "f" and not kind:
        return {"name": name} | _numbers(name, cells.to_numpy())
    cells = folded(original := cells).dropna()
    match kind or _kind(name, original, cells):
        case "category":
            return {"name": name} | _categories(cells)
        case "text":
            return {"name": name} | _words(cells)
        case "date":
            return {"name": name} | _dates(cells)
        case reason:
            return {"name": name, "kind": reason}


def scaling(values: Array) -> dict[str, list[float]]:
    """For columns side by side. Those of 0 and 1 stay as they are, and so does a sparse matrix."""
    from sklearn.preprocessing import StandardScaler  # Predicting should not wait for it.

    if kept_sparse(values.shape[1], np.count_nonzero(values) / values.size):
        largest = float(np.nanmax(np.abs(values))) or 1.0
        return {"mean": [0.0] * values.shape[1], "scale": [largest] * values.shape[1]}
    with np.errstate(invalid="ignore", divide="ignore"):  # A column may have no values at all.
        scaler = StandardScaler().fit(values)
    flags = ((values == 0) | (values == 1) | np.isnan(values)).all(0)
    return {
        "mean": np.where(flags, 0, scaler.mean_).tolist(),
        "scale": np.where(flags, 1, scaler.scale_).tolist(),
    }


def _numbers(name: str, values: Array) -> dict[str, Any]:
    known = values[~np.isnan(values)]
    if ((known == 0) | (known == 1)).all():
        return {"kind": "flag"}
    if (known % 1 == 0).all():
        distinct = len(np.unique(known))
        counts_rows = distinct == len(values) == np.ptp(known) + 1 and distinct > 5 * _FEW
        if counts_rows or (distinct > 0.9 * len(known) and vocabulary.is_name(name)):
            return {"kind": "name"}
    return {"kind": "number"} | scaling(values[:, None])


def _kind(name: str, original: pd.Series, cells: pd.Series) -> str:
    distinct = cells.nunique()
    if distinct == 1 and len(cells) in (1, len(original)):
        return "constant"
    if distinct > 1 and cells.str.fullmatch(_DATE).mean() >= 0.9:
        return "date"
    words = cells.str.count(r"[\s;|,]+").mean() + 1
    if distinct < len(cells) and (distinct <= _FEW or (distinct <= len(cells) / 2 and words < 4)):
        return "category"
    proper = original.dropna().str.istitle().mean() > 0.5
    is_prose = words >= 4 or (words >= 2 and not proper)
    return "text" if is_prose and not vocabulary.is_name(name) else "name"


def _categories(cells: pd.Series) -> dict[str, Any]:
    """Of many categories the commonest are kept, and none that only one node has."""
    counts = cells.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    kept = counts[counts > 1].head(MOST_CATEGORIES) if len(counts) > _FEW else counts
    return {"kind": "category", "values": sorted(kept.index)} if len(kept) else {"kind": "name"}


def _words(cells: pd.Series) -> dict[str, Any]:
    from sklearn.feature_extraction.text import TfidfVectorizer

    least = 2 if len(cells) > _FEW else 1
    vectorizer = TfidfVectorizer(token_pattern=WORD, min_df=least, max_features=MOST_WORDS)
    try:
        vectorizer.fit(cells)
    except ValueError:  # No word comes twice.
        return {"kind": "name"}
    words = vectorizer.get_feature_names_out().tolist()
    return {"kind": "text", "words": words, "idf": vectorizer.idf_.tolist()}


def _dates(cells: pd.Series) -> dict[str, Any]:
    parts = cells.drop_duplicates().str.extract(r"^(\d\d?)[./-](\d\d?)[./-]").dropna().astype(int)
    day_first, month_first = (parts > 12).any()
    if len(parts) and day_first == month_first:
        return {"kind": "unclear date"}
    if np.isnan(values := days(cells, bool(day_first))).mean() > 0.1:
        return {"kind": "name"}
    return {"kind": "date", "day_first": bool(day_first)} | scaling(values[:, None])
