"""Architectures side by side, and an editor for one."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from egan_core.figures.dag import dag_figure, differences
from egan_core.spec import names
from egan_core.spec.models import parse_model
from egan_core.spec.names import label
from egan_core.spec.runs import Run
from egan_core.spec.space import Architecture
from egan_core.ui import notices, state
from egan_core.ui.charts import chart
from egan_core.ui.visit import Visit

_RECENT_RUNS, _PER_ROW = 200, 3

Drawn = tuple[str, str, bool]  # A title, an architecture's text, and whether it pools graphs.


def gallery(drawn: Sequence[Drawn], key: str, marks: bool = True) -> None:
    models = [(parse_model(text), pools) for _, text, pools in drawn]
    marked = differences(models) if marks else set()
    for i, ((title, text, _), model) in enumerate(zip(drawn, models, strict=True)):
        if i % _PER_ROW == 0:
            columns = st.columns(_PER_ROW)
        with columns[i % _PER_ROW], st.container(border=True, height="stretch"):
            st.text(title)
            chart(dag_figure(*model, marked), f"{key}_{i}")
            st.caption(notices.literal(text))


def _known(workspace: Visit, shown: Run | None) -> dict[str, Drawn]:
    """The architectures that runs have found, by title, those of `shown` first."""
    known: dict[str, Drawn] = {}
    for run in [*filter(None, [shown]), *workspace.runs(_RECENT_RUNS)]:
        found: dict[str, str | None] = {
            row.title: row.architecture for row in run.results if row.architecture
        }
        for name, text in (found or {run.kind.capitalize(): run.architecture}).items():
            title = f"{name} on {run.dataset} ({run.id})"
            if text:
                known.setdefault(title, (title, text, run.task == "graph"))
    return known


def side_by_side(workspace: Visit, shown: Run | None) -> None:
    if not (known := _known(workspace, shown)):
        return
    st.header("Architectures side by side", anchor=False)
    titles = st.multiselect(
        "Architectures",
        list(known),
        list(known)[:2],
        max_selections=6,
        key=f"architectures_{shown and (shown.id, shown.state)}",
        help="Up to six, from any runs or datasets. What differs between them is outlined in pink.",
    )
    drawn = [known[title] for title in titles]
    gallery(drawn, "dag")
    editable = {each[0]: parse_model(each[1]) for each in drawn}
    editable = {
        title: model for title, model in editable.items() if isinstance(model, Architecture)
    }
    if shown and editable:
        panel = st.expander("Edit one, and add it to the table", key="editing", on_change="rerun")
        if panel.open:
            with panel, notices.user_errors():
                start = editable[st.selectbox("Start from", list(editable))]
                assert isinstance(start, Architecture)
                _retrain(workspace, shown, editor(start, shown.task == "graph"))


def _retrain(workspace: Visit, shown: Run, edited: Architecture) -> None:
    hint = "It gets the same tuning on the same splits. The other rows are not run again."
    if st.button("Retrain it", type="primary", help=hint):
        added = {"architectures": [*shown.options["architectures"], str(edited)]}
        run = workspace.clone(shown, shown.name, **added)
        if not workspace.is_guest:
            workspace.cancel(shown)  # If it is still going, the new run carries on its work.
        state.show_here(run)


def editor(start: Architecture, pools_graphs: bool) -> Architecture:
    """A control for each slot, beside the architecture that they make."""

    def pick(title: str, choices: Sequence[str], value: str) -> Any:
        key, index = f"edit {start} {title}", choices.index(value)
        return st.selectbox(title, choices, index, format_func=label, key=key, width=170)

    controls, picture = st.columns([2, 1], gap="large")
    with controls:
        with st.container(horizontal=True):
            depth = st.number_input(
                "Layers",
                1,
                names.MAX_LAYERS,
                len(start.aggregators),
                key=f"edit {start}",
                width=170,
            )
            edited = replace(
                start,
                layer_aggregator=pick(
                    "Layer aggregator", names.LAYER_AGGREGATORS, start.layer_aggregator
                ),
                residual=pick("Residual", names.RESIDUALS, start.residual),
                norm=pick("Normalisation", names.NORMS, start.norm),
                readout=pick("Readout", names.READOUTS, start.readout) if pools_graphs else "sum",
            )
        layers = (start.aggregators + start.aggregators[-1:] * depth)[:depth]
        with st.container(horizontal=True):
            layers = tuple(
                pick(f"Layer {i}", names.AGGREGATORS, n) for i, n in enumerate(layers, 1)
            )
        sources = ["Input", *(f"Layer {i}" for i in range(1, depth))]
        kept = st.pills(
            "Skips to the layer aggregator",
            sources,
            selection_mode="multi",
            default=[
                s for s, on in zip(sources, (start.input_skip, *start.skips), strict=False) if on
            ],
            key=f"edit {start} skips {depth}",
            disabled=edited.layer_aggregator == "none",
            help="The last layer always feeds it.",
        )
    first, *skips = (source in kept for source in sources)
    edited = replace(edited, aggregators=layers, skips=tuple(skips), input_skip=first)
    with picture:
        chart(dag_figure(edited, pools_graphs), "edited")
        st.caption(notices.literal(str(edited)))
    return edited
