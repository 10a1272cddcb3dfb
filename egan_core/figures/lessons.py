"""The lessons' figures."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from egan_core.data.dataset import Array
from egan_core.figures import theme
from egan_core.figures.theme import Figure
from egan_core.spec.names import label

_HIDDEN = {"visible": False, "fixedrange": True}


def _lines(points: Array, edges: Array, **line: Any) -> dict[str, Any]:
    x, y = (
        [v for pair in points[edges, i].round(3).tolist() for v in (*pair, None)] for i in (0, 1)
    )
    plain = {"type": "scatter", "mode": "lines", "hoverinfo": "skip", "showlegend": False}
    return plain | {"x": x, "y": y, "line": {"color": theme.GREY, "width": 1} | line}


def neighbourhood(
    points: Array, links: Array, texts: Sequence[str], node: int, weights: Array, aggregator: str
) -> Figure:
    """A small graph, with the edges into `node` as thick as their weights."""
    colour, (heard,) = theme.colour(aggregator), np.nonzero(weights)
    traces = [_lines(points, np.argwhere(np.triu(links)))]
    traces += [
        _lines(points, np.array([[u, node]]), color=colour, width=1 + 12 * weights[u])
        for u in heard
    ]
    traces.append(
        {
            "type": "scatter",
            "mode": "markers+text",
            "x": points[:, 0].tolist(),
            "y": points[:, 1].tolist(),
            "text": list(texts),
            "hoverinfo": "skip",
            "textfont": {
                "color": [theme.ink(colour) if v == node else "#fff" for v in range(len(texts))]
            },
            "marker": {
                "size": 50,
                "color": [colour if v == node else "#4a5160" for v in range(len(texts))],
            },
        }
    )
    notes = [
        {
            "x": points[u, 0],
            "y": points[u, 1],
            "text": f"<b>× {weights[u]:.2f}</b>",
            "showarrow": False,
            "yshift": 36,
        }
        for u in heard
    ]
    xaxis, yaxis = (
        _HIDDEN | {"range": [each.min() - 0.45, each.max() + 0.45]} for each in points.T
    )
    return theme.figure(traces, 380, xaxis=xaxis, yaxis=yaxis, annotations=notes, showlegend=False)


def samples(drawn: Array, choices: Sequence[str]) -> Figure:
    """A bar for each sample, divided among the choices."""
    traces = [
        {
            "type": "bar",
            "name": label(choice),
            "x": list(range(1, len(drawn) + 1)),
            "y": shares.round(3).tolist(),
            "marker": {"color": theme.colour(choice)},
        }
        for choice, shares in zip(choices, drawn.T, strict=True)
    ]
    yaxis = theme.axis("The sample z", tickformat=".0%", range=[0, 1])
    return theme.figure(traces, 340, barmode="stack", xaxis=theme.axis("Draw"), yaxis=yaxis)


def simplex(paths: dict[str, Array], choices: Sequence[str]) -> Figure:
    traces = [
        {
            "type": "scatterternary",
            "mode": "lines+markers",
            "name": name,
            **dict(zip("abc", path.T.round(4).tolist(), strict=True)),
            "cliponaxis": False,
            "marker": {"color": theme.series(i), "symbol": theme.symbol(i), "size": 7},
        }
        for i, (name, path) in enumerate(paths.items())
    ]
    lines: dict[str, Any] = {"gridcolor": theme.GRID, "linecolor": theme.GREY, "tickformat": ".0%"}
    lines |= {"tickvals": [0.25, 0.5, 0.75]}
    corners = {
        f"{c}axis": lines | {"title": {"text": label(n)}}
        for c, n in zip("abc", choices, strict=True)
    }
    margin = {"l": 60, "r": 60, "t": 50, "b": 50}
    return theme.figure(
        traces, 430, ternary=corners | {"bgcolor": "rgba(0, 0, 0, 0)"}, margin=margin
    )


def classes(points: Array, labels: Array, reach: float) -> Figure:
    """Each node's first two features, on axes that stay put so that the collapse shows."""
    traces = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": f"Class {i}",
            "x": points[labels == i, 0].round(3).tolist(),
            "y": points[labels == i, 1].round(3).tolist(),
            "marker": {"color": theme.series(i), "symbol": theme.symbol(i), "size": 5},
        }
        for i in range(labels.max() + 1)
    ]
    xaxis, yaxis = (
        theme.axis(f"Feature {i}", range=[1 / 3 - reach, 1 / 3 + reach]) for i in (1, 2)
    )
    return theme.figure(traces, 360, xaxis=xaxis, yaxis=yaxis)


def by_depth(scores: pd.DataFrame, depth: int) -> Figure:
    traces = [
        {
            "type": "scatter",
            "mode": "lines",
            "name": name,
            "y": scores[name].round(4).tolist(),
            "line": {"color": theme.series(3 + 2 * i), "dash": ("solid", "dash")[i]},
        }
        for i, name in enumerate(scores)
    ]
    mark = {"type": "line", "x0": depth, "x1": depth, "yref": "paper", "y0": 0, "y1": 1}
    shapes, yaxis = (
        [mark | {"line": {"color": theme.GREY}}],
        theme.score_axis("Validation", "accuracy"),
    )
    return theme.figure(traces, 360, xaxis=theme.axis("Layers"), yaxis=yaxis, shapes=shapes)


def kept(points: Array, edges: Array, nodes: Array) -> Figure:
    """A graph, with a proxy's nodes and edges picked out."""
    is_kept = np.isin(np.arange(len(points)), nodes)
    traces = [
        _lines(points, edges, width=0.5) | {"opacity": 0.35},
        _lines(points, edges[is_kept[edges].all(1)], color=theme.series(1), width=1.5),
    ]
    traces += [
        {
            "type": "scatter",
            "mode": "markers",
            "name": name,
            "x": points[shown, 0].round(3).tolist(),
            "y": points[shown, 1].round(3).tolist(),
            "hoverinfo": "name",
            "marker": {"color": colour, "size": size},
        }
        for name, shown, colour, size in [
            ("Left out", ~is_kept, theme.GREY, 4),
            ("In the proxy", is_kept, theme.series(1), 9),
        ]
    ]
    return theme.figure(traces, 420, xaxis=_HIDDEN, yaxis=_HIDDEN)
