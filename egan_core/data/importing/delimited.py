"""CSV and its relatives, as a grid of text cells numbered by row."""

import csv
import re
from collections import Counter

import charset_normalizer
import clevercsv
import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from egan_core.data.importing.files import File
from egan_core.data.importing.header import COMMENT, HEAD, from_grid, is_named
from egan_core.data.importing.table import Table, fits
from egan_core.spec.errors import UserError
from egan_core.spec.importing import MAX_COLUMNS, ImportOptions, within

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_SEPARATORS = {",": ",", ";": ";", "|": "|", "tab": "\t", "space": " "}
_SAMPLE = 1_000_000


def decode(file: File) -> str:
    found = charset_normalizer.from_bytes(
        file.data, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False
    ).best()
    if found is None or "\0" in (content := str(found)):
        raise UserError(
            f"{file.name} is damaged, or not a format that EGAN reads. Save it as UTF-8 CSV, "
            "XLSX, Parquet, GraphML, GEXF, GML, JSON or NPZ."
        )
    return content


def read(name: str, content: str, options: ImportOptions) -> Table:
    lines = [line for line in re.split("[\r\n]+", content[:_SAMPLE]) if line.strip()][: 2 * HEAD]
    lines = [line for line in lines if not re.match(r"[#%]\s|sep=|```", line)] or lines
    if not lines:
        raise UserError(f"{name} is empty. Check that it was saved whole.")
    if re.match(r"(?i)\*(vertices|network)|%%matrixmarket", content):
        raise UserError(f"{name} is a Pajek or Matrix Market file. Save it as GraphML or as CSV.")
    # networkx ends each line of an edge list with a dictionary of attributes.
    if re.fullmatch(r"\S+\s\S+\s\{.*\}", lines[-1]):
        return read(name, re.sub(r"(?m)[ \t]\{.*\}(?=\r?$)", " attributes", content), options)
    separator = _SEPARATORS[options.separator] if options.separator else _sniff(lines)
    if separator == " ":
        content, lines = _single_spaced(content), [_single_spaced(line) for line in lines]
    elif f'{separator} "' in content[:_SAMPLE]:
        content = re.sub(rf'{re.escape(separator)} +"(?!")', f'{separator}"', content)
    rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    widths = Counter(map(len, rows))
    width = max(widths, key=lambda each: (widths[each], each))
    # Some programs leave out a row's last cells if they are empty. The header has them all.
    if is_named(rows[0]) and not any(map(is_named, rows[1:6])) and separator != " ":
        width = max(width, len(rows[0]))
    within(width, MAX_COLUMNS, "columns", name)
    fits(content.count("\n"), width, name)
    return from_grid(name, *_grid(name, content, separator, width), options.header)


def _sniff(lines: list[str]) -> str:
    sample = "\n".join(line[:20_000].strip(" ") for line in lines)
    sample = re.sub(r" *([,;|\t]) *", r"\1", sample)
    # Nobody types a tab in every row, but a cell between tabs may well hold commas.
    possible = "\t" if all("\t" in line for line in lines) else _SEPARATORS.values()
    dialect = clevercsv.Detector().detect(sample, delimiters=list(possible))
    return (dialect and dialect.delimiter) or ","


def _single_spaced(content: str) -> str:
    """Without the spaces that line columns up."""
    whole = pd.Series([content], dtype="str").str.replace(r"[ \t]{2,}|\t", " ", regex=True)
    for end in "\n\r":
        whole = whole.str.replace(f" {end}", end).str.replace(f"{end} ", end)
    return whole.iloc[0].strip(" ")


def _grid(
    name: str, content: str, separator: str, width: int
) -> tuple[pd.DataFrame, dict[int, list[str]]]:
    """The rows that have `width` cells, and apart from them the others."""
    odd: dict[int, list[str]] = {}

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        comment = re.match(COMMENT, row.text)
        cells = csv.reader([row.text[:100_000]], delimiter=separator)
        odd[row.number] = row.text.split(separator) if comment else next(cells)
        return "skip"

    names = [str(number) for number in range(width)]
    # The empty row that is added at the end goes missing if a quote is never closed.
    parsed = arrow_csv.read_csv(
        pa.BufferReader(f"{content}\n\n\n".encode()),
        arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 26),
        arrow_csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
    )
    last = len(parsed) + len(odd)
    if last in odd or parsed[-1][-1].as_py():
        raise UserError(f'{name}, row {last}: a quote (") is never closed. Close or remove it.')
    rows = np.delete(np.arange(1, last + 1), np.array(list(odd), int) - 1)
    return parsed.to_pandas().set_axis(rows).set_axis(range(width), axis=1), odd
