"""An architecture as a directed acyclic graph, like the paper's Figure 2."""

from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import Any

import networkx as nx

from egan_core.figures import theme
from egan_core.figures.theme import Figure
from egan_core.spec.design import Design
from egan_core.spec.macro import Macro
from egan_core.spec.models import Model, Published
from egan_core.spec.names import label
from egan_core.spec.space import Architecture

_BOX = 132  # Pixels across a step.
_RESIDUALS = {"add": "residual", "linear": "linear residual"}


def _design_steps(design: Design, pools_graphs: bool) -> dict[str, tuple[str, str]]:
    extras = ["batch norm"] * (design["batch_norm"] == "on") + [label(design["activation"])]
    each = ", ".join(extras) + f"<br>dropout {design['dropout']}" * (design["dropout"] != "0")
    joined = each + {"stack": ""}.get(
        kind := design["connectivity"], f"<br>{kind.replace('_', '-')}"
    )
    steps = {f"Pre {i + 1}": ("dense", each) for i in range(int(design["pre"]))}
    passing = f"sage_{design['aggregation']}", joined
    steps |= {f"Layer {i + 1}": passing for i in range(int(design["mp"]))}
    steps |= {"Readout": ("sum", "")} if pools_graphs else {}
    return steps | {f"Post {i}": ("dense", each) for i in range(1, int(design["post"]))}


def _steps(model: Model, pools_graphs: bool) -> dict[str, tuple[str, str]]:
    """Each slot's choice, and a line on what else is done there."""
    if isinstance(model, Published):
        return {"Network": (model.name, "")}
    if isinstance(model, Design):
        return _design_steps(model, pools_graphs)
    if isinstance(model, Macro):
        steps = {
            f"Layer {i}": (attention, f"{pool}, {activation}<br>{heads} heads, width {width}")
            for i, (attention, pool, activation, heads, width) in enumerate(model.parts, 1)
        }
    else:
        extras = _RESIDUALS.get(model.residual), model.norm != "none" and f"{model.norm} norm"
        detail = "<br>".join(extra for extra in extras if extra)
        steps = {f"Layer {i}": (name, detail) for i, name in enumerate(model.aggregators, 1)}
        if model.layer_aggregator != "none":
            steps["Layer aggregator"] = model.layer_aggregator, ""
    return steps | ({"Readout": (getattr(model, "readout", "sum"), "")} if pools_graphs else {})


def dag(architecture: Model, pools_graphs: bool = False) -> "nx.DiGraph[str]":
    """Nodes are named by their slots and carry their `choice`, and `details` as lines of text.

    Skip edges have `skip=True`.
    """
    steps = {"Input": ("features", "")} | _steps(architecture, pools_graphs)
    steps["Output"] = "classifier", ""
    graph: nx.DiGraph[str] = nx.DiGraph()
    for slot, (choice, detail) in steps.items():
        graph.add_node(slot, choice=choice, details=tuple(filter(None, detail.split("<br>"))))
    graph.add_edges_from(pairwise(steps), skip=False)
    if isinstance(architecture, Architecture):
        kept = zip(steps, (architecture.input_skip, *architecture.skips), strict=False)
        graph.add_edges_from(((slot, "Layer aggregator") for slot, on in kept if on), skip=True)
    return graph


def differences(models: Sequence[tuple[Model, bool]]) -> set[str]:
    """The slots that are not the same in all the DAGs. The skip from a slot is `Skip slot`."""
    facts = [
        {(slot, *data.values()) for slot, data in graph.nodes(data=True)}
        | {(f"Skip {start}",) for start, _, skip in graph.edges(data="skip") if skip}
        for graph in (dag(*model) for model in models)
    ]
    return {fact[0] for each in facts for fact in each if any(fact not in other for other in facts)}


def dag_figure(
    architecture: Model, pools_graphs: bool = False, marked: Collection[str] = ()
) -> Figure:
    """Top to bottom, so that a deep network grows in height and its labels keep their size."""
    graph = dag(architecture, pools_graphs)
    row = {slot: -i for i, slot in enumerate(nx.topological_sort(graph))}
    half = {slot: 15 + 8 * len(details) for slot, details in graph.nodes(data="details")}
    traces: list[dict[str, Any]] = []
    notes: list[dict[str, Any]] = []
    for start, end, skip in graph.edges(data="skip"):
        if skip:
            lane = 0.62 + 0.33 * (row[start] - row[end]) / -row[end]
            differs = f"Skip {start}" in marked
            traces.append(
                {
                    "type": "scatter",
                    "mode": "lines",
                    "x": [0, lane, lane, 0],
                    "y": [row[start], row[start], row[end], row[end]],
                    "line": {
                        "color": theme.MARK if differs else theme.GREY,
                        "width": 1.5 + differs,
                    },
                    "hovertemplate": f"{start} skips to the layer aggregator<extra></extra>",
                }
            )
        else:
            gaps = {"standoff": half[end], "startstandoff": half[start]}
            notes.append(_arrow(0, row[start], 0, row[end]) | gaps)
    if traces:
        joined = row["Layer aggregator"]
        notes.append(_arrow(0.62, joined, 0, joined) | {"standoff": _BOX // 2 + 5})
    for slot, data in graph.nodes(data=True):
        fill, place = theme.colour(data["choice"]), {"y": row[slot], "x": 0, "showarrow": False}
        box = {"bgcolor": fill, "font": {"color": theme.ink(fill)}, "width": _BOX, "borderpad": 5}
        if slot in marked:
            box |= {"bordercolor": theme.MARK, "borderwidth": 3, "borderpad": 3}
        text = "<br>".join([f"<b>{label(data['choice'])}</b>", *data["details"]])
        notes.append(place | box | {"text": text})
        name = slot.replace("Layer aggregator", "Layer<br>aggregator") + " ≠" * (slot in marked)
        notes.append(
            place | {"text": name, "xanchor": "right", "align": "right", "xshift": -_BOX // 2 - 10}
        )
    hidden = {"visible": False, "fixedrange": True}
    return theme.figure(
        traces,
        (28 + 2 * max(half.values())) * len(row) + 10,
        annotations=notes,
        showlegend=False,
        xaxis=hidden | {"range": [-1.15, 1]},
        yaxis=hidden | {"range": [0.5 - len(row), 0.5]},
    )


def _arrow(from_x: float, from_y: float, x: float, y: float) -> dict[str, Any]:
    ends = {"ax": from_x, "ay": from_y, "x": x, "y": y, "axref": "x", "ayref": "y"}
    return ends | {"text": "", "arrowhead": 2, "arrowwidth": 1.5, "arrowcolor": theme.GREY}
