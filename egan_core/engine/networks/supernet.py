"""The supernet of Figure 1(c). A derived network is the supernet of a one-architecture space."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, cast

import torch
from torch import Tensor, nn

from egan_core.engine.batches import Batch, Shape
from egan_core.engine.layers.aggregators import AGGREGATORS
from egan_core.engine.layers.combiners import LAYER_AGGREGATORS, READOUTS
from egan_core.engine.networks.base import BatchNorm, Classifier, Embedding, Network
from egan_core.engine.networks.routes import Route
from egan_core.engine.primitives import dense
from egan_core.engine.primitives.graph import Graph
from egan_core.engine.primitives.linear import Linear
from egan_core.spec.options import Hyperparameters
from egan_core.spec.space import SearchSpace


def _candidates(
    kinds: Mapping[str, Callable[[int], nn.Module]], names: Iterable[str], width: int
) -> nn.ModuleDict:
    return nn.ModuleDict({name: kinds[name](width) for name in names})


class Head(nn.Module):
    """A layer aggregator, with a readout and a classifier of its own since widths differ."""

    def __init__(self, name: str, space: SearchSpace, width: int, classes: int) -> None:
        super().__init__()
        self.combine = LAYER_AGGREGATORS[name](width)
        if name == "concat":
            width *= 1 + sum("identity" in skip for skip in (space.input_skips, *space.skips))
        self.readouts = _candidates(READOUTS, space.readouts, width)
        self.classify = Classifier(width, classes)


class Supernet(Network):
    """Linear, K layers, a layer aggregator, dropout and a classifier.

    A layer is dropout, an aggregator, any linear residual, any normalisation, the activation
    and any added residual.
    """

    def __init__(self, space: SearchSpace, shape: Shape, options: Hyperparameters) -> None:
        super().__init__(shape, options)
        self.space, self._is_shared, width = space, space.size > 1, options.hidden
        self.embed = Embedding(shape.features, width)
        self.layers = nn.ModuleList(
            _candidates(AGGREGATORS, names, width) for names in space.aggregators
        )
        self.heads = nn.ModuleDict(
            {name: Head(name, space, width, shape.classes) for name in space.layer_aggregators}
        )
        self.residuals = nn.ModuleList(
            Linear(width, width) for _ in self.layers if "linear" in space.residuals
        )
        # Statistics that one path gathered would not suit another.
        batch_norm = partial(BatchNorm, track_running_stats=not self._is_shared)
        norms = {"none": nn.Identity, "layer": nn.LayerNorm, "batch": batch_norm}
        self.norms = nn.ModuleList(
            _candidates(cast(Any, norms), space.norms, width)
            for _ in self.layers
            if space.norms != ("none",)
        )
        skips = enumerate((space.input_skips, *space.skips))
        self._skips = {i: f"Skip {i}" if i else "Input skip" for i, s in skips if "identity" in s}
        if self._is_shared:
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

    def forward(self, batch: Batch, route: Route) -> Tensor:
        hidden = [self.embed(batch.features, self.feature_dropout)]
        for i in range(route.depth):
            after = self._layer(i, hidden[-1], batch.graph, route)
            hidden.append(route.deepen(i + 1, hidden[-1], after))
        return route.choose("Layer aggregator", partial(self._classify, hidden, batch, route))

    def _layer(self, i: int, x: Tensor, graph: Graph, route: Route) -> Tensor:
        dropped = self.drop(x)

        def candidate(name: str) -> Tensor:
            y = cast(Any, self.layers[i])[name](dropped, graph)
            if self._is_shared:  # Or a sum would lose to a mean for its scale alone.
                y = dense.standardise(y)
            if self.residuals:
                y = _with_residual(route, "linear", y, lambda: self.residuals[i](dropped))
            if self.norms:
                y = route.choose("Norm", lambda norm: cast(Any, self.norms[i])[norm](y))
            return self.activate(y)

        y = route.choose(f"Layer {i + 1}", candidate)
        return _with_residual(route, "add", y, lambda: x) if "add" in self.space.residuals else y

    def _classify(self, hidden: Sequence[Tensor], batch: Batch, route: Route, name: str) -> Tensor:
        skipped = (
            route.skip(
                slot, i, partial(batch.select, hidden[min(i, route.depth)]), name == "concat"
            )
            for i, slot in self._skips.items()
        )
        head = cast(Head, self.heads[name])
        x = head.combine(
            [*(each for each in skipped if each is not None), batch.select(hidden[-1])]
        )
        if batch.members is not None:
            x = route.choose("Readout", partial(self._read_out, head, x, batch.members))
        return head.classify(self.drop(x))

    def _read_out(self, head: Head, x: Tensor, members: Graph, name: str) -> Tensor:
        pooled = head.readouts[name](x, members)
        # A constant factor, which keeps the first logits of a large graph in range.
        return pooled / self.shape.mean_graph_size if name == "sum" else pooled


def _with_residual(route: Route, kind: str, y: Tensor, residual: Callable[[], Tensor]) -> Tensor:
    return route.choose("Residual", lambda choice: y + residual() if choice == kind else y)
