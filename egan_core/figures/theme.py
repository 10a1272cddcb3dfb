"""One look for every figure. Text takes its colour from the page, so both themes are served."""

import html
from math import log2
from typing import Any

from egan_core.spec.names import label

Figure = dict[str, Any]

GREY, GRID = "#8a8f98", "rgba(138, 143, 152, 0.22)"

# A family shares a hue, and its members differ in lightness and in dashes.
_STYLES = {
    "sage_sum": ("#1f5fbf", "solid"),
    "sage_mean": ("#56a8ee", "dash"),
    "sage_max": ("#2b8ea1", "dot"),
    "sage_lstm": ("#9cc3e0", "dashdot"),
    "gcn": ("#1b9e6f", "solid"),
    "gat": ("#d55e00", "solid"),
    "gat_sym": ("#f2a33a", "dash"),
    "gat_cos": ("#b3362f", "dot"),
    "gat_linear": ("#d9bf2b", "dashdot"),
    "gat_gen_linear": ("#9c6b3c", "longdash"),
    "gin": ("#8456c9", "longdash"),
    "geniepath": ("#dd7fb4", "solid"),
    "dense": ("#6b6b4f", "dash"),
    "ppr": ("#7fcfae", "dot"),
    "identity": ("#56718f", "solid"),
    "zero": ("#b9bfc8", "dash"),
    "concat": ("#5c7d2e", "solid"),
    "max": ("#a9c25d", "dash"),
    "lstm": ("#7d5470", "dot"),
    "sum": ("#5d5fa8", "solid"),
    "mean": ("#aaa6dc", "dashdot"),
    "none": ("#b9bfc8", "longdash"),
    "add": ("#3d7f76", "solid"),
    "linear": ("#8fc1b5", "dot"),
    "layer": ("#a5683f", "solid"),
    "batch": ("#e0b48a", "dot"),
    "const": ("#6b6b4f", "solid"),
    "mlp": ("#8456c9", "longdash"),
    "sigmoid": ("#4f6d9a", "solid"),
    "tanh": ("#93aed6", "dash"),
    "relu": ("#b5533c", "solid"),
    "leaky_relu": ("#e0927c", "dash"),
    "relu6": ("#7c3a2b", "dot"),
    "softplus": ("#c7a83c", "dashdot"),
    "elu": ("#6f8f3a", "longdash"),
    "attention": ("#c98f7a", "dot"),
}
_SERIES = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#cc79a7",
    "#56b4e9",
    "#d55e00",
    "#8456c9",
    "#a9a22b",
    "#8a8f98",
    "#9c6b3c",
)


_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross", "star", "x")
MARK = "#e11d74"  # Of what differs. No choice has this colour.


def colour(choice: str) -> str:
    if choice.isdecimal():  # A depth, a width or a number of heads: darker for more.
        shade = max(0, 1 - log2(int(choice)) / 9)
        return "#" + bytes(round(low + shade * 150) for low in (40, 60, 100)).hex()
    return _STYLES.get(choice, (GREY,))[0]


def line(choice: str) -> dict[str, Any]:
    return {"color": colour(choice), "dash": _STYLES.get(choice, (GREY, "solid"))[1], "width": 2}


def series(index: int) -> str:
    """The colour of the i-th of several things that are not choices, such as seeds or classes."""
    return _SERIES[index % len(_SERIES)]


def symbol(index: int) -> str:
    """The marker that goes with `series(index)`, for readers without colour vision."""
    return _SYMBOLS[index % len(_SYMBOLS)]


def ink(background: str) -> str:
    """Black or white, whichever reads better on a colour."""
    red, green, blue = bytes.fromhex(background[1:])
    return "#111111" if 0.299 * red + 0.587 * green + 0.114 * blue > 140 else "#ffffff"


def plain(text: str) -> str:
    """plotly renders tags, and a long name would squeeze the chart."""
    return html.escape(text if len(text) <= 30 else f"{text[:18]}…{text[-11:]}", quote=False)


def axis(title: str, **settings: Any) -> dict[str, Any]:
    return {
        "title": {"text": title, "standoff": 8},
        "gridcolor": GRID,
        "zeroline": False,
        "automargin": True,
    } | settings


def score_axis(part: str, metric: str, **settings: Any) -> dict[str, Any]:
    """`part` is that of the split, such as Validation."""
    return axis(f"{part} {label(metric)}", tickformat=".1~%", hoverformat=".1%", **settings)


def figure(traces: list[dict[str, Any]], height: int, **layout: Any) -> Figure:
    return {
        "data": traces,
        "layout": {
            "height": height,
            "margin": {"l": 10, "r": 10, "t": 24, "b": 10},
            "paper_bgcolor": "rgba(0, 0, 0, 0)",
            "plot_bgcolor": "rgba(0, 0, 0, 0)",
            "legend": {
                "orientation": "h",
                "x": 0,
                "y": 1,
                "yanchor": "bottom",
                "traceorder": "normal",
            },
            "uirevision": "kept",  # Zoom and legend choices outlive new data.
        }
        | layout,
    }
