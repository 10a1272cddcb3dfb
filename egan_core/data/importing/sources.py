"""Reads whatever was handed in as tables."""

import os
import re
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from io import BytesIO
from typing import Any

import networkx as nx
import pandas as pd
from pyarrow import parquet

from egan_core.data.importing import arrays, delimited, documents
from egan_core.data.importing.files import File, gather, reading
from egan_core.data.importing.header import from_grid
from egan_core.data.importing.table import Table, fits, from_frame, from_records
from egan_core.spec.errors import UserError
from egan_core.spec.importing import ImportOptions


def read(sources: Iterable[Any], options: ImportOptions) -> list[Table]:
    """Sources are paths, open files, DataFrames, networkx graphs and PyG data, or lists of them."""
    flat = [each for source in sources for each in (source if _is_list(source) else [source])]
    files, frames, graphs, data = [], [], [], []
    for source in flat:
        if isinstance(source, pd.DataFrame | pd.Series):
            frames.append(pd.DataFrame(source))
        elif isinstance(source, nx.Graph):
            graphs.append(source)
        elif isinstance(source, str | os.PathLike) or hasattr(source, "read"):
            files.append(source)
        elif _is_a(source, "torch_geometric", "Data"):
            data.append(source)
        else:
            raise UserError(
                f"Cannot import a {type(source).__name__}. Give paths, DataFrames, a networkx "
                "graph or PyG's Data."
            )
    tables = _files(gather(files), options)
    with reading("the data"):
        tables += [from_frame(frame, f"DataFrame {i}") for i, frame in enumerate(frames, 1)]
        tables += _networkx(graphs) if graphs else []
        tables += arrays.pyg(data) if data else []
    if not tables:
        raise UserError("There is nothing to import. Give a table of nodes and a table of edges.")
    if empty := [table.name for table in tables if table.frame.empty]:
        raise UserError(f"{empty[0]} has an empty table. Give a graph with nodes and edges.")
    return [part for table in tables for part in _parted(table)]


def _is_a(value: Any, package: str, name: str) -> bool:
    """`isinstance` without the import."""
    bases = type(value).__mro__
    return any(base.__name__ == name and base.__module__.startswith(package) for base in bases)


def _is_list(source: Any) -> bool:
    return isinstance(source, list | tuple) or _is_a(source, "torch", "Dataset")


def _files(files: list[File], options: ImportOptions) -> list[Table]:
    tu = [file for file in files if arrays.TU_FILE.fullmatch(file.name)]
    tu = tu if any(file.name.endswith(("_A.txt", "_indicator.txt")) for file in tu) else []
    with reading("the TU files"):
        tables = arrays.tu(tu) if tu else []
    for file in files:
        if file not in tu:
            with reading(file.name):
                tables += _file(file, options)
    return tables


def _file(file: File, options: ImportOptions) -> list[Table]:
    if not file.data:
        raise UserError(f"{file.name} is empty. Check that it was saved whole.")
    if file.suffix in (".xls", ".ods"):
        raise UserError(f"{file.name} is not a format that EGAN reads. Save it as XLSX or CSV.")
    if file.suffix == ".npz":
        return arrays.npz(file)
    if file.suffix in (".xlsx", ".xlsm"):
        return _workbook(file, options)
    if file.suffix == ".parquet" or file.data.startswith(b"PAR1"):
        stored = parquet.ParquetFile(BytesIO(file.data))
        fits(stored.metadata.num_rows, stored.metadata.num_columns, file.name)
        return [from_frame(stored.read().to_pandas(integer_object_nulls=True), file.name)]
    content = delimited.decode(file)
    if file.suffix in (".graphml", ".gexf") or re.match(r"\s*<(\?xml|graphml|gexf|!)", content):
        return documents.xml(file.name, content)
    if file.suffix == ".gml":
        return documents.gml(file.name, content)
    if file.suffix == ".json" or re.match(r'\s*\{\s*"', content):
        return documents.node_link(file.name, content)
    return [delimited.read(file.name, content, options)]


def _workbook(file: File, options: ImportOptions) -> list[Table]:
    """A table for each visible sheet that has two columns or more."""
    import openpyxl  # It takes a third of a second.

    with warnings.catch_warnings(action="ignore"):  # About styles that it does not know.
        book = openpyxl.load_workbook(BytesIO(file.data), read_only=True, data_only=True)
    tables, notes = [], []
    for sheet in book.worksheets:
        name, rows = f"{file.name}, sheet {sheet.title}", {}
        sheet.reset_dimensions()
        for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
            if any(cell is not None for cell in row):
                rows[number] = {at: cell for at, cell in enumerate(row) if cell is not None}
                fits(len(rows), len(row), name)
        grid = pd.DataFrame(list(rows.values()), list(rows), dtype=object).sort_index(axis=1)
        if grid.shape[1] > 1 and sheet.sheet_state == "visible":
            grid = grid.astype("str").set_axis(range(grid.shape[1]), axis=1)
            tables.append(from_grid(name, grid, {}, options.header))
        elif rows:
            notes.append(f"{name} is not used: it is hidden, or has a single column.")
    if not tables:
        raise UserError(f"{file.name} has no sheet with a table. Put the nodes and edges in it.")
    tables[0].notes += notes
    return tables


def _networkx(graphs: Sequence[nx.Graph]) -> list[Table]:
    """Of several graphs, each has its class among its own attributes."""
    name, nodes, edges = "the networkx graph", [], []
    for number, graph in enumerate(graphs):
        own = {"graph": number} if len(graphs) > 1 else {}
        nodes += [documents.record(own | {"id": str(n)}, d) for n, d in graph.nodes(data=True)]
        edges += [
            documents.record(own | {"source": str(u), "target": str(v)}, data)
            for u, v, data in graph.edges(data=True)
        ]
    tables = documents.tables(name, nodes, edges, graphs[0].is_directed())
    if len(graphs) > 1:
        records = [documents.record({"graph": i}, graph.graph) for i, graph in enumerate(graphs)]
        tables.append(from_records(records, name, "graphs"))
    return tables


def _parted(table: Table) -> list[Table]:
    """Neo4j's APOC exports the nodes and the edges as rows of one table."""
    if not {"_id", "_start", "_end"} <= set(table.frame.columns):
        return [table]
    is_edge = table.frame["_start"].notna()
    nodes, edges = (table.frame[rows].dropna(axis=1, how="all") for rows in (~is_edge, is_edge))
    parts = [replace(table, frame=nodes, kind="nodes"), replace(table, frame=edges, kind="edges")]
    return [part for part in parts if len(part.frame)]
