"""The LSTM cell, and the LSTM over a node's neighbours."""

import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from egan_core.engine.primitives import dense, sparse
from egan_core.engine.primitives.graph import Graph
from egan_core.engine.primitives.linear import linear

SAMPLES = 4  # The most members of N+(v) that SAGE-LSTM reads.
_MOST_GATES = 2**24

State = tuple[Tensor, Tensor]


class LstmCell(nn.Module):
    """`nn.LSTMCell` with its two products as one, and none for a state of zeros."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        bound = width**-0.5
        self.weight = nn.Parameter(torch.empty(4 * width, inputs + width).uniform_(-bound, bound))
        self.bias = nn.Parameter(torch.empty(4 * width).uniform_(-bound, bound))

    def align(self) -> None:
        """Make the input itself the candidate for the cell's state."""
        nn.init.eye_(self.weight.chunk(4)[2])
        nn.init.zeros_(self.bias)

    def forward(self, x: Tensor, state: State | None = None) -> State:
        inputs = (x, *(state or ()))
        if len(x) * len(self.bias) <= _MOST_GATES:
            return self._step(*inputs)
        # On a large graph the gates would fill the memory: make them in pieces, and again later.
        pieces = zip(
            *(each.split(_MOST_GATES // 8 // len(self.bias) + 1) for each in inputs), strict=True
        )
        hidden, cell = zip(
            *(
                checkpoint(self._step, *p, use_reentrant=False, preserve_rng_state=False)
                for p in pieces
            ),
            strict=True,
        )
        return torch.cat(hidden), torch.cat(cell)

    def _step(self, x: Tensor, *state: Tensor) -> State:
        if not state:
            gates = linear(x, self.weight[:, : x.shape[1]], self.bias)
            return dense.lstm(gates, x.new_zeros(len(x), len(self.bias) // 4))
        hidden, cell = state
        return dense.lstm(linear(torch.cat([x, hidden], 1), self.weight, self.bias), cell)


class NeighbourLstm(nn.Module):
    """The last state of an LSTM that reads up to SAMPLES distinct members of N+(v).

    The members are evenly spaced round v's edges: from a random start in training, and from the
    first edge in evaluation. No node is padded to a longer sequence than it has.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.cell = LstmCell(width, width)

    def forward(self, x: Tensor, graph: Graph) -> Tensor:
        order, rank, larger = graph.by_size
        reading = larger[:SAMPLES]  # How many nodes, in that order, still have a member to read.
        members = sparse.gather(x, self._members(graph, order, reading)).split(reading)
        state, finished = self.cell(members[0]), []
        for inputs in members[1:]:
            hidden, done = state[0].split([len(inputs), len(state[0]) - len(inputs)])
            finished.append(done)
            state = self.cell(inputs, (hidden, state[1][: len(inputs)]))
        return sparse.gather(torch.cat([state[0], *reversed(finished)]), rank)

    def _members(self, graph: Graph, order: Tensor, reading: list[int]) -> Tensor:
        first, size = graph.offsets[order], graph.offsets.diff()[order]
        steps = torch.arange(len(reading), device=size.device)[:, None]
        places = steps * size // size.clamp(max=SAMPLES)
        if self.training:
            places = places + torch.randint_like(size, 2**30)
        edges = first + places % size
        return graph.source[torch.cat([row[:n] for row, n in zip(edges, reading, strict=True)])]
