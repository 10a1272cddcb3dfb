"""Widgets for options. Labels, help, limits and defaults come from the options themselves."""

from collections.abc import Iterable
from typing import Any, Literal, get_args, get_origin

import streamlit as st

from egan_core.spec import machine, presets
from egan_core.spec.comparisons import BASELINES, METHODS, method
from egan_core.spec.datasets import PROXY_FRACTION, DatasetInfo
from egan_core.spec.names import ONE_SHOT, label
from egan_core.spec.runs import OPTIONS, Kind
from egan_core.spec.text import duration
from egan_core.ui.notices import literal
from egan_core.ui.visit import Visit

_LONG_SECONDS = 120
_RARE = {
    "Search": ("final_temperature", "warmup", "step", "signal", "gradient", "proxy"),
    "Training": ("learning_rate", "weight_decay", "dropout", "feature_dropout", "activation"),
    "Selection": ("train_epochs", "patience", "finalists", "tune", "tune_hidden", "budget"),
    "Scoring and machine": (
        "repeats",
        "metric",
        "class_weights",
        "batch_size",
        "workers",
        "memory",
    ),
}
_IDLE_FOR_TASK = {
    "node": {"batch_size", "readouts"},
    "multilabel": {"proxy", "readouts"},
    "graph": {"proxy"},
}
_ONE_SHOT_ONLY = {"epochs", "searches", "temperature", "final_temperature", "warmup", "step"}
_IN_WORDS = ("preset", "signal", "space", "gradient")
_STEPS = {"learning_rate": 0.001, "weight_decay": 0.0001, "memory": 1.0, "budget": 30.0}


def dataset_picker(workspace: Visit) -> DatasetInfo:
    names = [info.name for info in workspace.datasets()]
    if (linked := st.query_params.get("dataset", "")).lower().startswith(("tu:", "play-")):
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


class Form:
    """The options of one kind of run, as far as they apply. `values` holds those shown so far.

    `deciding` are values that others' defaults depend on, such as the preset.
    """

    def __init__(self, kind: Kind, info: DatasetInfo, **deciding: Any) -> None:
        self.kind, self.info, self.values = kind, info, dict(deciding)
        self.idle = set(_IDLE_FOR_TASK[info.task])
        self._defaults = dict(presets.COMPLETE[kind](info, **deciding))
        # A value that the dataset or a deciding value sets follows when either is changed.
        before = st.session_state.get(f"{kind}_defaults", self._defaults)
        self._changed = {name for name, value in self._defaults.items() if value != before[name]}
        st.session_state[f"{kind}_defaults"] = self._defaults
        if st.session_state.get("budget") or self._defaults.get("budget"):
            self.idle |= {"trials", "tune_hidden"}  # The budget replaces them.

    def row(self, *names: str) -> None:
        shown = [name for name in names if name not in self.idle and name not in self.values]
        columns = st.columns(len(names), vertical_alignment="bottom") if shown else []
        for name, column in zip(shown, columns, strict=False):
            if name in self._changed:
                st.session_state[_key(self.kind, name)] = self._defaults[name]
            with column:
                self.values[name] = option(self.kind, name, self._defaults[name], self.info)

    def rare(self, *first: Iterable[str], panel: Any = None) -> None:
        """Fold away the rows `first`, and every option that has not been shown."""
        with panel or st.expander("More options"):
            for names in first:
                self.row(*names)
            for title, names in _RARE.items():
                if set(names) - self.idle:
                    st.caption(title)
                    self.row(*names)


def _key(kind: Kind, name: str) -> str:
    """Auto's budget is the whole run's, and must not carry over into a search's."""
    return "seconds" if (kind, name) == ("auto", "budget") else name


def _deciding(kind: Kind, info: DatasetInfo, *names: str) -> dict[str, Any]:
    values = {}
    for name, column in zip(names, st.columns(4), strict=False):
        with column:
            values[name] = option(kind, name, OPTIONS[kind].model_fields[name].default, info)
    return values


def search_options(info: DatasetInfo) -> dict[str, Any]:
    deciding = _deciding("search", info, "preset", "strategy", "space")
    form = Form("search", info, **deciding)
    form.idle |= {"trials"} if deciding["strategy"] in ONE_SHOT else _ONE_SHOT_ONLY
    form.idle |= set() if deciding["strategy"] == "egan" else {"signal", "gradient"}
    if deciding["space"] not in ("paper", "wide"):
        form.idle |= {"aggregators", "skips", "layer_aggregators", "readouts"}
        form.idle |= {"hidden"} if deciding["space"] == "graphnas" else {"layers"}
    form.row("layers", "trials" if "epochs" in form.idle else "epochs", "hidden", "temperature")
    form.row("searches", "seed", "split", "device")
    form.rare(["aggregators"], ["skips", "layer_aggregators", "readouts"])
    return form.values


def auto_options(info: DatasetInfo) -> dict[str, Any]:
    form = Form("auto", info)
    form.row("budget", "seed", "split", "device")
    with st.expander("More options"):
        form.row("metric", "class_weights", "batch_size", "workers", "memory")
    return form.values


