"""What its owner can do with a run: name it, clone it with other options, or delete it."""

import streamlit as st

from egan_core.spec import presets
from egan_core.spec.runs import MAX_NAME, OPTIONS, Run
from egan_core.ui import forms, notices, state
from egan_core.ui.visit import Visit


def actions(workspace: Visit, run: Run) -> None:
    if workspace.is_guest:
        return
    with st.container(horizontal=True, horizontal_alignment="right"):
        for title, draw in {"Rename": _rename, "Clone": _clone, "Delete": _delete}.items():
            is_offered = title != "Clone" or run.kind != "predict"
            if is_offered and st.button(title, key=f"open_{title}"):
                st.dialog(f"{title} run {run.id}")(notices.user_errors()(draw))(workspace, run)


def _rename(workspace: Visit, run: Run) -> None:
    with st.form("rename", border=False):
        name = st.text_input("Name", run.name, max_chars=MAX_NAME)
        if st.form_submit_button("Save", type="primary"):
            workspace.rename(run, name)
            st.rerun()


def _clone(workspace: Visit, run: Run) -> None:
    fields, info = OPTIONS[run.kind].model_fields, workspace.library.info(run.dataset)
    changed = st.multiselect(
        "Options to change",
        [name for name in run.options if name not in presets.FIXED],
        ["seed"],
        format_func=lambda name: fields[name].title or name,
        help="The others stay as they are. Trials that the two runs share are not repeated.",
    )
    now = run.options | {"seed": run.options["seed"] + 1}
    changes = {name: forms.option(run.kind, name, now[name], info, run.id) for name in changed}
    name = st.text_input("Name", max_chars=MAX_NAME, placeholder="Optional")
    if st.button("Start the clone", type="primary"):
        state.open_run(workspace.clone(run, name, **changes))


def _delete(workspace: Visit, run: Run) -> None:
    if workspace.run(run).active:
        st.info("This run has not ended. Cancel it first.")
        return
    st.write("Its results go for good, with the trials and weights that no other run has.")
    if st.button("Delete it", type="primary"):
        workspace.delete(run)
        st.switch_page(state.page("runs"))
