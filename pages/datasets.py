"""The catalog, what is in each graph, and the way to bring your own."""

import streamlit as st

from egan_core.analysis import tables
from egan_core.ui import dataset_view, forms, notices, state, upload

workspace = state.workspace()
st.title("Datasets", anchor=False)

if not workspace.is_guest:
    with st.container(border=True):
        upload.importer(workspace)
if imported := st.session_state.pop("imported", None):
    st.session_state["dataset"] = imported
    st.success(f"Imported {notices.literal(imported)}.")

catalog = st.container()
picker, action = st.columns([4, 1], vertical_alignment="bottom")
with notices.user_errors():
    with picker:
        info = forms.dataset_picker(workspace)
    st.caption(
        notices.literal(f"{info.about} Credit: {info.credit}." if info.credit else info.about)
    )
    known = workspace.library.state(info.name)
    if workspace.is_guest and known in ("not downloaded", "imported"):
        st.info("The class link shows only the catalog's datasets that the server already has.")
    elif known != "not downloaded":
        if action.button("Search it", width="stretch"):
            st.switch_page(state.page("search"), query_params={"dataset": info.name})
        dataset_view.describe(workspace, info)
    elif action.button("Download", type="primary", width="stretch"):
        dataset_view.prepare(workspace, info)
        st.rerun()
    else:
        st.info("Download this dataset to see what is in it. A search downloads it by itself.")

infos = sorted(workspace.datasets(), key=lambda each: not each.fingerprint)  # Imports first.
table = tables.datasets(infos, (workspace.library.state(each.name) for each in infos))
counts = dict.fromkeys(
    table.select_dtypes("number"), st.column_config.NumberColumn(format="localized")
)
catalog.dataframe(table, hide_index=True, height=250, column_config=counts, placeholder="?")
