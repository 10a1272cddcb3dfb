"""Trainings from scratch that compete with each other."""

from typing import Any

import pandas as pd

from egan_core.figures import theme
from egan_core.figures.theme import Figure

_MARKERS = {
    "Dropped out": {"color": theme.GREY, "symbol": "x-thin-open", "size": 7},
    "Finished": {"color": theme.series(0), "size": 9},
    "Tuned": {"color": theme.series(2), "symbol": "square", "size": 8},
    "Repeated": {"color": theme.series(1), "symbol": "diamond", "size": 10},
}


def race(field: pd.DataFrame, metric: str) -> Figure:
    """`field` is from `tables.race`. The axis leaves out the worst, which flatten the rest."""
    scores = field["Validation"]
    traces: list[dict[str, Any]] = [
        {
            "type": "scatter",
            "mode": "lines",
            "uid": "best",
            "name": "Best so far",
            "x": field["Seconds"].round(2).tolist(),
            "y": scores.cummax().round(4).tolist(),
            "line": {"color": theme.GREY, "shape": "hv", "width": 1.5},
            "hoverinfo": "skip",
        }
    ]
    traces += [
        {
            "type": "scatter",
            "mode": "markers",
            "uid": kind.replace(" ", "-"),
            "name": kind,
            "x": rows["Seconds"].round(2).tolist(),
            "y": rows["Validation"].round(4).tolist(),
            "text": (rows["Architecture"] + "<br>" + rows["Settings"]).tolist(),
            "hovertemplate": "%{y:.1%}: %{text}<extra></extra>",
            "marker": marker,
        }
        for kind, marker in _MARKERS.items()
        if len(rows := field[field["Kind"] == kind])
    ]
    top, low = scores.max(), max(scores.min(), 2 * scores.quantile(0.2) - scores.max())
    margin = max(0.05 * (top - low), 0.002)
    yaxis = theme.score_axis("Validation", metric, range=[low - margin, top + margin])
    xaxis = theme.axis("Seconds of all trials, added up", rangemode="tozero")
    return theme.figure(traces, 400, xaxis=xaxis, yaxis=yaxis, showlegend=True)
