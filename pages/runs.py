"""What is queued, running and done."""

import streamlit as st

from egan_core.analysis import tables
from egan_core.ui import notices, run_view, state, takeaway

workspace = state.workspace()
st.title("Runs", anchor=False)

if not (opened := workspace.runs()):
    st.info("Nothing has run yet. Start a search, and it will be listed here.")
    st.page_link(state.page("search"), label="Go to Search")
    takeaway.bundle_opener(workspace)
    st.stop()
was_active = any(run.active for run in opened)


@st.fragment(run_every=1 if was_active else None)
@notices.user_errors()
def listing() -> None:
    runs = workspace.runs()
    if was_active and not any(run.active for run in runs):
        st.rerun()
    table = tables.runs(runs)
    table["Run"] = table["Kind"].map(state.page_of) + "?run=" + table["Run"]
    st.caption("Click a run's id to open it.")
    st.dataframe(
        table,
        hide_index=True,
        height=min(700, 38 + 35 * len(table)),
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
takeaway.bundle_opener(workspace)
