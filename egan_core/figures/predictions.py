"""Figures of a trained model: what it confuses, and where it puts each item."""

from typing import Any

import pandas as pd

from egan_core.figures import theme
from egan_core.figures.theme import Figure, plain

_MOST_NUMBERED = 16  # With more classes, a cell has no room for its count.
_MOST_COLOURED = 20


def confusion_matrix(counts: pd.DataFrame) -> Figure:
    """Cells are shaded by their share of the row, so that a small class shows like a large one."""
    # Places stand for the classes, since two names may look alike once they are shortened.
    places = [str(i) for i in range(len(counts))]
    axis = {
        "type": "category",
        "labelalias": dict(zip(places, map(plain, counts.index), strict=True)),
        "showgrid": False,
    }
    trace = {
        "type": "heatmap",
        "x": places,
        "y": places,
        "z": counts.div(counts.sum(axis=1).clip(lower=1), axis=0).round(3).to_numpy().tolist(),
        "text": counts.to_numpy().tolist(),
        "texttemplate": "%{text:,}" if len(counts) <= _MOST_NUMBERED else "",
        "zmin": 0,
        "zmax": 1,
        "colorscale": [[0, "#eef3fa"], [1, "#1f5fbf"]],
        "colorbar": {"title": {"text": "Share of the row", "side": "right"}, "tickformat": ".0%"},
        "hovertemplate": "%{y} predicted as %{x}: %{text:,} (%{z:.0%})<extra></extra>",
    }
    return theme.figure(
        [trace],
        min(700, 300 + 22 * len(counts)),
        xaxis=theme.axis("Predicted class", **axis),
        yaxis=theme.axis("Known class", autorange="reversed", **axis),
    )


def embedding_map(points: pd.DataFrame, classes: list[str]) -> Figure:
    """Coloured by the predicted class, in each class's usual colour. Rare classes share grey."""
    common = set(points["predicted"].value_counts().index[:_MOST_COLOURED])
    coloured = {name: i for i, name in enumerate(classes) if name in common}
    traces = [
        _points(points[points["predicted"] == name], plain(name), theme.series(i), i)
        for name, i in coloured.items()
    ]
    if len(rest := points[~points["predicted"].isin(list(coloured))]):
        traces.insert(0, _points(rest, "Others", theme.GREY, 0))
    return theme.figure(
        traces,
        480,
        xaxis=theme.axis("First principal component", showticklabels=False),
        yaxis=theme.axis("Second principal component", showticklabels=False),
        showlegend=bool(coloured),
        legend={"x": 1, "y": 1, "title": {"text": "Predicted"}},
    )


def _points(points: pd.DataFrame, name: str, colour: str, number: int) -> dict[str, Any]:
    rows = points[["id", "predicted", "known"]].fillna("–").itertuples(index=False)
    return {
        "type": "scatter",
        "mode": "markers",
        "name": name,
        "x": points["x"].round(4).tolist(),
        "y": points["y"].round(4).tolist(),
        "text": ["{}<br>Predicted: {}<br>Known: {}".format(*map(plain, row)) for row in rows],
        "hoverinfo": "text",
        "marker": {"color": colour, "symbol": theme.symbol(number), "opacity": 0.75},
    }
