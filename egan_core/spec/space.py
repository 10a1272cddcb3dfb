"""Architectures and the spaces that hold them: section 3.1 of the paper, and the wide space."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import prod
from typing import Self

from egan_core.spec.errors import UserError
from egan_core.spec.names import (
    AGGREGATORS,
    LAYER_AGGREGATORS,
    MAX_LAYERS,
    NORMS,
    PAPER_AGGREGATORS,
    PAPER_LAYER_AGGREGATORS,
    READOUTS,
    RESIDUALS,
    SKIPS,
)

_DEPTHS = (1, 2, 3, 4, 6, 8, 12)  # Those of the wide space, beside its deepest.
_EXTRAS = {"residual": RESIDUALS, "norm": NORMS, "input": ("0", "1")}  # Defaults first.

SETTINGS = ("Residual", "Norm", "Depth")  # Slots of the whole network, with no output of their own.


def check_names(kind: str, names: Iterable[str], known: Sequence[str]) -> None:
    if unknown := [name for name in names if name not in known]:
        raise UserError(f"Unknown {kind} {unknown[0]!r}. Choose from {', '.join(known)}.")


def _skip(kept: bool) -> str:
    return "identity" if kept else "zero"


@dataclass(frozen=True)
class Architecture:
    """One choice per slot. The text form is `gcn,gat,gin/1,0/concat`, then `/readout` if not sum,
    then any of `/residual=add`, `/norm=batch` and `/input=1`.

    `skips[i]` says whether layer i also feeds the layer aggregator. The last layer always does.
    """

    aggregators: tuple[str, ...]
    skips: tuple[bool, ...]
    layer_aggregator: str
    readout: str = "sum"
    residual: str = "none"
    norm: str = "none"
    input_skip: bool = False

    def __post_init__(self) -> None:
        if self.layer_aggregator == "none":  # Skips have nothing to feed: keep one spelling.
            object.__setattr__(self, "skips", (False,) * len(self.skips))
            object.__setattr__(self, "input_skip", False)

    @classmethod
    def stack(cls, aggregator: str, layers: int, layer_aggregator: str = "none") -> Self:
        """One aggregator in every layer. With a layer aggregator, that is its JK-Net."""
        return cls((aggregator,) * layers, (True,) * (layers - 1), layer_aggregator)

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read the text form. Aggregators alone, as in `gcn,gcn`, make a plain stack."""
        first, *rest = "".join(text.lower().split()).split("/")
        extras = {name: value for name, is_set, value in (p.partition("=") for p in rest) if is_set}
        aggregators = tuple(first.split(","))
        parts = [part for part in rest if "=" not in part]
        parts = parts or [",".join("0" * (len(aggregators) - 1)), "none"]
        if len(parts) not in (2, 3):
            raise UserError(
                f"Cannot read the architecture {text!r}. Write aggregators/skips/layer "
                "aggregator, as in gcn,gat,gin/1,0/concat."
            )
        skips = parts[0].split(",") if parts[0] else []
        readout = parts[2] if len(parts) == 3 else "sum"
        check_names("aggregator", aggregators, AGGREGATORS)
        check_names("skip", skips, ("1", "0"))
        check_names("layer aggregator", [parts[1]], LAYER_AGGREGATORS)
        check_names("readout", [readout], READOUTS)
        check_names("setting", extras, list(_EXTRAS))
        for name, known in _EXTRAS.items():
            check_names(name, [extras.setdefault(name, known[0])], known)
        if len(aggregators) > MAX_LAYERS:
            raise UserError(f"Use at most {MAX_LAYERS} layers, not {len(aggregators)}.")
        if len(skips) != len(aggregators) - 1:
            raise UserError(
                f"Give one skip for each layer but the last: {len(aggregators) - 1} "
                f"in {text!r}, not {len(skips)}."
            )
        kept, wide = tuple(skip == "1" for skip in skips), (extras["residual"], extras["norm"])
        return cls(aggregators, kept, parts[1], readout, *wide, extras["input"] == "1")

    def __str__(self) -> str:
        skips = ",".join(str(int(skip)) for skip in self.skips)
        parts = [",".join(self.aggregators), skips, self.layer_aggregator]
        parts += [self.readout] * (self.readout != "sum")
        values = self.residual, self.norm, str(int(self.input_skip))
        extras = zip(_EXTRAS.items(), values, strict=True)
        return "/".join(parts + [f"{name}={v}" for (name, known), v in extras if v != known[0]])

    @cached_property
    def choices(self) -> dict[str, str]:
        """The choice in each slot that it uses, by the slot's name."""
        return {slot.name: slot.choices[0] for slot in self.space.all_slots}

    @property
    def space(self) -> "SearchSpace":
        """The space that holds just this architecture."""
        return SearchSpace(
            tuple((name,) for name in self.aggregators),
            tuple((_skip(kept),) for kept in self.skips),
            (self.layer_aggregator,),
            (self.readout,),
            (self.residual,),
            (self.norm,),
            (_skip(self.input_skip),),
        )


