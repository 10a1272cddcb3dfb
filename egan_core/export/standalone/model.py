"""A graph neural network that EGAN trained. `MODELS`, at the end, spells it out.

`load()[0](x, edge_index)` gives the logits. To classify whole graphs, add PyG's `batch` vector.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch_geometric import utils

WEIGHTS = Path(__file__).parent / "weights"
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


def neighbourhoods(edge_index: Tensor, nodes: int) -> Tensor:
    """Each edge once in each direction and a loop at each node, sorted by target."""
    loops = torch.arange(nodes, device=edge_index.device).expand(2, -1)
    edges = torch.cat([edge_index, edge_index.flip(0), loops], 1)
    return utils.coalesce(edges, num_nodes=nodes, sort_by_row=False)


def load(model: str | None = None, folder: Path = WEIGHTS) -> list[Network]:
    """The trained networks of one of the `MODELS`, by default the headline, ready to predict."""
    from safetensors.torch import load_file

    networks = [Network(design).eval() for design in MODELS[model or HEADLINE]]
    for network in networks:
        network.load_state_dict(load_file(folder / f"{network.design.name}.safetensors"))
    return networks


def probabilities(logits: list[Tensor]) -> Tensor:
    """The mean of several networks' probabilities."""
    stacked = torch.stack(logits).double()
    return (stacked.sigmoid() if TASK == "multilabel" else stacked.softmax(2)).mean(0)


# An export puts its layers here, and gives these their values.
TASK = "node"
FEATURES = 1
CLASSES = 2
METRIC = "accuracy"
CLASS_WEIGHTS = False
BATCH_SIZE = 32
HEADLINE = "single"
MODELS: dict[str, list[Design]] = {}
