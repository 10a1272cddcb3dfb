"""Figures of a dataset: its classes, its degrees and a picture of the graph."""

from typing import Any

import networkx as nx

from egan_core.figures import theme
from egan_core.figures.theme import Figure, plain
from egan_core.spec.runs import Profile


def class_shares(
    graphs: dict[str, Profile], counted: str = "nodes", classes: list[str] | None = None
) -> Figure:
    shares = {name: graph.class_shares for name, graph in graphs.items()}
    names = [str(i) for i in range(max(map(len, shares.values())))]
    figure = _bars(shares, names, "Class", f"Share of {counted}")
    if classes:
        figure["layout"]["xaxis"]["labelalias"] = dict(zip(names, map(plain, classes), strict=True))
    return figure


def degree_shares(graphs: dict[str, Profile]) -> Figure:
    shares = {name: graph.degree_shares for name, graph in graphs.items()}
    bins = range(max(map(len, shares.values())))
    names = [f"{2 ** (i - 1)}–{2**i - 1}" if i > 1 else str(i) for i in bins]
    return _bars(shares, names, "Degree (neighbours)", "Share of nodes")


def _bars(shares: dict[str, list[float]], names: list[str], x: str, y: str) -> Figure:
    traces = [
        {
            "type": "bar",
            "name": name.capitalize(),
            "x": names,
            "y": values,
            "marker": {"color": theme.series(i)},
        }
        for i, (name, values) in enumerate(shares.items())
    ]
    yaxis = theme.axis(y, tickformat=".0%", hoverformat=".1%")
    return theme.figure(traces, 280, xaxis=theme.axis(x, type="category"), yaxis=yaxis)


def picture(graph: "nx.Graph[int]") -> Figure:
    """A force layout, coloured by each node's `group`, a pair of a sort key and a name."""
    # Nodes without edges go on a ring. Left to drift, they would squeeze the rest into a dot.
    alone = list(nx.isolates(graph))
    places = nx.spring_layout(nx.restricted_view(graph, alone, []), iterations=80, seed=0)
    places |= nx.circular_layout([*alone, -1], scale=1.2)  # A ring of one would be its centre.
    where = {node: place.round(4).tolist() for node, place in places.items()}
    ends = [point for u, v in graph.edges for point in (where[u], where[v], (None, None))]
    traces: list[dict[str, Any]] = [
        {
            "type": "scatter",
            "mode": "lines",
            "x": [x for x, _ in ends],
            "y": [y for _, y in ends],
            "line": {"color": theme.GREY, "width": 0.5},
            "opacity": 0.45,
            "hoverinfo": "skip",
            "showlegend": False,
        }
    ]
    groups: dict[tuple[int, str], list[int]] = {}
    for node, group in graph.nodes(data="group"):
        groups.setdefault(group, []).append(node)
    traces += [
        {
            "type": "scatter",
            "mode": "markers",
            "name": plain(name),
            "x": [where[node][0] for node in nodes],
            "y": [where[node][1] for node in nodes],
            "text": [f"Node {plain(graph.nodes[node]['name'])}" for node in nodes],
            "hoverinfo": "text+name",
            "marker": {"color": theme.series(i), "symbol": theme.symbol(i), "size": 8},
        }
        for (i, name), nodes in sorted(groups.items())
    ]
    hidden = {"visible": False}
    return theme.figure(traces, 560, xaxis=hidden, yaxis=hidden, legend={"x": 1, "y": 1})
