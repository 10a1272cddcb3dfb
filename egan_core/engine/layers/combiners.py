"""Layer aggregators, which combine the layers, and readouts, which pool a graph's nodes."""

from collections.abc import Callable, Sequence
from functools import reduce

import torch
from torch import Tensor, nn

from egan_core.engine.layers import aggregators
from egan_core.engine.layers.recurrent import LstmCell
from egan_core.engine.primitives import dense
from egan_core.engine.primitives.graph import Graph


class Function(nn.Module):
    """An operation without weights."""

    def __init__(self, function: Callable[..., Tensor]) -> None:
        super().__init__()
        self.forward = function


class LayerLstm(nn.Module):
    """The LSTM of JK-Net: a two-way LSTM over the layers scores each one for a weighted mean."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.onward, self.backward = LstmCell(width, width // 2), LstmCell(width, width // 2)
        self.score = nn.Linear(width, 1, bias=False)

    def forward(self, layers: Sequence[Tensor]) -> Tensor:
        if len(layers) == 1:
            return layers[0]
        onward, backward = self.score.weight[0].chunk(2)
        scores = _read(self.onward, layers) @ onward
        scores = scores + (_read(self.backward, layers[::-1]) @ backward).flip(0)
        return (torch.stack(list(layers)) * scores.softmax(0)[:, :, None]).sum(0)


def _read(cell: LstmCell, layers: Sequence[Tensor]) -> Tensor:
    state, hidden = None, []
    for layer in layers:
        state = cell(layer, state)
        hidden.append(state[0])
    return torch.stack(hidden)


class AttentionReadout(nn.Module):
    """The mean of a graph's nodes under a softmax of learned scores."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.score = nn.Linear(width, 1, bias=False)

    def forward(self, x: Tensor, members: Graph) -> Tensor:
        return aggregators.attend(x, members, self.score(x).T)  # One edge per node, in order.


LAYER_AGGREGATORS: dict[str, Callable[[int], nn.Module]] = {
    "concat": lambda _: Function(lambda layers: torch.cat(layers, 1)),
    "max": lambda _: Function(lambda layers: reduce(dense.maximum, layers)),
    "lstm": LayerLstm,
    "none": lambda _: Function(lambda layers: layers[-1]),
}

READOUTS: dict[str, Callable[[int], nn.Module]] = {
    "sum": lambda _: Function(aggregators.total),
    "mean": lambda _: Function(aggregators.mean),
    "max": lambda _: Function(aggregators.maximum),
    "attention": AttentionReadout,
}
