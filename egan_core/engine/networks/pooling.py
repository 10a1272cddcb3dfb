"""The hierarchical pooling baselines for graph classification, on PyG's pooling operators."""

import torch
from torch import Tensor, nn
from torch_geometric import nn as pyg
from torch_geometric.utils import subgraph, to_dense_adj, to_dense_batch

from egan_core.engine.batches import Batch, Shape
from egan_core.engine.layers.aggregators import AGGREGATORS
from egan_core.engine.networks.base import Classifier, Embedding, Network
from egan_core.engine.networks.routes import SinglePath
from egan_core.engine.primitives.graph import Graph
from egan_core.spec.models import Published
from egan_core.spec.options import Hyperparameters


def _as_pyg(graph: Graph, members: Graph | None) -> tuple[Tensor, Tensor]:
    """PyG's `edge_index`, without self-loops, and its `batch`."""
    assert members is not None
    edges = torch.stack([graph.source, torch.repeat_interleave(graph.offsets.diff())]).long()
    return edges[:, edges[0] != edges[1]], torch.repeat_interleave(members.offsets.diff()).long()


class TopK(Network):
    """SAGPool (Lee et al. 2019) or ASAP (Ranjan et al. 2020): blocks of a GCN and a pooling that
    keeps half the nodes. The mean and the maximum after each block are summed for an MLP."""

    def __init__(self, model: Published, shape: Shape, options: Hyperparameters) -> None:
        super().__init__(shape, options)
        width, blocks = options.hidden, range(model.layers)
        self.embed = Embedding(shape.features, width)
        self.layers = nn.ModuleList(pyg.GCNConv(width, width) for _ in blocks)
        self.pools = nn.ModuleList(
            pyg.ASAPooling(width)
            if model.name == "asap"
            else pyg.SAGPooling(width, GNN=pyg.GCNConv)
            for _ in blocks
        )
        self.mix, self.classify = nn.Linear(2 * width, width), Classifier(width, shape.classes)

    def forward(self, batch: Batch, route: SinglePath) -> Tensor:
        x, summaries = self.embed(batch.features, self.feature_dropout), []
        edges, graphs = _as_pyg(batch.graph, batch.members)
        for layer, pool in zip(self.layers, self.pools, strict=True):
            x, edges, _, graphs, *_ = pool(self.activate(layer(x, edges)), edges, batch=graphs)
            pooled = pyg.global_mean_pool(x, graphs), pyg.global_max_pool(x, graphs)
            summaries.append(torch.cat(pooled, 1))
        return self.classify(self.drop(self.activate(self.mix(torch.stack(summaries).sum(0)))))


class DiffPool(Network):
    """DiffPool (Ying et al. 2018) with one pooling, to a quarter of the mean graph's nodes.

    GraphSAGE embeds the nodes, assigns them to clusters and embeds the clusters. The maxima at
    both levels go to an MLP. The link and entropy losses are the `penalty`.
    """

    def __init__(self, model: Published, shape: Shape, options: Hyperparameters) -> None:
        super().__init__(shape, options)
        width, clusters = options.hidden, max(2, round(shape.mean_graph_size / 4))
        self.embed = Embedding(shape.features, width)
        self.fine, self.assigning = (
            nn.ModuleList(AGGREGATORS["sage_mean"](width) for _ in range(2)) for _ in range(2)
        )
        self.assign = nn.Linear(width, clusters)
        self.coarse = nn.ModuleList(pyg.DenseSAGEConv(width, width, True) for _ in range(2))
        self.mix, self.classify = nn.Linear(2 * width, width), Classifier(width, shape.classes)

    def forward(self, batch: Batch, route: SinglePath) -> Tensor:
        x = s = self.embed(batch.features, self.feature_dropout)
        for fine, assigning in zip(self.fine, self.assigning, strict=True):
            x, s = self.activate(fine(x, batch.graph)), self.activate(assigning(s, batch.graph))
        edges, graphs = _as_pyg(batch.graph, batch.members)
        z, links, self.penalty = _pool_by_size(x, self.assign(s), edges, graphs)
        for layer in self.coarse:
            z = self.activate(layer(z, links))
        both = torch.cat([pyg.global_max_pool(x, graphs), z.amax(1)], 1)
        return self.classify(self.drop(self.activate(self.mix(both))))


def _pool_by_size(x: Tensor, s: Tensor, edges: Tensor, graphs: Tensor) -> tuple[Tensor, ...]:
    """`dense_diff_pool` on graphs of like size at a time: one large graph would pad them all."""
    group, parts = graphs.bincount().log2().ceil(), []
    for each in group.unique():
        nodes = group[graphs] == each
        index = graphs[nodes].unique(return_inverse=True)[1]
        links = to_dense_adj(subgraph(nodes, edges, relabel_nodes=True)[0], index)
        (values, mask), (scores, _) = (to_dense_batch(t[nodes], index) for t in (x, s))
        z, links, link_loss, entropy = pyg.dense_diff_pool(values, links, scores, mask)
        parts.append((z, links, (link_loss + entropy).expand(len(z))))
    order = group.argsort(stable=True).argsort()
    z, links, losses = (torch.cat(each)[order] for each in zip(*parts, strict=True))
    return z, links, losses.mean()
