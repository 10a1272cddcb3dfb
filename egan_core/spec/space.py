"""Architectures and the spaces that hold them (section 3.1 of the paper)."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from typing import Self

from egan_core.spec.errors import UserError
from egan_core.spec.names import (
    AGGREGATORS,
    LAYER_AGGREGATORS,
    MAX_LAYERS,
    PAPER_LAYER_AGGREGATORS,
    READOUTS,
    SKIPS,
)


@dataclass(frozen=True)
class Architecture:
    """One choice per slot. The text form is `gcn,gat,gin/1,0/concat`, then `/readout` if not sum.

    `skips[i]` says whether layer i also feeds the layer aggregator. The last layer always does.
    """

    aggregators: tuple[str, ...]
    skips: tuple[bool, ...]
    layer_aggregator: str
    readout: str = "sum"

    def __post_init__(self) -> None:
        if self.layer_aggregator == "none":  # Skips have nothing to feed: keep one spelling.
            object.__setattr__(self, "skips", (False,) * len(self.skips))

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read the text form. Aggregators alone, as in `gcn,gcn`, make a plain stack."""
        parts = "".join(text.lower().split()).split("/")
        aggregators = tuple(parts[0].split(","))
        if len(parts) == 1:
            parts += [",".join("0" * (len(aggregators) - 1)), "none"]
        if len(parts) not in (3, 4):
            raise UserError(
                f"Cannot read the architecture {text!r}. Write aggregators/skips/layer "
                "aggregator, as in gcn,gat,gin/1,0/concat."
            )
        skips = parts[1].split(",") if parts[1] else []
        readout = parts[3] if len(parts) == 4 else "sum"
        for kind, names, known in [
            ("aggregator", aggregators, AGGREGATORS),
            ("skip", skips, ("1", "0")),
            ("layer aggregator", [parts[2]], LAYER_AGGREGATORS),
            ("readout", [readout], READOUTS),
        ]:
            if unknown := [name for name in names if name not in known]:
                raise UserError(f"Unknown {kind} {unknown[0]!r}. Choose from {', '.join(known)}.")
        if len(aggregators) > MAX_LAYERS:
            raise UserError(f"Use at most {MAX_LAYERS} layers, not {len(aggregators)}.")
        if len(skips) != len(aggregators) - 1:
            raise UserError(
                f"Give one skip for each layer but the last: {len(aggregators) - 1} "
                f"in {text!r}, not {len(skips)}."
            )
        return cls(aggregators, tuple(skip == "1" for skip in skips), parts[2], readout)

    def __str__(self) -> str:
        skips = ",".join(str(int(skip)) for skip in self.skips)
        text = f"{','.join(self.aggregators)}/{skips}/{self.layer_aggregator}"
        return text if self.readout == "sum" else f"{text}/{self.readout}"

    @property
    def choices(self) -> tuple[str, ...]:
        """The choice in each slot, in the order of `SearchSpace.slots`."""
        skips = ("identity" if skip else "zero" for skip in self.skips)
        return (*self.aggregators, *skips, self.layer_aggregator, self.readout)


@dataclass(frozen=True)
class Slot:
    """One decision. With a single choice it is a constant."""

    name: str
    choices: tuple[str, ...]


@dataclass(frozen=True)
class SearchSpace:
    """The choices open in each slot of a K-layer network."""

    aggregators: tuple[tuple[str, ...], ...]
    skips: tuple[tuple[str, ...], ...]
    layer_aggregators: tuple[str, ...]
    readouts: tuple[str, ...] = ("sum",)

    @classmethod
    def uniform(
        cls,
        layers: int,
        aggregators: tuple[str, ...] = AGGREGATORS,
        skips: tuple[str, ...] = SKIPS,
        layer_aggregators: tuple[str, ...] = PAPER_LAYER_AGGREGATORS,
        readouts: tuple[str, ...] = ("sum",),
    ) -> Self:
        """The same candidates in every layer. The defaults are the paper's space."""
        if layer_aggregators == ("none",):
            skips = ("zero",)
        return cls((aggregators,) * layers, (skips,) * (layers - 1), layer_aggregators, readouts)

    @classmethod
    def of(cls, architecture: Architecture) -> Self:
        """The space that holds one architecture."""
        slots = tuple((choice,) for choice in architecture.choices)
        layers = len(architecture.aggregators)
        return cls(slots[:layers], slots[layers:-2], slots[-2], slots[-1])

    @property
    def slots(self) -> tuple[Slot, ...]:
        return (
            *(Slot(f"Layer {i}", choices) for i, choices in enumerate(self.aggregators, 1)),
            *(Slot(f"Skip {i}", choices) for i, choices in enumerate(self.skips, 1)),
            Slot("Layer aggregator", self.layer_aggregators),
            Slot("Readout", self.readouts),
        )

    @property
    def size(self) -> int:
        return prod(len(slot.choices) for slot in self.slots)

    def architecture(self, picks: Sequence[int]) -> Architecture:
        """The architecture that takes choice `picks[i]` in slot i."""
        names = [slot.choices[pick] for slot, pick in zip(self.slots, picks, strict=True)]
        layers = len(self.aggregators)
        skips = tuple(name == "identity" for name in names[layers:-2])
        return Architecture(tuple(names[:layers]), skips, names[-2], names[-1])
