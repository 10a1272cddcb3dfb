"""Works out which table holds the nodes and which the edges, and by which columns they join."""

import re
from dataclasses import dataclass, replace

import pandas as pd

from egan_core.data.importing import vocabulary
from egan_core.data.importing.encoding import key
from egan_core.data.importing.table import Table, text, word
from egan_core.spec.errors import UserError
from egan_core.spec.importing import ImportOptions, UnclearError, flag

_SAMPLE = 2000
_EDGE_FILE = re.compile(r"edge|link|relation|rels|cites", re.I)
_NODE_FILE = re.compile(r"node|vert|label|class|feat|content|attr", re.I)


@dataclass(frozen=True)
class Edges:
    table: Table
    source: str
    target: str

    def sample(self) -> pd.Series:
        rows = _sample(self.table)
        return pd.concat([text(rows[self.source]), text(rows[self.target])]).dropna()


@dataclass(frozen=True)
class Nodes:
    """`links` is what the edges call each node, and `ids` what people do, as a rule the same."""

    table: Table
    links: pd.Series
    ids: pd.Series


@dataclass(frozen=True)
class Layout:
    """`graph` names the column that says which graph a row belongs to."""

    nodes: list[Nodes]
    edges: list[Edges]
    graphs: list[Table]
    graph: str | None
    notes: list[str]


def find(tables: list[Table], option: str, wanted: str) -> str:
    """The column that an option names. Failing that, a message that lists the columns."""
    by_number = [column for table in tables if (column := table.find(wanted))]
    if by_name := [column for column in by_number if word(column) == word(key(wanted))]:
        return key(wanted) if key(wanted) in by_name else by_name[0]
    if by_number:
        return by_number[0]
    columns = list(dict.fromkeys(column for table in tables for column in table.columns))
    where = " or ".join(dict.fromkeys(table.name for table in tables))
    raise UnclearError(f"There is no column {wanted!r} in {where}.", option, columns)


def with_headers(tables: list[Table]) -> list[Table]:
    return [table.with_header() if _has_header(table, tables) else table for table in tables]


def arrange(tables: list[Table], options: ImportOptions) -> Layout:
    tables = with_headers(tables)
    graph = _graph_column(tables, options)
    edges = _named_edges(tables, graph, options) or _linked_edges(tables, graph)
    rest = [table for table in tables if all(table is not each.table for each in edges)]
    like = [table for table in rest if _is_like(table, edges[0])]
    edges += [replace(edges[0], table=table) for table in like]
    graphs = [table for table in rest if table not in like and _lists_graphs(table, graph, options)]
    node_tables = [table for table in rest if table not in like + graphs]
    if options.id and node_tables:
        find(node_tables, "id", options.id)
    notes = [note for table in tables for note in table.notes]
    ends = pd.concat([each.sample() for each in edges])
    nodes = [_nodes(t, edges, ends, graph, options, notes) for t in _apart(node_tables)]
    return Layout(nodes, edges, graphs, graph, notes)


