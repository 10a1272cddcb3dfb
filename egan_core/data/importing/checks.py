"""The data check: what a person should know about their graph before trusting a score."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from egan_core.data.dataset import Array, Dataset
from egan_core.data.importing import vocabulary
from egan_core.data.importing.encoding import folded
from egan_core.data.importing.layout import Layout
from egan_core.data.splits import split_roles
from egan_core.spec.errors import UserError

_TINY_CLASS = 5  # A split deals each class out in fives.
_LEAK_SAMPLE = 5000
_LEAK_ERRORS = 0.02  # Of the errors that guessing the largest class makes.


def listed(names: Iterable[Any], most: int = 6) -> str:
    names = list(names)
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(str(name) for name in names[:most]) + more


def edges(
    layout: Layout, label: str | None, ends: Array, adjacency: sparse.csr_array
) -> Iterator[str]:
    loops, pairs = ends[0] == ends[1], adjacency.nnz // 2
    arrows = sparse.csr_array((np.ones((~loops).sum(), bool), ends[:, ~loops]), adjacency.shape).nnz
    if loops.any():
        yield f"Self-loops, left out: {loops.sum():,}. Every layer already sees the node itself."
    if duplicates := (~loops).sum() - arrows:
        yield f"Duplicate edges, counted once: {duplicates:,}."
    one_way = 2 * pairs - arrows
    if one_way and (arrows > pairs or any(each.table.directed for each in layout.edges)):
        yield (
            f"Direction is not used: {one_way:,} of the {pairs:,} linked pairs have an edge in one "
            "direction only, and now count in both."
        )
    unused = dict.fromkeys(
        repr(column)
        for each in layout.edges
        for column in each.table.columns
        if column not in (each.source, each.target, layout.graph, layout.graph and label)
        and not (vocabulary.is_id(column) or vocabulary.is_row_number(column))
    )
    if unused:
        yield f"Edge weights and other edge columns are not used: {listed(unused)}."
    if isolated := (np.diff(adjacency.indptr) == 0).sum():
        yield (
            f"Isolated nodes: {isolated:,} of {adjacency.shape[0]:,}. They are kept, and judged by "
            "their own features alone."
        )


def is_imbalanced(labels: Array) -> bool:
    """Whether always guessing the largest class would look good by accuracy."""
    counts = np.bincount(labels[labels >= 0])
    share = counts.max() / counts.sum()
    return bool(share >= 2 / 3 or (share >= 0.5 and len(counts) > 2))


def classes(dataset: Dataset, names: list[str]) -> Iterator[str]:
    labels, things = dataset.labels, f"{dataset.task}s"
    counts = np.bincount(labels[labels >= 0])
    if unlabelled := (labels < 0).sum():
        yield (
            f"Unlabelled {things}: {unlabelled:,} of {len(labels):,} have no class. They are not "
            "trained on or scored, and will be predicted."
        )
    if tiny := [f"{n!r} ({c})" for n, c in zip(names, counts, strict=True) if c < _TINY_CLASS]:
        yield f"Tiny classes, with too few {things} to learn or to score: {listed(tiny)}."
    if is_imbalanced(labels):
        yield (
            f"The classes are imbalanced: {names[counts.argmax()]!r} has "
            f"{counts.max() / counts.sum():.0%} of the {things}. The default metric is Macro-F1, "
            "which guessing that class cannot win."
        )
    spellings = pd.Series(names).groupby(folded(pd.Series(names))).agg(list)
    if alike := [" and ".join(map(repr, each)) for each in spellings if len(each) > 1]:
        yield f"Classes that differ only in letter case or spacing are kept apart: {listed(alike)}."
    if "-1" in names and len(names) > 2:
        yield "-1 is kept as a class. If it means unknown, say so with --missing=-1."
    try:
        split_roles(dataset, 0)
    except UserError:
        yield f"Too few {things} have a class to train, validate and test. Label more to search."


def values(columns: dict[str, pd.Series], label: pd.Series) -> Iterator[str]:
    """`columns` are those that became features."""
    gaps = {name: count for name, cells in columns.items() if (count := cells.isna().sum())}
    if gaps:
        found = listed(f"{name!r} ({count:,})" for name, count in gaps.items())
        yield f"Missing values, in {found}. A number gets the column's mean, and all else nothing."
    doubtful: dict[str, list[str]] = {}
    for name, cells in (columns | {str(label.name): label}).items():
        if cells.dtype == "str":
            distinct = cells.dropna().drop_duplicates()
            for each in distinct[distinct.str.lower().isin(vocabulary.MISSING | {"unknown"})]:
                doubtful.setdefault(each, []).append(repr(name))
    for each, names in sorted(doubtful.items()):
        yield (
            f"{each!r} in {listed(names)} is kept as text, but it may mean missing. If it does, "
            f"say so with --missing={each}."
        )


def leaks(columns: dict[str, pd.Series], labels: Array) -> Iterator[str]:
    """Columns from which the class can be looked up, or read off a threshold."""
    random = np.random.RandomState(0)
    rows = random.permutation(np.flatnonzero(labels >= 0))[:_LEAK_SAMPLE]
    labels, count = labels[rows], labels.max() + 1
    allowed = _LEAK_ERRORS * (len(rows) - np.bincount(labels).max())
    found = []
    for name, cells in columns.items() if len(rows) >= 2 * _TINY_CLASS else ():
        codes, distinct = pd.factorize(cells.take(rows), sort=True, use_na_sentinel=False)
        if len(distinct) <= len(rows) / 2:
            table = np.bincount(codes * count + labels, minlength=len(distinct) * count)
            right = table.reshape(-1, count).max(1)
            errors = len(rows) - right[right > 1].sum()
        elif cells.dtype.kind == "f":
            errors = np.count_nonzero(np.diff(labels[codes.argsort(kind="stable")])) - count + 1
        else:
            continue
        if errors <= allowed:
            found.append(repr(name))
    if found:
        yield (
            f"A column gives the class away: {listed(found)}. Scores will be near perfect and "
            "mean little. Unless it is known for the nodes to predict, leave it out with --drop."
        )
