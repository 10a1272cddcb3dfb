"""The 12 node aggregators of Table 8 and the wide space's 2, from [nodes, width] to the same.

A layer's `graph` holds the edges from N+(v), which is v's neighbours and v itself, into each v.
`align` starts a candidate of a supernet near the identity, so that it only aggregates. Otherwise
each would write in a random basis of its own, and no layer could learn to read the one before.
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from egan_core.engine.layers.recurrent import LstmCell, NeighbourLstm
from egan_core.engine.primitives import dense, sparse
from egan_core.engine.primitives.graph import Graph, Matrix
from egan_core.engine.primitives.linear import Linear
from egan_core.spec.options import HEADS

Pool = Callable[[Tensor, Graph], Tensor]


def total(x: Tensor, graph: Graph) -> Tensor:
    return sparse.weighted_sum(graph.summing, x)


def mean(x: Tensor, graph: Graph) -> Tensor:
    return sparse.weighted_sum(graph.averaging, x)


def maximum(x: Tensor, graph: Graph) -> Tensor:
    return sparse.maximum(graph, x)


def attend(x: Tensor, graph: Graph, scores: Tensor) -> Tensor:
    """The mean of x under a softmax of [heads, edges] scores over the edges into each node."""
    return sparse.weighted_sum(Matrix(graph, sparse.edge_softmax(graph, scores)), x)


def _glorot(width: int, bias: bool = False) -> Linear:
    linear = Linear(width, width, bias=bias)
    nn.init.xavier_uniform_(linear.weight)
    return linear


def _identity(linear: Linear, gain: float = 1) -> None:
    nn.init.eye_(linear.weight).mul_(gain)
    if linear.bias is not None:
        nn.init.zeros_(linear.bias)


def _per_head(*leading: int, width: int, heads: int) -> nn.Parameter:
    bound = (6 / (heads + width // heads)) ** 0.5
    return nn.Parameter(torch.empty(*leading, heads, width // heads).uniform_(-bound, bound))


class Sage(nn.Module):
    """GraphSAGE: A h_v + B pool(h_u over N+(v))."""

    def __init__(self, width: int, pool: Pool) -> None:
        super().__init__()
        self.pool = pool
        self.own = Linear(width, width, bias=False)
        self.pooled = Linear(width, width)

    def align(self) -> None:
        _identity(self.own, 0.5)
        _identity(self.pooled, 0.5)
        if isinstance(self.pool, NeighbourLstm):
            self.pool.cell.align()

    def forward(self, x: Tensor, graph: Graph) -> Tensor:
        return self.pooled(self.pool(x, graph)).add_(self.own(x))


class Gcn(nn.Module):
    """GCN: W times the sum over N+(v) of h_u / sqrt(deg u deg v)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.project = _glorot(width, bias=True)
        nn.init.zeros_(self.project.bias)

    def align(self) -> None:
        _identity(self.project)

    def forward(self, x: Tensor, graph: Graph) -> Tensor:
        return self.project(sparse.weighted_sum(graph.normalised, x))


class Gin(nn.Module):
    """GIN: MLP((1 + eps) h_v + sum over N(v)), with eps learned."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.eps = nn.Parameter(torch.zeros(1))
        self.inner, self.outer = Linear(width, width), Linear(width, width)

    def align(self) -> None:
        _identity(self.inner)
        _identity(self.outer)

    def forward(self, x: Tensor, graph: Graph) -> Tensor:
        summed = total(x, graph).addcmul_(self.eps, x)  # N+(v) already holds one h_v.
        return self.outer(self.inner(summed).relu_())


class Attention(nn.Module):
    """The mean of z_u = W h_u over N+(v), weighted by a softmax of each variant's `scores`."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.project = _glorot(width)
        self.bias = nn.Parameter(torch.zeros(width))

    def align(self) -> None:
        _identity(self.project)

    def scores(self, x: Tensor, z: Tensor, graph: Graph) -> Tensor:
        """The score of each edge u -> v, as [heads, edges]."""
        raise NotImplementedError

    def forward(self, x: Tensor, graph: Graph) -> Tensor:
        z = self.project(x)
        return attend(z, graph, self.scores(x, z, graph)).add_(self.bias)


