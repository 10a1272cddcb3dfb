"""The parts of the Design space page."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from egan_core.analysis import design_space, studies
from egan_core.analysis.leaderboard import leaderboard
from egan_core.data.catalog import STUDY_TASKS
from egan_core.figures import design_space as figures
from egan_core.figures.dag import dag_figure
from egan_core.spec.design import DIMENSIONS, Design
from egan_core.spec.runs import Kind, Run
from egan_core.spec.studies import ANCHORS, is_idle
from egan_core.ui import architectures_view, forms, notices, run_view, state
from egan_core.ui.charts import chart
from egan_core.ui.visit import Visit

_PER_ROW = 3


def _tasks(workspace: Visit, default: tuple[str, ...], key: str) -> list[str]:
    names = [info.name for info in workspace.datasets()]
    hint = "Any dataset is a task, your own too. The synthetic ones are family-feature-label."
    return st.multiselect("Tasks", names, default, key=key, bind="query-params", help=hint)


def _start(workspace: Visit, kind: Kind, datasets: list[str], **values: Any) -> None:
    """The options that all studies share, the forecast, and the button."""
    if not datasets:
        st.caption("Pick at least one task.")
        return
    info = workspace.library.info(datasets[0])
    form = forms.Form(kind, info, datasets=datasets, **values)
    own = {"designs": ("setups", "tie"), "similarity": ("all_designs",)}.get(kind, ("similar",))
    form.row(*own, "hidden", "epochs", "seed", "device")
    forms.cost_estimate(workspace, kind, info, form.values)
    if st.button("Start the study", type="primary"):
        state.show_here(workspace.study(kind, **form.values))


def _shown(workspace: Visit, kind: Kind, draw: Callable[[Run], None]) -> bool:
    """Draw the study that is linked to, or else the newest of its kind, if there is one."""
    runs = workspace.runs(kinds=[kind])
    linked = [run for run in runs if run.id == st.query_params.get("run")]

    def whole(run: Run) -> None:
        st.caption(notices.literal(f"Study {run.id} of {', '.join(run.options['datasets'])}"))
        run_view.status(workspace, run)
        draw(run)

    for run in (linked or runs)[:1]:
        state.live(run, whole, seconds=2)
    return bool(runs)


def designs(workspace: Visit) -> None:
    with st.container(border=True), notices.user_errors():
        datasets = _tasks(workspace, STUDY_TASKS, "tasks")
        chosen = st.pills(
            "Dimensions",
            list(DIMENSIONS),
            selection_mode="multi",
            default=["batch_norm", "aggregation"],
            format_func=lambda name: DIMENSIONS[name].title,
            wrap=True,
            key="dimensions",
            bind="query-params",
            help="For each, random designs are trained with every value of it and the rest fixed.",
        )
        tasks = {name: workspace.library.info(name).task for name in datasets}
        if idle := [name for name in tasks if any(is_idle(each, tasks[name]) for each in chosen)]:
            text = f"Batch size is idle on one whole graph: its values tie on {', '.join(idle)}."
            st.warning(notices.literal(text))
        _start(workspace, "designs", datasets, dimension=chosen)

    def draw(run: Run) -> None:
        setups = studies.setups(run.options["dimension"], workspace.trials(run))
        found = design_space.findings(setups, run.options["tie"])
        if not found:
            st.caption("The charts appear with the first finished setup.")
        for i, each in enumerate(found):
            if i % _PER_ROW == 0:
                columns = st.columns(min(_PER_ROW, max(2, len(setups))), gap="large")
            with columns[i % _PER_ROW]:
                title = DIMENSIONS[each.dimension].title
                chart(figures.violins(each.ranks, title), f"ranks_{each.dimension}")
                st.write(each.sentence)

    _shown(workspace, "designs", draw)


def _likeness(known: pd.DataFrame, own: list[str]) -> None:
    if len(known) < 3:
        st.caption("The figures need three tasks that have been scored at this budget.")
        return
    taus = design_space.clustered(design_space.similarity(known[studies.anchors()]))
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("How alike they rank the anchors", anchor=False)
        chart(figures.heat_map(taus), "taus")
    with right:
        st.subheader("A map of the tasks", anchor=False, help="Like tasks lie close together.")
        chart(figures.task_map(design_space.task_map(taus), own), "task_map")


def similarity(workspace: Visit) -> None:
    with st.container(border=True), notices.user_errors():
        st.caption(
            f"Tasks are alike if they rank {ANCHORS} anchor designs alike. Each task that you "
            "score joins the library of known ones."
        )
        _start(workspace, "similarity", _tasks(workspace, ("Counting",), "scored"))

    def draw(run: Run) -> None:
        known = workspace.known_tasks(run.options["hidden"], run.options["epochs"])
        _likeness(studies.beside(known, workspace.trials(run)), run.options["datasets"])

    if not _shown(workspace, "similarity", draw):
        _likeness(workspace.known_tasks(), [])


def recommend(workspace: Visit) -> None:
    with st.container(border=True), notices.user_errors():
        st.caption(
            f"Only the {ANCHORS} anchors are trained on your graph. The known tasks that rank them "
            "most alike lend their best designs, and the least alike lends its own for contrast."
        )
        _start(workspace, "recommend", [forms.dataset_picker(workspace).name])

    def draw(run: Run) -> None:
        if run.results:
            st.dataframe(leaderboard(run), hide_index=True)
            drawn = [(r.title, str(r.architecture), run.task == "graph") for r in run.results]
            architectures_view.gallery(drawn, "advised")
            hint = "At the paper's full 400 epochs, in a run that you can export."
            if st.button("Train the best recommended design", help=hint):
                hidden = run.options["hidden"]
                state.open_run(workspace.train(run.dataset, str(run.architecture), hidden=hidden))

    _shown(workspace, "recommend", draw)


def build(workspace: Visit) -> None:
    controls, picture = st.columns([2, 1], gap="large")
    with controls:
        info = forms.dataset_picker(workspace)
        with st.container(horizontal=True):
            values = {
                name: st.selectbox(
                    each.title,
                    each.values,
                    each.values.index(each.usual),
                    key=f"design_{name}",
                    bind="query-params",
                    width=190,
                )
                for name, each in DIMENSIONS.items()
            }
        design, hidden = Design().but(**values), forms.option("designs", "hidden", 64, info)
        st.code(str(design), language=None, wrap_lines=True)
        hint = "Its run can be exported, and set beside searched architectures on the Compare page."
        if st.button("Train it", type="primary", help=hint):
            state.open_run(workspace.train(info.name, str(design), hidden=hidden))
    with picture:
        chart(dag_figure(design, info.task == "graph"), "design")
