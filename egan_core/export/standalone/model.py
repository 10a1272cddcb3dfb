"""A graph neural network that EGAN trained. `MODELS`, at the end, spells it out.

`load()[0](x, edge_index)` gives the logits. To classify whole graphs, add PyG's `batch` vector.
"""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch_geometric import utils

WEIGHTS = Path(__file__).parent / "weights"


def neighbourhoods(edge_index: Tensor, nodes: int) -> Tensor:
    """Each edge once in each direction and a loop at each node, sorted by target."""
    loops = torch.arange(nodes, device=edge_index.device).expand(2, -1)
    edges = torch.cat([edge_index, edge_index.flip(0), loops], 1)
    return utils.coalesce(edges, num_nodes=nodes, sort_by_row=False)


def load(model: str | None = None, folder: Path = WEIGHTS) -> list[nn.Module]:
    """The trained networks of one of the `MODELS`, by default the headline, ready to predict."""
    from safetensors.torch import load_file

    networks = []
    for design in MODELS[model or HEADLINE]:
        networks.append(design.network().eval())
        networks[-1].load_state_dict(load_file(folder / f"{design.name}.safetensors"))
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
HEADLINE = "single"
MODELS: dict[str, list[Any]] = {}