class Gat(Attention):
    """GAT: LeakyReLU(a.z_u + b.z_v)."""

    def __init__(self, width: int, heads: int = HEADS) -> None:
        super().__init__(width, heads)
        self.attend = _per_head(2, width=width, heads=heads)

    def node_scores(self, z: Tensor) -> tuple[Tensor, ...]:
        """a.z and b.z as [heads, nodes]. Scoring nodes first avoids an [edges, width] tensor."""
        blocks = torch.eye(self.heads, device=z.device)[:, :, None] * self.attend[:, :, None]
        return (blocks.view(2 * self.heads, -1) @ z.T).chunk(2)

    def scores(self, x: Tensor, z: Tensor, graph: Graph) -> Tensor:
        return F.leaky_relu_(sparse.edge_add(graph, *self.node_scores(z)), 0.2)


class GatSym(Gat):
    """GAT-SYM: gat(u, v) + gat(v, u)."""

    def scores(self, x: Tensor, z: Tensor, graph: Graph) -> Tensor:
        a, b = self.node_scores(z)
        along, against = sparse.edge_add(graph, a, b), sparse.edge_add(graph, b, a)
        return F.leaky_relu_(along, 0.2) + F.leaky_relu_(against, 0.2)


class GatLinear(Gat):
    """GAT-LINEAR: tanh(a.z_u + b.z_v)."""

    def scores(self, x: Tensor, z: Tensor, graph: Graph) -> Tensor:
        return dense.activate(sparse.edge_add(graph, *self.node_scores(z)), "tanh")


class GatCos(Attention):
    """GAT-COS: (A h_u).(B h_v), divided by the root of the channels, which the paper omits."""

    def __init__(self, width: int, heads: int = HEADS) -> None:
        super().__init__(width, heads)
        self.key, self.query = _glorot(width), _glorot(width)

    def scores(self, x: Tensor, z: Tensor, graph: Graph) -> Tensor:
        query = self.query(x).mul_((x.shape[1] // self.heads) ** -0.5)
        return sparse.edge_dot(graph, self.key(x), query, self.heads)


class GatGenLinear(Attention):
    """GAT-GEN-LINEAR: g.tanh(A h_u + B h_v)."""

    def __init__(self, width: int, heads: int = HEADS) -> None:
        super().__init__(width, heads)
        self.key, self.query = _glorot(width), _glorot(width)
        self.gain = _per_head(width=width, heads=heads)

    def scores(self, x: Tensor, z: Tensor, graph: Graph) -> Tensor:
        return sparse.edge_tanh(graph, self.key(x), self.query(x), self.gain)


class GeniePath(nn.Module):
    """GeniePath: tanh(GAT) feeds an LSTM cell whose hidden and cell states are both h_v."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.breadth = Gat(width)
        self.depth = LstmCell(width, width)

    def align(self) -> None:
        self.breadth.align()
        self.depth.align()

    def forward(self, x: Tensor, graph: Graph) -> Tensor:
        return self.depth(dense.activate(self.breadth(x, graph), "tanh"), (x, x))[0]


class Dense(Gcn):
    """W h_v: a layer that does not aggregate."""

    def forward(self, x: Tensor, graph: Graph) -> Tensor:
        return self.project(x)


class PageRank(Gcn):
    """APPNP's propagation of z = W h: 10 rounds of 0.9 times GCN's sum, plus 0.1 z."""

    def forward(self, x: Tensor, graph: Graph) -> Tensor:
        spread = z = self.project(x)
        for _ in range(10):
            spread = sparse.weighted_sum(graph.normalised, spread).lerp(z, 0.1)
        return spread


ATTENTIONS: dict[str, Callable[..., Attention]] = {
    "gat": Gat,
    "gat_sym": GatSym,
    "gat_cos": GatCos,
    "gat_linear": GatLinear,
    "gat_gen_linear": GatGenLinear,
}
AGGREGATORS: dict[str, Callable[[int], nn.Module]] = {
    "sage_sum": lambda width: Sage(width, total),
    "sage_mean": lambda width: Sage(width, mean),
    "sage_max": lambda width: Sage(width, maximum),
    "sage_lstm": lambda width: Sage(width, NeighbourLstm(width)),
    "gcn": Gcn,
    **ATTENTIONS,
    "gin": Gin,
    "geniepath": GeniePath,
    "dense": Dense,
    "ppr": PageRank,
}
