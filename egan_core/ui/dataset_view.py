"""The parts of the Datasets page."""

import pandas as pd
import streamlit as st

from egan_core.data.excerpt import excerpt
from egan_core.data.profile import profile
from egan_core.figures import dataset as figures
from egan_core.figures.theme import Figure
from egan_core.spec.datasets import DatasetInfo
from egan_core.spec.importing import in_form
from egan_core.spec.runs import Profile
from egan_core.spec.text import percent
from egan_core.ui.charts import chart
from egan_core.ui.notices import literal
from egan_core.ui.visit import Visit


def prepare(workspace: Visit, info: DatasetInfo) -> str:
    """Download and read the dataset under a progress bar, and return its fingerprint."""
    bar = st.empty()

    def show(text: str, share: float | None) -> None:
        bar.progress(share or 0.0, literal(text))

    try:
        return workspace.library.prepare(info.name, show)
    finally:
        bar.empty()


@st.cache_resource(max_entries=32, show_spinner="Measuring the graph")
def _survey(
    _workspace: Visit, fingerprint: str, named: bool
) -> tuple[Profile, Figure, int, list[str] | None]:
    dataset = _workspace.library.load(fingerprint)
    names = _workspace.library.names(fingerprint) if named else None
    drawn = excerpt(dataset, names)
    return profile(dataset), figures.picture(drawn), len(drawn), names.classes if names else None


def data_check(warnings: list[str], columns: dict[str, str]) -> None:
    """What an import found, and what became of each column."""
    left, right = st.columns([3, 2], gap="large")
    left.subheader("Data check", anchor=False)
    for warning in warnings or ["Nothing stands out."]:
        left.text(f"• {in_form(warning)}")
    if columns:
        right.subheader("Features", anchor=False)
        uses = pd.DataFrame(columns.items(), columns=["Column", "Used as"])
        right.dataframe(uses, hide_index=True, height=min(250, 38 + 35 * len(uses)))


def describe(workspace: Visit, info: DatasetInfo) -> None:
    fingerprint, report = prepare(workspace, info), workspace.library.report(info.name)
    facts, picture, drawn, classes = _survey(workspace, fingerprint, report is not None)
    nodes, edges, degree, clustering, homophily = st.columns(5)
    nodes.metric("Nodes", f"{facts.nodes:,}")
    edges.metric("Edges", f"{facts.edges:,}", help="Undirected pairs, without self-loops.")
    degree.metric("Mean degree", f"{facts.mean_degree:.1f}")
    clustering.metric(
        "Clustering",
        f"{facts.clustering:.2f}",
        help="How often two neighbours of a node are linked too.",
    )
    homophily.metric(
        "Homophily",
        percent(facts.homophily),
        help="The share of edges that join nodes of one class, where each node has one.",
    )
    left, right = st.columns([3, 2], gap="large")
    with left:
        st.subheader(
            "The graph" if drawn == facts.nodes else f"A sample of {drawn} nodes", anchor=False
        )
        chart(picture, f"picture_{info.fingerprint or info.name}".replace("__", "_"))
    with right:
        st.subheader("Classes and degrees", anchor=False)
        counted = "graphs" if info.task == "graph" else "nodes"
        chart(figures.class_shares({"dataset": facts}, counted, classes), "classes")
        chart(figures.degree_shares({"dataset": facts}), "degrees")
    if report:
        data_check(report.warnings, report.columns)