def paired_options(kind: Kind, info: DatasetInfo, **deciding: Any) -> dict[str, Any]:
    """The options of a comparison or an ablation, which apply to each of its methods."""
    if 1 < (info.splits or 0) < 5:
        deciding["splits"] = info.splits
    with (panel := st.expander("More options")):
        deciding |= _deciding(kind, info, "preset", "space")
    form = Form(kind, info, **deciding)
    form.idle |= {"gradient"} if kind == "compare" else {"gradient", "trials"}
    rows = (
        ("splits", "split", "seed", "device"),
        ("layers", "hidden", "epochs", "searches", "trials"),
    )
    form.rare(*rows, panel=panel)
    if kind == "compare":
        field = OPTIONS[kind].model_fields["architectures"]
        form.values["architectures"] = panel.text_input(
            str(field.title),
            placeholder="gcn,gat/1/max; design/mp=4",
            help=field.description,
            key="own",
            bind="query-params",
        )
    return form.values


def methods(info: DatasetInfo) -> list[str]:
    """Two rows of methods to pick from. Those that do not suit the dataset are named below."""
    usual, picked = OPTIONS["compare"].model_fields["methods"].default, list[str]()
    misfits = {name: reason for name in METHODS if (reason := method(name, info.task).misfit)}
    groups = {
        "searchers": "The first one that is picked gets the verdict.",
        "baselines": "JK adds a layer aggregator. Validation picks each one's variant.",
    }
    for group, hint in groups.items():
        names = [
            n for n in METHODS if (n in BASELINES) == (group == "baselines") and n not in misfits
        ]
        picked += st.pills(
            group.capitalize(),
            names,
            selection_mode="multi",
            default=[name for name in names if name in usual],
            format_func=label,
            help=hint,
            wrap=True,
            key=group,
            bind="query-params",
        )
    for reason in dict.fromkeys(misfits.values()):
        titles = [label(name) for name in misfits if misfits[name] == reason]
        st.caption(
            f"Disabled: {', '.join(titles)}, since {'each' if titles[1:] else 'it'}{reason[2:]}."
        )
    return picked


def option(run_kind: Kind, name: str, default: Any, info: DatasetInfo, of: str = "") -> Any:
    """Its value is kept in the address, unless it is `of` a run that is being cloned."""
    field = OPTIONS[run_kind].model_fields[name]
    kind, title = field.annotation, field.title or name
    shared: dict[str, Any] = {
        "key": f"{of} {name}" if of else _key(run_kind, name),
        "help": field.description,
        "bind": None if of else "query-params",
    }
    if name == "split":
        splits = [*range(info.splits or 10), *["public"] * info.public_split]
        return st.selectbox(title, list(dict.fromkeys([default, *splits])), **shared)
    if name == "device":
        devices = dict.fromkeys([default, "auto", "cpu", "cuda", "mps"])
        return st.selectbox(title, list(devices), **shared)
    if name in ("arch", "architectures"):
        return st.text_input(title, default if name == "arch" else ";".join(default), **shared)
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
        choices, shown = get_args(kind), str.capitalize if name in _IN_WORDS else label
        return st.selectbox(title, choices, choices.index(default), format_func=shown, **shared)
    if kind is bool:
        return st.checkbox(title, default, **shared)
    limits = {key: getattr(rule, key) for rule in field.metadata for key in rule.__slots__}
    number = type(default)
    low, high = limits.get("ge", limits.get("gt")), limits.get("le")
    step = limits.get("multiple_of", 1) if kind is int else _STEPS.get(name, 0.05)
    form = "%d" if kind is int else "%g"
    return st.number_input(title, number(low), high and number(high), default, step, form, **shared)


def cost_estimate(workspace: Visit, kind: Kind, info: DatasetInfo, options: dict[str, Any]) -> None:
    """Say what the run will take, and offer a proxy graph if that is long."""
    if (cost := workspace.estimate(info.name, kind, **options)) is None:
        st.caption(f"The cost is unknown until {literal(info.name)} has been downloaded.")
        return
    cores = machine.cores()
    memory = f", and up to **{cost.peak_bytes / 1e9:.1f} GB** for each trial" * bool(
        cost.peak_bytes
    )
    st.caption(
        f"Roughly **{duration(cost.seconds(cores))}** on this machine's {cores} CPU cores{memory}."
        + " The widest networks do not fit as one batch, and will sample neighbours." * cost.sampled
    )
    if kind == "search" and cost.seconds(cores) > _LONG_SECONDS and options.get("proxy") == 1:
        cheaper = workspace.estimate(info.name, kind, **options | {"proxy": PROXY_FRACTION})
        if cheaper and cheaper.seconds(cores) < 0.9 * cost.seconds(cores):
            st.button(
                f"Search on a {PROXY_FRACTION:.0%} proxy graph: {duration(cheaper.seconds(cores))}",
                help="Search on a PageRank sample, then tune and test on the whole graph.",
                on_click=lambda: st.session_state.update(proxy=PROXY_FRACTION),
            )


def summary(info: DatasetInfo, state: str) -> str:
    size = f" {info.size.nodes:,} nodes, {info.size.edges:,} edges." if info.size else ""
    return info.about + size + " It is downloaded on first use." * (state == "not downloaded")
