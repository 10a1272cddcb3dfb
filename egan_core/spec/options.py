"""Validated options. Forms, the command line and Python all take defaults and help from here."""

from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
)

from egan_core.spec import names
from egan_core.spec.errors import UserError
from egan_core.spec.space import Architecture, SearchSpace

MAX_EPOCHS = 100_000
MAX_WIDTH = 4096
HEADS = 2

_T = TypeVar("_T")


def _listed(value: Any) -> Any:
    return "".join(value.lower().split()).split(",") if isinstance(value, str) else value


# Names as a sequence or as text with commas, each kept once.
_Choices = Annotated[
    tuple[_T, ...],
    BeforeValidator(_listed),
    AfterValidator(lambda choices: tuple(dict.fromkeys(choices))),
    Field(min_length=1),
]


def _option(default: Any, title: str, description: str, **limits: Any) -> Any:
    return Field(default, title=title, description=description, **limits)


class Options(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def checked(cls, **values: Any) -> Self:
        """Validate `values`, with a message fit for users when one is wrong."""
        try:
            return cls(**values)
        except ValidationError as error:
            first = error.errors()[0]
            name = str(first["loc"][0])
            if name not in cls.model_fields:
                known = ", ".join(cls.model_fields)
                raise UserError(f"Unknown option {name!r}. The options are {known}.") from None
            reason = first["msg"].removeprefix("Value error, ")
            raise UserError(f"{name} cannot be {first['input']!r}: {reason}.") from None

    def part(self, kind: "type[_O]") -> "_O":
        """The options that `kind` shares with these."""
        return kind(**{name: getattr(self, name) for name in kind.model_fields})


_O = TypeVar("_O", bound=Options)


class Hyperparameters(Options):
    """How one network is sized and trained."""

    hidden: int = _option(
        32, "Width", "Size of each node's hidden vector.", ge=HEADS, le=MAX_WIDTH, multiple_of=HEADS
    )
    learning_rate: float = _option(0.005, "Learning rate", "Adam's step size.", gt=0, le=1)
    weight_decay: float = _option(5e-4, "L2", "Penalty on the squared weights.", ge=0, le=1)
    dropout: float = _option(
        0.5, "Dropout", "Share of hidden values zeroed in training.", ge=0, le=0.95
    )
    feature_dropout: float = _option(
        0.0, "Feature dropout", "Share of the input features zeroed in training.", ge=0, le=0.95
    )
    activation: names.Activation = _option("elu", "Activation", "Applied after each layer.")


class StrategyOptions(Options):
    """How one search moves through its space."""

    strategy: names.Strategy = _option("egan", "Strategy", "The search algorithm.")
    epochs: int = _option(
        200, "Search epochs", "Passes over the training data in each search.", ge=1, le=MAX_EPOCHS
    )
    temperature: float = _option(
        1.0, "Temperature", "Gumbel-softmax temperature at the start (Eq. 5).", ge=0.01, le=100
    )
    final_temperature: float = _option(
        0.1, "Final temperature", "The temperature is annealed to this value.", ge=0.01, le=100
    )
    warmup: float = _option(
        0.25, "Warm-up", "Share of the epochs that train weights while α stays even.", ge=0, le=0.9
    )
    step: float = _option(
        0.3, "Natural-gradient step", "First size of the adaptive step on α (Eq. 6).", gt=0, le=2
    )
    signal: Literal["train", "validation"] = _option(
        "train", "Loss that guides α", "The paper uses the training loss."
    )

    @property
    def warmup_epochs(self) -> int:
        return int(self.warmup * self.epochs)


def _split(value: Any) -> int | str:
    if str(value).lower() == "public":
        return "public"
    if not str(value).isdecimal() or int(value) >= 2**31:
        raise ValueError("give a number from 0, or public")
    return int(value)


class RunOptions(Hyperparameters):
    """What every run takes."""

    patience: int = _option(
        50, "Patience", "Stop training after this many epochs without gain; 0 never stops.", ge=0
    )
    repeats: int = _option(
        3, "Final repeats", "Final trainings, each scored on the test set.", ge=0, le=100
    )
    seed: int = _option(0, "Seed", "Fixes weights, dropout and sampling.", ge=0, lt=2**31)
    split: Annotated[int | Literal["public"], BeforeValidator(_split)] = _option(
        0, "Split", "Number of the split or fold, or public for Planetoid's own."
    )
    metric: names.Metric = _option("accuracy", "Metric", "The score that guides every choice.")
    class_weights: bool = _option(
        False, "Class weights", "Weigh the loss so that rare classes count as much as common ones."
    )
    batch_size: int = _option(
        32, "Batch size", "Graphs in each step, for datasets of several graphs.", ge=1
    )
    device: str = _option(
        "auto",
        "Device",
        "auto takes a GPU if there is one; or cpu, cuda, cuda:1, mps.",
        pattern=r"^(auto|cpu|(cuda|mps|xpu)(:\d+)?)$",
    )
    workers: int = _option(0, "Workers", "Most trials at a time; 0 fills the machine.", ge=0)
    memory: float = _option(
        0.0, "Memory limit (GB)", "Memory that the run may plan on; 0 is half the machine's.", ge=0
    )


class TrainOptions(RunOptions):
    """Train one architecture from scratch."""

    arch: Annotated[str, AfterValidator(lambda text: str(Architecture.parse(text)))] = _option(
        ..., "Architecture", "Aggregators/skips/layer aggregator, as in gcn,gat,gin/1,0/concat."
    )
    epochs: int = _option(300, "Epochs", "Most passes over the training data.", ge=1, le=MAX_EPOCHS)
    repeats: int = _option(3, "Repeats", "Trainings, each scored on the test set.", ge=1, le=100)


class SearchOptions(RunOptions, StrategyOptions):
    """Search, retrain, tune and test."""

    preset: names.Preset = _option(
        "quick",
        "Preset",
        "quick takes seconds on small graphs; paper follows the paper's protocol.",
    )
    space: Literal["paper"] = _option("paper", "Space", "The family of architectures.")
    layers: int = _option(3, "Layers (K)", "Rounds of message passing.", ge=1, le=names.MAX_LAYERS)
    aggregators: _Choices[names.Aggregator] = _option(
        names.AGGREGATORS, "Node aggregators", "The candidates for each layer."
    )
    skips: _Choices[names.Skip] = _option(
        names.SKIPS, "Skips", "identity feeds a layer to the layer aggregator; zero leaves it out."
    )
    layer_aggregators: _Choices[names.LayerAggregator] = _option(
        names.PAPER_LAYER_AGGREGATORS,
        "Layer aggregators",
        "How the layers' outputs are combined; none uses the last layer alone.",
    )
    readouts: _Choices[names.Readout] = _option(
        ("sum",), "Readouts", "How nodes are pooled into a graph; give several to search them."
    )
    searches: int = _option(
        4, "Searches", "Independent searches, each with its own seed.", ge=1, le=100
    )
    train_epochs: int = _option(
        300, "Training epochs", "Most epochs of each training from scratch.", ge=1, le=MAX_EPOCHS
    )
    finalists: int = _option(
        1, "Finalists", "How many of the best architectures are tuned.", ge=1, le=100
    )
    tune: int = _option(
        4, "Tuning trials", "Optuna trials for each finalist; 0 skips tuning.", ge=0, le=1000
    )
    tune_hidden: int = _option(
        64, "Widest tuned network", "Tuning tries widths up to this.", ge=16, le=MAX_WIDTH
    )
    proxy: float = _option(
        1.0, "Proxy fraction", "Share of the nodes to search on; 1 is the whole graph.", gt=0, le=1
    )

    @property
    def search_space(self) -> SearchSpace:
        return SearchSpace.uniform(
            self.layers, self.aggregators, self.skips, self.layer_aggregators, self.readouts
        )
