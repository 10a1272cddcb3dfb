"""The networks of GraphNAS's own space. Over the whole space, paths share what weights they can."""

from collections.abc import Callable
from itertools import product
from typing import Any, cast

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from egan_core.engine.batches import Batch, Shape
from egan_core.engine.layers import aggregators
from egan_core.engine.networks.base import Classifier, Embedding, Network
from egan_core.engine.networks.routes import SinglePath
from egan_core.engine.primitives import sparse
from egan_core.engine.primitives.graph import Graph, Matrix
from egan_core.engine.primitives.linear import Linear
from egan_core.spec.macro import Macro, MacroSpace
from egan_core.spec.options import Hyperparameters


def _activation(name: str) -> Callable[[Tensor], Tensor]:
    return (lambda x: x) if name == "linear" else getattr(F, name)


def _largest_message(matrix: Matrix, z: Tensor) -> Tensor:
    """The maximum of weight(u -> v) * z[u], which needs each message written out."""
    graph, edges = matrix.graph, len(matrix.graph.source)
    by_head = sparse.gather(z, graph.source).view(edges, len(matrix.weights), -1)
    messages = (by_head * matrix.weights.T[:, :, None]).view(edges, -1)
    each = torch.arange(edges, dtype=torch.int32, device=z.device)
    return sparse.maximum(Graph(graph.offsets, each, edges, graph.degree), messages)


class MacroLayer(nn.Module):
    """z = W h, then the aggregation over N+(v) of z_u times the attention to u."""

    def __init__(self, inputs: list[int], candidates: tuple[tuple[str, ...], ...]) -> None:
        super().__init__()
        attentions, aggregations, _, heads, widths = candidates
        self.project = nn.ModuleDict(
            {f"{size} {width}": Embedding(size, int(width)) for size in inputs for width in widths}
        )
        self.attend = nn.ModuleDict()
        for name, count, width in product(attentions, heads, widths):
            if name.startswith("gat"):
                attention = aggregators.ATTENTIONS[name](int(width), int(count))
                del attention.project, attention.bias  # It only scores.
                self.attend[f"{name} {count} {width}"] = attention
        self.mlp = nn.ModuleDict(
            {
                width: nn.Sequential(Linear(w := int(width), w), nn.ReLU(), Linear(w, w))
                for width in widths
                if "mlp" in aggregations
            }
        )

    def forward(
        self, x: Tensor | Matrix, graph: Graph, parts: tuple[str, ...], dropout: float
    ) -> Tensor:
        attention, aggregation, activation, heads, width = parts
        inputs = x.shape[1] if isinstance(x, Tensor) else x.graph.sources
        z = self.project[f"{inputs} {width}"](x, dropout)
        if attention.startswith("gat"):
            scores = cast(Any, self.attend[f"{attention} {heads} {width}"]).scores(z, z, graph)
            matrix = Matrix(graph, sparse.edge_softmax(graph, scores))
        else:
            matrix = graph.normalised if attention == "gcn" else graph.summing
        y = _largest_message(matrix, z) if aggregation == "max" else sparse.weighted_sum(matrix, z)
        if aggregation == "mean":
            y = y / graph.offsets.diff()[:, None]
        return _activation(activation)(self.mlp[width](y) if aggregation == "mlp" else y)


class MacroNetwork(Network):
    """K layers, a sum readout for graphs, dropout and a classifier."""

    def __init__(self, space: MacroSpace, shape: Shape, options: Hyperparameters) -> None:
        super().__init__(shape, options)
        self.layers, inputs = nn.ModuleList(), [shape.features]
        for candidates in space.candidates:
            self.layers.append(MacroLayer(inputs, candidates))
            inputs = [int(width) for width in candidates[-1]]
        self.classify = nn.ModuleDict({str(w): Classifier(w, shape.classes) for w in inputs})

    def forward(self, batch: Batch, route: SinglePath) -> Tensor:
        x: Any = batch.features
        rate = self.feature_dropout
        for layer, parts in zip(self.layers, cast(Macro, route.architecture).parts, strict=True):
            x, rate = layer(x, batch.graph, parts, rate), self.options.dropout * self.training
        x = batch.select(x)
        if batch.members is not None:
            x = aggregators.total(x, batch.members) / self.shape.mean_graph_size
        return self.classify[str(x.shape[1])](self.drop(x))
