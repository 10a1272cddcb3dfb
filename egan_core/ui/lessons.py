"""The lessons that compute in the page. Every control is kept in the address."""

from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
import streamlit as st

from egan_core.data import playground
from egan_core.data.dataset import Array, Dataset
from egan_core.data.profile import profile
from egan_core.data.proxy import proxy_nodes
from egan_core.figures import lessons as figures
from egan_core.searchers.gumbel import gumbel_softmax
from egan_core.spec.names import label
from egan_core.spec.playground import Playground
from egan_core.teaching import demonstrations
from egan_core.ui import run_view
from egan_core.ui.charts import chart

_NAMES, _VALUES = "ABCDEFG", np.array([1.0, 3, 1, 2, 0, 2, 1])
_POINTS = np.array([[0, 1], [0, 0], [1, 0.5], [2, 1], [2, 0], [3, 0.5], [4, 0.5]])
_LINKS = nx.to_numpy_array(
    nx.Graph([(0, 1), (0, 2), (1, 2), (2, 3), (2, 4), (3, 5), (4, 5), (5, 6)]), range(7)
)
_PAIRS = [([1, 2], [1, 1, 2, 2]), ([1, 3], [2, 2]), ([1, 3], [3, 3]), ([1, 1], [1, 1, 1])]
_CHOICES = ("gcn", "gat", "gin")
_DEEPEST = 24


def slider(title: str, low: Any, high: Any, value: Any, key: str, hint: str, **more: Any) -> Any:
    return st.slider(title, low, high, value, key=key, help=hint, bind="query-params", **more)


def messages() -> None:
    left, right = st.columns([3, 2], gap="large")
    with right:
        kept: dict[str, Any] = {"required": True, "bind": "query-params"}
        name = st.pills("Node", list(_NAMES), default="C", key="node", **kept)
        aggregator = st.pills(
            "Aggregator",
            demonstrations.POOLS,
            default="sage_mean",
            format_func=label,
            key="pool",
            **kept,
        )
        node = _NAMES.index(name)
        weights = demonstrations.neighbour_weights(_LINKS, _VALUES, node, aggregator)
        st.metric(f"What {name} receives", f"{weights @ _VALUES:.2f}")
        st.caption("Each pair below is two neighbourhoods, by their values. = marks a blind spot.")
        rows = [
            {"Neighbourhoods": f"{first} and {second}"}
            | {
                pool: f"{a:g} {'=' if a == b else '≠'} {b:g}"
                for pool, (a, b) in demonstrations.told_apart(list(first), list(second)).items()
            }
            for first, second in _PAIRS
        ]
        st.dataframe(pd.DataFrame(rows), hide_index=True)
    with left:
        texts = [f"{each}: {value:g}" for each, value in zip(_NAMES, _VALUES, strict=True)]
        chart(
            figures.neighbourhood(_POINTS, _LINKS, texts, node, weights, aggregator),
            "lesson_messages",
        )


def gumbel() -> None:
    left, right = st.columns([3, 1], gap="large")
    with right:
        temperature = slider(
            "Temperature λ", 0.05, 5.0, 1.0, "heat", "A search cools from 1 to 0.1."
        )
        first = slider("α of GCN", 0.05, 0.9, 0.6, "share", "GAT and GIN share the rest, 3 to 1.")
        seed = st.number_input(
            "Draw again", 0, key="draw", bind="query-params", help="The noise's seed."
        )
        theta = np.array([first, 0.75 * (1 - first), 0.25 * (1 - first)])
        drawn = gumbel_softmax(np.tile(theta, (2000, 1)), temperature, np.random.default_rng(seed))
        st.caption(
            f"Of 2,000 draws, GCN is the largest entry in **{(drawn.argmax(1) == 0).mean():.0%}**. "
            f"The largest entry averages **{drawn.max(1).mean():.2f}**."
        )
    with left:
        chart(figures.samples(drawn[:30], _CHOICES), "lesson_gumbel")


def gradient() -> None:
    left, right = st.columns([3, 2], gap="large")
    with right:
        losses = [
            slider(f"Loss of {label(name)}", 0.0, 1.0, loss, f"loss_{name}", "Lower is better.")
            for name, loss in zip(_CHOICES, (0.2, 0.4, 1.0), strict=True)
        ]
        first = slider(
            "α of GCN at the start", 0.05, 0.9, 0.1, "start", "The others share the rest."
        )
    start = np.array([first, (1 - first) / 2, (1 - first) / 2])
    paths = {
        f"{kind.capitalize()} gradient": demonstrations.descent(np.array(losses), start, 0.1, kind)
        for kind in ("natural", "plain")
    }
    with left:
        chart(figures.simplex(paths, _CHOICES), "lesson_gradient")


@st.cache_resource(max_entries=16, show_spinner=False)
def _communities(nodes: int, homophily: int, noise: int) -> Dataset:
    return playground.generate(
        Playground(puzzle="classes", nodes=nodes, homophily=homophily, noise=noise)
    )


def depth() -> None:
    left, right = st.columns(2, gap="large")
    with left:
        layers = slider(
            "Layers", 0, _DEEPEST, 2, "rounds", "Each replaces a node by the mean around it."
        )
    with right:
        homophily = slider(
            "Homophily (%)", 0, 100, 75, "alike", "The share of edges within a class."
        )
    dataset = _communities(1500, homophily, 80)
    *_, points = demonstrations.smoothed(dataset, layers)
    with left:
        chart(figures.classes(points[:600], dataset.labels[:600], 1.5), "lesson_depth")
    with right:
        chart(
            figures.by_depth(demonstrations.depth_scores(dataset, _DEEPEST), layers),
            "lesson_scores",
        )
    st.caption("Nothing is trained here but a linear classifier on the averaged features.")


@st.cache_resource(show_spinner=False)
def _drawing() -> tuple[Dataset, Array, Array]:
    """A connected graph, with its nodes' places and its edges."""
    dataset = _communities(300, 90, 10)
    largest = max(nx.connected_components(nx.from_scipy_sparse_array(dataset.adjacency)), key=len)
    dataset = dataset.subgraph(np.array(sorted(largest)))
    points = nx.spring_layout(graph := nx.from_scipy_sparse_array(dataset.adjacency), 0.12, seed=0)
    return dataset, np.array([points[node] for node in graph]), np.array(graph.edges)


def proxy() -> None:
    (whole, points, edges), (left, right) = _drawing(), st.columns([3, 2], gap="large")
    with right:
        fraction = slider("Share of the nodes", 0.1, 1.0, 0.3, "kept", "The paper keeps 0.15.")
        seed = st.number_input(
            "Draw again", 0, 9999, key="draw", bind="query-params", help="The seed."
        )
        nodes = proxy_nodes(whole.adjacency, fraction, seed)
        part = whole.subgraph(nodes)
        run_view.profiles_table({"original": profile(whole), "proxy": profile(part)})
    with left:
        chart(figures.kept(points, edges, nodes), "lesson_proxy")


def luck() -> None:
    st.subheader("The winner's curse", anchor=False)
    tried, size, validation, test = st.columns(4, gap="large")
    with tried:
        candidates = slider(
            "Candidates", 1, 500, 50, "tried", "Each is truly right 80% of the time."
        )
    with size:
        items = slider(
            "Nodes in each set", 50, 5000, 500, "items", "For validation, and for the test."
        )
    seen, real = demonstrations.winners_curse(candidates, items)
    validation.metric(
        "The winner on validation", f"{seen:.1%}", help="The mean of 1,000 simulations."
    )
    test.metric("The winner on the test set", f"{real:.1%}")
