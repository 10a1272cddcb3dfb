"""Graphs that come as arrays: NPZ files, PyG's data objects and TU folders."""

import re
from collections.abc import Mapping, Sequence
from io import BytesIO
from typing import Any

import numpy as np
import pandas as pd

from egan_core.data.dataset import TEST, TRAIN, VALIDATION, Array
from egan_core.data.importing.delimited import decode
from egan_core.data.importing.files import File, reading
from egan_core.data.importing.table import Table, fits, from_frame
from egan_core.spec.errors import UserError
from egan_core.spec.importing import MAX_COLUMNS, MAX_NODES, within

TU_FILE = re.compile(r"(.+)_(A|(?:graph|node|edge)_(?:indicator|labels|attributes))\.txt")
_NAMES = {
    "x": ("x", "node_features", "features"),
    "edge_index": ("edge_index", "edges"),
    "y": ("y", "node_labels", "labels"),
    "batch": ("batch",),
    "weights": ("edge_weight", "edge_attr"),
    "train": ("train_mask", "train_masks", "train_idx"),
    "val": ("val_mask", "val_masks", "valid_mask", "val_idx", "valid_idx"),
    "test": ("test_mask", "test_masks", "test_idx"),
}
_ROLES = {"train": TRAIN, "val": VALIDATION, "test": TEST}


def npz(file: File) -> list[Table]:
    with np.load(BytesIO(file.data), allow_pickle=False) as archive:
        try:
            return _tables(file.name, _picked(archive))
        except ValueError as error:
            if "allow_pickle" not in str(error):
                raise
            raise UserError(
                f"{file.name} holds pickled objects, and opening those can run any code. Save "
                "plain arrays of numbers or text."
            ) from None


def pyg(graphs: Sequence[Any]) -> list[Table]:
    """One `Data` or `Batch`, or several graphs that have a class each."""
    name, parts = "the PyG data", [_picked(graph.to_dict()) for graph in graphs]
    if len(parts) == 1:
        return _tables(name, parts[0], graphs[0].num_nodes)
    sizes = [graph.num_nodes for graph in graphs]
    if any(np.size(part.get("y", -1)) != 1 for part in parts):
        raise UserError("Each of several graphs needs one class, in y. Or import a single graph.")
    starts = np.cumsum([0, *sizes])
    joined = {
        "edge_index": np.hstack([p["edge_index"] + s for p, s in zip(parts, starts, strict=False)]),
        "y": np.concatenate([np.ravel(part.get("y", -1)) for part in parts]),
        "batch": np.repeat(np.arange(len(sizes)), sizes),
    }
    for each in {"x", "weights"} & set(parts[0]):
        joined[each] = np.concatenate([part[each] for part in parts])
    return _tables(name, joined)


def _picked(arrays: Mapping[str, Any]) -> dict[str, Any]:
    found = {
        name: next((arrays[alias] for alias in aliases if alias in arrays), None)
        for name, aliases in _NAMES.items()
    }
    return {
        name: np.asarray(each.detach().cpu().to_dense() if hasattr(each, "detach") else each)
        for name, each in found.items()
        if each is not None
    }


def _tables(name: str, arrays: dict[str, Any], nodes: int | None = None) -> list[Table]:
    edges, x, y, batch = map(arrays.get, ("edge_index", "x", "y", "batch"))
    if edges is None or edges.ndim != 2 or 2 not in edges.shape or edges.dtype.kind not in "iuf":
        raise UserError(f"{name} needs edge_index, node numbers of shape [2, edges], with x and y.")
    edges = edges if len(edges) == 2 else edges.T
    if x is not None and (x.ndim not in (1, 2) or x.dtype.kind not in "biuf" or not x.size):
        raise UserError(f"{name}: x must hold numbers, in the shape [nodes, features].")
    sized = [len(np.atleast_1d(each)) for each in (x, batch, y) if each is not None]
    nodes = nodes or (sized[0] if sized else int(edges.max()) + 1)
    within(nodes, MAX_NODES, "nodes", name)
    if (wrong := ((edges < 0) | (edges >= nodes) | (edges % 1 != 0)).any(0)).any():
        raise UserError(
            f"{name}, edge {wrong.argmax()}: edge_index has {edges[:, wrong.argmax()].tolist()}, "
            f"but the nodes are numbered from 0 to {nodes - 1}. Renumber them."
        )
    node_table = _table(name, "nodes", {"id": np.arange(nodes)})
    ends = dict(zip(("source", "target"), edges.astype(np.int64), strict=True))
    weights = {"weight": np.ones(edges.shape[1], np.int8)} if "weights" in arrays else {}
    tables = [node_table, _table(name, "edges", ends | weights)]
    if x is not None:
        node_table.matrix = x.reshape(nodes, -1)
        within(node_table.matrix.shape[1], MAX_COLUMNS, "columns", name)
    if batch is not None:
        node_table.frame["graph"] = batch
        tables.append(_table(name, "graphs", {"graph": np.unique(batch)}))
    items = tables[-1] if batch is not None else node_table
    if y is not None:
        items.frame["y"] = _classes(name, y, len(items.frame), items.unit)
    if masks := {role: arrays[each] for each, role in _ROLES.items() if each in arrays}:
        items.splits = _splits(name, masks, len(items.frame))
    return tables