def _sample(table: Table) -> pd.DataFrame:
    return table.frame.iloc[:: 1 + len(table.frame) // _SAMPLE]


def _has_header(table: Table, tables: list[Table]) -> bool:
    """An undecided first row is a header if none of its words comes again anywhere."""
    if table.headed is not None or len(table.frame) < 2:
        return False
    words = table.frame.iloc[0].dropna().tolist()
    bodies = (each.frame.iloc[int(each.headed is None) :] for each in tables)
    return not any(body.select_dtypes("str").isin(words).any(axis=None) for body in bodies)


def _graph_column(tables: list[Table], options: ImportOptions) -> str | None:
    if options.graph:
        return find(tables, "graph", options.graph)
    named = (
        column
        for table in tables
        for column in table.columns
        if word(column) in vocabulary.GRAPHS
        and column not in map(table.find, (*options.drop, options.label or "", options.id or ""))
        and table.frame[column].nunique() > 1
    )
    return next(named, None)


def _named_edges(tables: list[Table], graph: str | None, options: ImportOptions) -> list[Edges]:
    possible = [table for table in tables if table.kind in (None, "edges")]
    given = {"source": options.source, "target": options.target}
    for option, wanted in given.items():
        if wanted and possible:
            find(possible, option, wanted)
    found = []
    for table in possible:
        usual = vocabulary.ends(table.columns) or (None, None)
        pairs = zip(given.values(), usual, strict=True)
        source, target = (table.find(wanted) if wanted else end for wanted, end in pairs)
        if source and target and source != target:
            found.append(Edges(table, source, target))
    if not found and any(given.values()) and possible:
        raise UserError("Give both --source and --target, as two columns of the table of edges.")
    if len(found) == len(tables) > 1:
        # A table of nodes may have a start and an end too, and any table a column 1 and 2.
        table, _ = _likeliest(tables, tables, graph)
        return [each for each in found if each.table is table]
    if len(found) == 1 and (found[0].source, found[0].target) == ("start", "end"):
        table, links = _likeliest(possible, tables, graph)
        return [] if links and table is not found[0].table else found
    return found


def _id_values(table: Table, graph: str | None = None) -> dict[str, pd.Series]:
    """The columns that could hold the ids, with their values."""
    found, head = {}, table.frame.head(_SAMPLE)
    for column, cells in head.items():
        if column == graph or not (vocabulary.is_id(column) or _is_distinct(cells, head, graph)):
            continue
        if vocabulary.is_id(column) or text(cells).str.fullmatch(r"-?\d*[.,]\d+").mean() < 0.5:
            found[column] = text(table.frame[column])
    return found


def _is_distinct(cells: pd.Series, frame: pd.DataFrame, graph: str | None) -> bool:
    """Loosely so, since rows may be repeated."""
    distinct = cells.groupby(frame[graph]).nunique().sum() if graph in frame else cells.nunique()
    return bool(distinct >= 0.5 * len(cells))


def _likeliest(
    possible: list[Table], tables: list[Table], graph: str | None
) -> tuple[Table, dict[str, int]]:
    """The table in which two columns hold the ids of another table, and its `_links`."""
    ids = {table: _id_values(table, graph) for table in tables}
    ranked = []
    for table in possible:
        others = [each for other in tables if other is not table for each in ids[other].values()]
        links = max((_links(table, each, graph) for each in others), key=_second, default={})
        hint = bool(_EDGE_FILE.search(table.name)) - bool(_NODE_FILE.search(table.name))
        narrow = -len(table.columns), not table.headed, len(table.frame)
        ranked.append(((hint if links else hint - 1, _second(links), narrow), table, links))
    return max(ranked, key=lambda each: each[0])[1:]


def _linked_edges(tables: list[Table], graph: str | None) -> list[Edges]:
    """Where no header names the ends, the values have to."""
    possible = [t for t in tables if t.kind in (None, "edges") and len(t.columns) > 1]
    if not possible:
        raise UserError(f"{tables[0].name} has no edges. Add a table with two node ids in a row.")
    table, links = _likeliest(possible, tables, graph)
    columns = [column for column in table.columns if column != graph]
    if table.headed:
        # A row number, or a weight of few values, may lie among the ids by chance.
        columns = [c for c in columns if not vocabulary.is_row_number(c)]
        likely = [c for c in columns if links.get(c, 0) > _second(links) / 2]
        columns = likely if len(likely) > 1 else columns
    if len(columns) == 2 or (len(columns) > 2 and not table.headed):
        return [Edges(table, *columns[:2])]
    if len(tables) == 1:
        raise UserError(
            f"{table.name} is the only table. Give one of nodes, with an id and a class column, "
            "and one of edges, with two ids in a row; --source and --target name those columns."
        )
    cause = f"It is unclear which columns of {table.name} are an edge's --source and --target."
    raise UnclearError(cause, "source", columns)


def _links(table: Table, ids: pd.Series, graph: str | None) -> dict[str, int]:
    """The columns that mostly hold ids, each with how many different ones. Two or more, or none."""
    columns = {c: text(cells) for c, cells in _sample(table).iloc[:, :20].items() if c != graph}
    known = set(ids[ids.isin(pd.concat(columns.values()).unique())].dropna())
    found = {c: cells.nunique() for c, cells in columns.items() if cells.isin(known).mean() >= 0.5}
    return found if len(found) > 1 else {}


def _second(links: dict[str, int]) -> int:
    return sorted(links.values())[-2] if links else 0


def _is_like(table: Table, edges: Edges) -> bool:
    """Whether a table holds more of the same edges."""
    if table.kind or set(table.columns) != set(edges.table.columns):
        return False
    if table.headed or _NODE_FILE.search(table.name):
        return bool(table.headed)
    return table.frame[edges.source].nunique() < 0.5 * len(table.frame) or bool(
        _EDGE_FILE.search(table.name)
    )


def _lists_graphs(table: Table, graph: str | None, options: ImportOptions) -> bool:
    if table.kind or graph not in table.columns:
        return table.kind == "graphs"
    has_nodes = table.find(options.id) if options.id else any(map(vocabulary.is_id, table.columns))
    return not has_nodes and table.frame[graph].nunique() > 0.5 * len(table.frame)


def _apart(tables: list[Table]) -> list[Table]:
    """The widest first. Numbered columns of a narrower table are not those of the widest."""
    tables = sorted(tables, key=lambda table: -len(table.columns))
    return [
        table
        if table.headed or len(table.columns) == len(tables[0].columns)
        else replace(table, frame=table.frame.add_suffix(f" of {len(table.columns)}"))
        for table in tables
    ]


def _nodes(
    table: Table,
    edges: list[Edges],
    ends: pd.Series,
    graph: str | None,
    options: ImportOptions,
    notes: list[str],
) -> Nodes:
    """The id column is the one that the edges refer to."""
    wanted = table.find(options.id) if options.id else None
    distinct = ends.unique()

    def reach(ids: pd.Series) -> float:
        return float(ends.isin(ids[ids.isin(distinct)]).mean())

    named = [wanted] if wanted else [c for c in table.columns if vocabulary.is_id(c)]
    if len(named) == 1 and reach(ids := text(table.frame[named[0]])) >= 0.5:
        return Nodes(table, ids, ids)
    values = _id_values(table, graph) | {each: text(table.frame[each]) for each in named}
    reached = {column: reach(ids) for column, ids in values.items()}
    best = [c for c, share in reached.items() if share > 0 and share >= 0.9 * max(reached.values())]
    if len(best) > 1:
        proper = [c for c in best if table.headed and not vocabulary.is_row_number(c)]
        best = [c for c in best if c in named] or proper or best[:1]
    if len(best) > 1 and not all(values[c].equals(values[best[0]]) for c in best):
        cause = f"Several columns of {table.name} could be the node id."
        raise UnclearError(cause, "id", sorted(best, key=lambda column: -reached[column]))
    if best and (best[0] in named or _could_link(values[best[0]], reached[best[0]], table)):
        links = values[best[0]]
        if table.kind and best[0] == "index" and "name" in values and values["name"].is_unique:
            best = ["name"]  # D3 numbers the nodes for its links.
    elif (positions := _positions(table, edges)) is not None and (
        table.kind or wanted or not named
    ):
        links, best = positions, [*named, *filter(vocabulary.is_name, values)]
        if not table.kind:
            notes.append(
                f"No column of {table.name} holds the ids that the edges use, so they are taken "
                f"as its row numbers, from {links.iloc[0]}."
            )
    elif named:  # Its nodes may all be without edges.
        links, best = values[named[0]], named
    else:
        example = f", such as {ends.iloc[0]!r}" if len(ends) else ""
        raise UserError(
            f"No column of {table.name} holds the ids that {edges[0].table.name} uses{example}. "
            f"Write the ids alike in both, or name the columns with {flag('id')}, --source and "
            "--target."
        )
    naming = wanted or next(iter(best), None)
    return Nodes(table, links, values[naming] if naming else links)


def _could_link(ids: pd.Series, reached: float, table: Table) -> bool:
    """A column of whole numbers, such as ages, meets some numbered ids by chance."""
    is_first = ids.name == table.columns[0]
    return reached > 0.9 or ids.is_unique or (is_first and ids.nunique() > 0.9 * len(ids))


def _positions(table: Table, edges: list[Edges]) -> pd.Series | None:
    """Row numbers as ids, if the edges leave no doubt about where they start."""
    ends = pd.concat([text(e.table.frame[end]) for e in edges for end in (e.source, e.target)])
    if not ends.str.fullmatch("[0-9]{1,9}").all():
        return None
    numbers, count = ends.astype("int64[pyarrow]"), len(table.frame)
    for first, is_sure in [(0, numbers.min() == 0 or table.kind), (1, numbers.max() == count)]:
        if is_sure and first <= numbers.min() and numbers.max() < first + count:
            return text(pd.Series(range(first, first + count), table.frame.index))
    return None
