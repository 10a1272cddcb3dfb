"""Figures of a comparison or an ablation. A method keeps one colour and one symbol in all."""

from collections.abc import Mapping, Sequence
from typing import Any

from egan_core.figures import theme
from egan_core.figures.theme import Figure
from egan_core.spec.findings import Entry, Standing, Trust
from egan_core.spec.names import label
from egan_core.spec.trials import Step

_LOG = {"type": "log", "nticks": 7, "tickformat": ".3~g", "minorloglabels": "complete"}


def _short(title: str) -> str:
    return title if len(title) <= 28 else f"{title[:27]}…"


def _trace(rows: Sequence[Standing], method: str, x: Any, y: Any, **rest: Any) -> dict[str, Any]:
    i, row = next((i, row) for i, row in enumerate(rows) if row.method == method)
    style = {"color": theme.series(i), "symbol": theme.symbol(i), "size": 10}
    named = {"type": "scatter", "uid": f"method-{i}", "name": _short(row.title), "x": x, "y": y}
    return (
        named | {"marker": style, "line": {"color": theme.series(i)} | rest.pop("line", {})} | rest
    )


def leads(rows: Sequence[Standing], contender: str) -> Figure:
    """By how much the contender beats each other method. Clear differences are filled."""
    paired = [(row.title, row.lead) for row in rows if row.lead]
    trace = {
        "type": "scatter",
        "mode": "markers",
        "x": [100 * lead.mean for _, lead in paired],
        "y": list(range(len(paired))),
        "error_x": {
            "array": [100 * (lead.high - lead.mean) if lead.high else 0 for _, lead in paired],
            "color": theme.series(0),
        },
        "marker": {
            "color": theme.series(0),
            "size": 10,
            "symbol": ["circle" if lead.is_clear else "circle-open" for _, lead in paired],
        },
        "hovertemplate": "%{x:+.2f} points<extra></extra>",
    }
    zero = {"zeroline": True, "zerolinecolor": theme.GREY, "rangemode": "tozero"}
    names = {"tickvals": trace["y"], "ticktext": [_short(title) for title, _ in paired]}
    return theme.figure(
        [trace],
        max(330, 70 + 28 * len(paired)),
        xaxis=theme.axis(f"Lead of {contender} (percentage points)", **zero),
        yaxis=theme.axis("Over", range=[len(paired) - 0.5, -0.5], **names),
    )


def _spread(rows: Sequence[Standing]) -> dict[str, Any]:
    return {"array": [row.test_std or 0 for row in rows], "thickness": 1}


def sizes(rows: Sequence[Standing], metric: str) -> Figure:
    traces = [
        _trace(
            rows, row.method, [row.parameters], [row.test], mode="markers", error_y=_spread([row])
        )
        for row in rows
        if row.test is not None
    ]
    xaxis = theme.axis("Parameters (log scale)", **_LOG | {"tickformat": ".3~s"})
    return _with_legend(traces, xaxis, theme.score_axis("Test", metric))


def incumbents(rows: Sequence[Standing], entries: Sequence[Entry], metric: str) -> Figure:
    """Figures 3 and 5."""
    traces = [
        _trace(
            rows,
            entry.method,
            [point.seconds for point in entry.incumbents],
            [point.test for point in entry.incumbents],
            text=[point.architecture for point in entry.incumbents],
            mode="lines+markers",
            line={"shape": "hv"},
        )
        for entry in entries
        if entry.incumbents
    ]
    xaxis = theme.axis("Search time (s, log scale)", **_LOG)
    return _with_legend(traces, xaxis, theme.score_axis("Test", metric))


def supernets(rows: Sequence[Standing], steps: Mapping[str, Sequence[Step]], metric: str) -> Figure:
    """Figure 8."""
    traces = [
        _trace(rows, method, [s.seconds for s in each], [s.validation for s in each], mode="lines")
        for method, each in steps.items()
    ]
    xaxis = theme.axis("Search time (s, log scale)", **_LOG)
    return _with_legend(traces, xaxis, theme.score_axis("Validation", metric))


def _with_legend(traces: list[dict[str, Any]], xaxis: Any, yaxis: Any) -> Figure:
    height, legend = max(330, 40 + 21 * len(traces)), {"x": 1.02, "y": 1}
    return theme.figure(traces, height, xaxis=xaxis, yaxis=yaxis, showlegend=True, legend=legend)


def scores(rows: Sequence[Standing], metric: str, is_depth: bool) -> Figure:
    """Each variant's mean and spread. For depth this is Figure 4."""
    trace = {
        "type": "scatter",
        "mode": "lines+markers" if is_depth else "markers",
        "x": [row.title for row in rows],
        "y": [row.test for row in rows],
        "error_y": _spread(rows),
        "marker": {"color": theme.series(0), "size": 10},
    }
    xaxis = theme.axis("Layers" if is_depth else "Variant", range=[-0.5, len(rows) - 0.5])
    return theme.figure([trace], 330, xaxis=xaxis, yaxis=theme.score_axis("Test", metric))


def trust(found: Trust, metric: str) -> Figure:
    """The random sample from scratch, against the supernet's view of it if there is one."""
    trace = {
        "type": "scatter",
        "mode": "markers",
        "name": "Random architectures",
        "x": found.supernet or list(range(1, len(found.sample) + 1)),
        "y": found.sample,
        "marker": {"color": theme.series(0), "size": 9},
    }
    result = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": found.result}
    result |= {"y1": found.result, "line": {"color": theme.series(1)}}
    result |= {"name": "The search's result", "showlegend": True}
    xaxis = theme.axis(f"Validation {label(metric)} in the supernet", tickformat=".0%")
    return theme.figure(
        [trace],
        330,
        xaxis=xaxis if found.supernet else theme.axis("Architecture"),
        yaxis=theme.axis(f"Validation {label(metric)} from scratch", tickformat=".1%"),
        shapes=[result],
        showlegend=True,
    )
