"""The Run page's charts of searches and trainings as they go."""

from collections.abc import Mapping, Sequence

import streamlit as st
from pydantic_core import to_json

from egan_core.analysis import tables
from egan_core.figures import race as race_figures
from egan_core.figures import search as search_figures
from egan_core.figures import supernet as supernet_figures
from egan_core.figures.dag import dag_figure
from egan_core.spec.models import parse_model
from egan_core.spec.runs import STAGES, Run
from egan_core.spec.text import settings
from egan_core.spec.trials import SearchTrial, Step, TrialRecord
from egan_core.ui import charts, state
from egan_core.ui.charts import Drawing, chart
from egan_core.ui.visit import Visit

_POINTS = 150  # A curve's points, whatever the number of epochs.
_CURVES, _REPLAYED = 10, 600


def _steps(workspace: Visit, run: Run, record: TrialRecord, most: int = _POINTS) -> list[Step]:
    return state.shared(run, f"{record.key} {most}", lambda: workspace.steps(record, most))


def architecture(run: Run, text: str | None) -> None:
    title = "Derived architecture" if text == run.architecture else "Most likely architecture"
    if run.kind == "auto":
        title = "Best single architecture" if run.single else "Best so far"
    st.subheader(title, anchor=False)
    if text:
        chart(dag_figure(parse_model(text), run.task == "graph"), "dag")
        st.code(text, language=None, wrap_lines=True)
    if run.hyperparameters and text == run.architecture:
        size = f"; {run.parameters:,} parameters" if run.parameters else ""
        st.caption(f"Trained with {settings(run.hyperparameters, text)}{size}.")


def _searches(records: Sequence[TrialRecord]) -> dict[str, TrialRecord]:
    """Those that have begun, by name."""
    searches = enumerate((each for each in records if each.stage == "search"), 1)
    return {f"Search {i}": each for i, each in searches if each.epoch}


def _leading(run: Run, searches: dict[str, TrialRecord]) -> str:
    def rank(name: str) -> tuple[bool, bool, float]:
        outcome = searches[name].outcome
        if outcome is None:
            return run.active, False, 0
        return False, outcome.architecture == run.architecture, outcome.validation

    return max(searches, key=rank)


def supernet(
    workspace: Visit, run: Run, records: Sequence[TrialRecord], name: str | None = None
) -> None:
    """The picture of one search: by default, of the leading one."""
    if not (searches := _searches(records)):
        return
    record = searches[name or _leading(run, searches)]

    def picture() -> bytes:
        found = supernet_figures.picture(record, steps, run.metric)
        return to_json(found | {"key": f"{record.key} {run.active}"})

    if steps := _steps(workspace, run, record, _POINTS if run.active else _REPLAYED):
        charts.supernet(state.shared(run, f"picture {record.key}", picture), "supernet")


def search(workspace: Visit, run: Run, records: Sequence[TrialRecord]) -> None:
    """The searches' α, architecture and curves."""
    if not (searches := _searches(records)):
        st.caption("The charts appear with the first epoch.")
        return
    names = ["Leading", *(f"Search {i + 1}" for i in range(run.options["searches"]))]
    heading, picker = st.columns([1, 2], vertical_alignment="center")
    heading.subheader(
        "The supernet",
        anchor=False,
        help="Each candidate is an edge as thick as its probability α. The path that was sampled "
        "last has a halo, and skips run below.",
    )
    picked = picker.container(horizontal_alignment="right").segmented_control(
        "Search to show",
        names,
        default="Leading",
        required=True,
        label_visibility="collapsed",
        key="search",
        bind="query-params",
        help="Leading follows a running search, then shows the one whose architecture did best.",
    )
    name = picked if picked in searches else _leading(run, searches)
    with st.container():
        supernet(workspace, run, records, name)
    record, trial = searches[name], searches[name].trial
    assert isinstance(trial, SearchTrial)
    if not (steps := _steps(workspace, run, record)):  # The trial is starting afresh.
        return
    last, warmup = steps[-1], trial.options.warmup_epochs
    drawn = state.shared(run, f"α {record.key}", lambda: _alphas(trial, steps))
    left, right = st.columns([2, 1], gap="large")
    with left:
        st.subheader(f"α now: {name.lower()}, epoch {last.epoch}", anchor=False)
        if drawn:
            chart(drawn[0], "alpha_now")
        st.caption(
            "α is the probability of each choice. A confident α is no proof: searches often "
            "disagree, so training from scratch decides."
            if drawn
            else "This space holds one architecture, so there is no α."
        )
    with right:
        architecture(
            run, run.architecture if run.architecture and picked == "Leading" else last.architecture
        )
    st.subheader(
        "Supernet on the validation set",
        anchor=False,
        help="The most likely architecture of each search, with the shared weights.",
    )
    shown = {each: searches[each] for each in [*list(searches)[-_CURVES:], name]}
    _curves(workspace, run, shown, "search", warmup)
    if drawn:
        st.subheader(f"α over time: {name.lower()}", anchor=False)
        chart(drawn[1], "alpha_history")


def _alphas(trial: SearchTrial, steps: Sequence[Step]) -> tuple[Drawing, Drawing] | None:
    """α now, and over time."""
    if not (alphas := tables.alphas(trial.space, steps)):
        return None
    history = search_figures.alpha_history(alphas, trial.epochs, trial.options.warmup_epochs)
    return Drawing.of(search_figures.alpha_now(alphas)), Drawing.of(history)


def race(run: Run, records: Sequence[TrialRecord]) -> None:
    """The trainings from scratch that compete, and the best of them."""
    field = state.shared(run, "race", lambda: tables.race(records))
    if field.empty:
        st.caption("The chart appears with the first finished training.")
        return
    left, right = st.columns([2, 1], gap="large")
    with left:
        st.subheader("The race" if run.kind == "auto" else "Architectures tried", anchor=False)
        chart(race_figures.race(field, run.metric), "race")
        if run.kind == "auto":
            st.caption(
                "One-shot searches and hand-made designs enter first, then variations on the "
                "leaders. The worse half drops out at each of three hurdles. The leaders are then "
                "repeated with fresh seeds, since the best of many scores is partly luck."
            )
    with right:
        architecture(run, run.architecture or field["Architecture"][field["Validation"].idxmax()])


def _curves(
    workspace: Visit, run: Run, records: Mapping[str, TrialRecord], key: str, warmup: int = 0
) -> None:
    def draw() -> tuple[Drawing, Drawing]:
        curves = {n: tables.curves(_steps(workspace, run, each)) for n, each in records.items()}
        scores = search_figures.score_curves(curves, run.metric, warmup)
        return Drawing.of(scores), Drawing.of(search_figures.loss_curves(curves, warmup))

    drawn = state.shared(run, f"{key} {list(records)}", draw)
    for column, drawing, name in zip(
        st.columns(2, gap="large"), drawn, ("score", "loss"), strict=True
    ):
        with column:
            chart(drawing, f"{key}_{name}")


def trainings(workspace: Visit, run: Run, records: Sequence[TrialRecord]) -> None:
    """The curves of the latest stage of training from scratch."""
    if begun := [each for each in records if each.stage != "search" and each.epoch]:
        stage = begun[-1].stage
        latest = list(enumerate((each for each in records if each.stage == stage), 1))[-_CURVES:]
        st.subheader(f"From scratch: {STAGES[stage].lower()}", anchor=False)
        _curves(workspace, run, {f"Trial {i}": each for i, each in latest}, "training")
