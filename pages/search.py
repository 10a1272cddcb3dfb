"""Choose a dataset and options, and start a search."""

import streamlit as st

from egan_core.spec.runs import Kind
from egan_core.ui import charts, forms, notices, state

GOALS: dict[str, Kind] = {"Watch one search": "search", "Find the best model": "auto"}

workspace = state.workspace()
workspace.warm_up()
st.title("Search", anchor=False)

left, right = st.columns([3, 2])
with left:
    info = forms.dataset_picker(workspace)
goal = right.segmented_control(
    "Goal",
    list(GOALS),
    default=next(iter(GOALS)),
    required=True,
    key="goal",
    bind="query-params",
    help="One search follows the paper, and shows α as it moves. The best model comes from a "
    "timed race of searches, hand-made designs and their hyperparameters, and may be an ensemble.",
)
st.caption(notices.literal(forms.summary(info, workspace.library.state(info.name))))

kind = GOALS[goal]
options = forms.search_options(info) if kind == "search" else forms.auto_options(info)
forms.cost_estimate(workspace, kind, info, options)

if st.button("Start search", type="primary"):
    start = workspace.search if kind == "search" else workspace.auto
    state.open_run(start(info.name, **options))
charts.preload()
