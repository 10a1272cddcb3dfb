"""GraphNAS's own space (Gao et al. 2020), which Table 13 sets against the paper's.

GraphNAS picks the units of each head, up to 4,096 a layer. Here a layer's whole width is picked,
up to 256, so that every architecture trains in seconds.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from egan_core.spec.errors import UserError
from egan_core.spec.names import MAX_LAYERS
from egan_core.spec.space import Slot, check_names, chosen

PARTS = {
    "attention": ("const", "gcn", "gat", "gat_sym", "gat_cos", "gat_linear", "gat_gen_linear"),
    "aggregation": ("sum", "mean", "max", "mlp"),
    "activation": ("sigmoid", "tanh", "relu", "linear", "softplus", "leaky_relu", "relu6", "elu"),
    "heads": ("1", "2", "4", "8", "16"),
    "width": ("16", "32", "64", "128", "256"),
}


@dataclass(frozen=True)
class Macro:
    """Each layer's `PARTS`. The text form is `gat:sum:elu:4:64,gcn:max:tanh:1:32`."""

    parts: tuple[tuple[str, ...], ...]

    @classmethod
    def parse(cls, text: str) -> Self:
        layers = [layer.split(":") for layer in "".join(text.lower().split()).split(",")]
        if len(layers) > MAX_LAYERS or any(len(layer) != len(PARTS) for layer in layers):
            raise UserError(
                f"Cannot read the architecture {text!r}. GraphNAS's have up to {MAX_LAYERS} layers "
                f"of {':'.join(PARTS)}, as in gat:sum:elu:4:64,gcn:max:tanh:1:32."
            )
        for (kind, known), names in zip(PARTS.items(), zip(*layers, strict=True), strict=True):
            check_names(kind, names, known)
        return cls(tuple(map(tuple, layers)))

    def __str__(self) -> str:
        return ",".join(":".join(layer) for layer in self.parts)

    @property
    def choices(self) -> dict[str, str]:
        return {slot.name: slot.choices[0] for slot in self.space.slots}

    @property
    def space(self) -> "MacroSpace":
        return MacroSpace(tuple(tuple((part,) for part in layer) for layer in self.parts))


@dataclass(frozen=True)
class MacroSpace:
    """The choices open for each of the `PARTS` of each layer."""

    candidates: tuple[tuple[tuple[str, ...], ...], ...]

    @classmethod
    def whole(cls, layers: int) -> Self:
        return cls((tuple(PARTS.values()),) * layers)

    @property
    def layers(self) -> int:
        return len(self.candidates)

    @cached_property
    def slots(self) -> tuple[Slot, ...]:
        return tuple(
            Slot(f"{part.capitalize()} {i}", choices)
            for i, layer in enumerate(self.candidates, 1)
            for part, choices in zip(PARTS, layer, strict=True)
        )

    def architecture(self, picks: Sequence[int]) -> Macro:
        names, count = tuple(chosen(self.slots, picks).values()), len(PARTS)
        return Macro(tuple(names[i : i + count] for i in range(0, len(names), count)))
