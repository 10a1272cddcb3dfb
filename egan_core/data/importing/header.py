"""Finds the table in a grid of cells: below any title and comments, with or without a header."""

import re

import numpy as np
import pandas as pd

from egan_core.data.importing import vocabulary
from egan_core.data.importing.encoding import key
from egan_core.data.importing.table import Table, keys, spread, tidy
from egan_core.spec.errors import UserError

HEAD = 30  # How many rows may stand above a table.
COMMENT = r"\s*(#|%|//)"
_NUMBER = re.compile(r"[-+\u2212]?[\d.,]*\d[\d.,]*([eE][-+]?\d+)?")

Row = list[str]


def from_grid(name: str, grid: pd.DataFrame, odd: dict[int, Row], header: bool | None) -> Table:
    """`odd` holds the rows that are longer or shorter than those of `grid`."""
    odd = {number: [cell.strip() for cell in row] for number, row in odd.items()}
    odd = {number: row for number, row in odd.items() if any(row)}
    grid = pd.DataFrame({number: tidy(cells) for number, cells in grid.items()}, copy=False)
    filled = grid.notna()
    grid = grid.loc[filled.any(axis=1)]
    if grid.empty:
        raise UserError(f"{name} is empty. Check that it was saved whole.")
    width, used = grid.shape[1], filled.any().to_numpy()
    top = dict(zip(grid.index, grid.head(2 * HEAD).fillna("").to_numpy().tolist(), strict=False))
    rows = dict(sorted((top | {n: row for n, row in odd.items() if n < max(top)}).items()))
    start, names, headed = _start(rows, width, used, header)

    notes = []
    first = start + (names is not None)
    if titles := [n for n, row in rows.items() if n < start and not re.match(COMMENT, row[0])]:
        notes.append(f"{name}: the text above the table, from row {titles[0]}, was skipped.")
    odd = {n: row for n, row in odd.items() if n >= first and not re.match(COMMENT, row[0])}
    grid = _with_odd_rows(name, grid.loc[first:], odd, notes)
    # A hashtag is a fine id, so a full row is a comment only if a space follows the sign.
    grid = grid.loc[~grid[0].str.match(r"#(\s|$)")] if (grid[0].str.startswith("#")).any() else grid
    if grid.empty:
        raise UserError(f"{name} has a header but no rows. Check that it was saved whole.")
    kept = [i for i in range(width) if used[i] or grid[i].notna().any()]
    columns = keys([names[i] or None if names else None for i in kept], name)
    frame = spread({column: grid[i] for column, i in zip(columns, kept, strict=True)})
    return Table(name=name, frame=frame, headed=headed, notes=notes)


def _start(
    rows: dict[int, Row], width: int, used: np.ndarray, header: bool | None
) -> tuple[int, Row | None, bool | None]:
    """The number of the table's first row, the names in it, and whether it has names."""
    numbers = list(rows)
    full = {n: row for n, row in rows.items() if len(row) == width or not any(row[width:] or "x")}
    comments = {n for n in numbers if re.match(COMMENT, rows[n][0])}
    if len(comments) > len(rows) / 2 and numbers[-1] in comments:  # These are hashtags.
        comments = {n for n in comments if re.match(r"[#%](\s|$)", rows[n][0])}
    body = [row[:width] for n, row in full.items() if n not in comments]
    spare = max(1, used.sum() // 2)
    for at, number in enumerate(numbers[:HEAD]):
        below = [full[n][:width] for n in numbers[at + 1 :] if n in full and n not in comments]
        row, last_comment = rows[number], not comments & set(numbers[at + 1 : at + 2])
        if number in comments:
            # SNAP and numpy write the header as the last comment.
            row = [re.sub(f"^{COMMENT}+", "", row[0]).strip(), *row[1:]]
            row = row[1:] if len(row) == width + 1 and not row[0] else row
            if not last_comment or len(row) != width or not all(row[1:]) or header is False:
                continue
            if _is_named(row) and not (below and _is_named(below[0])):
                return number, row, True
            continue
        if len(row) == width - 1 > 1 and at == 0 and _is_header(["", *row], below):
            return number, ["", *row], True  # R gives the column of row names no header.
        if number not in full:
            continue
        row = row[:width]
        gaps = sum(not cell for cell, use in zip(row[1:], used[1:], strict=True) if use)
        if header is not False and any(_is_named(each) for each in below[:5]) > _is_named(row):
            continue
        if gaps >= spare and (
            any(_is_header(each, below[i + 1 :]) for i, each in enumerate(below[:5]))
            or (" " in row[0] and not any(row[1:]) and not any(" " in each[0] for each in below))
        ):
            continue
        headed = _is_header(row, below) if header is None else header
        return number, row if headed else None, headed
    return next((n for n in full if full[n][:width] in body), numbers[-1]), None, False


def _is_named(row: Row) -> bool:
    """Whether a row has the words of a graph's header."""
    names = [key(cell) for cell in row[:500]]
    if _NUMBER.fullmatch(names[0]):
        return False
    known = sum(map(vocabulary.is_known, names))
    return known >= 2 or vocabulary.is_id(names[0]) or (len(row) > 1 and _long_ends(names))


def _long_ends(names: list[str]) -> bool:
    return (ends := vocabulary.ends(names)) is not None and ends != ("u", "v")


def _is_header(row: Row, below: list[Row]) -> bool | None:
    """None if it cannot be told from this table alone."""
    counting = [str(number) for number in range(len(row))]
    if _is_named(row) or (len(row) > 3 and row == counting) or row == ["", *counting[:-1]]:
        return True
    verdict: bool | None = None
    for cell, *column in zip(row, *below, strict=True):
        values = [each for each in column if each and each.lower() not in vocabulary.MISSING]
        if not cell or cell.lower() in vocabulary.MISSING or not values:
            continue
        if cell in values or _NUMBER.fullmatch(cell):
            verdict = False
        elif vocabulary.is_known(key(cell)) or sum(
            bool(_NUMBER.fullmatch(each)) for each in values
        ) > 0.9 * len(values):
            return True
    return verdict


def _with_odd_rows(
    name: str, grid: pd.DataFrame, odd: dict[int, Row], notes: list[str]
) -> pd.DataFrame:
    width = grid.shape[1]
    for number, row in odd.items():
        if any(row[width:]):
            raise UserError(
                f"{name}, row {number}: {len(row)} cells, where the other rows have {width}. Put "
                'quotes (") around text that holds the separator, or name that with --separator.'
            )
    if short := [number for number, row in odd.items() if len(row) < width]:
        notes.append(
            f"{name}: rows that end early: {len(short):,}, the first being row {short[0]}. "
            "Their last cells count as missing."
        )
    if not odd:
        return grid
    rows = [[cell or None for cell in (row + [""] * width)[:width]] for row in odd.values()]
    return pd.concat([grid, pd.DataFrame(rows, list(odd), dtype="str")]).sort_index()
