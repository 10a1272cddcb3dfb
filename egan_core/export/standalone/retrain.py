"""Train the model from scratch, with the run's hyperparameters and split."""

import argparse
import copy
import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save_file
from sklearn import metrics
from torch import Tensor
from torch.nn import functional as F
from torch_geometric.data import Data
from torch_geometric.utils import subgraph

from egan_core.export.standalone import model
from egan_core.export.standalone.graphs import TEST, TRAIN, VALIDATION, exported

Loss = Callable[[Tensor, Tensor], Tensor]


def batches(data: Data, role: int, size: int | None = None) -> list[Tensor]:
    """The nodes or graphs of a role: all at once in one graph, and else some graphs at a time."""
    (items,) = torch.where(data.role == role)
    if data.batch is None or size is None:
        return [items]
    owners = items if model.TASK == "graph" else data.batch[items]
    graphs = owners.unique()
    parts = graphs[torch.randperm(len(graphs))].split(size)
    return [items[torch.isin(owners, part)] for part in parts]


def logits_of(network: torch.nn.Module, data: Data, items: Tensor) -> Tensor:
    if data.batch is None:
        return network(data.x, data.edge_index)[items]
    nodes = torch.isin(data.batch, items if model.TASK == "graph" else data.batch[items].unique())
    edges, _ = subgraph(nodes, data.edge_index, relabel_nodes=True)
    return network(data.x[nodes], edges, data.batch[nodes].unique(return_inverse=True)[1])


def loss_function(labels: Tensor) -> Loss:
    """With `CLASS_WEIGHTS`, classes that are rare among these labels count as much as the rest."""
    if model.TASK == "multilabel":
        ratio = (1 - labels).sum(0).clamp(min=1) / labels.sum(0).clamp(min=1)
        weight = ratio if model.CLASS_WEIGHTS else None
        return lambda logits, y: F.binary_cross_entropy_with_logits(
            logits, y.float(), pos_weight=weight
        )
    ratio = 1 / labels.bincount(minlength=model.CLASSES).clamp(min=1)
    return partial(F.cross_entropy, weight=ratio if model.CLASS_WEIGHTS else None)


def score(logits: list[Tensor], labels: Tensor) -> float:
    chances, multilabel = model.probabilities(logits), model.TASK == "multilabel"
    if model.METRIC == "roc_auc":
        truth = labels if multilabel else F.one_hot(labels, model.CLASSES)
        both = truth.amax(0) > truth.amin(0)
        return metrics.roc_auc_score(truth[:, both], chances[:, both]) if both.any() else 0.5
    predicted = (chances > 0.5).long() if multilabel else chances.argmax(1)
    if model.METRIC == "accuracy":
        return (predicted == labels).double().mean().item()
    return metrics.f1_score(labels, predicted, average=model.METRIC[:5], zero_division=0)


def train(design: Any, data: Data) -> torch.nn.Module:
    """The network as it was in its best epoch on validation."""
    torch.manual_seed(design.seed)
    network, loss = design.network(), loss_function(data.y[data.role == TRAIN])
    optimiser = design.optimiser(network)
    best, lowest, gained, kept = (-1.0, 0.0), math.inf, 0, copy.deepcopy(network.state_dict())
    for epoch in range(1, design.epochs + 1):
        optimiser.param_groups[0]["lr"] = design.rate(epoch)
        for items in batches(data, TRAIN, design.batch_size):
            optimiser.zero_grad()
            loss(logits_of(network.train(), data, items), data.y[items]).backward()
            optimiser.step()
        (items,) = batches(data, VALIDATION)
        with torch.no_grad():
            logits = logits_of(network.eval(), data, items)
        if not math.isfinite(error := loss(logits, data.y[items]).item()):
            break
        if (merit := (score([logits], data.y[items]), -error)) > best:
            best, gained, kept = merit, epoch, copy.deepcopy(network.state_dict())
        if error < lowest:
            lowest, gained = error, epoch
        if 0 < design.patience <= epoch - gained:
            break
    network.load_state_dict(kept)
    return network.eval()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--to", type=Path, default=Path("retrained"), help="a new folder")
    parser.add_argument("--model", choices=model.MODELS, default=model.HEADLINE)
    options = parser.parse_args()
    if options.to.exists():
        parser.error(f"{options.to} exists. Name another folder with --to.")
    data = exported()
    designs = model.MODELS[options.model]
    networks = [train(design, data) for design in designs]
    options.to.mkdir(parents=True)
    for design, network in zip(designs, networks, strict=True):
        save_file(network.state_dict(), options.to / f"{design.name}.safetensors")
    for name, role in [("Validation", VALIDATION), ("Test", TEST)]:
        (items,) = batches(data, role)
        with torch.no_grad():
            logits = [logits_of(network, data, items) for network in networks]
        print(f"{name} {model.METRIC}: {score(logits, data.y[items]):.4f}")


if __name__ == "__main__":
    main()
