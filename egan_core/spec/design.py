"""The design space of You, Ying and Leskovec 2020, "Design Space for Graph Neural Networks"."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import prod
from typing import NamedTuple, Self

from egan_core.spec.space import Slot, check_names


class Dimension(NamedTuple):
    title: str
    values: tuple[str, ...]
    usual: str  # What the text form leaves out.


DIMENSIONS = {
    "pre": Dimension("Pre-processing layers", ("1", "2", "3"), "1"),
    "mp": Dimension("Message-passing layers", ("2", "4", "6", "8"), "2"),
    "post": Dimension("Post-processing layers", ("1", "2", "3"), "1"),
    "connectivity": Dimension("Connectivity", ("stack", "skip_sum", "skip_cat"), "stack"),
    "aggregation": Dimension("Aggregation", ("sum", "mean", "max"), "sum"),
    "batch_norm": Dimension("Batch norm", ("on", "off"), "on"),
    "dropout": Dimension("Dropout", ("0", "0.3", "0.6"), "0"),
    "activation": Dimension("Activation", ("relu", "prelu", "swish"), "prelu"),
    "batch_size": Dimension("Batch size", ("16", "32", "64"), "32"),
    "learning_rate": Dimension("Learning rate", ("0.1", "0.01", "0.001"), "0.01"),
    "optimiser": Dimension("Optimiser", ("sgd", "adam"), "adam"),
    "epochs": Dimension("Epochs", ("100", "200", "400"), "400"),
}
_CONDENSED = {
    "pre": ("1", "2"),
    "mp": DIMENSIONS["mp"].values,
    "post": ("2", "3"),
    "connectivity": ("skip_sum", "skip_cat"),
    "aggregation": DIMENSIONS["aggregation"].values,
}
MOST_EPOCHS = 400


@dataclass(frozen=True)
class Design:
    """A value for each of the `DIMENSIONS`. The text form is `design/mp=4/aggregation=max`."""

    values: tuple[str, ...] = tuple(each.usual for each in DIMENSIONS.values())

    @classmethod
    def parse(cls, text: str) -> Self:
        _, *parts = "".join(text.lower().replace("-", "_").split()).split("/")
        return cls().but(**dict(part.partition("=")[::2] for part in parts))

    def but(self, /, **changes: str) -> Self:
        check_names("dimension", changes, list(DIMENSIONS))
        for name, value in changes.items():
            check_names(f"value of {name}", [value], DIMENSIONS[name].values)
        return type(self)(
            tuple((dict(zip(DIMENSIONS, self.values, strict=True)) | changes).values())
        )

    def __getitem__(self, dimension: str) -> str:
        return self.values[list(DIMENSIONS).index(dimension)]

    def __str__(self) -> str:
        unusual = (name for name, each in DIMENSIONS.items() if self[name] != each.usual)
        return "/".join(["design", *(f"{name}={self[name]}" for name in unusual)])

    @property
    def choices(self) -> dict[str, str]:
        return {slot.name: slot.choices[0] for slot in self.space.slots}

    @property
    def space(self) -> "DesignSpace":
        return DesignSpace(tuple((value,) for value in self.values))

    def epochs(self, most: int) -> int:
        """Its epochs when the longest designs get `most`: all shrink or grow in proportion."""
        return max(1, round(int(self["epochs"]) * most / MOST_EPOCHS))

    def shapes(self, features: int, widths: Sequence[int]) -> Iterator[tuple[str, int, int]]:
        """The stage, the inputs and the outputs of each layer before the classifier.

        `widths` holds that of the pre- and post-layers, then each message-passing layer's.
        """
        size, (usual, *passing) = features, widths
        for _ in range(int(self["pre"])):
            yield "pre", size, (size := usual)
        for width in passing:
            yield "mp", size, width
            size = width + size * (self["connectivity"] == "skip_cat")
        for _ in range(int(self["post"]) - 1):
            yield "post", size, (size := usual)
        yield "classifier", size, 0

    def parameters(self, features: int, classes: int, widths: Sequence[int]) -> int:
        *layers, (_, last, _) = self.shapes(features, widths)
        per_output, slope = 1 + (self["batch_norm"] == "on"), self["activation"] == "prelu"
        # A message-passing layer has two matrices. Batch norm's shift takes the place of a bias.
        sizes = ((1 + (stage == "mp")) * i * o + per_output * o + slope for stage, i, o in layers)
        return sum(sizes) + (last + 1) * classes

    def widths(self, features: int, classes: int, reference: int) -> list[int]:
        """Those that bring it closest to the parameters of the usual design at width `reference`.

        A dense stack is so narrow that one more unit everywhere is a large step, so there the
        first layers may be wider by one.
        """
        budget, layers = Design().parameters(features, classes, [reference] * 3), int(self["mp"])
        wider = range(layers + 1 if self["connectivity"] == "skip_cat" else 1)
        low, high = 1, 2 * reference
        while high - low > 1:
            middle = (low + high) // 2
            is_small = self.parameters(features, classes, [middle] * (layers + 1)) <= budget
            low, high = (middle, high) if is_small else (low, middle)
        near = ([w] + [w + 1] * n + [w] * (layers - n) for w in (low, high) for n in wider)
        return min(near, key=lambda each: abs(self.parameters(features, classes, each) - budget))


@dataclass(frozen=True)
class DesignSpace:
    """The values open in each of the `DIMENSIONS`."""

    open: tuple[tuple[str, ...], ...]

    @classmethod
    def general(cls) -> Self:
        return cls(tuple(each.values for each in DIMENSIONS.values()))

    @classmethod
    def condensed(cls) -> Self:
        return cls(tuple(_CONDENSED.get(name, (d.usual,)) for name, d in DIMENSIONS.items()))

    @property
    def layers(self) -> int:
        return max(map(int, self.open[1]))

    @cached_property
    def slots(self) -> tuple[Slot, ...]:
        titles = (each.title for each in DIMENSIONS.values())
        return tuple(map(Slot, titles, self.open))

    @property
    def only(self) -> Design:
        """The design of a space that holds one."""
        return next(iter(self))

    @property
    def size(self) -> int:
        return prod(map(len, self.open))

    def architecture(self, picks: Sequence[int]) -> Design:
        return Design(tuple(values[pick] for values, pick in zip(self.open, picks, strict=True)))

    def __iter__(self) -> Iterator[Design]:
        return map(Design, product(*self.open))