def _table(name: str, kind: Any, columns: dict[str, Any], first: int = 0) -> Table:
    table = from_frame(pd.DataFrame(columns), name, kind=kind, unit=kind[:-1])
    table.frame.index += first - 1
    return table


def _classes(name: str, y: Array, count: int, unit: str) -> Any:
    if y.ndim == 2 and y.shape[1] > 1 and np.isin(y, (0, 1)).all() and y.sum(1).max() == 1:
        y = np.where(y.any(1), y.argmax(1), -1)
    if y.shape not in ((count,), (count, 1)):
        raise UserError(
            f"{name}: y has the shape {list(y.shape)}. Give one class for each of the {count:,} "
            f"{unit}s, and -1 where it is unknown."
        )
    classes = pd.Series(y.ravel().astype(int if y.dtype.kind == "b" else y.dtype))
    if y.dtype.kind not in "biuf":
        return classes.astype("str").replace("", None).array
    signs = set(classes.dropna().unique()) == {-1, 1}
    return classes.where(signs | (classes >= 0)).array


def _splits(name: str, masks: dict[int, Array], count: int) -> Array:
    """The roles as [items, splits], from masks with a row or a column for each split."""
    roles = np.zeros((count, 1), np.int8)
    for role, mask in masks.items():
        if count not in mask.shape or not np.isin(mask, (0, 1)).all():
            if (
                mask.ndim != 1
                or mask.dtype.kind not in "iu"
                or not np.isin(mask, range(count)).all()
            ):
                raise UserError(f"{name}: a mask has the shape {list(mask.shape)}. Give {count:,}.")
            mask = np.isin(np.arange(count), mask)
        mask = (mask if len(mask) == count else mask.T).reshape(count, -1) != 0
        if (both := (mask & (roles > 0)).any(1)).any():
            raise UserError(f"{name}: number {both.argmax()} is in two masks. Keep it in one.")
        roles = np.where(mask, np.int8(role), roles)
    return roles


def tu(files: list[File]) -> list[Table]:
    matches = [match for file in files if (match := TU_FILE.fullmatch(file.name))]
    if len(prefixes := sorted({match[1] for match in matches})) > 1:
        raise UserError(f"These are several TU sets: {', '.join(prefixes)}. Import one at a time.")
    name, parts = prefixes[0], {match[2]: file for match, file in zip(matches, files, strict=True)}

    def part(which: str, rows: int | None = None) -> Array:
        if which not in parts:
            raise UserError(f"The TU set {name} needs {name}_{which}.txt too. Add it.")
        with reading(parts[which].name):
            kind = float if which.endswith("attributes") else int
            lines = [line for line in decode(parts[which]).splitlines() if line.strip()]
            if not lines or len(lines) != (rows or len(lines)):
                raise ValueError(f"it has {len(lines):,} rows, and needs {rows or 'some'}")
            fits(len(lines), lines[0].count(",") + 1, parts[which].name)
            return np.loadtxt(lines, kind, delimiter=",", ndmin=2)

    graph, (source, target) = part("graph_indicator")[:, 0], part("A").T
    nodes = _table(name, "nodes", {"id": np.arange(len(graph)) + 1, "graph": graph}, 1)
    if "node_labels" in parts:
        for number, codes in enumerate(part("node_labels", len(graph)).T, 1):
            nodes.frame[f"node label {number}"] = "type " + pd.array(codes.astype(str), "str")
    if "node_attributes" in parts:
        nodes.matrix = part("node_attributes", len(graph))
    edges = _table(f"{name}_A.txt", "edges", {"source": source, "target": target}, 1)
    for unused in sorted({"edge_labels", "edge_attributes", "graph_attributes"} & set(parts)):
        edges.notes.append(f"{parts[unused].name} is not used.")
    graphs = _table(name, "graphs", {"graph": np.unique(graph)}, 1)
    if "graph_labels" in parts:
        graphs.frame["class"] = part("graph_labels", len(graphs.frame))[:, 0]
    return [nodes, edges, graphs]
