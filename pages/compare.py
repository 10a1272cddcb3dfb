"""Did searching beat the baselines, and how do these architectures differ?"""

import streamlit as st

from egan_core.ui import architectures_view, compare_view, forms, notices, state, takeaway

workspace = state.workspace()
workspace.warm_up()
st.title("Compare: did searching help?", anchor=False)

info, shown = compare_view.selection(workspace, "compare")
with st.expander("Set up a comparison", "run" not in st.query_params), notices.user_errors():
    if methods := forms.methods(info):
        options = forms.paired_options("compare", info, methods=methods)
        forms.cost_estimate(workspace, "compare", info, options)
        if st.button("Compare", type="primary"):
            state.show_here(workspace.compare(info.name, **options))
    else:
        st.caption("Pick at least one method.")

if shown:
    state.live(shown, lambda run: compare_view.comparison(workspace, run), seconds=1)
else:
    st.info(
        "Each method makes its own choices on each split, with the same tuning, and is then "
        "tested. The results fill in here as they finish."
    )
architectures_view.side_by_side(workspace, shown)
if shown:
    takeaway.takeaway(workspace, shown)
