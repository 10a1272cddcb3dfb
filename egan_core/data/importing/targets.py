"""What is to be learnt: the class column, the classes in it, and the user's own split."""

import numpy as np
import pandas as pd

from egan_core.data.dataset import TEST, TRAIN, UNUSED, VALIDATION, Array
from egan_core.data.importing import vocabulary
from egan_core.data.importing.encoding import FLAGS, blanked, folded, numbers
from egan_core.data.importing.joining import Joined, in_order, positions
from egan_core.data.importing.layout import Layout, find
from egan_core.data.importing.table import Table, text, word
from egan_core.data.splits import drawn_roles
from egan_core.spec.errors import UserError
from egan_core.spec.importing import MAX_CLASSES, ImportOptions, UnclearError

_SAMPLE = 20_000
_MANY_FLAGS = 20  # So many columns of 0 and 1 are a bag of words, and none of them is the class.


def holders(layout: Layout) -> list[Table]:
    """The tables that may have the class column, the likeliest first."""
    edges = [each.table for each in layout.edges] if layout.graph else []
    return [*layout.graphs, *(each.table for each in layout.nodes), *edges]


def class_column(layout: Layout, options: ImportOptions, notes: list[str]) -> str:
    if not (tables := holders(layout)):
        raise UserError(
            f"{layout.edges[0].table.name} lists edges, but no node has a class. A class column is "
            "needed: add a table with a row for each node, giving its id and its class."
        )
    taken = {layout.graph, *(c.name for n in layout.nodes for c in (n.links, n.ids))}
    if options.label:
        if (column := find(tables, "label", options.label)) in taken:
            raise UserError(f"{column!r} holds ids, not classes. Name another column with --label.")
        return column
    other = (*options.drop, *options.category, *options.text, options.split_column or "")
    spoken = {table: taken | set(map(table.find, other)) for table in tables}
    spoken |= {e.table: {e.source, e.target, *spoken.get(e.table, ())} for e in layout.edges}
    columns = {
        column: cells.iloc[:: 1 + len(cells) // _SAMPLE]
        for table in reversed(layout.graphs or tables)
        for column, cells in table.frame.items()
        if column not in spoken[table] and not (table.headed and vocabulary.is_row_number(column))
    }
    named = [column for column in columns if word(column) in vocabulary.CLASSES]
    if "y" in named and "x" in columns and _could_be_classes(columns["x"]):  # A place on a grid.
        named.remove("y")
    if len(fitting := [each for each in named if _could_be_classes(columns[each])]) == 1:
        return fitting[0]
    possible = [c for c in columns if _could_be_classes(columns[c]) and not _is_split(columns[c])]
    if len(named) == 1 and not possible and _is_one_or_tiny(columns[named[0]]):
        return named[0]
    if len(possible) > _MANY_FLAGS:
        possible = [c for c in possible if not _is_flag(columns[c])] or possible
    usual = [column for column in possible if word(column) in vocabulary.MAYBE_CLASSES]
    bare = [each.table for each in layout.nodes if not each.table.headed]
    last = [each for each in possible if bare and each.startswith(bare[-1].columns[-1])]
    evident = last or (possible if len(possible) == 1 and (usual or len(columns) == 1) else [])
    if evident and not fitting:
        if len(columns) > 1 and (len(possible) > 1 or not last):
            notes.append(f"The class is taken to be {evident[0]!r}. Name another with --label.")
        return evident[0]
    where = " or ".join(dict.fromkeys(table.name for table in tables))
    single = [f" {each!r} has only one class." for each in named if columns[each].nunique() == 1]
    if not possible:
        raise UserError(
            f"A class column is needed, and no column of {where} looks like one: a few values that "
            f"repeat.{''.join(single)} Add one with two classes or more, and name it with --label."
        )
    possible.sort(key=lambda c: (c not in fitting, c not in usual, _is_numeric(columns[c])))
    cause = f"A class column is needed, and it is unclear which in {where}.{''.join(single)}"
    raise UnclearError(cause, "label", possible)


def _could_be_classes(cells: pd.Series) -> bool:
    distinct = cells.drop_duplicates().dropna()
    most = min(MAX_CLASSES, max(0.6 * cells.count(), min(cells.count() - 1, 10)))
    return 2 <= len(distinct) <= most and not (len(distinct) > 10 and _are_fractions(distinct))


def _is_one_or_tiny(cells: pd.Series) -> bool:
    return cells.nunique() < 2 or cells.count() <= 3


def _are_fractions(distinct: pd.Series) -> bool:
    return bool(text(distinct).str.fullmatch(r"-?\d*[.,]\d+([eE].*)?").mean() > 0.5)


def _is_flag(cells: pd.Series) -> bool:
    return {str(each).lower() for each in cells.dropna().unique()} <= {
        "0",
        "1",
        "0.0",
        "1.0",
        *FLAGS,
    }


def _is_numeric(cells: pd.Series) -> bool:
    return not np.isnan(numbers(cells.dropna().head(50))).any()


def _is_split(cells: pd.Series) -> bool:
    if isinstance(first := cells.iloc[0], str) and first.lower() not in vocabulary.SPLITS:
        return False
    values = {str(each).lower() for each in cells.dropna().unique()[:100]}
    return values <= set(vocabulary.SPLITS) and TRAIN in map(vocabulary.SPLITS.get, values)


def class_names(items: Joined, column: str, missing: tuple[str, ...]) -> pd.Series:
    """Each item's class as text, or nothing."""
    cells = blanked(items.frame[column], missing)
    names = text(cells)
    gaps = folded(distinct := names.dropna().drop_duplicates()).isin(vocabulary.MISSING)
    # Among numbers, NA can only be a gap. Among words it may be Namibia.
    if gaps.any() and not np.isnan(numbers(distinct[~gaps])).any():
        names = text(cells.mask(names.isin(distinct[gaps])))
    return names


def classes(items: Joined, column: str, names: pd.Series) -> list[str]:
    distinct = in_order(names)
    if len(distinct) < 2:
        found = f"only one class, {distinct[0]!r}" if len(distinct) else "no classes"
        raise UserError(
            f"Column {column!r} of {items.name} has {found}. At least two classes are needed: "
            "label more rows, or name another column with --label."
        )
    values = numbers(distinct)
    if np.isinf(values).any() and not np.isnan(values).any():
        row = int(names.isin(distinct[np.isinf(values)]).argmax())
        raise UserError(f"{items.where(row, column)}: the class is infinite. Correct or empty it.")
    if len(distinct) > MAX_CLASSES or (
        len(distinct) > 20 and (_are_fractions(distinct) or len(distinct) > 0.9 * names.count())
    ):
        raise UserError(
            f"Column {column!r} of {items.name} has {len(distinct):,} different values, such as "
            f"{distinct[0]!r}. EGAN predicts classes that repeat, up to {MAX_CLASSES:,}: group the "
            "values, or name another column with --label."
        )
    return (
        sorted(distinct)
        if np.isnan(values).any()
        else distinct[values.argsort(kind="stable")].tolist()
    )


def labels(names: pd.Series, known: list[str]) -> Array:
    return positions(names, pd.Series(known, dtype="str")).astype(np.int64)


def split_columns(items: Joined, label: str, options: ImportOptions) -> list[str]:
    """The column that says train, validation or test, or else a mask for each."""
    if options.split_column:
        named = find(list(items.parts), "split_column", options.split_column)
        return [find([items], "split_column", named)]
    other = {label, *map(items.find, (*options.drop, *options.category, *options.text))}
    columns = [column for column in items.columns if column not in other]
    found = [column for column in columns if _is_split(items.frame[column])]
    if len(found) > 1:
        raise UnclearError(f"Several columns of {items.name} hold a split.", "split_column", found)
    return found or [column for column in columns if word(column) in vocabulary.MASKS]


def splits(items: Joined, columns: list[str], labels: Array, notes: list[str]) -> Array | None:
    """The user's own splits, [splits, items], completed where one has no validation or test set."""
    given = _given(items, columns)[:, None] if columns else items.splits
    if given is None:
        return None
    given = np.where(labels >= 0, given.T, UNUSED).astype(np.int8)
    if not (given == TRAIN).any(1).all():
        raise UserError(
            f"The split in {items.name} has no training row with a class. Mark some as train, or "
            "leave the split out with --drop."
        )
    if idle := ((given[0] == UNUSED) & (labels >= 0)).sum():
        notes.append(f"Rows with a class but in no part of the split, not used: {idle:,}.")
    for role, name in [(VALIDATION, "validation"), (TEST, "test")]:
        lacking = [split for split in given if not (split == role).any()]
        for split in lacking:
            split[drawn_roles(np.where(split == TRAIN, labels, -1), 0) == VALIDATION] = role
        if lacking:
            notes.append(f"The split has no {name} set, so a fifth of the training set is used.")
    return given


def _given(items: Joined, columns: list[str]) -> Array:
    found = np.zeros(len(items.frame), np.int8)
    for column in columns:
        cells, role = folded(items.frame[column]), vocabulary.MASKS.get(word(column))
        meanings = (
            {k: v * role for k, v in (FLAGS | {"0": 0, "1": 1}).items()}
            if role
            else vocabulary.SPLITS
        )
        parts = cells.map(meanings)
        if (unknown := parts.isna() & cells.notna()).any():
            row = int(unknown.argmax())
            words = "true or false" if role else "train, validation or test"
            raise UserError(
                f"{items.where(row, column)}: {column} is {cells[row]!r}. Write {words}, or leave "
                "the cell empty."
            )
        parts = parts.fillna(UNUSED).to_numpy(np.int8)
        if (both := (parts > 0) & (found > 0)).any():
            where = items.where(int(both.argmax()), column)
            raise UserError(f"{where} is in two parts of the split. Keep it in one.")
        found += parts
    return found
