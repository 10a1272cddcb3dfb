"""The node-level baselines that lie in no space: LGCN and Geom-GCN."""

from weakref import WeakKeyDictionary

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch.nn import functional as F

from egan_core.data.geometry import RELATIONS, relations
from egan_core.engine.batches import Batch, Shape
from egan_core.engine.layers import aggregators
from egan_core.engine.networks.base import Classifier, Embedding, Network
from egan_core.engine.networks.routes import SinglePath
from egan_core.engine.primitives import sparse
from egan_core.engine.primitives.graph import Graph, Matrix
from egan_core.engine.primitives.linear import Linear
from egan_core.spec.errors import UserError
from egan_core.spec.models import Published
from egan_core.spec.options import Hyperparameters

TOP = 8  # LGCN's k.
_WINDOW = TOP // 2 + 1  # Two convolutions of this size leave one position of the TOP + 1.
_RELATIONS: WeakKeyDictionary[Graph, Matrix] = WeakKeyDictionary()


class LearnableConvolution(nn.Module):
    """LGCL: two 1-D convolutions over h_v and the neighbours' TOP largest values by channel."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.first = Linear(_WINDOW * width, width // 2)
        self.second = Linear(_WINDOW * (width // 2), width)

    def forward(self, x: Tensor, graph: Graph) -> Tensor:
        grid = torch.cat([x[:, None], sparse.largest(graph, x, TOP)], 1).flatten(1)
        windows = grid.unfold(1, _WINDOW * x.shape[1], x.shape[1]).flatten(0, 1)
        return self.second(F.relu(self.first(windows)).view(len(x), -1))


class Lgcn(Network):
    """LGCN (Gao et al. 2018): a GCN embedding, LGCL layers, and a mean over N+(v) of them all."""

    def __init__(self, model: Published, shape: Shape, options: Hyperparameters) -> None:
        super().__init__(shape, options)
        width = options.hidden
        self.embed = Embedding(shape.features, width)
        self.layers = nn.ModuleList(LearnableConvolution(width) for _ in range(model.layers - 1))
        self.classify = Classifier(model.layers * width, shape.classes)

    def forward(self, batch: Batch, route: SinglePath) -> Tensor:
        x = self.embed(batch.features, self.feature_dropout)
        hidden = [sparse.weighted_sum(batch.graph.normalised, x)]
        for layer in self.layers:
            hidden.append(self.activate(layer(self.drop(hidden[-1]), batch.graph)))
        pooled = aggregators.mean(self.drop(torch.cat(hidden, 1)), batch.graph)
        return self.classify(batch.select(pooled))


class GeomGcn(Network):
    """Geom-GCN (Pei et al. 2020) on an Isomap embedding. Each of its two layers sums a node's
    neighbours apart for each geometric relation, and maps the sums side by side."""

    def __init__(self, model: Published, shape: Shape, options: Hyperparameters) -> None:
        super().__init__(shape, options)
        width = options.hidden
        self.embed = Embedding(shape.features, width)
        self.layers = nn.ModuleList(Linear(RELATIONS * width, width) for _ in range(2))
        self.classify = Classifier(width, shape.classes)

    def forward(self, batch: Batch, route: SinglePath) -> Tensor:
        if batch.is_sampled:
            raise UserError("Geom-GCN needs the whole graph at once. Raise the memory limit.")
        x, matrix = self.embed(batch.features, self.feature_dropout), _relations(batch.graph)
        for layer in self.layers:
            x = self.activate(layer(sparse.weighted_sum(matrix, self.drop(x)).view(len(x), -1)))
        return self.classify(self.drop(batch.select(x)))


def _relations(graph: Graph) -> Matrix:
    """Kept for as long as the graph is, which spares the following trials the embedding."""
    if graph not in _RELATIONS:
        source, offsets = graph.source.cpu().numpy(), graph.offsets.cpu().numpy()
        found = relations(csr_array((np.ones(len(source), bool), source, offsets)))
        device = graph.source.device
        weights = torch.as_tensor(found.data, dtype=torch.float32, device=device)
        _RELATIONS[graph] = Matrix(Graph.from_csr(found, device), weights[None])
    return _RELATIONS[graph]
