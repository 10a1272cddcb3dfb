"""All that training and search may see of a dataset, which never includes a test label."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from egan_core.data.dataset import TRAIN, VALIDATION, Array, Dataset
from egan_core.engine import batches
from egan_core.engine.batches import Batcher, Shape
from egan_core.spec.names import Metric
from egan_core.spec.trials import DataSpec


@dataclass(frozen=True, eq=False)
class Problem:
    """`labels` is -1 outside the training and validation sets."""

    shape: Shape
    batches: Batcher
    roles: tuple[int, ...]  # Those that any item has.
    labels: Tensor
    metric: Metric
    class_weights: Tensor | None

    @classmethod
    def build(
        cls, dataset: Dataset, roles: Array, spec: DataSpec, layers: int, device: torch.device
    ) -> Self:
        size = dataset.size
        if dataset.graph_offsets is not None:
            batcher = batches.graph_collection(
                dataset, roles, device, spec.batch_size or size.graphs
            )
        elif spec.batch_size:
            batcher = batches.sampled_neighbourhoods(
                dataset, roles, device, spec.batch_size, layers
            )
        else:
            batcher = batches.whole_graph(dataset, roles, device)
        labels = dataset.labels.astype(np.float32 if dataset.task == "multilabel" else np.int64)
        labels[~np.isin(roles, (TRAIN, VALIDATION))] = -1
        weights = _balance(labels[roles == TRAIN], size.classes) if spec.class_weights else None
        return cls(
            Shape(size.features, size.classes, size.nodes / size.graphs),
            batcher,
            tuple(np.unique(roles).tolist()),
            torch.as_tensor(labels, device=device),
            spec.metric,
            None if weights is None else torch.tensor(weights, dtype=torch.float32, device=device),
        )

    def loss(self, logits: Tensor, items: Tensor) -> Tensor:
        labels = self.labels.index_select(0, items)
        if labels.dim() == 2:
            return F.binary_cross_entropy_with_logits(logits, labels, pos_weight=self.class_weights)
        # With classes along the first axis, torch's softmax runs its vectors over the many rows.
        return F.nll_loss(logits.T.log_softmax(0).T, labels, self.class_weights)


def _balance(labels: Array, classes: int) -> Array:
    """Weights that make each class, or each label's two sides, count the same in the loss."""
    if labels.ndim == 2:
        return np.maximum((1 - labels).sum(0), 1) / np.maximum(labels.sum(0), 1)
    return len(labels) / (classes * np.maximum(np.bincount(labels, minlength=classes), 1))
