"""Each aggregator again, from PyG's layers or a dense formula, using the weights of ours.

An oracle takes our layer, x and `links`, a dense matrix with links[v, u] true for u in N+(v).
"""

import torch
from torch import nn
from torch.func import functional_call
from torch.nn import functional as F
from torch_geometric import nn as gnn

from egan_core.engine.layers.recurrent import SAMPLES


def edges(links):
    return links.nonzero().T.flip(0)


def lstm_cell(ours, x, state):
    inputs, width = x.shape[1], len(ours.bias) // 4
    weights = {
        "weight_ih": ours.weight[:, :inputs],
        "weight_hh": ours.weight[:, inputs:],
        "bias_ih": ours.bias,
        "bias_hh": torch.zeros_like(ours.bias),
    }
    return functional_call(nn.LSTMCell(inputs, width), weights, (x, state))


def sage(aggr):
    def oracle(ours, x, links):
        weights = {
            "lin_l.weight": ours.pooled.weight,
            "lin_l.bias": ours.pooled.bias,
            "lin_r.weight": ours.own.weight,
        }
        return functional_call(
            gnn.SAGEConv(x.shape[1], x.shape[1], aggr), weights, (x, edges(links))
        )

    return oracle


def sage_lstm(ours, x, links):
    pooled = []
    for row in links:
        members, state = row.nonzero()[:, 0], None
        count = min(len(members), SAMPLES)
        for i in range(count):
            state = lstm_cell(ours.pool.cell, x[members[i * len(members) // count]][None], state)
        pooled.append(state[0])
    return x @ ours.own.weight.T + F.linear(torch.cat(pooled), ours.pooled.weight, ours.pooled.bias)


def gcn(ours, x, links):
    weights = {"lin.weight": ours.project.weight, "bias": ours.project.bias}
    return functional_call(gnn.GCNConv(x.shape[1], x.shape[1]), weights, (x, edges(links)))


def gin(ours, x, links):
    mlp = gnn.MLP([x.shape[1]] * 3, norm=None)
    weights = {
        f"nn.lins.{i}.{name}": weight
        for i, linear in enumerate([ours.inner, ours.outer])
        for name, weight in linear.named_parameters()
    }
    others = edges(links & ~torch.eye(len(x), dtype=torch.bool))
    return functional_call(
        gnn.GINConv(mlp, train_eps=True), weights | {"eps": ours.eps}, (x, others)
    )


def gat(ours, x, links):
    weights = {
        "lin.weight": ours.project.weight,
        "att_src": ours.attend[:1],
        "att_dst": ours.attend[1:],
        "bias": ours.bias,
    }
    return functional_call(gnn.GATConv(x.shape[1], x.shape[1] // 2, 2), weights, (x, edges(links)))


def gat_cos(ours, x, links):
    layer = gnn.TransformerConv(x.shape[1], x.shape[1] // 2, 2, root_weight=False, bias=False)
    weights = {
        "lin_key.weight": ours.key.weight,
        "lin_query.weight": ours.query.weight,
        "lin_value.weight": ours.project.weight,
    }
    return functional_call(layer, weights, (x, edges(links))) + ours.bias


def by_head(x, linear):
    return (x @ linear.weight.T).view(len(x), 2, -1)


def dense_attention(scores):
    """`scores` gives [v, u, head]."""

    def oracle(ours, x, links):
        weights = scores(ours, x).masked_fill(~links[:, :, None], -torch.inf).softmax(1)
        return (
            torch.einsum("vuh,uhc->vhc", weights, by_head(x, ours.project)).flatten(1) + ours.bias
        )

    return oracle


def additive(ours, x):
    z = by_head(x, ours.project)
    return (z * ours.attend[0]).sum(2)[None] + (z * ours.attend[1]).sum(2)[:, None]


def symmetric(ours, x):
    one_way = F.leaky_relu(additive(ours, x), 0.2)
    return one_way + one_way.transpose(0, 1)


def generalised(ours, x):
    return ((by_head(x, ours.key)[None] + by_head(x, ours.query)[:, None]).tanh() * ours.gain).sum(
        3
    )


ORACLES = {
    "sage_sum": sage("sum"),
    "sage_mean": sage("mean"),
    "sage_max": sage("max"),
    "sage_lstm": sage_lstm,
    "gcn": gcn,
    "gat": gat,
    "gat_sym": dense_attention(symmetric),
    "gat_cos": gat_cos,
    "gat_linear": dense_attention(lambda ours, x: additive(ours, x).tanh()),
    "gat_gen_linear": dense_attention(generalised),
    "gin": gin,
    "geniepath": lambda ours, x, links: lstm_cell(
        ours.depth, gat(ours.breadth, x, links).tanh(), (x, x)
    )[0],
    "dense": lambda ours, x, links: F.linear(x, ours.project.weight, ours.project.bias),
    "ppr": lambda ours, x, links: gnn.APPNP(10, 0.1)(
        F.linear(x, ours.project.weight, ours.project.bias), edges(links)
    ),
}
