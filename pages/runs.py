"""What is queued, running and done."""

import streamlit as st

from egan_core.analysis import tables
from egan_core.spec.text import size
from egan_core.ui import manage, notices, run_view, state, takeaway

workspace = state.workspace()
st.title("Runs", anchor=False)

if not (opened := workspace.runs()):
    st.info("Nothing has run yet. Start a search, and it will be listed here.")
    st.page_link(state.page("search"), label="Go to Search")
    takeaway.bundle_opener(workspace)
    st.stop()
was_active = any(run.active for run in opened)

left, right = st.columns([4, 1], vertical_alignment="bottom")
words = left.text_input(
    "Filter",
    placeholder="Words from a name, id, kind, dataset, state or architecture, as in: cora failed",
    key="filter",
    bind="query-params",
)


@st.fragment(run_every=2 if was_active else None)
@notices.user_errors()
def listing() -> None:
    runs = workspace.runs()
    if was_active and not any(run.active for run in runs):
        st.rerun()
    if (table := tables.runs(run for run in runs if run.matches(words))).empty:
        st.info("No run has all of these words.")
        return
    table["Run"] = table["Kind"].map(state.page_of) + "?run=" + table["Run"]
    st.caption(f"{len(table):,} of {len(runs):,} runs. Click a run's id to open it.")
    st.dataframe(
        table,
        hide_index=True,
        height=min(388, 38 + 35 * len(table)),
        placeholder="",
        column_config={
            "Run": st.column_config.LinkColumn(display_text="run=(.*)"),
            "Created": st.column_config.DatetimeColumn(format="distance"),
            "Progress": st.column_config.ProgressColumn(format="percent", step=0.01),
            "Validation": run_view.SCORE,
            "Test": run_view.SCORE,
            "Seconds": run_view.TENTHS,
        },
    )


listing()
if not workspace.is_guest:
    shown = {run.id: run for run in opened if run.matches(words)}
    with st.container(border=True):
        picked = st.selectbox(
            "Manage a run",
            list(shown),
            index=None,
            format_func=lambda run: shown[run].title,
            placeholder="Pick one to cancel, resume, rename, clone or delete",
            key="managed",
        )
        if picked:
            state.live(shown[picked], lambda run: run_view.status(workspace, run), seconds=2)
            manage.actions(workspace, shown[picked])
takeaway.bundle_opener(workspace)
# Last, since it visits every file.
right.metric("Disk used", size(workspace.bytes_used()), help="Runs, weights and datasets.")
