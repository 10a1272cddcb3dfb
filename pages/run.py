"""One run: what it is doing now, and what it found."""

import streamlit as st

from egan_core.ui import manage, notices, run_view, state, takeaway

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
heading, buttons = st.columns([3, 1], vertical_alignment="bottom")
what = f"{opened.kind.capitalize()} on {notices.literal(opened.dataset)}"
heading.title(notices.literal(opened.name) if opened.name else what, anchor=False)
with buttons:
    manage.actions(workspace, opened)
facts = f"{what}. " * bool(opened.name) + f"Run {opened.id}, {opened.splits}"
is_ready = opened.state == "done" and not workspace.is_guest
onward = ". [Predictions and downloads](#take)" * is_ready
st.caption(f"{facts}, seed {opened.options['seed']}{onward}")
state.live(opened, lambda run: run_view.whole(workspace, run))
takeaway.takeaway(workspace, opened)
