"""Comparisons and ablations: their options, and the methods that they set side by side."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BeforeValidator

from egan_core.spec.models import PUBLISHED, Model, Published, misfit, parse_model
from egan_core.spec.names import PAPER_LAYER_AGGREGATORS, STRATEGIES, Strategy, Task, label
from egan_core.spec.options import Choices, ModelText, SearchOptions, option
from egan_core.spec.space import Architecture

BaselineName = Literal[
    "mlp",
    "gcn",
    "gcn_jk",
    "sage",
    "sage_jk",
    "gat",
    "gat_jk",
    "gin",
    "gin_jk",
    "geniepath",
    "geniepath_jk",
    "lgcn",
    "geom_gcn",
    "diffpool",
    "sagpool",
    "asap",
]
MethodName = Literal[Strategy, "graphnas_own", "graphnas_ws_own", "auto", BaselineName]
Ablation = Literal["layer-aggregators", "depth", "gradient", "families"]

METHODS: tuple[MethodName, ...] = get_args(MethodName)
BASELINES: tuple[BaselineName, ...] = get_args(BaselineName)
FAMILIES = {
    "gcn": ("gcn",),
    "sage": ("sage_mean", "sage_sum", "sage_max", "sage_lstm"),
    "gat": ("gat", "gat_sym", "gat_cos", "gat_linear", "gat_gen_linear"),
    "gin": ("gin",),
    "geniepath": ("geniepath",),
}
ABLATIONS: dict[Ablation, str] = {
    "layer-aggregators": "Do layer aggregators matter?",
    "depth": "How deep should it be?",
    "gradient": "Does the natural gradient help?",
    "families": "Is any aggregator family needed?",
}


@dataclass(frozen=True)
class Method:
    """One row of a comparison: a search with `changes` to the options, or else fixed `variants`
    of which validation picks one. `misfit` says why it cannot run."""

    name: str
    title: str
    kind: Literal["search", "auto", "baseline", "custom"]
    changes: dict[str, Any] = field(default_factory=dict)
    variants: tuple[Model, ...] = ()
    misfit: str | None = None


def _variants(name: str, layers: int) -> list[Model]:
    if name in PUBLISHED:
        return [Published(name)]
    if name == "mlp":
        return [Architecture.stack("dense", depth) for depth in sorted({1, layers})]
    usual, *others = family = FAMILIES[name.removesuffix("_jk")]
    if not name.endswith("_jk"):
        return [Architecture.stack(each, layers) for each in family]
    return [
        *(Architecture.stack(usual, layers, jump) for jump in PAPER_LAYER_AGGREGATORS),
        *(Architecture.stack(each, layers, "concat") for each in others),
    ]


def known_as(architecture: Architecture) -> str | None:
    """The published model that an architecture is, if it is one."""
    first, *rest = architecture.aggregators
    if set(rest) - {first}:
        return None
    family = next((name for name, members in FAMILIES.items() if first in members), None)
    name = label(family) if family else {"dense": "MLP", "ppr": "APPNP"}.get(first)
    return f"{name}-JK" if name and any(architecture.skips) else name


def method(name: str, task: Task, layers: int = 3, readouts: Sequence[str] = ("sum",)) -> Method:
    """The method that `name` stands for: one of `METHODS`, or an architecture's text."""
    if name == "auto":
        return Method(name, label(name), "auto")
    if (strategy := name.removesuffix("_own")) in STRATEGIES:
        own = {"space": "graphnas", "layers": layers}
        changes: dict[str, Any] = {"strategy": strategy} | ({} if strategy == name else own)
        return Method(name, label(name), "search", changes)
    if name in BASELINES:
        variants = tuple(
            replace(model, readout=readout) if isinstance(model, Architecture) else model
            for model in _variants(name, layers)
            for readout in (readouts if name not in PUBLISHED else readouts[:1])
        )
        return Method(name, label(name), "baseline", {}, variants, misfit(variants[0], task))
    model = parse_model(name)
    return Method(name, name, "custom", {}, (model,), misfit(model, task))


class PairedOptions(SearchOptions):
    """Runs each of several methods afresh on each of several splits."""

    splits: int = option(
        5,
        "Splits",
        "How many splits, counted from the split. Data with one split repeats over seeds instead.",
        ge=1,
        le=100,
    )
    repeats: int = option(
        3, "Final repeats", "Final trainings of each method on each split.", ge=1, le=100
    )

    def rows(self, task: Task) -> list[Method]:
        raise NotImplementedError


def _separated(value: Any) -> Any:
    return [text for text in value.split(";") if text.strip()] if isinstance(value, str) else value


class CompareOptions(PairedOptions):
    """Set searches against baselines."""

    methods: Choices[MethodName] = option(
        ("egan", "random", "mlp", "gcn_jk", "sage_jk", "gat_jk"),
        "Methods",
        "The verdict sets the first searcher against the baseline that validation prefers.",
    )
    architectures: Annotated[
        tuple[ModelText, ...],
        BeforeValidator(_separated),
        AfterValidator(lambda texts: tuple(dict.fromkeys(texts))),
    ] = option((), "Own architectures", "More rows, in the text form, with semicolons between.")

    def rows(self, task: Task) -> list[Method]:
        names = dict.fromkeys((*self.methods, *self.architectures))
        layers = 3 if self.space == "wide" else self.layers  # There it is only the most.
        return [method(name, task, layers, self.readouts) for name in names]


class AblateOptions(PairedOptions):
    """Repeat a search with one thing changed."""

    ablation: Ablation = option(..., "Ablation", "What to change.")

    def rows(self, task: Task) -> list[Method]:
        """The first row is the search as it is, and the others are set against it."""
        arms: dict[str, dict[str, Any]]
        if self.ablation == "layer-aggregators":
            arms = {
                "With layer aggregators": {},
                "Without layer aggregators": {"layer_aggregators": ("none",)},
            }
        elif self.ablation == "depth":
            arms = {f"K = {k}": {"layers": k} for k in (self.layers, *range(1, 7))}
        elif self.ablation == "gradient":
            arms = {
                f"{kind.capitalize()} gradient": {"gradient": kind} for kind in ("natural", "plain")
            }
        else:
            arms = {"All aggregators": {}}
            for family, members in FAMILIES.items():
                rest = tuple(name for name in self.aggregators if name not in members)
                if rest and rest != self.aggregators:
                    arms[f"Without {label(family)}"] = {"aggregators": rest}
        return [Method(title, title, "search", changes) for title, changes in arms.items()]
