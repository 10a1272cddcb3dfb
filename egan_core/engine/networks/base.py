"""What every network has."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

import torch
from torch import Tensor, nn

from egan_core.engine.batches import Shape
from egan_core.engine.layers.recurrent import NeighbourLstm
from egan_core.engine.primitives import dense, sparse
from egan_core.engine.primitives.compiled import runs_compiled
from egan_core.engine.primitives.graph import Matrix
from egan_core.engine.primitives.linear import Linear, linear
from egan_core.spec.options import Hyperparameters


class Embedding(nn.Module):
    """A linear map of dense or sparse features. The weight is [features, width]."""

    def __init__(self, features: int, width: int, bias: bool = True) -> None:
        super().__init__()
        bound = features**-0.5
        self.weight = nn.Parameter(torch.empty(features, width).uniform_(-bound, bound))
        self.bias = nn.Parameter(torch.empty(width).uniform_(-bound, bound)) if bias else None

    def forward(self, features: Tensor | Matrix, dropout: float) -> Tensor:
        if isinstance(features, Tensor):
            return linear(dense.dropout(features, dropout), self.weight.T, self.bias)
        if dropout:
            features = Matrix(features.graph, dense.dropout(features.weights, dropout))
        mapped = sparse.weighted_sum(features, self.weight)
        return mapped if self.bias is None else mapped.add_(self.bias)


class BatchNorm(nn.BatchNorm1d):
    """torch's, on our kernel where that is faster. A batch of one passes as it is."""

    def forward(self, input: Tensor) -> Tensor:
        rows, needs_own = input.shape[0], self.training or self.running_mean is None
        if needs_own and rows == 1:
            return input
        if not (needs_own and runs_compiled(input)):
            return super().forward(input)
        y, (mean, variance) = dense.batch_norm(input, self.weight, self.bias)
        if self.running_mean is not None and self.running_var is not None:
            self.running_mean.lerp_(mean, 0.1)
            self.running_var.lerp_(variance * (rows / (rows - 1)), 0.1)
        return y


class Prelu(nn.PReLU):
    def forward(self, input: Tensor) -> Tensor:
        return dense.prelu(input, self.weight)


class Classifier(Linear):
    """A network's last layer. What goes into it is an item's embedding."""


class Network(nn.Module):
    """`forward(batch, route)` gives the logits of the batch's items.

    A network with a loss of its own leaves it in `penalty`.
    """

    penalty: Tensor | None = None

    def __init__(self, shape: Shape, options: Hyperparameters) -> None:
        super().__init__()
        self.shape, self.options = shape, options

    @property
    def feature_dropout(self) -> float:
        return self.options.feature_dropout * self.training

    def drop(self, x: Tensor) -> Tensor:
        return dense.dropout(x, self.options.dropout) if self.training else x

    def activate(self, x: Tensor) -> Tensor:
        return dense.activate(x, self.options.activation)

    @cached_property
    def _modal(self) -> list[nn.Module]:
        kinds = Network | NeighbourLstm | nn.BatchNorm1d
        return [module for module in self.modules() if isinstance(module, kinds)]

    @contextmanager
    def evaluating(self) -> Iterator[None]:
        """Evaluation mode. `eval()` would visit hundreds of modules in every epoch."""
        for module in self._modal:
            module.training = False
        try:
            yield
        finally:
            for module in self._modal:
                module.training = True
