"""Figures of the design space: the ranks of a dimension's values, and how alike tasks are."""

from collections.abc import Collection
from html import escape
from typing import Any

import pandas as pd

from egan_core.figures import theme
from egan_core.figures.theme import Figure


def violins(ranks: pd.DataFrame, title: str) -> Figure:
    """Each value's ranks, with their mean."""
    traces: list[dict[str, Any]] = [
        {
            "type": "violin",
            "uid": f"value-{i}",
            "name": value,
            "y": ranks[value].tolist(),
            "bandwidth": 0.2,
            "points": False,
            "hoverinfo": "skip",
            "line": {"color": theme.series(0), "width": 1},
        }
        for i, value in enumerate(ranks)
    ]
    means = {
        "type": "scatter",
        "uid": "means",
        "mode": "markers+text",
        "x": list(ranks),
        "y": ranks.mean().round(3).tolist(),
        "texttemplate": " <b>%{y:.2f}</b>",
        "textposition": "middle right",
        "hovertemplate": "%{x}: mean rank %{y:.2f}<extra></extra>",
        "marker": {"color": theme.series(1), "size": 11, "symbol": "diamond"},
    }
    yaxis = theme.axis("Rank (1 is best; ◆ mean)", dtick=1, range=[ranks.shape[1] + 0.5, 0.5])
    xaxis = theme.axis(title, type="category")
    return theme.figure([*traces, means], 300, xaxis=xaxis, yaxis=yaxis, showlegend=False)


def heat_map(taus: pd.DataFrame) -> Figure:
    names = [escape(name, quote=False) for name in taus.index]
    trace = {
        "type": "heatmap",
        "x": names,
        "y": names,
        "z": taus.round(2).to_numpy().tolist(),
        "zmin": -1,
        "zmax": 1,
        "colorscale": [[0, theme.series(5)], [0.5, "#f2f2f2"], [1, theme.series(0)]],
        "colorbar": {"title": {"text": "Kendall's tau", "side": "right"}, "thickness": 12},
        "hovertemplate": "%{y} and %{x}: %{z}<extra></extra>",
    }
    tasks = {"type": "category", "dtick": 1, "tickfont": {"size": 11}, "showgrid": False}
    xaxis, yaxis = theme.axis("Task", **tasks), theme.axis("Task", autorange="reversed", **tasks)
    return theme.figure(
        [trace], 300 + 18 * len(names), xaxis=xaxis | {"tickangle": -50}, yaxis=yaxis
    )


def task_map(points: pd.DataFrame, own: Collection[str]) -> Figure:
    """`own` are the tasks to pick out."""
    traces = [
        {
            "type": "scatter",
            "mode": "markers+text",
            "name": name,
            "x": part["x"].round(3).tolist(),
            "y": part["y"].round(3).tolist(),
            "text": [escape(task, quote=False) for task in part.index],
            "textposition": "top center",
            "textfont": {"size": 11},
            "cliponaxis": False,
            "hoverinfo": "text",
            "marker": {"color": theme.series(i), "symbol": theme.symbol(i), "size": 10},
        }
        for i, name in enumerate(["Known tasks", "This study's"])
        if len(part := points[points.index.isin(list(own)) == bool(i)])
    ]
    reach = 0.3 * float(points["x"].max() - points["x"].min())
    span = [points["x"].min() - reach, points["x"].max() + reach]
    xaxis = theme.axis("First direction of difference", showticklabels=False, range=span)
    yaxis = theme.axis("Second direction", showticklabels=False)
    return theme.figure(traces, 300 + 18 * len(points), xaxis=xaxis, yaxis=yaxis)
