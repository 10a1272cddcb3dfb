"""Choose a dataset and options, and start a search."""

import streamlit as st

from egan_core.ui import charts, forms, notices, state

workspace = state.workspace()
workspace.warm_up()
st.title("Search", anchor=False)

left, right = st.columns([3, 1])
with left:
    info = forms.dataset_picker(workspace)
with right:
    preset = forms.option("preset", "quick", info)
st.caption(notices.literal(forms.summary(info, workspace.library.state(info.name))))

options = forms.search_options(info, preset)
forms.cost_estimate(workspace, info, options)

if st.button("Start search", type="primary"):
    state.open_run(workspace.search(info.name, **options))
charts.preload()
