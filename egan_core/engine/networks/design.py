"""The networks of the design space. Their layers are in GraphGym's order, which gave the paper's
results: linear, aggregate, add the node's own linear map, batch norm, dropout, activation."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from egan_core.engine.batches import Batch, Shape
from egan_core.engine.layers import aggregators
from egan_core.engine.networks.base import BatchNorm, Classifier, Embedding, Network, Prelu
from egan_core.engine.networks.routes import SinglePath
from egan_core.engine.primitives import dense
from egan_core.engine.primitives.graph import Graph, Matrix
from egan_core.engine.primitives.linear import Linear
from egan_core.spec.design import Design
from egan_core.spec.options import Hyperparameters

_POOLS = {"sum": aggregators.total, "mean": aggregators.mean, "max": aggregators.maximum}
_ACTIVATIONS: dict[str, Callable[[], nn.Module]] = {
    "relu": nn.ReLU,
    "prelu": Prelu,
    "swish": nn.SiLU,
}


class DesignLayer(nn.Module):
    def __init__(self, design: Design, stage: str, inputs: int, outputs: int) -> None:
        super().__init__()
        has_norm = design["batch_norm"] == "on"
        self.own = Embedding(inputs, outputs, bias=not has_norm)
        self.message = Linear(inputs, outputs, bias=False) if stage == "mp" else None
        self.pool = _POOLS[design["aggregation"]]
        self.norm = BatchNorm(outputs) if has_norm else None
        self.activate = _ACTIVATIONS[design["activation"]]()

    def forward(self, x: Tensor | Matrix, graph: Graph, dropout: float) -> Tensor:
        y = self.own(x, 0)
        if self.message is not None:
            y = y.add_(self.pool(self.message(x), graph))
        return self.activate(dense.dropout(y if self.norm is None else self.norm(y), dropout))


class DesignNetwork(Network):
    """Pre-layers, message passing, a sum readout for graphs, post-layers and a classifier.

    `options.hidden` sets the budget of parameters, and the design sets everything else.
    """

    def __init__(self, design: Design, shape: Shape, options: Hyperparameters) -> None:
        super().__init__(shape, options)
        widths = design.widths(shape.features, shape.classes, options.hidden)
        *layers, (_, last, _) = design.shapes(shape.features, widths)
        self.pre, self.mp, self.post = (
            nn.ModuleList(DesignLayer(design, *layer) for layer in layers if layer[0] == stage)
            for stage in ("pre", "mp", "post")
        )
        self.classify = Classifier(last, shape.classes)
        self._dropout, self._connectivity = float(design["dropout"]), design["connectivity"]

    def forward(self, batch: Batch, route: SinglePath) -> Tensor:
        graph, rate = batch.graph, self._dropout * self.training
        x = self.pre[0](batch.features, graph, rate)
        for layer in self.pre[1:]:
            x = layer(x, graph, rate)
        for layer in self.mp:
            y = layer(x, graph, rate)
            if self._connectivity == "skip_cat":
                x = torch.cat([x, y], 1)
            else:
                x = x + y if self._connectivity == "skip_sum" else y
        x = batch.select(x)
        if batch.members is not None:
            x = aggregators.total(x, batch.members) / self.shape.mean_graph_size
        for layer in self.post:
            x = layer(x, graph, rate)
        return self.classify(x)
