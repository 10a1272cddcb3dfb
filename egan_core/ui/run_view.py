"""The parts of the Run page. Each keeps its place from one refresh to the next."""

from collections.abc import Sequence

import streamlit as st

from egan_core.analysis import tables
from egan_core.figures import dataset as dataset_figures
from egan_core.figures import race as race_figures
from egan_core.figures import search as search_figures
from egan_core.figures import supernet as supernet_figures
from egan_core.figures.dag import dag_figure
from egan_core.spec.explanations import in_words
from egan_core.spec.models import parse_model
from egan_core.spec.names import ONE_SHOT, label
from egan_core.spec.runs import STAGES, Profile, Run
from egan_core.spec.space import Architecture
from egan_core.spec.text import duration, percent, settings
from egan_core.spec.trials import SearchTrial, Step, TrialRecord
from egan_core.ui import charts, notices
from egan_core.ui.charts import chart
from egan_core.ui.visit import Visit

_POINTS = 150  # A curve's points, whatever the number of epochs.
_CURVES, _REPLAYED = 10, 600
SCORE = st.column_config.NumberColumn(format="percent", step=0.001)
TENTHS = st.column_config.NumberColumn(format="%.1f")


def whole(workspace: Visit, run: Run) -> None:
    records = workspace.trials(run)
    status(workspace, run)
    headline(run)
    with st.container():
        explanation(run)
    with st.container():
        if run.kind == "search" and run.options["strategy"] in ONE_SHOT:
            search(workspace, run, records)
        elif run.kind in ("search", "auto"):
            race(run, records)
        elif run.kind == "train":
            with st.columns(3)[0]:
                architecture(run, run.options["arch"])
    with st.container():
        trainings(workspace, run, records)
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


def explanation(run: Run) -> None:
    """What a finished search found, in plain words."""
    is_found = run.state == "done" and run.kind in ("search", "auto") and run.architecture
    if is_found and isinstance(found := parse_model(str(run.architecture)), Architecture):
        st.success(f"**What it found.** {in_words(found)}")


def _searches(records: Sequence[TrialRecord]) -> dict[str, TrialRecord]:
    """Those that have begun, by name."""
    searches = enumerate((each for each in records if each.stage == "search"), 1)
    return {f"Search {i}": each for i, each in searches if each.epoch}


def supernet(
    workspace: Visit, run: Run, records: Sequence[TrialRecord], name: str | None = None
) -> None:
    """The picture of one search: by default, of the leading one."""
    if searches := _searches(records):
        record = searches[name or _leading(run, searches)]
        if steps := workspace.steps(record, _POINTS if run.active else _REPLAYED):
            found = supernet_figures.picture(record, steps, run.metric)
            charts.supernet(found | {"key": f"{record.key} {run.active}"}, "supernet")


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
    shown = dict.fromkeys([*list(searches)[-_CURVES:], name])
    steps = {each: workspace.steps(searches[each], _POINTS) for each in shown}
    trial = searches[name].trial
    assert isinstance(trial, SearchTrial)
    if not steps[name]:  # The trial is starting afresh.
        return
    alphas, warmup = tables.alphas(trial.space, steps[name]), trial.options.warmup_epochs
    last = steps[name][-1]
    left, right = st.columns([2, 1], gap="large")
    with left:
        st.subheader(f"α now: {name.lower()}, epoch {last.epoch}", anchor=False)
        if alphas:
            chart(search_figures.alpha_now(alphas), "alpha_now")
        st.caption(
            "α is the probability of each choice. A confident α is no proof: searches often "
            "disagree, so training from scratch decides."
            if alphas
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
    _curves(run, steps, "search", warmup)
    if alphas:
        st.subheader(f"α over time: {name.lower()}", anchor=False)
        chart(search_figures.alpha_history(alphas, trial.epochs, warmup), "alpha_history")


def race(run: Run, records: Sequence[TrialRecord]) -> None:
    """The trainings from scratch that compete, and the best of them."""
    field = tables.race(records)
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


def _leading(run: Run, searches: dict[str, TrialRecord]) -> str:
    def rank(name: str) -> tuple[bool, bool, float]:
        outcome = searches[name].outcome
        if outcome is None:
            return run.active, False, 0
        return False, outcome.architecture == run.architecture, outcome.validation

    return max(searches, key=rank)


def _curves(run: Run, steps: dict[str, list[Step]], key: str, warmup: int = 0) -> None:
    curves = {name: tables.curves(each) for name, each in steps.items()}
    left, right = st.columns(2, gap="large")
    with left:
        chart(search_figures.score_curves(curves, run.metric, warmup), f"{key}_score")
    with right:
        chart(search_figures.loss_curves(curves, warmup), f"{key}_loss")


def trainings(workspace: Visit, run: Run, records: Sequence[TrialRecord]) -> None:
    """The curves of the latest stage of training from scratch."""
    if begun := [each for each in records if each.stage != "search" and each.epoch]:
        stage = begun[-1].stage
        latest = list(enumerate((each for each in records if each.stage == stage), 1))[-_CURVES:]
        st.subheader(f"From scratch: {STAGES[stage].lower()}", anchor=False)
        _curves(
            run, {f"Trial {i}": workspace.steps(each, _POINTS) for i, each in latest}, "training"
        )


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
