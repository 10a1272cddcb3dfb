"""Finds the table in a grid of cells: below any title and comments, with or without a header."""

import re

import pandas as pd

from egan_core.data.dataset import Array
from egan_core.data.importing import vocabulary
from egan_core.data.importing.encoding import key
from egan_core.data.importing.table import Table, keys, spread, tidy
from egan_core.spec.errors import UserError

HEAD = 30  # How many rows may stand above a table.
COMMENT = r"\s*(#|%|//|```|sep=)"
# A hashtag is a fine id, so a row as wide as the table needs a space after the sign.
_FULL_COMMENT = r"([#%]+|//)(\s|$)|```|sep=$"
_NUMBER = re.compile(r"[-+\u2212]?[\d.,]*\d[\d.,]*([eE][-+]?\d+)?")
_TOTAL = r"(?i)(grand )?totals?:?|sum"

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
    if names and headed and re.match(COMMENT, names[0]) and len(names[0]) > 1:
        names[0] = re.sub(f"^{COMMENT}+", "", names[0])

    notes = []
    first = start + (names is not None)
    if titles := [n for n, row in rows.items() if n < start and not re.match(COMMENT, row[0])]:
        notes.append(f"{name}: the text above the table, from row {titles[0]}, was skipped.")
    odd = {n: row for n, row in odd.items() if n >= first and not re.match(COMMENT, row[0])}
    grid = _with_odd_rows(name, grid.loc[first:], odd, notes)
    if (comments := grid[0].str.match(r"#(\s|$)")).any():
        grid = grid.loc[~comments]
    if len(grid) > 1 and re.fullmatch(_TOTAL, str(grid[0].iloc[-1])) and grid.iloc[-1].hasnans:
        notes.append(f"{name}, row {grid.index[-1]} holds totals, and was skipped.")
        grid = grid.iloc[:-1]
    if grid.empty:
        raise UserError(f"{name} has a header but no rows. Check that it was saved whole.")
    kept = [i for i in range(width) if used[i] or grid[i].notna().any()]
    columns = keys([names[i] or None if names else None for i in kept], name)
    frame = spread({column: grid[i] for column, i in zip(columns, kept, strict=True)})
    return Table(name=name, frame=frame, headed=headed, notes=notes)


def _start(
    rows: dict[int, Row], width: int, used: Array, header: bool | None
) -> tuple[int, Row | None, bool | None]:
    """The number of the table's first row, the names in it, and whether it has names."""
    full = {n: row[:width] for n, row in rows.items() if len(row) >= width and not any(row[width:])}
    comments = {
        n: [re.sub(f"^{COMMENT}+", "", row[0]).strip(), *row[1:]]
        for n, row in rows.items()
        if re.match(_FULL_COMMENT if n in full else COMMENT, row[0])
    }
    body = {n: row for n, row in full.items() if n not in comments}
    for number, row in list(rows.items())[:HEAD]:
        below = [each for n, each in body.items() if n > number]
        is_title = header is not False and not is_named(row) and any(map(is_named, below[:5]))
        if number in comments:
            # SNAP and numpy write the header as a comment.
            row = comments[number][len(row) > width and not comments[number][0] :]
            is_last = not any(number < n < min(body, default=0) for n in comments)
            is_header = header is not False and is_last and len(row) == width and is_named(row)
            if is_header and not any(map(is_named, below[:5])):
                return number, row, True
        elif is_title:
            continue
        elif number in body and not _is_caption(body[number], below, used):
            headed = _is_header(body[number], below) if header is None else header
            return number, body[number] if headed else None, headed
        elif len(row) == width - 1 > 1 and _names_the_rest(row, below):
            return number, ["", *row], True
    return min(body, default=max(rows)), None, False


def _names_the_rest(row: Row, below: list[Row]) -> bool:
    """R gives its column of row names no header."""
    return bool(all(row) and _is_header(["", *row], below) and not _is_header(below[0], below[1:]))


def _is_caption(row: Row, below: list[Row], used: Array) -> bool:
    """A spreadsheet pads its title to the width of the table."""
    gaps = sum(not cell for cell, use in zip(row[1:], used[1:], strict=True) if use)
    if gaps < max(1, used.sum() // 2) or is_named(row):
        return False
    if any(_is_header(each, below[at + 1 :]) for at, each in enumerate(below[:5])):
        return True
    return " " in row[0] and not any(row[1:]) and not any(" " in each[0] for each in below)


def is_named(row: Row) -> bool:
    """Whether a row has the words of a graph's header."""
    names = [key(cell) for cell in row[:500]]
    if len(row) < 2 or _NUMBER.fullmatch(names[0]):
        return False
    if vocabulary.ends(names) not in (None, ("u", "v"), ("head", "tail")):
        return True
    return vocabulary.is_id(names[0]) or len({*filter(vocabulary.is_known, names)}) >= 2


def _is_header(row: Row, below: list[Row]) -> bool | None:
    """None if it cannot be told from this table alone."""
    counting = [str(number) for number in range(len(row))]
    if is_named(row) or (len(row) > 3 and row == counting) or row == ["", *counting[:-1]]:
        return True
    if _NUMBER.fullmatch(row[0]):
        return row[:3] == counting[:3] and vocabulary.is_known(key(row[-1]))
    verdict: bool | None = None
    for cell, *column in zip(row, *below, strict=True):
        values = [each for each in column if each and each.lower() not in vocabulary.MISSING]
        if not cell or cell.lower() in vocabulary.MISSING or not values:
            continue
        numeric = sum(bool(_NUMBER.fullmatch(each)) for each in values) > 0.9 * len(values)
        if _NUMBER.fullmatch(cell):
            verdict = verdict or False
        elif cell in values:
            return False
        elif numeric or vocabulary.is_known(key(cell)):
            verdict = True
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
        if len(row) == 1 and len(re.split(r"[\s,;|]+", row[0])) == width:
            raise UserError(
                f"{name}, row {number} has another separator than the other rows. Use one in the "
                "whole file, or for a mix of spaces and tabs give --separator space."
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