@dataclass(frozen=True)
class Slot:
    """One decision. With a single choice it is a constant."""

    name: str
    choices: tuple[str, ...]


def chosen(slots: Sequence[Slot], picks: Sequence[int]) -> dict[str, str]:
    return {slot.name: slot.choices[pick] for slot, pick in zip(slots, picks, strict=True)}


@dataclass(frozen=True)
class SearchSpace:
    """The choices open in each slot of a network of K layers, or of any of `shallower` ones."""

    aggregators: tuple[tuple[str, ...], ...]
    skips: tuple[tuple[str, ...], ...]
    layer_aggregators: tuple[str, ...]
    readouts: tuple[str, ...] = ("sum",)
    residuals: tuple[str, ...] = ("none",)
    norms: tuple[str, ...] = ("none",)
    input_skips: tuple[str, ...] = ("zero",)
    shallower: tuple[int, ...] = ()

    @classmethod
    def uniform(
        cls,
        layers: int,
        aggregators: tuple[str, ...] = PAPER_AGGREGATORS,
        skips: tuple[str, ...] = SKIPS,
        layer_aggregators: tuple[str, ...] = PAPER_LAYER_AGGREGATORS,
        readouts: tuple[str, ...] = ("sum",),
    ) -> Self:
        """The same candidates in every layer. The defaults are the paper's space."""
        if layer_aggregators == ("none",):
            skips = ("zero",)
        return cls((aggregators,) * layers, (skips,) * (layers - 1), layer_aggregators, readouts)

    def widened(self) -> Self:
        """This space with the slots that the paper lacks."""
        shallower = tuple(depth for depth in _DEPTHS if depth < self.layers)
        return replace(
            self, residuals=RESIDUALS, norms=NORMS, input_skips=SKIPS, shallower=shallower
        )

    @property
    def layers(self) -> int:
        return len(self.aggregators)

    @cached_property
    def all_slots(self) -> tuple[Slot, ...]:
        return (
            *(Slot(f"Layer {i}", choices) for i, choices in enumerate(self.aggregators, 1)),
            *(Slot(f"Skip {i}", choices) for i, choices in enumerate(self.skips, 1)),
            Slot("Layer aggregator", self.layer_aggregators),
            Slot("Readout", self.readouts),
            Slot("Residual", self.residuals),
            Slot("Norm", self.norms),
            Slot("Input skip", self.input_skips),
            Slot("Depth", tuple(map(str, (*self.shallower, self.layers)))),
        )

    @cached_property
    def slots(self) -> tuple[Slot, ...]:
        """The slots that α has a row for: the paper's, and any other that offers a choice."""
        paper, wide = self.all_slots[:-4], self.all_slots[-4:]
        return (*paper, *(slot for slot in wide if len(slot.choices) > 1))

    @property
    def size(self) -> int:
        """The number of ways to fill the slots."""
        return prod(len(slot.choices) for slot in self.slots)

    def architecture(self, picks: Sequence[int]) -> Architecture:
        """The architecture that takes choice `picks[i]` in slot i."""
        names = {slot.name: slot.choices[0] for slot in self.all_slots} | chosen(self.slots, picks)
        layers = range(1, int(names["Depth"]) + 1)
        return Architecture(
            tuple(names[f"Layer {i}"] for i in layers),
            tuple(names[f"Skip {i}"] == "identity" for i in layers[:-1]),
            names["Layer aggregator"],
            names["Readout"],
            names["Residual"],
            names["Norm"],
            names["Input skip"] == "identity",
        )
