"""The supernet of Figure 1(c). A derived network is the supernet of a one-architecture space."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, cast

import torch
from torch import Tensor, nn

from egan_core.engine.batches import Batch, Shape
from egan_core.engine.layers.aggregators import AGGREGATORS
from egan_core.engine.layers.combiners import LAYER_AGGREGATORS, READOUTS
from egan_core.engine.layers.recurrent import NeighbourLstm
from egan_core.engine.primitives import dense, sparse
from egan_core.engine.primitives.graph import Matrix
from egan_core.engine.primitives.linear import Linear, linear
from egan_core.spec.options import Hyperparameters
from egan_core.spec.space import Architecture, SearchSpace


def _candidates(
    kinds: dict[str, Callable[[int], nn.Module]], names: Iterable[str], width: int
) -> nn.ModuleDict:
    return nn.ModuleDict({name: kinds[name](width) for name in names})


class Embedding(nn.Module):
    """A linear map of dense or sparse features. The weight is [features, width]."""

    def __init__(self, features: int, width: int) -> None:
        super().__init__()
        bound = features**-0.5
        self.weight = nn.Parameter(torch.empty(features, width).uniform_(-bound, bound))
        self.bias = nn.Parameter(torch.empty(width).uniform_(-bound, bound))

    def forward(self, features: Tensor | Matrix, dropout: float) -> Tensor:
        if isinstance(features, Tensor):
            return linear(dense.dropout(features, dropout), self.weight.T, self.bias)
        if dropout:
            features = Matrix(features.graph, dense.dropout(features.weights, dropout))
        return sparse.weighted_sum(features, self.weight).add_(self.bias)


class Head(nn.Module):
    """A layer aggregator, with a readout and a classifier of its own since widths differ."""

    def __init__(self, name: str, space: SearchSpace, width: int, classes: int) -> None:
        super().__init__()
        self.combine = LAYER_AGGREGATORS[name](width)
        if name == "concat":
            width *= 1 + sum("identity" in choices for choices in space.skips)
        self.readouts = _candidates(READOUTS, space.readouts, width)
        self.classify = Linear(width, classes)


class Network(nn.Module):
    """Linear, K x [dropout, aggregator, activation], layer aggregator, dropout, classifier."""

    def __init__(self, space: SearchSpace, shape: Shape, options: Hyperparameters) -> None:
        super().__init__()
        self.space, self.shape, self.options = space, shape, options
        width = options.hidden
        self.embed = Embedding(shape.features, width)
        self.layers = nn.ModuleList(
            _candidates(AGGREGATORS, names, width) for names in space.aggregators
        )
        self.heads = nn.ModuleDict(
            {name: Head(name, space, width, shape.classes) for name in space.layer_aggregators}
        )
        self._random = [m for m in self.modules() if isinstance(m, Network | NeighbourLstm)]
        self._is_supernet = space.size > 1
        if self._is_supernet:
            self._align()

    @torch.no_grad()
    def _align(self) -> None:
        """Start the candidates of each slot alike, so that what one path learns serves all."""
        for layer in self.layers:
            for candidate in layer.children():
                cast(Any, candidate).align()
        shared = Linear(self.options.hidden, self.shape.classes).weight
        for head in self.heads.children():
            classifier = cast(Head, head).classify
            copies = classifier.in_features // self.options.hidden
            classifier.weight.copy_(shared.repeat(1, copies) / copies**0.5)
            classifier.bias.zero_()

    @contextmanager
    def evaluating(self) -> Iterator[None]:
        """Evaluation mode. `eval()` would visit hundreds of modules in every epoch."""
        for module in self._random:
            module.training = False
        try:
            yield
        finally:
            for module in self._random:
                module.training = True

    def forward(
        self, batch: Batch, architecture: Architecture, gates: Sequence[Tensor] | None = None
    ) -> Tensor:
        """The logits of one architecture. No other candidate is computed.

        `gates` holds the sampled entry of Z (Eq. 3) for each slot, so that a search can take the
        gradient with respect to it. For a skip it holds IDENTITY's entry, which may be 0.
        """

        def gated(x: Tensor, slot: int, is_open: bool = True) -> Tensor:
            if gates is None:
                return x if is_open else torch.zeros_like(x)
            return dense.gate(x, gates[slot], is_open)

        rate, depth = self.options.dropout if self.training else 0, len(self.layers)
        pad = architecture.layer_aggregator == "concat"
        x, outputs = self.embed(batch.features, self.options.feature_dropout * self.training), []
        for i, name in enumerate(architecture.aggregators):
            x = self.layers[i].get_submodule(name)(dense.dropout(x, rate), batch.graph)
            if self._is_supernet:  # Or a sum would lose to a mean for its scale alone.
                x = dense.standardise(x)
            x = gated(dense.activate(x, self.options.activation), i)
            if i == depth - 1:
                outputs.append(batch.select(x))
            elif architecture.skips[i] or (pad and "identity" in self.space.skips[i]):
                # ZERO leaves a layer out of MAX and LSTM, but must keep its place in CONCAT.
                outputs.append(gated(batch.select(x), depth + i, architecture.skips[i]))
        head = cast(Head, self.heads[architecture.layer_aggregator])
        x = gated(head.combine(outputs), -2)
        if batch.members is not None:
            x = gated(head.readouts[architecture.readout](x, batch.members), -1)
            if architecture.readout == "sum":
                # A constant factor, which keeps the first logits of a large graph in range.
                x = x / self.shape.mean_graph_size
        return head.classify(dense.dropout(x, rate))
