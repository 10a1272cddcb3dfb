"""The end of the Run page: a finished run's predictions, and the files to take away."""

from collections.abc import Callable
from typing import Any, Literal

import pandas as pd
import streamlit as st

from egan_core.export.bundles.writing import bundled
from egan_core.export.files import csv_notes, zipped_model
from egan_core.export.predictions import Predictions
from egan_core.export.report import report
from egan_core.export.result import Result
from egan_core.figures.dag_svg import dag_svg
from egan_core.figures.predictions import confusion_matrix, embedding_map
from egan_core.spec.errors import UserError
from egan_core.spec.names import label
from egan_core.spec.runs import Run
from egan_core.spec.text import percent
from egan_core.ui import notices, run_view, state
from egan_core.ui.charts import chart
from egan_core.ui.visit import Visit

_PREVIEW_ROWS = 100
_PARTS = {"test": "test", "validation": "validation", "train": "training", "labelled": "labelled"}


def takeaway(workspace: Visit, run: Run) -> None:
    """Shows nothing until the run is done, and nothing to a guest: it holds the run's data."""
    if run.state == "done" and not workspace.is_guest:
        _takeaway(workspace, run)


@st.fragment
@notices.user_errors()
def _takeaway(workspace: Visit, run: Run) -> None:
    result = workspace.result(run)
    st.header("Take it with you", anchor="take")
    model, found = _chosen_model(result), None
    if model and (result.has_outputs(model) or st.button("Compute the predictions")):
        with st.spinner("Predicting"):
            found = _predictions(str(workspace.home), run.id, model, result)
    _downloads(result, model, found)
    if model and found:
        st.subheader("Predictions", anchor=False)
        _preview(found)
        _scores(result, found)
        st.subheader("Map of the embeddings", anchor=False)
        st.caption(result.about_map(model))
        chart(embedding_map(found.embedding_map(), found.names.classes), "embedding_map")
    if model and run.kind != "predict":
        _new_files(result, model)


@st.cache_resource(max_entries=2, show_spinner=False)
def _predictions(home: str, run: str, model: str, _result: Result) -> Predictions:
    return _result.predictions(model)


def _chosen_model(result: Result) -> str | None:
    if len(models := list(result.models)) < 2:
        return next(iter(models), None)
    return st.segmented_control(
        "Model",
        models,
        default=models[0],
        format_func=result.title,
        required=True,
        key=f"model_{result.run.id}",
        help="The headline is the one that validation prefers.",
    )


def _download(title: str, name: str, make: Callable[[], str | bytes], about: str) -> None:
    """The file is made when it is asked for."""
    kind: Literal["primary", "secondary"] = "primary" if name.endswith(".csv") else "secondary"
    st.download_button(title, make, name, help=about, on_click="ignore", type=kind)


def _downloads(result: Result, model: str | None, found: Predictions | None) -> None:
    run, architecture, stem = result.run, result.architecture, f"egan-{result.run.id}"
    with st.container(horizontal=True):
        if found:
            about = "A row for each id, with its predicted class and each class's probability."
            _download("Predictions (CSV)", f"{stem}-{model}.csv", found.csv, about)
        if run.kind == "predict":
            source = {"run": run.options["source"]}
            st.page_link(state.page("run"), label="The model's own run", query_params=source)
            return
        if not result.why_no_code:
            about = (
                "model.py, weights, the data, and scripts that predict and retrain without EGAN."
            )
            _download("Model (zip)", f"{stem}-model.zip", lambda: zipped_model(result), about)
        about = "One file that opens in any browser, without a network."
        _download("Report (HTML)", f"{stem}-report.html", lambda: report(result), about)
        if architecture:
            drawing, about = dag_svg(architecture, run.task == "graph"), "For papers and slides."
            _download("DAG (SVG)", f"{stem}-architecture.svg", lambda: drawing, about)
        about = "The run with its weights and its data. Open it on another workspace's Runs page."
        _download("Run bundle (zip)", f"{stem}-bundle.zip", lambda: bundled(result), about)
    if reason := result.why_no_code:
        st.caption(reason)


def _table(table: pd.DataFrame, **settings: Any) -> None:
    """Every float is a share. Streamlit would cut its digits off instead of rounding."""
    shares = dict.fromkeys(table.select_dtypes(float), run_view.SCORE)
    st.dataframe(table.round(3), hide_index=True, placeholder="", column_config=shares, **settings)


def _preview(found: Predictions) -> None:
    table, count = found.preview(_PREVIEW_ROWS), len(found.labels)
    _table(table, height=250)
    shown = f"{len(table)} of {count:,} rows" if len(table) < count else f"All {count:,} rows"
    st.caption(" ".join([f"{shown}, those without a known class first.", *csv_notes(table)]))


def _scores(result: Result, found: Predictions) -> None:
    if not (parts := list(found.parts)):
        return
    st.subheader("Class by class", anchor=False)
    part = parts[0]
    if len(parts) > 1:
        part = st.segmented_control(
            "Part of the split",
            parts,
            default=part,
            format_func=lambda name: _PARTS[name].capitalize(),
            required=True,
            key="part",
            help="Only the test part had no say in the model, so the others flatter it.",
        )
    metric, items = result.run.metric, f"{len(found.parts[part]):,} {_PARTS[part]} {result.items}"
    st.caption(f"This model on the {items}: {label(metric)} {percent(found.score(metric, part))}.")
    left, right = st.columns([3, 2], gap="large")
    if not found.is_multilabel:
        with left:
            chart(confusion_matrix(found.confusion(part)), "confusion")
    with left if found.is_multilabel else right:
        _table(found.class_scores(part))


def _new_files(result: Result, model: str) -> None:
    st.subheader("Predict for new files", anchor=False)
    if result.encoding is None:
        st.caption("This needs a model of a graph that you imported, whose columns EGAN knows.")
        return None
    files = st.file_uploader(
        "A new graph",
        accept_multiple_files=True,
        key=f"new_files_{result.run.id}",
        help="Nodes and edges with the same columns as in training. The class may be absent.",
    )
    if not files:
        st.session_state.pop("new_predictions", None)
        return None
    inputs = result.run.id, model, [file.file_id for file in files]
    if st.session_state.get("new_predictions", [None])[0] != inputs:
        for file in files:
            file.seek(0)
        warnings = list[str]()
        try:
            with st.spinner("Predicting"):
                found = result.predictions_for(files, model, warnings.append)
        except UserError as error:
            return notices.error(str(error))
        st.session_state["new_predictions"] = inputs, found, warnings
    _, found, warnings = st.session_state["new_predictions"]
    name = f"egan-{result.run.id}-{model}-new.csv"
    _download("New predictions (CSV)", name, found.csv, "A row for each id in these files.")
    _preview(found)
    for warning in warnings:
        st.text(warning)


def bundle_opener(workspace: Visit) -> None:
    if workspace.is_guest:
        return
    with st.expander("Open a run from another workspace"), notices.user_errors():
        about = "From egan export, or from the Run page. It brings its model and its data."
        if file := st.file_uploader("Run bundle", type="zip", help=about):
            file.seek(0)
            state.open_run(workspace.open_bundle(file))
