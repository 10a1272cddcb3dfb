"""Widgets for options. Labels, help, limits and defaults come from the options themselves."""

from typing import Any, Literal, get_args, get_origin

import streamlit as st

from egan_core.api import Workspace
from egan_core.spec import machine, presets
from egan_core.spec.datasets import PROXY_FRACTION, DatasetInfo
from egan_core.spec.names import label
from egan_core.spec.options import SearchOptions
from egan_core.spec.text import duration
from egan_core.ui.notices import literal

_LONG_SECONDS = 120
_COMMON = ("layers", "epochs", "hidden", "temperature", "searches", "seed", "split", "device")
_RARE = {
    "Search": ("final_temperature", "warmup", "step", "signal", "proxy", "batch_size"),
    "Training": ("learning_rate", "weight_decay", "dropout", "feature_dropout", "activation"),
    "Selection": ("train_epochs", "patience", "finalists", "tune", "tune_hidden"),
    "Scoring and machine": ("repeats", "metric", "class_weights", "workers", "memory"),
}
_STEPS = {"learning_rate": 0.001, "weight_decay": 0.0001, "memory": 1.0}


def dataset_picker(workspace: Workspace) -> DatasetInfo:
    names = [info.name for info in workspace.datasets()]
    if (linked := st.query_params.get("dataset", "")).lower().startswith("tu:"):
        names.append(linked)
    name = st.selectbox(
        "Dataset",
        names,
        key="dataset",
        bind="query-params",
        accept_new_options=True,
        help="Pick one, or type any TU collection's name, as in TU:NCI1.",
    )
    return workspace.library.info(name)


def search_options(info: DatasetInfo, preset: str) -> dict[str, Any]:
    """Show every option that applies to the dataset, and return their values."""
    defaults = dict(presets.search_options(info, preset=preset))
    # A value that the preset or the dataset decides follows when either is changed.
    for name, before in st.session_state.get("defaults", defaults).items():
        if defaults[name] != before and name != "preset":
            st.session_state[name] = defaults[name]
    st.session_state["defaults"] = defaults
    idle = {
        "node": {"batch_size", "readouts"},
        "multilabel": {"proxy", "readouts"},
        "graph": {"proxy"},
    }
    values: dict[str, Any] = {"preset": preset}

    def row(*names: str) -> None:
        shown = [name for name in names if name not in idle[info.task]]
        for name, column in zip(
            shown, st.columns(len(names), vertical_alignment="bottom"), strict=False
        ):
            with column:
                values[name] = option(name, defaults[name], info)

    row(*_COMMON[:4])
    row(*_COMMON[4:])
    row("aggregators")
    row("skips", "layer_aggregators", "readouts")
    with st.expander("More options"):
        for title, names in _RARE.items():
            st.caption(title)
            row(*names)
    return values


def option(name: str, default: Any, info: DatasetInfo) -> Any:
    field = SearchOptions.model_fields[name]
    kind, title = field.annotation, field.title or name
    shared: dict[str, Any] = {"key": name, "help": field.description, "bind": "query-params"}
    if name == "split":
        splits = [*range(info.splits or 10), *["public"] * info.public_split]
        return st.selectbox(title, splits, **shared)
    if name == "device":
        return st.selectbox(title, ["auto", "cpu", "cuda", "mps"], **shared)
    if get_origin(kind) is tuple:
        choices = get_args(get_args(kind)[0])
        return st.pills(
            title,
            choices,
            selection_mode="multi",
            default=default,
            format_func=label,
            wrap=True,
            **shared,
        )
    if get_origin(kind) is Literal:
        choices, shown = get_args(kind), str.capitalize if name in ("preset", "signal") else label
        return st.selectbox(title, choices, choices.index(default), format_func=shown, **shared)
    if kind is bool:
        return st.checkbox(title, default, **shared)
    limits = {key: getattr(rule, key) for rule in field.metadata for key in rule.__slots__}
    number = type(default)
    low, high = limits.get("ge", limits.get("gt")), limits.get("le")
    step = limits.get("multiple_of", 1) if kind is int else _STEPS.get(name, 0.05)
    form = "%d" if kind is int else "%g"
    return st.number_input(title, number(low), high and number(high), default, step, form, **shared)


def cost_estimate(workspace: Workspace, info: DatasetInfo, options: dict[str, Any]) -> None:
    """Say what the search will take, and offer a proxy graph if that is long."""
    if (cost := workspace.estimate(info.name, **options)) is None:
        st.caption(f"The cost is unknown until {literal(info.name)} has been downloaded.")
        return
    cores = machine.cores()
    st.caption(
        f"Roughly **{duration(cost.seconds(cores))}** on this machine's {cores} CPU cores, tuning "
        f"included, and up to **{cost.peak_bytes / 1e9:.1f} GB** for each trial."
        + " The widest networks do not fit as one batch, and will sample neighbours."
        * cost.sampled
    )
    if cost.seconds(cores) > _LONG_SECONDS and options.get("proxy") == 1:
        cheaper = workspace.estimate(info.name, "search", **options | {"proxy": PROXY_FRACTION})
        if cheaper and cheaper.seconds(cores) < 0.9 * cost.seconds(cores):
            st.button(
                f"Search on a {PROXY_FRACTION:.0%} proxy graph: {duration(cheaper.seconds(cores))}",
                help="Search on a PageRank sample, then tune and test on the whole graph.",
                on_click=lambda: st.session_state.update(proxy=PROXY_FRACTION),
            )


def summary(info: DatasetInfo, state: str) -> str:
    size = f" {info.size.nodes:,} nodes, {info.size.edges:,} edges." if info.size else ""
    return info.about + size + " It is downloaded on first use." * (state == "not downloaded")
