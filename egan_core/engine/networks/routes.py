"""The ways through a supernet: along one architecture, or through every candidate at once."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import torch
from torch import Tensor

from egan_core.engine.primitives import dense
from egan_core.spec.models import Model
from egan_core.spec.space import Architecture, SearchSpace

Operation = Callable[[str], Tensor]


@dataclass(frozen=True)
class SinglePath:
    """One architecture. No other candidate is computed.

    `gates` holds the sampled entry of Z (Eq. 3) for some slots, so that a search can take the
    gradient with respect to it. For a skip it holds IDENTITY's entry, which may be 0.
    """

    architecture: Model
    gates: Mapping[str, Tensor] = field(default_factory=dict)

    def __getitem__(self, slot: str) -> str | None:
        return getattr(self.architecture, "choices", {}).get(slot)

    @property
    def depth(self) -> int:
        assert isinstance(self.architecture, Architecture)
        return len(self.architecture.aggregators)

    def choose(self, slot: str, operation: Operation) -> Tensor:
        x = operation(self[slot] or "")
        return dense.gate(x, self.gates[slot], True) if slot in self.gates else x

    def deepen(self, layer: int, before: Tensor, after: Tensor) -> Tensor:
        return after

    def skip(self, slot: str, layer: int, output: Callable[[], Tensor], pad: bool) -> Tensor | None:
        """ZERO leaves a layer out of MAX and LSTM. With `pad` it keeps its place, for CONCAT."""
        is_open = self[slot] == "identity"
        if not (is_open or pad):
            return None
        if slot in self.gates:
            return dense.gate(output(), self.gates[slot], is_open)
        return output() if is_open else torch.zeros_like(output())


class Mixture:
    """Every candidate, weighed by its entry in `shares`, which is [slots, most choices] (Eq. 2)."""

    def __init__(self, space: SearchSpace, shares: Tensor) -> None:
        self.depth = space.layers
        one = shares.new_ones(())
        self._shares = {slot.name: {slot.choices[0]: one} for slot in space.all_slots}
        for slot, row in zip(space.slots, shares, strict=True):
            self._shares[slot.name] = dict(zip(slot.choices, row, strict=False))

    def choose(self, slot: str, operation: Operation) -> Tensor:
        first, *rest = (share * operation(name) for name, share in self._shares[slot].items())
        return sum(rest, first)

    def _reach(self, layer: int) -> Tensor:
        """The share of the networks that have this layer."""
        shares = self._shares["Depth"]
        return torch.stack([shares[depth] for depth in shares if int(depth) >= layer]).sum()

    def deepen(self, layer: int, before: Tensor, after: Tensor) -> Tensor:
        is_fixed = len(self._shares["Depth"]) == 1
        return after if is_fixed else before.lerp(after, self._reach(layer))

    def skip(self, slot: str, layer: int, output: Callable[[], Tensor], pad: bool) -> Tensor:
        return self._shares[slot]["identity"] * self._reach(layer + 1) * output()


Route = SinglePath | Mixture
