"""One run: what it is doing now, and what it found."""

import streamlit as st

from egan_core.ui import notices, run_view, state, takeaway

workspace = state.workspace()
if "run" not in st.query_params:
    if not (newest := workspace.runs(limit=1)):
        st.title("Run", anchor=False)
        st.info("Nothing has run yet. Start a search, and watch it here.")
        st.page_link(state.page("search"), label="Go to Search")
        st.stop()
    st.query_params["run"] = newest[0].id

opened = workspace.run(st.query_params["run"])
st.title(f"{opened.kind.capitalize()} on {notices.literal(opened.dataset)}", anchor=False)
st.caption(f"Run {opened.id}, split {opened.options['split']}, seed {opened.options['seed']}")


@st.fragment(run_every=state.REFRESH_SECONDS if opened.active else None)
@notices.user_errors()
def live() -> None:
    run = workspace.run(opened)
    if run.active != opened.active:
        st.rerun()  # Starts or stops the refreshing.
    records = workspace.trials(run)
    run_view.status(workspace, run)
    run_view.headline(run)
    with st.container():
        if run.kind == "search":
            run_view.search(workspace, run, records)
        else:
            with st.columns(3)[0]:
                run_view.architecture(run, run.options["arch"])
    with st.container():
        run_view.trainings(workspace, run, records)
    with st.container():
        run_view.proxy(run)
    run_view.details(run, records)


live()
takeaway.takeaway(workspace, opened)
