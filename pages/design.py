"""Which design choices matter, and which known task is mine like?"""

import streamlit as st

from egan_core.ui import design_view, state

VIEWS = {
    "designs": ("Which choices matter?", design_view.designs),
    "similarity": ("Which tasks are alike?", design_view.similarity),
    "recommend": ("What suits my graph?", design_view.recommend),
    "build": ("Build a design", design_view.build),
}

workspace = state.workspace()
workspace.warm_up()
st.title("Design space", anchor=False)
st.caption(
    "After You, Ying and Leskovec 2020: 314,928 ways to build and train a graph network, each with "
    "the same number of parameters."
)

if (linked := st.query_params.get("run")) and st.session_state.get("linked") != linked:
    kind = workspace.run(linked).kind
    st.session_state.update(linked=linked, question=kind if kind in VIEWS else "designs")
question = st.segmented_control(
    "Question",
    list(VIEWS),
    default="designs",
    format_func=lambda name: VIEWS[name][0],
    required=True,
    label_visibility="collapsed",
    key="question",
    bind="query-params",
)
VIEWS[question][1](workspace)
