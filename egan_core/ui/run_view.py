"""The parts of the Run page. Each keeps its place from one refresh to the next."""

from collections.abc import Sequence

import streamlit as st

from egan_core.analysis import tables
from egan_core.figures import dataset as dataset_figures
from egan_core.spec.explanations import in_words
from egan_core.spec.models import parse_model
from egan_core.spec.names import ONE_SHOT, label
from egan_core.spec.runs import Profile, Run
from egan_core.spec.space import Architecture
from egan_core.spec.text import duration, percent
from egan_core.spec.trials import TrialRecord
from egan_core.ui import notices, progress_view, state
from egan_core.ui.charts import chart
from egan_core.ui.visit import Visit

SCORE = st.column_config.NumberColumn(format="percent", step=0.001)
TENTHS = st.column_config.NumberColumn(format="%.1f")


def whole(workspace: Visit, run: Run) -> None:
    records = state.shared(run, "trials", lambda: workspace.trials(run))
    status(workspace, run)
    headline(run)
    with st.container():
        explanation(run)
    with st.container():
        if run.kind == "search" and run.options["strategy"] in ONE_SHOT:
            progress_view.search(workspace, run, records)
        elif run.kind in ("search", "auto"):
            progress_view.race(run, records)
        elif run.kind == "train":
            with st.columns(3)[0]:
                progress_view.architecture(run, run.options["arch"])
    with st.container():
        progress_view.trainings(workspace, run, records)
    with st.container():
        proxy(run)
    details(run, records)


def status(workspace: Visit, run: Run, key: str = "run") -> None:
    bar, button = st.columns([6, 1], vertical_alignment="bottom")
    left = f", about {duration(run.seconds_left)} left" if run.seconds_left else ""
    bar.progress(min(run.progress, 1.0), notices.literal(run.activity + left))
    if (
        run.active
        and not workspace.is_guest
        and button.button("Cancel", key=f"cancel_{key}", width="stretch")
    ):
        workspace.cancel(run)
        st.rerun()
    hint = "Carry on. Finished trials are not repeated."
    can_resume = not (run.active or run.state == "done" or workspace.is_guest)
    if can_resume and button.button("Resume", key=f"resume_{key}", help=hint, width="stretch"):
        workspace.resume(run)
        st.rerun()
    with st.container():
        if run.error:
            notices.error(run.error)
        if run.state == "interrupted":
            st.warning(
                "The background service stopped. Resume to carry on from the last finished trial."
            )
        for note in run.notes:
            st.info(notices.literal(note))


def headline(run: Run) -> None:
    if run.kind == "auto":
        return _auto_headline(run)
    metric, repeats = label(run.metric), run.options.get("repeats")
    shared = "The search's own score: nothing was retrained."
    validation, test, device, time = st.columns(4)
    validation.metric(
        f"Validation {metric}",
        percent(run.validation),
        help=f"The mean of the {repeats} final trainings' best epochs." if repeats else shared,
    )
    test.metric(
        f"Test {metric}",
        percent(run.test, run.test_std),
        help=f"The architecture retrained from scratch: mean ± standard deviation over {repeats} "
        "seeds, on this one split. Test labels are read only at the very end.",
    )
    device.metric("Device", run.device or "–")
    time.metric("Time", duration(run.seconds))


def _auto_headline(run: Run) -> None:
    metric, (single, ensemble, device, time) = label(run.metric), st.columns(4)
    if run.single and run.ensemble:
        for name, column, found, hint in [
            ("single", single, run.single, "The mean of {} trainings of the best architecture."),
            ("ensemble", ensemble, run.ensemble, "The mean probabilities of {} leading networks."),
        ]:
            column.metric(
                f"{name.capitalize()}: test {metric}",
                percent(found.test),
                f"validation {percent(found.validation)}"
                + ", the headline" * (name == run.headline),
                delta_color="blue" if name == run.headline else "off",
                delta_arrow="off",
                help=hint.format(len(found.trials)) + " The headline is validation's choice.",
            )
    else:
        single.metric(f"Best validation {metric} so far", percent(run.validation))
        ensemble.metric(f"Test {metric}", "–", help="Test labels are read only at the very end.")
    device.metric("Device", run.device or "–")
    time.metric("Time", f"{duration(run.seconds)} of {duration(run.options['budget'])}")


def explanation(run: Run) -> None:
    """What a finished search found, in plain words."""
    is_found = run.state == "done" and run.kind in ("search", "auto") and run.architecture
    if is_found and isinstance(found := parse_model(str(run.architecture)), Architecture):
        st.success(f"**What it found.** {in_words(found)}")


def profiles_table(profiles: dict[str, Profile]) -> None:
    formats = {
        "Mean degree": TENTHS,
        "Clustering": st.column_config.NumberColumn(format="%.3f"),
        "Homophily": SCORE,
    }
    st.dataframe(tables.profiles(profiles), hide_index=True, column_config=formats)


def proxy(run: Run) -> None:
    if not run.profiles:
        return
    st.subheader("Proxy graph beside the original", anchor=False)
    st.caption(
        "The searches ran on the proxy. Class shares and homophily leave out the test nodes."
    )
    profiles_table(run.profiles)
    left, right = st.columns(2, gap="large")
    with left:
        chart(dataset_figures.degree_shares(run.profiles), "proxy_degrees")
    with right:
        chart(dataset_figures.class_shares(run.profiles), "proxy_classes")


def details(run: Run, records: Sequence[TrialRecord]) -> None:
    trials = st.expander("Trials", key="trials_open", on_change="rerun")
    if records and trials.open:  # A table is the slowest thing on the page to draw.
        table, exact = tables.trials(records), st.column_config.NumberColumn(format="%g")
        table = table.drop(columns=[c for c in ("Dropped out", "Overflowed") if not table[c].any()])
        formats = {
            "Validation": SCORE,
            "Test": SCORE,
            "Seconds": TENTHS,
            "L2": exact,
            "Learning rate": exact,
        }
        trials.dataframe(table, hide_index=True, column_config=formats, placeholder="")
    if (options := st.expander("All options", key="options_open", on_change="rerun")).open:
        options.json(run.options)
