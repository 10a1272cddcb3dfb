"""The two kinds of network that an export may hold. `model.py` gets the one that it uses."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch_geometric import nn as gnn

from egan_core.export.standalone.model import CLASSES, FEATURES, neighbourhoods

Maker = Callable[[int], nn.Module]  # From a width.


@dataclass(frozen=True, kw_only=True)
class Design:
    """One network, and how it was trained. Its weights are in `<name>.safetensors`."""

    name: str
    layers: list[Maker]
    kept: list[int]  # The outputs that are combined: 0 is the input's, and 1 the first layer's.
    combine: Maker | None = None  # Without one, the last layer's output is used alone.
    readout: Maker | None = None  # Pools each graph's nodes.
    readout_divisor: float = 1  # For a sum, the mean size of the graphs that it learnt from.
    residual: str = "none"  # Or "linear", before the norm, or "add", after the activation.
    norm: Maker = nn.Identity
    activation: Callable[[Tensor], Tensor] = F.elu
    width: int
    combined_width: int
    dropout: float
    feature_dropout: float
    learning_rate: float
    weight_decay: float
    epochs: int
    patience: int
    seed: int
    batch_size: int

    def network(self) -> nn.Module:
        return Network(self)

    def optimiser(self, network: nn.Module) -> torch.optim.Optimizer:
        return torch.optim.Adam(network.parameters(), weight_decay=self.weight_decay)

    def rate(self, epoch: int) -> float:
        return self.learning_rate


class Network(nn.Module):
    """Maps [nodes, FEATURES], dense or sparse, to the logits of each node or of each graph."""

    def __init__(self, design: Design) -> None:
        super().__init__()
        self.design, width = design, design.width
        self.embed = nn.Linear(FEATURES, width)
        self.layers = nn.ModuleList(layer(width) for layer in design.layers)
        self.residuals = nn.ModuleList(
            nn.Linear(width, width) for _ in self.layers if design.residual == "linear"
        )
        self.norms = nn.ModuleList(design.norm(width) for _ in self.layers)
        self.combine = design.combine(width) if design.combine else None
        self.readout = design.readout(design.combined_width) if design.readout else None
        self.classify = nn.Linear(design.combined_width, CLASSES)
        self.drop, self.drop_features = (
            nn.Dropout(design.dropout),
            nn.Dropout(design.feature_dropout),
        )

    def forward(self, x: Tensor, edge_index: Tensor, batch: Tensor | None = None) -> Tensor:
        design, edges = self.design, neighbourhoods(edge_index, len(x))
        if x.is_sparse:
            x = x.coalesce().clone()
            x.values().copy_(self.drop_features(x.values()))
        hidden = [self.embed(x if x.is_sparse else self.drop_features(x))]
        for i, layer in enumerate(self.layers):
            dropped = self.drop(hidden[-1])
            y = layer(dropped, edges)
            if design.residual == "linear":
                y = y + self.residuals[i](dropped)
            y = design.activation(self.norms[i](y))
            hidden.append(y + hidden[-1] if design.residual == "add" else y)
        y = self.combine([hidden[i] for i in design.kept]) if self.combine else hidden[-1]
        if self.readout:
            y = self.readout(y, batch) / design.readout_divisor
        return self.classify(self.drop(y))


@dataclass(frozen=True, kw_only=True)
class SpaceDesign:
    """A design of You et al. 2020, and how it was trained. See `<name>.safetensors`."""

    name: str
    pre: list[tuple[int, int]]  # The inputs and outputs of each layer.
    mp: list[tuple[int, int]]
    post: list[tuple[int, int]]
    embedding_width: int
    connectivity: str
    aggregation: str
    batch_norm: bool
    dropout: float
    activation: Callable[[], nn.Module]
    readout_divisor: float | None = None  # The mean size of the graphs that it learnt from.
    uses_sgd: bool
    learning_rate: float
    weight_decay: float
    epochs: int
    patience: int
    seed: int
    batch_size: int

    def network(self) -> nn.Module:
        return SpaceNetwork(self)

    def optimiser(self, network: nn.Module) -> torch.optim.Optimizer:
        if self.uses_sgd:
            return torch.optim.SGD(
                network.parameters(), momentum=0.9, weight_decay=self.weight_decay
            )
        return torch.optim.Adam(network.parameters(), weight_decay=self.weight_decay)

    def rate(self, epoch: int) -> float:
        return self.learning_rate * (1 + math.cos(math.pi * (epoch - 1) / self.epochs)) / 2


class SpaceLayer(nn.Module):
    def __init__(self, design: SpaceDesign, inputs: int, outputs: int, passes: bool) -> None:
        super().__init__()
        self.own = nn.Linear(inputs, outputs, bias=not design.batch_norm)
        self.message = nn.Linear(inputs, outputs, bias=False) if passes else None
        self.pool = gnn.SimpleConv(design.aggregation)
        self.norm = nn.BatchNorm1d(outputs) if design.batch_norm else nn.Identity()
        self.drop, self.activate = nn.Dropout(design.dropout), design.activation()

    def forward(self, x: Tensor, edges: Tensor) -> Tensor:
        y = self.own(x) + (self.pool(self.message(x), edges) if self.message else 0)
        return self.activate(self.drop(self.norm(y)))


class SpaceNetwork(nn.Module):
    """Maps [nodes, FEATURES], dense or sparse, to the logits of each node or of each graph."""

    def __init__(self, design: SpaceDesign) -> None:
        super().__init__()
        self.design = design
        self.pre, self.mp, self.post = (
            nn.ModuleList(SpaceLayer(design, *shape, stage is design.mp) for shape in stage)
            for stage in (design.pre, design.mp, design.post)
        )
        self.classify = nn.Linear(design.embedding_width, CLASSES)

    def forward(self, x: Tensor, edge_index: Tensor, batch: Tensor | None = None) -> Tensor:
        design, edges = self.design, neighbourhoods(edge_index, len(x))
        for layer in self.pre:
            x = layer(x, edges)
        for layer in self.mp:
            y = layer(x, edges)
            if design.connectivity == "skip_cat":
                x = torch.cat([x, y], 1)
            else:
                x = x + y if design.connectivity == "skip_sum" else y
        if design.readout_divisor:
            x = gnn.global_add_pool(x, batch) / design.readout_divisor
        for layer in self.post:
            x = layer(x, edges)
        return self.classify(x)
