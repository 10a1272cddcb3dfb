"""Figures of a search as it goes: α, and the learning curves."""

from typing import Any

import pandas as pd

from egan_core.figures import theme
from egan_core.figures.theme import Figure
from egan_core.spec.names import label

_COLUMNS = 3


def alpha_now(alphas: dict[str, pd.DataFrame]) -> Figure:
    """One bar for each slot, divided among its choices."""
    shares: dict[str, dict[str, float]] = {}
    for slot, table in alphas.items():
        for choice, share in zip(table.columns, table.to_numpy()[-1].tolist(), strict=True):
            shares.setdefault(choice, {})[slot] = round(share, 4)
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "uid": choice,
            "name": label(choice),
            "x": list(by_slot.values()),
            "y": list(by_slot),
            "marker": {"color": theme.colour(choice), "line": {"color": theme.GRID, "width": 1}},
            "texttemplate": f"{label(choice)}<br>%{{x:.0%}}",
            "textposition": "inside",
            "insidetextanchor": "middle",
            "textangle": 0,
            "textfont": {"color": theme.ink(theme.colour(choice))},
            "hovertemplate": f"%{{y}}: {label(choice)} %{{x:.1%}}<extra></extra>",
        }
        for choice, by_slot in shares.items()
    ]
    return theme.figure(
        traces,
        90 + 46 * len(alphas),
        barmode="stack",
        showlegend=False,
        uniformtext={"mode": "hide", "minsize": 11},
        xaxis=theme.axis("Probability α", range=[0, 1.001], tickformat=".0%"),
        yaxis=theme.axis("Slot", categoryarray=list(alphas), autorange="reversed", showgrid=False),
    )


def alpha_history(alphas: dict[str, pd.DataFrame], epochs: int, warmup: int) -> Figure:
    """One panel for each slot, with a line for each choice."""
    columns = min(_COLUMNS, len(alphas))
    rows = -(-len(alphas) // columns)
    traces: list[dict[str, Any]] = []
    layout: dict[str, Any] = {"annotations": [], "shapes": []}
    in_legend = set()
    for i, (slot, table) in enumerate(alphas.items()):
        suffix = str(i + 1) if i else ""
        x, y, index = f"x{suffix}", f"y{suffix}", table.index.tolist()
        for choice, values in zip(table.columns, table.to_numpy().T.round(3).tolist(), strict=True):
            traces.append(
                {
                    "type": "scatter",
                    "mode": "lines",
                    "uid": f"{i}-{choice}",
                    "name": label(choice),
                    "legendgroup": choice,
                    "showlegend": choice not in in_legend,
                    "x": index,
                    "y": values,
                    "xaxis": x,
                    "yaxis": y,
                    "line": theme.line(choice),
                }
            )
            in_legend.add(choice)
        lowest = i + columns >= len(alphas)
        layout[f"xaxis{suffix}"] = theme.axis("Epoch" if lowest else "", range=[0, epochs])
        layout[f"yaxis{suffix}"] = theme.axis(
            "" if i % columns else "Probability α", range=[0, 1], tickformat=".0%"
        )
        layout["shapes"].append(_warmup_band(warmup, x, y))
        place = {"xref": f"{x} domain", "yref": f"{y} domain", "x": 0, "y": 1, "yanchor": "bottom"}
        layout["annotations"].append({"text": f"<b>{slot}</b>", "showarrow": False} | place)
    grid = {"rows": rows, "columns": columns, "pattern": "independent", "xgap": 0.14, "ygap": 0.3}
    legend = {"x": 1.01, "y": 1, "tracegroupgap": 0}
    return theme.figure(traces, max(400, 60 + 190 * rows), grid=grid, legend=legend, **layout)


def _warmup_band(epochs: int, x: str = "x", y: str = "y") -> dict[str, Any]:
    box = {
        "type": "rect",
        "xref": x,
        "yref": f"{y} domain",
        "x0": 0,
        "x1": epochs,
        "y0": 0,
        "y1": 1,
    }
    return box | {"fillcolor": theme.GRID, "opacity": 0.6, "line": {"width": 0}, "layer": "below"}


def score_curves(curves: dict[str, pd.DataFrame], metric: str, warmup: int = 0) -> Figure:
    return _curves(curves, {"validation": "solid"}, theme.score_axis("Validation", metric), warmup)


def loss_curves(curves: dict[str, pd.DataFrame], warmup: int = 0) -> Figure:
    axis = theme.axis("Loss (dotted: training)", rangemode="tozero")
    return _curves(curves, {"validation_loss": "solid", "loss": "dot"}, axis, warmup)


def _curves(
    curves: dict[str, pd.DataFrame], dashes: dict[str, str], yaxis: dict[str, Any], warmup: int
) -> Figure:
    traces = [
        {
            "type": "scatter",
            "mode": "lines" if len(table) > 1 else "markers",
            "uid": f"{i}-{column}",
            "name": name,
            "legendgroup": name,
            "showlegend": dash == "solid",
            "x": table.index.tolist(),
            "y": table[column].to_numpy(float).round(5).tolist(),
            "line": {
                "color": theme.series(i),
                "dash": dash,
                "width": 1.8 if dash == "solid" else 1,
            },
        }
        for i, (name, table) in enumerate(curves.items())
        for column, dash in dashes.items()
    ]
    band = _warmup_band(warmup) | {"label": {"text": "warm-up", "textposition": "bottom right"}}
    xaxis = theme.axis("Epoch", rangemode="tozero")
    return theme.figure(
        traces, 330, xaxis=xaxis, yaxis=yaxis, showlegend=True, shapes=[band] if warmup else []
    )
