"""Do layer aggregators matter here? How deep should the network be?"""

import streamlit as st

from egan_core.spec.comparisons import ABLATIONS
from egan_core.ui import compare_view, forms, notices, state, takeaway

workspace = state.workspace()
workspace.warm_up()
st.title("Ablations: which parts matter?", anchor=False)

info, shown = compare_view.selection(workspace, "ablate")
with st.expander("Set up an ablation", "run" not in st.query_params), notices.user_errors():
    ablation = st.radio(
        "Question",
        list(ABLATIONS),
        format_func=ABLATIONS.__getitem__,
        horizontal=True,
        key="ablation",
        bind="query-params",
        help="Each question repeats the whole search with one thing changed.",
    )
    options = forms.paired_options("ablate", info, ablation=ablation)
    forms.cost_estimate(workspace, "ablate", info, options)
    if st.button("Run the ablation", type="primary"):
        state.show_here(workspace.ablate(info.name, **options))

if shown:
    state.live(shown, lambda run: compare_view.ablation(workspace, run), seconds=1)
    takeaway.takeaway(workspace, shown)
else:
    st.info("The search is repeated on several splits with one thing changed, and then tested.")
