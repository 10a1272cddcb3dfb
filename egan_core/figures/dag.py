"""An architecture as a directed acyclic graph, like the paper's Figure 2."""

from itertools import pairwise
from typing import Any

import networkx as nx

from egan_core.figures import theme
from egan_core.figures.theme import Figure
from egan_core.spec.names import label
from egan_core.spec.space import Architecture

_ROW = 58  # Pixels from one step to the next.


def dag(architecture: Architecture, pools_graphs: bool = False) -> "nx.DiGraph[str]":
    """Nodes are named by their slots and carry their `choice`. Skip edges have `skip=True`."""
    steps = {"Input": "features"}
    steps |= {f"Layer {i}": name for i, name in enumerate(architecture.aggregators, 1)}
    if architecture.layer_aggregator != "none":
        steps["Layer aggregator"] = architecture.layer_aggregator
    if pools_graphs:
        steps["Readout"] = architecture.readout
    steps["Output"] = "classifier"
    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_nodes_from((slot, {"choice": choice}) for slot, choice in steps.items())
    graph.add_edges_from(pairwise(steps), skip=False)
    skips = [f"Layer {i}" for i, kept in enumerate(architecture.skips, 1) if kept]
    graph.add_edges_from(((layer, "Layer aggregator") for layer in skips), skip=True)
    return graph


def dag_figure(architecture: Architecture, pools_graphs: bool = False) -> Figure:
    """Top to bottom, so that a deep network grows in height and its labels keep their size."""
    graph = dag(architecture, pools_graphs)
    row = {slot: -i for i, slot in enumerate(nx.topological_sort(graph))}
    traces: list[dict[str, Any]] = []
    notes: list[dict[str, Any]] = []
    for start, end, skip in graph.edges(data="skip"):
        if skip:
            lane = 0.62 + 0.33 * (row[start] - row[end]) / len(architecture.aggregators)
            traces.append(
                {
                    "type": "scatter",
                    "mode": "lines",
                    "x": [0, lane, lane, 0],
                    "y": [row[start], row[start], row[end], row[end]],
                    "line": {"color": theme.GREY, "width": 1.5},
                    "hovertemplate": f"{start} skips to the layer aggregator<extra></extra>",
                }
            )
        else:
            notes.append(_arrow(0, row[start], 0, row[end]) | {"standoff": 15, "startstandoff": 15})
    if traces:
        joined = row["Layer aggregator"]
        notes.append(_arrow(0.62, joined, 0, joined) | {"standoff": 66})
    for slot, choice in graph.nodes(data="choice"):
        fill, place = theme.colour(choice), {"y": row[slot], "x": 0, "showarrow": False}
        box = {"bgcolor": fill, "font": {"color": theme.ink(fill)}, "width": 122, "borderpad": 5}
        notes.append(place | box | {"text": f"<b>{label(choice)}</b>"})
        notes.append(place | {"text": slot, "xanchor": "right", "xshift": -72})
    hidden = {"visible": False, "fixedrange": True}
    return theme.figure(
        traces,
        _ROW * len(row) + 10,
        annotations=notes,
        showlegend=False,
        xaxis=hidden | {"range": [-1.15, 1]},
        yaxis=hidden | {"range": [0.5 - len(row), 0.5]},
    )


def _arrow(from_x: float, from_y: float, x: float, y: float) -> dict[str, Any]:
    ends = {"ax": from_x, "ay": from_y, "x": x, "y": y, "axref": "x", "ayref": "y"}
    return ends | {"text": "", "arrowhead": 2, "arrowwidth": 1.5, "arrowcolor": theme.GREY}
