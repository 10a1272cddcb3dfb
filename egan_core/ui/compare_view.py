"""The parts of the Compare and Ablations pages."""

from collections.abc import Sequence
from functools import partial

import pandas as pd
import streamlit as st

from egan_core.analysis import trust
from egan_core.analysis.comparison import contender
from egan_core.analysis.leaderboard import as_file, leaderboard, ranked
from egan_core.figures import comparison as figures
from egan_core.spec.comparisons import ABLATIONS
from egan_core.spec.datasets import DatasetInfo
from egan_core.spec.findings import Entry
from egan_core.spec.names import label
from egan_core.spec.runs import Kind, Run
from egan_core.spec.text import TABLE_FORMATS, duration
from egan_core.spec.trials import Step, TrialRecord
from egan_core.ui import architectures_view, forms, notices, run_view
from egan_core.ui.charts import chart
from egan_core.ui.visit import Visit

_POINTS = 150


def selection(workspace: Visit, kind: Kind) -> tuple[DatasetInfo, Run | None]:
    """The dataset that is picked, and the run to show: the one linked to, or else its newest."""
    runs = workspace.runs(kinds=[kind])
    linked = next((run for run in runs if run.id == st.query_params.get("run")), None)
    if linked and st.session_state.get("linked") != linked.id:
        st.session_state.update(dataset=linked.dataset, linked=linked.id)
    left, right = st.columns(2)
    with left:
        info = forms.dataset_picker(workspace)
    own = {run.id: run for run in runs if run.dataset == info.name}
    if not own:
        st.query_params.pop("run", None)
        return info, None
    picked = right.selectbox(
        "Results to show",
        list(own),
        list(own).index(linked.id) if linked and linked.id in own else 0,
        format_func=lambda run: _describe(own[run]),
        help="The newest first. Results from different runs are never paired with each other.",
    )
    if "run" in st.query_params or picked != next(iter(own)):
        st.query_params["run"] = st.session_state["linked"] = picked
    return info, own[picked]


def _describe(run: Run) -> str:
    if run.name:
        return run.title
    if run.kind == "ablate":
        return f"{ABLATIONS[run.options['ablation']]} {run.splits.capitalize()} ({run.id})"
    count = len(run.options["methods"]) + len(run.options["architectures"])
    return f"{count} methods, {run.splits} ({run.id})"


def _summary(workspace: Visit, run: Run) -> bool:
    """The run's state and its verdict. Says whether there are results to draw."""
    with st.container():
        if run.state != "done":
            run_view.status(workspace, run)
    with st.container(key="verdict"):
        if run.verdict:
            st.subheader("Verdict" if run.state == "done" else "Verdict so far", anchor=False)
            st.info(notices.literal(run.verdict))
    if not any(row.splits or row.error for row in run.results):
        st.caption("The table appears when the first method has been tested.")
        return False
    return True


