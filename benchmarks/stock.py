"""The baseline: the same work in stock PyTorch Geometric layers, with PyG's own data handling.

Every network is Linear, 3 layers, CONCAT and Linear, with ELU, 2 heads and dropout 0.5.

- `mixture` runs every candidate, as DARTS does: a step for α, then one for the weights.
- `single_path` runs a random candidate per layer: a step for the weights, then validation.
- A layer's name trains that architecture: a step for each batch, then validation.

It has 11 candidates. PyG's LSTM aggregation pads every node to the largest degree, so it is left
out, in PyG's favour. GATConv stands in for the two attention variants that PyG lacks.
"""

import random
import statistics
import sys
import time
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn import functional as F
from torch_geometric import nn as pyg
from torch_geometric.data import Data
from torch_geometric.loader import DataLoader
from torch_geometric.utils import to_torch_csr_tensor

from egan_core.data.dataset import TRAIN, VALIDATION, Dataset
from egan_core.data.splits import split_roles

LAYERS = 3


class GeniePath(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.attention, self.cell = pyg.GATConv(width, width), nn.LSTMCell(width, width)

    def forward(self, x: Tensor, edges: Tensor) -> Tensor:
        hidden, _ = self.cell(torch.tanh(self.attention(x, edges)))
        return hidden


def candidates(width: int, cached: bool) -> dict[str, Callable[[], nn.Module]]:
    half = width // 2
    attention = dict.fromkeys(["gat", "gat_sym", "gat_linear"], lambda: pyg.GATConv(width, half, 2))
    return attention | {
        "sage_sum": lambda: pyg.SAGEConv(width, width, "sum"),
        "sage_mean": lambda: pyg.SAGEConv(width, width, "mean"),
        "sage_max": lambda: pyg.SAGEConv(width, width, "max"),
        "gcn": lambda: pyg.GCNConv(width, width, cached=cached),
        "gat_cos": lambda: pyg.TransformerConv(width, half, 2, root_weight=False),
        "gat_gen_linear": lambda: pyg.GATv2Conv(width, half, 2),
        "gin": lambda: pyg.GINConv(pyg.MLP([width] * 3, norm=None)),
        "geniepath": lambda: GeniePath(width),
    }


class Stock(nn.Module):
    def __init__(self, dataset: Dataset, job: str, width: int) -> None:
        super().__init__()
        self.mixes, self.pools = job == "mixture", dataset.task == "graph"
        makers = candidates(width, cached=dataset.task == "node")
        chosen = [makers[job]] if job in makers else list(makers.values())
        self.first = nn.Linear(dataset.size.features, width)
        self.slots = nn.ModuleList(nn.ModuleList(make() for make in chosen) for _ in range(LAYERS))
        self.alpha = nn.Parameter(torch.zeros(LAYERS, len(chosen)))
        self.last = nn.Linear(LAYERS * width, dataset.classes)

    def forward(self, data: Data) -> Tensor:
        hidden = [self.first(data.x)]
        for slot, shares in zip(self.slots, self.alpha.softmax(1), strict=True):
            x = F.dropout(hidden[-1], 0.5, self.training)
            if self.mixes:
                outputs = (F.elu(layer(x, data.edge_index)) for layer in slot)
                hidden.append(sum(share * out for share, out in zip(shares, outputs, strict=True)))
            else:
                hidden.append(F.elu(random.choice(slot)(x, data.edge_index)))
        x = torch.cat(hidden[1:], 1)
        x = pyg.global_add_pool(x, data.batch) if self.pools else x
        logits = self.last(F.dropout(x, 0.5, self.training))
        if data.y.dim() == 2:
            return F.binary_cross_entropy_with_logits(logits, data.y)
        return F.cross_entropy(logits[data.rows] if "rows" in data else logits, data.y)


def loaders(dataset: Dataset, csr: bool, device: str) -> list[Iterable[Data]]:
    """The training and the validation batches."""
    features = dataset.features.toarray() if sparse.issparse(dataset.features) else dataset.features
    x, roles = torch.tensor(features, device=device), split_roles(dataset, 0)
    y = torch.tensor(dataset.labels, device=device)

    def edges(adjacency: sparse.csr_array) -> Tensor:
        return torch.tensor(np.array(adjacency.tocoo().coords), dtype=torch.long, device=device)

    if (starts := dataset.graph_offsets) is None:
        links = edges(dataset.adjacency)
        links = to_torch_csr_tensor(links, size=len(x)) if csr else links
        parts = (
            torch.tensor(np.flatnonzero(roles == role)).to(device) for role in (TRAIN, VALIDATION)
        )
        return [[Data(x, links, y=y[rows], rows=rows)] for rows in parts]
    by_graph, graphs = dataset.task == "graph", {TRAIN: [], VALIDATION: []}
    for i, nodes in enumerate(map(slice, starts, starts[1:])):
        graph = Data(
            x[nodes],
            edges(dataset.adjacency[nodes, nodes]),
            y=y[i, None] if by_graph else y[nodes].float(),
        )
        graphs.get(roles[i if by_graph else nodes.start], []).append(graph)
    return [
        DataLoader(graphs[role], 32 if by_graph else 1, shuffle=role == TRAIN) for role in graphs
    ]


def epoch_seconds(dataset: Dataset, job: str, width: int, device: str, csr: bool) -> float:
    training, validation = loaders(dataset, csr, device)
    network = Stock(dataset, job, width).to(device)
    adam = torch.optim.Adam(network.parameters(), 0.005, weight_decay=5e-4)
    times: list[float] = []
    # A random path's cost varies widely, so it needs more epochs for its mean.
    while len(times) < (30 if job == "single_path" else 4) or sum(times[1:]) < 2:
        start = time.perf_counter()
        network.train()
        for batch in [*validation, *training] if network.mixes else training:
            adam.zero_grad()
            (loss := network(batch)).backward()
            adam.step()
        if not network.mixes:
            with torch.no_grad():
                loss = sum(map(network.eval(), validation))
        loss.item()
        times.append(time.perf_counter() - start)
    return (statistics.mean if job == "single_path" else statistics.median)(times[1:])


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    folder, job, width, device = sys.argv[1:]
    dataset = Dataset.load(Path(folder))
    # Where PyG also takes a CSR matrix, the faster form counts.
    forms = {False, dataset.task == "node" and job in ("gcn", "sage_mean", "gin")}
    print(min(epoch_seconds(dataset, job, int(width), device, csr) for csr in forms))
