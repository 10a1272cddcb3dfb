"""What EGAN is, and a demo that needs no download."""

import streamlit as st

from egan_core.data.catalog import DEMO
from egan_core.ui import charts, state

workspace = state.workspace()
workspace.warm_up()

st.title("EGAN: search for a graph neural network", anchor=False)
st.write(
    "Which way of combining a node's neighbours suits your graph, layer by layer? EGAN trains "
    "20,736 architectures at once in one supernet, and shifts probability towards the choices "
    "that work. You watch it happen."
)

with st.container(horizontal=True):
    demo = st.button("Run a demo search", type="primary")
    if st.button("Set up your own search"):
        st.switch_page(state.page("search"))
    if st.button("Learn how it works"):
        st.switch_page(state.page("learn"))
st.caption(f"The demo needs no download. {DEMO}: {workspace.library.info(DEMO).about}")
if demo:
    # A fresh seed for each demo, since an identical search would be recalled from the store.
    state.open_run(workspace.search(DEMO, tune=0, repeats=2, seed=len(workspace.runs())))

STEPS = {
    "1. Search": "Each step samples one architecture, trains its weights and moves α, the "
    "probability of each choice, along the natural gradient.",
    "2. Select": "Each search proposes its most likely architecture. They are retrained from "
    "scratch and tuned, and the validation set picks one.",
    "3. Test": "The winner is trained afresh with several seeds. Only then are the test labels "
    "read, so the score is one that you can report.",
}
for column, (title, text) in zip(st.columns(3, border=True), STEPS.items(), strict=True):
    column.subheader(title, anchor=False)
    column.write(text)
charts.preload()