def _table(workspace: Visit, run: Run) -> None:
    table, unit = leaderboard(run), "seeds" if run.over_seeds else "splits"
    st.dataframe(table, hide_index=True, height="content", key="leaderboard")
    notes = [note for note in run.notes if run.state == "done"]
    st.caption(
        f"± is the standard deviation over {unit}. Costs are the trials' seconds, added up, for "
        f"one of the {unit}. The paper's figures are its own, from other splits. The run took "
        f"{duration(run.seconds)}. {notices.literal(' '.join(notes)) if notes else ''}"
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        for suffix, name in () if workspace.is_guest else TABLE_FORMATS.items():
            data, file = partial(as_file, run, suffix), f"egan-{run.id}{suffix}"
            st.download_button(name, data, file, on_click="ignore", help="Download the table.")
        st.caption("To save a figure as an image, point at it and click the camera.")


def _leads(run: Run) -> None:
    first = contender(run.results)
    if first and any(row.lead for row in run.results):
        st.subheader(
            "Paired differences",
            anchor=False,
            help="Test scores on the same splits, with 95% intervals corrected for the splits' "
            "overlap. Of many intervals, one may miss 0 by chance: only the verdict's counts.",
        )
        chart(figures.leads(ranked(run), first.title), "leads")


def comparison(workspace: Visit, run: Run) -> None:
    if not _summary(workspace, run):
        return
    titles = ["Leaderboard", "Score against time", "Can I trust this search?"]
    board, timeline, trusted = st.tabs(titles, key="view", on_change="rerun")
    if board.open:
        with board:
            _table(workspace, run)
            left, right = st.columns(2, gap="large")
            with left:
                _leads(run)
            with right:
                st.subheader("Score against size", anchor=False)
                chart(figures.sizes(run.results, run.metric), "sizes")
    entries = [] if board.open else [each for each in workspace.entries(run) if each.turn == 0]
    if timeline.open:
        with timeline:
            _timeline(workspace, run, entries)
    if trusted.open:
        with trusted:
            _trust(workspace, run, entries)


def _searches(workspace: Visit, run: Run, entry: Entry) -> list[TrialRecord]:
    return [each for each in workspace.trials(run, entry) if each.stage == "search"]


def _supernets(workspace: Visit, run: Run, entries: Sequence[Entry]) -> None:
    steps: dict[str, list[Step]] = {}
    for entry in entries:
        for search in _searches(workspace, run, entry)[:1] if not entry.single else ():
            steps[entry.method] = workspace.steps(search, _POINTS)
    st.subheader("Supernets on the validation set", anchor=False)
    if steps:
        chart(figures.supernets(run.results, steps, run.metric), "supernets")
    st.caption(
        "Each method's first search on the first split: its most likely architecture, with the "
        "shared weights."
        if steps
        else "Add a one-shot searcher, such as EGAN, SNAS or DARTS, to see its supernet learn."
    )


def _timeline(workspace: Visit, run: Run, entries: Sequence[Entry]) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("Each searcher's answer so far", anchor=False)
        if any(entry.incumbents for entry in entries):
            chart(figures.incumbents(run.results, entries, run.metric), "incumbents")
        st.caption(
            "On the first split. Once a search has ended, its earlier answers are retrained, "
            "without tuning, and tested. Each point is one training, so it is noisy."
        )
    with right:
        _supernets(workspace, run, entries)


def _trust(workspace: Visit, run: Run, entries: Sequence[Entry]) -> None:
    entry = next((each for each in entries if each.trust), None)
    if entry is None or entry.trust is None:
        st.caption("This appears once the first searcher, if it is not Auto, has ended a split.")
        return
    found = entry.trust
    searches = _searches(workspace, run, entry)
    picks = _picks(workspace, searches)
    agreement, percentile, tau = st.columns(3)
    if len(picks) > 1 and not picks.empty:
        seen, chance = trust.agreement(searches[0].trial.space, picks)
        hint = "How often two searches with different seeds make the same choice in a slot."
        _finding(agreement, "Agreement across seeds", f"{seen:.0%}", f"{chance:.0%}", hint)
    hint = (
        f"The share of {len(found.sample)} random architectures that the result beats on "
        "validation, all trained from scratch with the same settings."
    )
    _finding(percentile, "Percentile of the result", f"{trust.percentile(found):.0f}", "50", hint)
    if (value := trust.kendall_tau(found)) is not None:
        hint = "1 if the supernet ranks those architectures as training from scratch does."
        _finding(tau, "Kendall's tau of the supernet", f"{value:.2f}", "0", hint)
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader(f"{label(entry.method)} among random architectures", anchor=False)
        chart(figures.trust(found, run.metric), "trust")
    if not picks.empty:
        with right:
            st.subheader("What each seed chose", anchor=False)
            picks_table(workspace, searches)
            st.caption("All this is on the first split.")


def _picks(workspace: Visit, searches: Sequence[TrialRecord]) -> pd.DataFrame:
    last_steps = [step for search in searches for step in workspace.steps(search, 1)[-1:]]
    return trust.picks(searches[0].trial.space, last_steps) if last_steps else pd.DataFrame()


def picks_table(workspace: Visit, searches: Sequence[TrialRecord]) -> None:
    table = _picks(workspace, searches).map(lambda pick: f"{label(pick[0])} {pick[1]:.0%}").T
    st.dataframe(table.rename(columns=lambda i: f"Search {i + 1}"), height="content")
    st.caption("Each slot's most likely choice, with its α.")


def _finding(column: "st.delta_generator.DeltaGenerator", *texts: str) -> None:
    title, value, chance, hint = texts
    column.metric(title, value, f"{chance} by chance", "off", delta_arrow="off", help=hint)


def ablation(workspace: Visit, run: Run) -> None:
    if not _summary(workspace, run):
        return
    _table(workspace, run)
    rows = [row for row in ranked(run) if row.architecture]
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("Test scores", anchor=False, help="Means, with the standard deviation.")
        chart(figures.scores(rows, run.metric, run.options["ablation"] == "depth"), "scores")
    with right:
        _leads(run)
    if run.options["ablation"] == "gradient":
        _supernets(workspace, run, [each for each in workspace.entries(run) if each.turn == 0])
    st.subheader(
        "What each search found",
        anchor=False,
        help="The architecture that won most often; of equals, the best on validation.",
    )
    drawn = [(row.title, str(row.architecture), run.task == "graph") for row in rows]
    architectures_view.gallery(drawn, "found", marks=False)
