"""The lessons that start short runs. A run's id is kept in the address, beside the controls."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

import streamlit as st

from egan_core.analysis.leaderboard import ranked
from egan_core.data import playground as generator
from egan_core.data.excerpt import excerpt
from egan_core.figures import comparison as comparison_figures
from egan_core.figures import dataset as dataset_figures
from egan_core.figures.theme import Figure
from egan_core.spec.comparisons import known_as
from egan_core.spec.errors import UserError
from egan_core.spec.playground import PUZZLES, Playground
from egan_core.spec.runs import Run
from egan_core.spec.space import Architecture
from egan_core.spec.text import percent
from egan_core.ui import (
    architectures_view,
    compare_view,
    lessons,
    notices,
    progress_view,
    run_view,
    state,
)
from egan_core.ui.charts import chart
from egan_core.ui.visit import Visit

_CONTEST = Playground(puzzle="count", noise=30).name
_LEVEL = Playground(puzzle="classes", homophily=90, noise=50).name


def _experiment(
    workspace: Visit,
    key: str,
    button: str,
    start: Callable[[], Run],
    draw: Callable[[Run], None],
) -> None:
    """A button that starts a run, and that run as it goes."""
    if st.button(button, type="primary", key=f"start_{key}"):
        st.query_params[key] = start().id
    run = None
    with suppress(UserError):  # The link may come from another workspace.
        run = workspace.run(st.query_params.get(key, ""))

    def whole(run: Run) -> None:
        with st.container():
            if run.state != "done":
                run_view.status(workspace, run, key)
        draw(run)

    if run:
        state.live(run, whole, key=key)


def _score(title: str) -> Callable[[Run], None]:
    def draw(run: Run) -> None:
        st.metric(title, percent(run.validation), help="Validation accuracy, trained from scratch.")
        st.caption(notices.literal(run.architecture or "–"))

    return draw


def space(workspace: Visit) -> None:
    linked = Architecture.parse("gcn,gcn")
    with suppress(UserError):
        linked = Architecture.parse(st.query_params.get("built", "gcn,gcn"))
    start = st.session_state.setdefault("first_built", linked)
    st.query_params["built"] = str(built := architectures_view.editor(start, pools_graphs=False))
    st.info(
        f"This is **{name}**." if (name := known_as(built)) else "No published model is like this."
    )
    st.caption(f"The puzzle: {PUZZLES['count'].partition(' Expect')[0]}")
    yours, theirs = st.columns(2, border=True)
    with yours:
        train = partial(workspace.train, _CONTEST, str(built), repeats=2)
        _experiment(workspace, "yours", "Train yours", train, _score("Yours"))
    with theirs:
        search = partial(workspace.search, _CONTEST, searches=2, tune=0, repeats=2)
        _experiment(workspace, "theirs", "Let the search try", search, _score("The search's"))


def seeds(workspace: Visit) -> None:
    def draw(run: Run) -> None:
        if searches := [
            each for each in workspace.trials(run) if each.stage == "search" and each.epoch
        ]:
            compare_view.picks_table(workspace, searches)

    def start() -> Run:
        return workspace.search(
            _LEVEL, searches=4, epochs=500, step=0.6, repeats=0, seed=len(workspace.runs())
        )

    _experiment(workspace, "seeds", "Search with four seeds", start, draw)
    lessons.luck()


@st.cache_resource(max_entries=16, show_spinner=False)
def _picture(name: str) -> Figure:
    settings = Playground.named(name)
    assert settings is not None
    figure = dataset_figures.picture(excerpt(generator.generate(settings)))
    return figure | {"layout": figure["layout"] | {"height": 330}}


def _settings() -> Playground:
    puzzle = st.pills(
        "Puzzle",
        list(PUZZLES),
        default="count",
        format_func=str.capitalize,
        required=True,
        key="puzzle",
        bind="query-params",
    )
    values = {}
    for name, field in list(Playground.model_fields.items())[1:]:
        low, high = field.metadata[0].ge, field.metadata[1].le
        is_idle = puzzle == "distant" and name in ("degree", "homophily")
        values[name] = lessons.slider(
            str(field.title),
            low,
            high,
            field.default,
            name,
            str(field.description),
            disabled=is_idle,
        )
    return Playground.checked(puzzle=puzzle, **values)


def playground(workspace: Visit) -> None:
    left, right = st.columns([2, 3], gap="large")
    with left:
        settings = _settings()
    with right:
        st.info(PUZZLES[settings.puzzle])
        chart(_picture(settings.name), "lesson_playground")

    def watch(run: Run) -> None:
        run_view.explanation(run)
        progress_view.supernet(workspace, run, workspace.trials(run))
        st.page_link(state.page("run"), label="See the whole run", query_params={"run": run.id})

    def depths(run: Run) -> None:
        if rows := [row for row in ranked(run) if row.test is not None]:
            chart(comparison_figures.scores(rows, run.metric, is_depth=True), "lesson_depths")

    def ablate() -> Run:
        brief = {"splits": 2, "searches": 1, "epochs": 60, "repeats": 1, "train_epochs": 100}
        return workspace.ablate(settings.name, "depth", **settings.search | brief)

    _experiment(
        workspace,
        "played",
        "Search it",
        lambda: workspace.search(settings.name, **settings.search),
        watch,
    )
    if settings.puzzle == "distant":
        _experiment(workspace, "depths", "Try K = 1 to 6", ablate, depths)
