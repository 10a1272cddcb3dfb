"""Joins the tables into one graph. Its nodes are in the order of their ids, not of any file."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse

from egan_core.data.dataset import Array, undirected
from egan_core.data.importing import checks, vocabulary
from egan_core.data.importing.joining import JOINT, Joined, in_order, join, place, positions
from egan_core.data.importing.layout import Edges, Layout, Nodes
from egan_core.data.importing.table import Table, text
from egan_core.spec.errors import UserError
from egan_core.spec.importing import MAX_EDGES, MAX_NODES, within

_NAME = JOINT + "name"  # Carries the ids that people use through the join.


@dataclass(frozen=True, kw_only=True)
class Graph:
    """`nodes` and `graphs` hold the columns other than ids. `node_graphs` is sorted."""

    ids: pd.Series
    nodes: Joined
    adjacency: sparse.csr_array
    graphs: Joined | None = None
    node_graphs: Array | None = None


def assemble(layout: Layout, label: str | None, notes: list[str]) -> Graph:
    """`label` is the class column, if that is known. Whatever is not kept goes into `notes`."""
    within(sum(len(each.table.frame) for each in layout.edges), MAX_EDGES, "edges", "The graph")
    scope = _Scope(layout)
    source, target = (
        pd.concat([scope.keys(e.table, text(e.table.frame[getattr(e, end)])) for e in layout.edges])
        for end in ("source", "target")
    )
    listed = pd.concat([source.iloc[:0], *(scope.keys(n.table, n.links) for n in layout.nodes)])
    parts = [_attributes(each, layout.graph) for each in layout.nodes]
    keys = in_order(listed)
    within(len(keys), MAX_NODES, "nodes", "The graph")
    edges = np.stack([positions(source, keys), positions(target, keys)])
    # A table of classes alone need not list the nodes that have none.
    columns = {column for part in parts for column in part.columns} - {_NAME}
    add = not parts or (len(columns) < 2 and not layout.graph and parts[0].matrix is None)
    if parts and ((edges < 0).all() if add else (edges < 0).any(0).all()):
        stray = (source if edges[0, 0] < 0 else target).iloc[0]
        raise UserError(
            f"No edge of {layout.edges[0].table.name} joins nodes of {parts[0].name}: one has ids "
            f"like {_shown(stray)}, the other like {_shown(listed.iloc[0])}. Write them "
            "alike, or name the columns with --id, --source and --target."
        )
    if (edges < 0).any():
        unknown = pd.concat([source[edges[0] < 0], target[edges[1] < 0]])
        if parts:
            notes.append(_unknown(layout.edges, edges, source, target, unknown.nunique(), add))
        if add:
            keys = in_order(pd.concat([keys, unknown]))
            within(len(keys), MAX_NODES, "nodes", "The graph")
            edges = np.stack([positions(source, keys), positions(target, keys)])
        edges = edges[:, (edges >= 0).all(0)]

    graphs = node_graphs = None
    if layout.graph:
        graphs, node_graphs = _graphs(layout, label, scope, keys, edges, notes)
        order = np.argsort(node_graphs, kind="stable")
        keys, node_graphs = keys.take(order).reset_index(drop=True), node_graphs[order]
        edges = np.argsort(order)[edges]
    empty = Table(name=layout.edges[0].table.name, frame=pd.DataFrame())
    nodes = join(parts or [empty], listed, keys, "node")
    ids = nodes.frame.pop(_NAME).fillna(keys) if _NAME in nodes.frame else keys
    if repeated := sum(int(scope.keys(n.table, n.links).duplicated().sum()) for n in layout.nodes):
        notes.append(f"Duplicate rows for the same node, counted once: {repeated:,}.")
    adjacency = undirected(edges, len(keys))
    notes += checks.edges(layout, label, edges, adjacency)
    return Graph(ids=ids, nodes=nodes, adjacency=adjacency, graphs=graphs, node_graphs=node_graphs)


class _Scope:
    """Makes ids unique where they are only so within a graph, or within a Neo4j id space."""

    def __init__(self, layout: Layout) -> None:
        self.local = all(layout.graph in each.table.columns for each in layout.edges)
        self.graph = layout.graph
        self.spaces = len({vocabulary.id_space(str(n.links.name)) for n in layout.nodes}) > 1

    def keys(self, table: Table, ids: pd.Series) -> pd.Series:
        _complete(table, ids)
        if self.spaces and (space := vocabulary.id_space(str(ids.name))):
            ids = f"{space}:" + ids
        return self.graphs(table) + JOINT + ids if self.local else ids

    def graphs(self, table: Table) -> pd.Series:
        if self.graph not in table.frame:
            raise UserError(f"{table.name} lacks the graph id column {self.graph!r}. Add it.")
        return _complete(table, text(table.frame[self.graph]))


def _complete(table: Table, ids: pd.Series) -> pd.Series:
    if (gaps := ids.isna()).any():
        raise UserError(
            f"{table.place(gaps.idxmax())}: the id in {ids.name!r} is missing. Fill it in, or "
            "remove the row."
        )
    return ids


def _shown(key: str) -> str:
    return repr(key.rpartition(JOINT)[2])


def _attributes(nodes: Nodes, graph: str | None) -> Table:
    table = nodes.table
    counters = [
        column
        for column in filter(vocabulary.is_row_number, table.columns)
        if table.headed and table.frame[column].is_unique
    ]
    frame = table.frame.drop(
        columns=[nodes.links.name, nodes.ids.name, graph, *counters], errors="ignore"
    )
    if nodes.ids is not nodes.links and nodes.ids.is_unique:
        frame[_NAME] = nodes.ids
    return replace(table, frame=frame)


def _unknown(
    tables: list[Edges], edges: Array, source: pd.Series, target: pd.Series, count: int, add: bool
) -> str:
    wrong = (edges < 0).any(0)
    first = int(wrong.argmax())
    example = (source if edges[0, first] < 0 else target).iloc[first]
    outcome = (
        f"Those nodes, {count:,} in all, were added without a class."
        if add
        else "Those edges were left out; add rows for the nodes to keep them."
    )
    return (
        f"Edges to unknown nodes: {wrong.sum():,} of {wrong.size:,}, such as to {_shown(example)} "
        f"in {place([each.table for each in tables], first)}. {outcome}"
    )


def _graphs(
    layout: Layout,
    label: str | None,
    scope: _Scope,
    keys: pd.Series,
    edges: Array,
    notes: list[str],
) -> tuple[Joined, Array]:
    """A row for each graph, with the class from whichever table has it, and each node's graph."""
    if scope.local:
        owners = keys.str.replace(f"(?s){JOINT}.*", "", regex=True)
    elif tables := [each for each in layout.nodes if layout.graph in each.table.columns]:
        named = [replace(n.table, frame=scope.graphs(n.table).to_frame()) for n in tables]
        links = pd.concat([scope.keys(each.table, each.links) for each in tables])
        owners = join(named, links, keys, "node").frame[layout.graph]
    else:
        raise UserError(
            f"Neither the nodes nor the edges have the column {layout.graph!r}. Add it."
        )
    if owners.isna().any():
        raise UserError(
            f"Node {_shown(keys[owners.isna().idxmax()])} has no graph id. Give it one."
        )
    names = in_order(owners)
    node_graphs = positions(owners, names)
    if (across := node_graphs[edges[0]] != node_graphs[edges[1]]).any():
        u, v = (_shown(keys[end]) for end in edges[:, across.argmax()])
        raise UserError(
            f"{layout.edges[0].table.name}: the edge from {u} to {v} joins two graphs. Remove it, "
            f"or classify nodes instead with --drop {layout.graph}."
        )
    others = [each.table for each in layout.nodes] + [each.table for each in layout.edges]
    parts = [replace(t, frame=t.frame.drop(columns=layout.graph)) for t in layout.graphs]
    holders = layout.graphs
    if not any(label in table.columns for table in holders):
        extra = [
            table for table in others if label in table.columns and layout.graph in table.columns
        ][:1]
        parts += [Table(name=t.name, unit=t.unit, frame=t.frame[[label]]) for t in extra]
        holders = holders + extra
    ids = pd.concat([names.iloc[:0], *map(scope.graphs, holders)])
    known = [scope.graphs(table).isin(names) for table in holders]
    if lost := ids[~ids.isin(names)].nunique():
        notes.append(f"Graphs without nodes, left out: {lost:,}.")
        parts = [replace(p, frame=p.frame[rows]) for p, rows in zip(parts, known, strict=True)]
    empty = Table(name=others[0].name, frame=pd.DataFrame())
    return join(parts or [empty], ids[ids.isin(names)], names, "graph"), node_graphs
