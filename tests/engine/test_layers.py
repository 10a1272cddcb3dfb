import copy

import numpy as np
import pytest
import torch
from scipy import sparse
from torch.func import functional_call
from torch_geometric import nn as gnn

from egan_core.engine.layers.aggregators import AGGREGATORS
from egan_core.engine.layers.combiners import LAYER_AGGREGATORS, READOUTS
from egan_core.engine.layers.recurrent import SAMPLES, NeighbourLstm
from egan_core.engine.primitives.graph import Graph
from egan_core.spec import names
from tests.engine.oracles import ORACLES

NODES = 45
RANDOM = np.random.default_rng(0)
EDGES = {
    "no edges": np.zeros((2, 0), int),
    "isolated nodes": np.array([[0, 1, 1, 2], [1, 0, 2, 1]]),
    "duplicates and self-loops": np.array([[3, 3, 3, 5, 5, 4, 7], [4, 4, 3, 5, 5, 3, 3]]),
    "unsorted and directed": RANDOM.integers(NODES, size=(2, 200)),
    "a hub": np.stack([np.arange(NODES), np.full(NODES, 9)]),
}


def graph_of(edges, device):
    matrix = sparse.csr_array((np.ones(edges.shape[1]), edges[::-1]), shape=(NODES, NODES))
    return Graph.neighbourhoods(matrix, device)


def assert_agree(layer, ours, oracle, x, device):
    """In output, and in the gradients of the input and of every weight."""
    with torch.no_grad():
        for weight in layer.parameters():
            weight.add_(0.1 * torch.randn_like(weight))  # So that no zero hides a missing term.
    results, probe = [], None
    for function, place in [(ours, device), (oracle, "cpu")]:
        twin, inputs = (
            copy.deepcopy(layer).to(place).eval(),
            x.to(place, copy=True).requires_grad_(),
        )
        out = function(twin, inputs)
        probe = torch.randn(out.shape) if probe is None else probe
        wanted = [inputs, *twin.parameters()]
        grads = torch.autograd.grad(out, wanted, probe.to(place), materialize_grads=True)
        results.append([each.cpu() for each in (out, *grads)])
    torch.testing.assert_close(*results, rtol=1e-3, atol=3e-4)


def test_every_name_has_a_layer():
    assert tuple(AGGREGATORS) == tuple(ORACLES) == names.AGGREGATORS
    assert (tuple(LAYER_AGGREGATORS), tuple(READOUTS)) == (names.LAYER_AGGREGATORS, names.READOUTS)


@pytest.mark.parametrize("width", [6, 32, 70])
@pytest.mark.parametrize("case", EDGES)
@pytest.mark.parametrize("name", names.AGGREGATORS)
def test_aggregator_agrees_with_its_oracle(name, case, width, device):
    graph, links = graph_of(EDGES[case], device), torch.eye(NODES, dtype=torch.bool)
    links[EDGES[case][1], EDGES[case][0]] = True
    assert_agree(
        AGGREGATORS[name](width),
        lambda layer, x: layer(x, graph),
        lambda layer, x: ORACLES[name](layer, x, links),
        torch.randn(NODES, width),
        device,
    )


@pytest.mark.parametrize("name", ["sage_lstm", "geniepath"])
def test_an_lstm_in_pieces_agrees_with_its_oracle(name, device, monkeypatch):
    monkeypatch.setattr("egan_core.engine.layers.recurrent._MOST_GATES", 1000)
    test_aggregator_agrees_with_its_oracle(name, "unsorted and directed", 6, device)


def test_lstm_trains_on_distinct_members_and_reaches_them_all(device):
    graph = graph_of(EDGES["a hub"], device)
    order, _, larger = graph.by_size
    seen = set()
    for _ in range(150):
        members = NeighbourLstm(2)._members(graph, order, larger[:SAMPLES]).tolist()
        of_hub = {members[0], *members[NODES:]}
        assert len(of_hub) == SAMPLES
        seen |= of_hub
    assert seen == set(range(NODES))


def jumping_knowledge(name, ours, layers):
    oracle, weights = gnn.JumpingKnowledge({"concat": "cat"}.get(name, name), 8, 1), {}
    if name == "lstm":
        weights = {"att.weight": ours.score.weight}
        for cell, end in [(ours.onward, "l0"), (ours.backward, "l0_reverse")]:
            weights[f"lstm.weight_ih_{end}"], weights[f"lstm.weight_hh_{end}"] = cell.weight.split(
                8, 1
            )
            weights[f"lstm.bias_ih_{end}"], weights[f"lstm.bias_hh_{end}"] = (
                cell.bias,
                torch.zeros(16),
            )
    return functional_call(oracle, weights, (layers,))


@pytest.mark.parametrize("depth", [1, 2, 4])
@pytest.mark.parametrize("name", ["concat", "max", "lstm"])
def test_layer_aggregator_agrees_with_pyg(name, depth, device):
    assert_agree(
        LAYER_AGGREGATORS[name](8),
        lambda layer, x: layer(list(x)),
        lambda layer, x: jumping_knowledge(name, layer, list(x)),
        torch.randn(depth, NODES, 8),
        device,
    )


@pytest.mark.parametrize("name", names.READOUTS)
def test_readout_agrees_with_pyg(name, device):
    offsets = torch.tensor([0, 1, 20, NODES], dtype=torch.int32)
    members = Graph.of(offsets.to(device), torch.arange(NODES, device=device).int(), NODES)
    index = torch.repeat_interleave(offsets.diff()).long()

    def oracle(layer, x):
        if name == "attention":
            return gnn.aggr.AttentionalAggregation(layer.score)(x, index)
        return gnn.resolver.aggregation_resolver(name)(x, index)

    x = torch.randn(NODES, 8)
    assert_agree(READOUTS[name](8), lambda layer, x: layer(x, members), oracle, x, device)
