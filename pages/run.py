"""One run: what it is doing now, and what it found."""

import streamlit as st

from egan_core.ui import notices, run_view, state, takeaway

workspace = state.workspace()
if "run" not in st.query_params:
    if not (newest := workspace.runs(1, kinds=("search", "train", "auto"))):
        st.title("Run", anchor=False)
        st.info("Nothing has run yet. Start a search, and watch it here.")
        st.page_link(state.page("search"), label="Go to Search")
        st.stop()
    st.query_params["run"] = newest[0].id

opened = workspace.run(st.query_params["run"])
if state.page_of(opened.kind) != "run":
    state.open_run(opened)
st.title(f"{opened.kind.capitalize()} on {notices.literal(opened.dataset)}", anchor=False)
onward = ". [Predictions and downloads](#take)" * (opened.state == "done")
st.caption(f"Run {opened.id}, {opened.splits}, seed {opened.options['seed']}{onward}")
state.live(opened, lambda run: run_view.whole(workspace, run))
takeaway.takeaway(workspace, opened)
