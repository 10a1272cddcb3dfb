"""Importing a graph on the Datasets page: upload, correct the columns, read the check, keep it."""

import hashlib
from collections.abc import Callable
from pathlib import PurePath
from typing import Any, TypeVar, get_args

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from egan_core.data.importing import pipeline, sources
from egan_core.data.importing.pipeline import Draft
from egan_core.data.importing.proposal import propose
from egan_core.data.importing.table import Table
from egan_core.spec.datasets import COUNTS
from egan_core.spec.errors import UserError
from egan_core.spec.importing import ImportOptions, in_form
from egan_core.spec.names import label
from egan_core.ui import dataset_view, notices
from egan_core.ui.notices import literal
from egan_core.ui.visit import Visit

_ROLES = ("label", "id", "source", "target", "split_column", "graph")
_USES = ("drop", "category", "text")
_FIELDS = ImportOptions.model_fields
_PREVIEW_ROWS, _PREVIEW_COLUMNS = 5, 40

_T = TypeVar("_T")


def importer(workspace: Visit) -> None:
    turn = st.session_state.setdefault("imports", 0)
    files = st.file_uploader(
        "Your own graph",
        accept_multiple_files=True,
        key=f"files_{turn}",
        help="A table of nodes with an id and a class column, and a table of edges with two ids "
        "in a row, as CSV, TSV, XLSX or Parquet. Or GraphML, GEXF, GML, JSON, NPZ, or a zip of "
        "TU files. Leave the class empty for the nodes that you want predicted.",
    )
    if not files:
        st.caption("Drop a table of nodes and a table of edges here, or one graph file.")
        for name in ("tables", "proposal", "draft"):
            st.session_state.pop(f"import_{name}", None)
        return
    try:
        _review(workspace, files)
    except UserError as error:
        notices.error(in_form(str(error)))


def _kept(name: str, inputs: Any, compute: Callable[[], _T]) -> _T:
    """The latest result for this tab. Unlike a cache's, it is freed with the tab."""
    slot = f"import_{name}"
    if st.session_state.get(slot, [None])[0] != inputs:
        with st.spinner("Reading the graph"):
            st.session_state[slot] = inputs, compute()
    return st.session_state[slot][1]


def _read(files: list[UploadedFile], options: ImportOptions) -> list[Table]:
    for file in files:
        file.seek(0)
    return sources.read(files, options)


def _review(workspace: Visit, files: list[UploadedFile]) -> None:
    previews, choices = st.container(), st.container()
    how = _reading()
    inputs = [file.file_id for file in files], how
    tables = _kept("tables", inputs, lambda: _read(files, ImportOptions(**how)))
    proposal = _kept("proposal", inputs, lambda: propose(tables, ImportOptions(**how)))
    with previews:
        _preview(proposal.tables)
    with choices:
        # Another proposal gets other widgets, which start from it.
        key = hashlib.sha256(
            repr((inputs[0], proposal.columns, proposal.roles)).encode()
        ).hexdigest()[:8]
        chosen = _columns(proposal.columns, proposal.roles, key)
        for option, column in proposal.guesses.items():
            if chosen.get(option, column) == column:
                st.info(f"{_FIELDS[option].title}: {literal(column)} is a guess. Please check it.")
    changed = {name: value for name, value in chosen.items() if value != proposal.roles.get(name)}
    if "split_column" in changed and not changed["split_column"]:
        changed["drop"] = (*chosen["drop"], proposal.roles["split_column"])
    if "graph" in changed and not changed["graph"]:
        changed["drop"] = (*changed.get("drop", ()), proposal.roles["graph"])
    if {"source", "target"} & set(changed):
        changed |= {end: chosen[end] for end in ("source", "target")}
    options = ImportOptions.checked(**how | proposal.guesses | changed)
    draft = proposal.draft
    if not draft or any(value != () for value in changed.values()):
        draft = _kept("draft", (inputs, options), lambda: pipeline.draft(tables, options))
    _summary(draft)
    _keep(workspace, draft, PurePath(files[0].name).stem)


def _reading() -> dict[str, Any]:
    values: dict[str, Any] = {}
    with st.expander("How the files are read"):
        *places, last = st.columns(4)
        for name, place in zip(("separator", "decimal", "header"), places, strict=True):
            field = _FIELDS[name]
            values[name] = place.selectbox(
                field.title or name,
                get_args(get_args(field.annotation)[0]) or (True, False),
                index=None,
                format_func=lambda each: {True: "Yes", False: "No"}.get(each, each),
                placeholder="Work it out",
                help=field.description,
            )
        field = _FIELDS["missing"]
        values["missing"] = last.multiselect(
            field.title or "",
            ["NA", "?", "unknown", "-1"],
            accept_new_options=True,
            placeholder="Only empty cells",
            help=field.description,
        )
    return {name: value for name, value in values.items() if value not in (None, [])}


def _preview(tables: list[Table]) -> None:
    for at in range(0, len(tables), 2):
        for table, place in zip(tables[at : at + 2], st.columns(2), strict=False):
            rows, columns = table.frame.shape
            place.caption(f"{literal(table.name)} {rows:,} {table.unit}s, {columns:,} columns")
            shown = (
                table.columns[: _PREVIEW_COLUMNS - 1] + table.columns[_PREVIEW_COLUMNS - 1 :][-1:]
            )
            place.dataframe(table.frame.head(_PREVIEW_ROWS)[shown], hide_index=True, placeholder="")


def _columns(columns: dict[str, list[str]], roles: dict[str, str], key: str) -> dict[str, Any]:
    chosen: dict[str, Any] = {}
    for role, place in zip(_ROLES, st.columns(len(_ROLES)), strict=True):
        field, offered = _FIELDS[role], [None, *columns[role]]
        chosen[role] = place.selectbox(
            field.title or role,
            offered,
            offered.index(roles.get(role)) if roles.get(role) in offered else 0,
            format_func=lambda column: column or "(none)",
            key=f"{role}_{key}",
            help=field.description,
        )
    for use, place in zip(_USES, st.columns(len(_USES)), strict=True):
        field = _FIELDS[use]
        picked = place.multiselect(
            field.title or use,
            columns[use],
            key=f"{use}_{key}",
            placeholder="Choose columns",
            help=field.description,
        )
        chosen[use] = tuple(picked)
    return chosen


def _summary(draft: Draft) -> None:
    dataset, size = draft.dataset, draft.dataset.size
    counts = {name: getattr(size, name) for name in COUNTS[dataset.task != "graph" :]}
    counts["labelled"] = int((dataset.labels >= 0).sum())
    for (name, count), place in zip(counts.items(), st.columns(len(counts)), strict=True):
        place.metric(name.capitalize(), f"{count:,}")
    st.caption(f"{label(dataset.task)}, scored by {label(draft.metric)}.")
    dataset_view.data_check(draft.warnings, draft.columns)


def _keep(workspace: Visit, draft: Draft, stem: str) -> None:
    field, action = st.columns([4, 1], vertical_alignment="bottom")
    suggested = "".join(each if each.isalnum() else "-" for each in stem).strip("-")[:60]
    try:
        workspace.library.free_name(suggested)
    except UserError:
        suggested = f"my-{suggested or 'graph'}"
    name = field.text_input("Name", suggested, max_chars=64, help="What to call the dataset.")
    if taken := workspace.library.report(name):
        st.warning(f"This replaces {literal(taken.info.name)}. Its runs keep their own data.")
    if action.button("Import", type="primary", width="stretch"):
        st.session_state["imported"] = workspace.library.add(name, draft).info.name
        st.session_state["imports"] += 1
        st.rerun()
