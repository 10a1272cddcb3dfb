"""Each lesson's claim, checked."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from benchmarks.lessons import exhaustive
from egan_core import Architecture
from egan_core.data import playground
from egan_core.data.profile import homophily
from egan_core.engine.layers import aggregators
from egan_core.engine.primitives.graph import Graph
from egan_core.spec.comparisons import known_as
from egan_core.spec.explanations import in_words
from egan_core.spec.names import AGGREGATORS, label
from egan_core.spec.playground import PUZZLES, Playground
from egan_core.teaching import demonstrations


@pytest.mark.parametrize("name", demonstrations.POOLS)
def test_the_lessons_weights_give_what_the_engines_layer_does(name):
    random = np.random.default_rng(0)
    links, values = np.triu(random.random((9, 9)) < 0.3, 1), random.normal(size=9)
    links = links | links.T
    graph = Graph.neighbourhoods(sparse.csr_array(links), torch.device("cpu"))
    layer, x = aggregators.AGGREGATORS[name](2), torch.tensor(values).float()[:, None].repeat(1, 2)
    with torch.no_grad():
        layer.align()
        if name == "gat":
            layer.attend.copy_(torch.tensor([1.0, 0])[:, None, None])
        expected = layer.pool(x, graph) if name.startswith("sage") else layer(x, graph)
    found = [demonstrations.neighbour_weights(links, values, v, name) @ values for v in range(9)]
    np.testing.assert_allclose(found, expected[:, 0], atol=1e-5)


def test_smoothing_is_the_engines_mean_and_concat_cures_it():
    dataset = playground.generate(Playground(puzzle="classes", nodes=1500, homophily=75, noise=80))
    x, once = demonstrations.smoothed(dataset, 1)
    graph = Graph.neighbourhoods(dataset.adjacency, torch.device("cpu"))
    np.testing.assert_allclose(once, aggregators.mean(torch.tensor(x).float(), graph), atol=1e-5)
    alone, joined = demonstrations.depth_scores(dataset, 24).to_numpy().T
    assert alone[2] > alone[0] + 0.1
    assert alone[-1] < alone[2] - 0.1
    assert joined[-1] >= alone.max() - 0.02


def test_the_natural_gradient_reaches_the_corner_while_the_plain_one_is_held_at_a_side():
    losses, start = np.array([0.2, 0.4, 1]), np.array([0.1, 0.45, 0.45])
    natural, plain = (demonstrations.descent(losses, start, 0.1, k) for k in ("natural", "plain"))
    assert natural[-1, 0] > 0.9 > 0.7 > plain[-1, 0]
    assert plain[-20:, 2].max() < 0.04


def test_only_the_best_of_many_validation_scores_is_too_high():
    assert demonstrations.winners_curse(1, 500) == pytest.approx((0.8, 0.8), abs=0.002)
    # The largest of 50 normal draws lies 2.25 standard deviations up.
    expected = 0.8 + 2.25 * (0.8 * 0.2 / 500) ** 0.5, 0.8
    assert demonstrations.winners_curse(50, 500) == pytest.approx(expected, abs=0.002)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("gcn,gcn", "GCN"),
        ("sage_max,sage_max/1/lstm", "GraphSAGE-JK"),
        ("ppr", "APPNP"),
        ("gcn,gat", None),
    ],
)
def test_known_models_are_named(text, name):
    assert known_as(Architecture.parse(text)) == name


@pytest.mark.parametrize("name", AGGREGATORS)
def test_every_aggregator_is_put_in_words(name):
    assert in_words(Architecture.stack(name, 2)).startswith(f"In layers 1 to 2, {label(name)} ")


@given(
    puzzle=st.sampled_from(list(PUZZLES)),
    nodes=st.integers(200, 700),
    degree=st.integers(2, 20),
    alike=st.integers(0, 100),
)
def test_any_settings_make_a_graph_that_its_name_restores(puzzle, nodes, degree, alike):
    settings = Playground(puzzle=puzzle, nodes=nodes, degree=degree, homophily=alike)
    dataset = playground.generate(settings)
    assert Playground.named(settings.name) == settings
    assert dataset.classes > 1
    if puzzle == "classes":
        assert homophily(dataset.adjacency, dataset.labels) == pytest.approx(alike / 100, abs=0.12)


@pytest.mark.parametrize(
    ("puzzle", "needed"), [("count", "sage_sum//none"), ("extreme", "sage_max//none")]
)
def test_one_aggregator_alone_solves_a_puzzle_and_the_search_finds_it(puzzle, needed, workspace):
    settings = Playground(puzzle=puzzle)
    scores = exhaustive(workspace, settings, 1)
    assert scores.pop(needed) > max(scores.values()) + 0.03
    assert workspace.wait(workspace.search(settings.name, **settings.search)).architecture == needed


def test_a_distant_class_needs_three_layers(workspace):
    settings = Playground(puzzle="distant")
    shallow, deep = (
        workspace.wait(workspace.search(settings.name, **settings.search | {"layers": k}))
        for k in (2, 3)
    )
    assert shallow.test < 0.65 < 0.95 < deep.test
