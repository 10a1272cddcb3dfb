"""From tables to a dataset: for training, or encoded like an earlier one for prediction."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from egan_core.data.dataset import Array, Dataset, tidy_features
from egan_core.data.importing import checks, fitting, targets
from egan_core.data.importing.assembly import Graph, assemble
from egan_core.data.importing.encoding import blanked, encode, structure
from egan_core.data.importing.layout import Layout, arrange, find
from egan_core.data.importing.table import Table
from egan_core.data.importing.values import parsed
from egan_core.spec.errors import UserError
from egan_core.spec.importing import ImportOptions, Names
from egan_core.spec.names import Metric


@dataclass(frozen=True, kw_only=True)
class Draft:
    """A dataset that is not stored yet. `columns` says what became of each column of the nodes."""

    dataset: Dataset
    names: Names
    encoding: dict[str, Any]
    sources: list[str]
    roles: dict[str, str]
    columns: dict[str, str]
    warnings: list[str]

    @property
    def metric(self) -> Metric:
        return "macro_f1" if checks.is_imbalanced(self.dataset.labels) else "accuracy"

    def save(self, parent: Path) -> str:
        """Store the dataset with its names and its encoding, and return its fingerprint."""
        return self.dataset.save(parent, names=vars(self.names), encoding=self.encoding)


def draft(tables: list[Table], options: ImportOptions) -> Draft:
    layout = arrange(tables, options)
    notes = list(layout.notes)
    label = targets.class_column(layout, options, notes)
    graph = assemble(layout, label, notes)
    items = graph.graphs or graph.nodes
    if label not in items.frame:
        raise UserError(f"Put the class column {label!r} in a table that has {layout.graph!r} too.")
    names = targets.class_names(items, label, options.missing)
    classes = targets.classes(items, label, names)
    labels = targets.labels(names, classes)
    split = targets.split_columns(items, label, options)
    splits = targets.splits(items, split, labels, notes)

    # The nodes may have a feature of the same name as their graphs' class column.
    own = any(label in table.columns for table in layout.graphs)
    taken = {*split, *([] if own else [label])}
    fitted, cells = _fit(graph, layout, taken, options, notes)
    if unused := [repr(c) for c in items.columns if graph.graphs and c not in {label, *split}]:
        notes.append(f"Columns about whole graphs are not used: {checks.listed(unused)}.")
    found = roles(layout, label)
    encoding: dict[str, Any] = {"roles": found, "missing": list(options.missing)}
    encoding["columns"] = [each for each in fitted.values() if each["name"] in cells]
    if (matrix := _matrix(graph, notes)) is not None:
        encoding["matrix"] = fitting.scaling(matrix)
    varies = (each.nunique(dropna=False) > 1 for each in cells.values())
    if not any(varies) and (matrix is None or (matrix == matrix[0]).all()):
        encoding["structure"] = fitting.scaling(structure(graph.adjacency))
        notes.append("The nodes have no features, so they get structural ones, such as the degree.")

    dataset = _dataset(graph, encoding, cells, labels, len(classes), splits)
    notes += checks.values(cells, names.rename(label))
    notes += checks.classes(dataset, classes)
    notes += checks.leaks(cells, labels[graph.node_graphs] if graph.graphs else labels)
    return Draft(
        dataset=dataset,
        names=_names(graph, classes),
        encoding=encoding,
        sources=list(dict.fromkeys(table.name for table in tables)),
        roles=found | ({"split_column": split[0]} if len(split) == 1 else {}),
        columns={name: fitting.USES[each["kind"]] for name, each in fitted.items()},
        warnings=notes,
    )


def draft_like(
    tables: list[Table], encoding: dict[str, Any], classes: list[str], options: ImportOptions
) -> Draft:
    """Nothing is fitted. An unknown class counts as none, and so does an unknown category."""
    known = {
        option: column
        for option, column in encoding["roles"].items()
        if getattr(options, option) is None and any(column in table.columns for table in tables)
    }
    options = options.model_copy(update=known | {"missing": tuple(encoding["missing"])})
    layout = arrange(tables, options)
    if ("graph" in encoding["roles"]) != bool(layout.graph):
        wanted = encoding["roles"].get("graph")
        if wanted:
            raise UserError(f"The model classifies graphs. Add the graph id column, {wanted!r}.")
        layout = arrange(tables, options.model_copy(update={"drop": (layout.graph,)}))
    notes = list(layout.notes)
    graph = assemble(layout, options.label, notes)
    nodes, items = graph.nodes, graph.graphs or graph.nodes
    kinds = {column["name"]: column["kind"] for column in encoding["columns"]}
    if lacking := [repr(name) for name in kinds if name not in nodes.columns]:
        raise UserError(
            f"{nodes.name} lacks columns that the model was trained on: {checks.listed(lacking)}. "
            "Give a table of nodes with the same columns as before; only the class may be absent."
        )
    matrix = _matrix(graph, notes)
    width = len(encoding["matrix"]["mean"]) if "matrix" in encoding else None
    if width and (matrix is None or matrix.shape[1] != width):
        raise UserError(f"The model was trained on an array x of {width:,} columns. Give the like.")
    numeric = [name for name, kind in kinds.items() if kind in ("number", "flag")]
    cells = {name: nodes.frame[name] for name in kinds}
    cells |= parsed(nodes, numeric, options, notes, certain=True)
    labels = np.full(len(items.frame), -1)
    if options.label and options.label in items.columns:
        names = targets.class_names(items, options.label, options.missing)
        labels = targets.labels(names, classes)
        if new := [repr(name) for name in names[labels < 0].dropna().unique()]:
            notes.append(f"Classes that the model does not know: {checks.listed(new)}.")
    return Draft(
        dataset=_dataset(graph, encoding, cells, labels, len(classes), None),
        names=_names(graph, classes),
        encoding=encoding,
        sources=list(dict.fromkeys(table.name for table in tables)),
        roles=encoding["roles"],
        columns={name: fitting.USES[kind] for name, kind in kinds.items()},
        warnings=notes,
    )


def roles(layout: Layout, label: str | None) -> dict[str, str]:
    """The column that was found for each option."""
    edges = layout.edges[0]
    found = {
        "label": label,
        "id": layout.nodes[0].ids.name if layout.nodes else None,
        "source": edges.source,
        "target": edges.target,
        "graph": layout.graph,
    }
    return {option: column for option, column in found.items() if column}


def _fit(
    graph: Graph, layout: Layout, taken: set[str], options: ImportOptions, notes: list[str]
) -> tuple[dict[str, dict[str, Any]], dict[str, pd.Series]]:
    """An entry for each column of the nodes, and the cells of those that are features."""
    nodes = graph.nodes
    tables = targets.holders(layout) + [each.table for each in layout.edges]
    chosen = {
        find(tables, option, wanted): option
        for option in ("category", "text", "drop")
        for wanted in getattr(options, option)
    }
    columns = [c for c in nodes.columns if c not in taken and chosen.get(c) != "drop"]
    columns = fitting.in_order([column for column in columns if not column.endswith(":ignore")])
    cells = parsed(nodes, [column for column in columns if column not in chosen], options, notes)
    cells = {
        c: cells[c] if c in cells else blanked(nodes.frame[c], options.missing) for c in columns
    }
    fitted = {column: fitting.fit(column, cells[column], chosen.get(column)) for column in columns}
    for kind, use in fitting.USES.items():
        names = [column for column in columns if fitted[column]["kind"] == kind]
        if use.startswith("left out") and names:
            notes.append(f"Columns {use}: {checks.listed(map(repr, names))}.")
            cells = {c: each for c, each in cells.items() if fitted[c]["kind"] != kind}
    cut = [c for c in cells if len(fitted[c].get("values", ())) == fitting.MOST_CATEGORIES]
    if cut:
        most, names = fitting.MOST_CATEGORIES, list(map(repr, cut))
        notes.append(f"Only the {most} commonest categories are used of {checks.listed(names)}.")
    return fitted, cells


def _matrix(graph: Graph, notes: list[str]) -> Array | None:
    if (matrix := graph.nodes.matrix) is None:
        return None
    if np.isinf(matrix).any():
        row, column = np.argwhere(np.isinf(matrix))[0]
        raise UserError(
            f"{graph.nodes.name}, node {graph.ids[row]}: feature {column} is infinite. Write a "
            "finite number, or NaN if it is missing."
        )
    if gaps := np.isnan(matrix).sum():
        notes.append(f"Missing values among the features, filled in: {gaps:,}.")
    return matrix


def _dataset(
    graph: Graph,
    encoding: dict[str, Any],
    cells: dict[str, pd.Series],
    labels: Array,
    classes: int,
    splits: Array | None,
) -> Dataset:
    table = pd.DataFrame(cells, graph.nodes.frame.index, copy=False)
    features = encode(encoding, table, graph.adjacency, graph.nodes.matrix)
    owners = graph.node_graphs
    return Dataset(
        task="graph" if graph.graphs else "node",
        features=tidy_features(features),
        adjacency=graph.adjacency,
        labels=labels,
        classes=classes,
        graph_offsets=None if owners is None else np.cumsum([0, *np.bincount(owners)]),
        roles=splits,
    )


def _names(graph: Graph, classes: list[str]) -> Names:
    return Names((graph.graphs.keys if graph.graphs else graph.ids).tolist(), classes)
