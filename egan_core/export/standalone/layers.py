"""Every layer that an export may need, on torch and PyG. `model.py` gets only those that it uses.

Each is made from its width. An aggregator's `edges` are those of `neighbourhoods`.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch_geometric import nn as gnn
from torch_geometric import utils

HEADS = 2


def sage_sum(width: int) -> nn.Module:
    return gnn.SAGEConv(width, width, "sum")


def sage_mean(width: int) -> nn.Module:
    return gnn.SAGEConv(width, width, "mean")


def sage_max(width: int) -> nn.Module:
    return gnn.SAGEConv(width, width, "max")


class SageLstm(nn.Module):
    """GraphSAGE with an LSTM that reads up to 4 evenly spaced members of each neighbourhood."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.cell = nn.LSTMCell(width, width)
        self.own, self.pooled = nn.Linear(width, width, bias=False), nn.Linear(width, width)

    def forward(self, x: Tensor, edges: Tensor) -> Tensor:
        size = edges[1].bincount()
        first, count = size.cumsum(0) - size, size.clamp(max=4)
        start = torch.randint_like(size, 2**30) if self.training else 0
        hidden = cell = torch.zeros_like(x)
        for step in range(4):
            members = edges[0, first + (start + step * size // count) % size]
            after, cell = self.cell(x[members], (hidden, cell))
            hidden = after.where((step < count)[:, None], hidden)
        return self.own(x) + self.pooled(hidden)


def gcn(width: int) -> nn.Module:
    return gnn.GCNConv(width, width, add_self_loops=False)


def gat(width: int) -> nn.Module:
    return gnn.GATConv(width, width // HEADS, HEADS, add_self_loops=False)


class Attention(nn.Module):
    """The mean of z = W x over each neighbourhood, weighted by a softmax of the edges' `scores`."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.project = glorot(width)
        self.bias = nn.Parameter(torch.zeros(width))

    def scores(self, x: Tensor, z: Tensor, source: Tensor, target: Tensor) -> Tensor:
        """[edges, heads], from x and from z as [nodes, heads, channels]."""
        raise NotImplementedError

    def forward(self, x: Tensor, edges: Tensor) -> Tensor:
        source, target = edges
        z = self.project(x).unflatten(1, (HEADS, -1))
        weights = utils.softmax(self.scores(x, z, source, target), target)
        return utils.scatter(weights[:, :, None] * z[source], target).flatten(1) + self.bias


def glorot(width: int) -> nn.Module:
    return gnn.Linear(width, width, bias=False, weight_initializer="glorot")


def per_head(*leading: int, width: int) -> nn.Parameter:
    bound = (6 / (HEADS + width // HEADS)) ** 0.5
    return nn.Parameter(torch.empty(*leading, HEADS, width // HEADS).uniform_(-bound, bound))


class GatSym(Attention):
    """Scores an edge u -> v by GAT's score for it plus that for v -> u."""

    def __init__(self, width: int) -> None:
        super().__init__(width)
        self.attend = per_head(2, width=width)

    def scores(self, x: Tensor, z: Tensor, source: Tensor, target: Tensor) -> Tensor:
        a, b = torch.einsum("nhc,ehc->enh", z, self.attend)
        return F.leaky_relu(a[source] + b[target], 0.2) + F.leaky_relu(a[target] + b[source], 0.2)


class GatLinear(Attention):
    """Scores an edge u -> v by tanh(a.z_u + b.z_v)."""

    def __init__(self, width: int) -> None:
        super().__init__(width)
        self.attend = per_head(2, width=width)

    def scores(self, x: Tensor, z: Tensor, source: Tensor, target: Tensor) -> Tensor:
        a, b = torch.einsum("nhc,ehc->enh", z, self.attend)
        return (a[source] + b[target]).tanh()


class GatCos(Attention):
    """Scores an edge u -> v by (A x_u).(B x_v), over the root of the channels."""

    def __init__(self, width: int) -> None:
        super().__init__(width)
        self.key, self.query = glorot(width), glorot(width)

    def scores(self, x: Tensor, z: Tensor, source: Tensor, target: Tensor) -> Tensor:
        key, query = self.key(x).view_as(z), self.query(x).view_as(z)
        return (key[source] * query[target]).sum(2) / z.shape[2] ** 0.5


class GatGenLinear(Attention):
    """Scores an edge u -> v by g.tanh(A x_u + B x_v)."""

    def __init__(self, width: int) -> None:
        super().__init__(width)
        self.key, self.query = glorot(width), glorot(width)
        self.gain = per_head(width=width)

    def scores(self, x: Tensor, z: Tensor, source: Tensor, target: Tensor) -> Tensor:
        key, query = self.key(x).view_as(z), self.query(x).view_as(z)
        return ((key[source] + query[target]).tanh() * self.gain).sum(2)


class Gin(nn.Module):
    """GIN, which counts a node itself by a learned weight instead of by its loop."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.conv = gnn.GINConv(gnn.MLP([width] * 3, norm=None), train_eps=True)

    def forward(self, x: Tensor, edges: Tensor) -> Tensor:
        return self.conv(x, utils.remove_self_loops(edges)[0])


class GeniePath(nn.Module):
    """tanh(GAT) feeds an LSTM cell whose hidden and cell states are both x."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.breadth, self.depth = gat(width), nn.LSTMCell(width, width)

    def forward(self, x: Tensor, edges: Tensor) -> Tensor:
        return self.depth(self.breadth(x, edges).tanh(), (x, x))[0]


class Dense(nn.Module):
    """A layer that does not aggregate."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.project = gnn.Linear(width, width, True, "glorot", "zeros")

    def forward(self, x: Tensor, edges: Tensor) -> Tensor:
        return self.project(x)


class PageRank(nn.Module):
    """A linear map, then APPNP's propagation."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.project = gnn.Linear(width, width, True, "glorot", "zeros")
        self.spread = gnn.APPNP(K=10, alpha=0.1, add_self_loops=False)

    def forward(self, x: Tensor, edges: Tensor) -> Tensor:
        return self.spread(self.project(x), edges)


def concat_layers(width: int) -> nn.Module:
    return gnn.JumpingKnowledge("cat")


def max_layers(width: int) -> nn.Module:
    return gnn.JumpingKnowledge("max")


class LstmLayers(nn.Module):
    """A two-way LSTM over the layers scores each one for a weighted mean."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(width, width // 2, bidirectional=True)
        self.score = nn.Linear(width, 1, bias=False)

    def forward(self, layers: list[Tensor]) -> Tensor:
        stacked = torch.stack(layers)
        return (stacked * self.score(self.lstm(stacked)[0]).softmax(0)).sum(0)


def sum_readout(width: int) -> nn.Module:
    return gnn.SumAggregation()


def mean_readout(width: int) -> nn.Module:
    return gnn.MeanAggregation()


def max_readout(width: int) -> nn.Module:
    return gnn.MaxAggregation()


def attention_readout(width: int) -> nn.Module:
    return gnn.AttentionalAggregation(nn.Linear(width, 1, bias=False))
