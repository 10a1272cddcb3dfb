import copy
from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy import sparse
from torch.func import functional_call
from torch_geometric import nn as gnn

from egan_core.engine.layers.aggregators import AGGREGATORS
from egan_core.engine.layers.combiners import LAYER_AGGREGATORS, READOUTS
from egan_core.engine.layers.recurrent import SAMPLES, NeighbourLstm
from egan_core.engine.networks.macro import MacroLayer
from egan_core.engine.networks.published import LearnableConvolution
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
    assert set(AGGREGATORS) == set(ORACLES) == set(names.AGGREGATORS)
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


@pytest.mark.parametrize("width", [6, 32])
@pytest.mark.parametrize("case", EDGES)
def test_lgcns_layer_agrees_with_topk_and_conv1d(case, width, device):
    graph, links = graph_of(EDGES[case], device), torch.zeros(NODES, NODES, dtype=torch.bool)
    links[EDGES[case][1], EDGES[case][0]] = True
    links.fill_diagonal_(False)

    def convolve(linear, x):
        kernel = linear.weight.view(len(linear.weight), -1, x.shape[1]).transpose(1, 2)
        return torch.conv1d(x, kernel, linear.bias)

    def oracle(layer, x):
        top = x.where(links[:, :, None], -torch.inf).topk(8, 1).values.nan_to_num(neginf=0)
        grid = torch.cat([x[:, None], top], 1).transpose(1, 2)
        return convolve(layer.second, convolve(layer.first, grid).relu())[:, :, 0]

    x = torch.randn(NODES, width)
    assert_agree(LearnableConvolution(width), lambda layer, x: layer(x, graph), oracle, x, device)


@pytest.mark.parametrize("aggregation", ["sum", "mean", "max"])
@pytest.mark.parametrize("attention", ["gcn", "gat"])
def test_graphnas_layer_agrees_with_pyg(attention, aggregation, device):
    pairs = EDGES["unsorted and directed"]
    graph, links = graph_of(pairs, device), torch.eye(NODES, dtype=torch.bool)
    links[pairs[1], pairs[0]] = True
    parts = attention, aggregation, "tanh", "4", "16"

    def oracle(layer, x):
        embed = layer.project["6 16"]
        z, weights = x @ embed.weight + embed.bias, {"lin.weight": torch.eye(16)}
        conv = gnn.GCNConv(16, 16, bias=False, aggr=aggregation)
        if attention == "gat":
            conv = gnn.GATConv(16, 4, 4, bias=False, aggr=aggregation)
            weights["att_src"], weights["att_dst"] = layer.attend["gat 4 16"].attend.split(1)
        return functional_call(conv, weights, (z, links.nonzero().T.flip(0))).tanh()

    ours = MacroLayer([6], tuple((part,) for part in parts))
    assert_agree(
        ours, lambda layer, x: layer(x, graph, parts, 0), oracle, torch.randn(NODES, 6), device
    )


@pytest.mark.parametrize("name", ["sage_sum", "sage_mean", "gcn", "ppr"])
def test_a_symmetric_graph_gets_the_same_gradients_without_transposing(name, device):
    one_way = EDGES["unsorted and directed"]
    pairs, links = np.hstack([one_way, one_way[::-1]]), torch.eye(NODES, dtype=torch.bool)
    links[pairs[1], pairs[0]] = True
    graph = replace(graph_of(pairs, device), is_symmetric=True)
    assert_agree(
        AGGREGATORS[name](6),
        lambda layer, x: layer(x, graph),
        lambda layer, x: ORACLES[name](layer, x, links),
        torch.randn(NODES, 6),
        device,
    )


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
