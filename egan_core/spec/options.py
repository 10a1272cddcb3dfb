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
from egan_core.spec.design import DesignSpace
from egan_core.spec.errors import UserError
from egan_core.spec.macro import MacroSpace
from egan_core.spec.models import Searchable, parse_model
from egan_core.spec.space import SearchSpace

MAX_EPOCHS = 100_000
MAX_WIDTH = 4096
MAX_SECONDS = 7 * 86_400
HEADS = 2

_T = TypeVar("_T")


def _listed(value: Any) -> Any:
    return "".join(value.lower().split()).split(",") if isinstance(value, str) else value


# Names as a sequence or as text with commas, each kept once.
Choices = Annotated[
    tuple[_T, ...],
    BeforeValidator(_listed),
    AfterValidator(lambda choices: tuple(dict.fromkeys(choices))),
    Field(min_length=1),
]
ModelText = Annotated[str, AfterValidator(lambda text: str(parse_model(text)))]


def option(default: Any, title: str, description: str, **limits: Any) -> Any:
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

    hidden: int = option(
        32, "Width", "Size of each node's hidden vector.", ge=HEADS, le=MAX_WIDTH, multiple_of=HEADS
    )
    learning_rate: float = option(0.005, "Learning rate", "Adam's step size.", gt=0, le=1)
    weight_decay: float = option(5e-4, "L2", "Penalty on the squared weights.", ge=0, le=1)
    dropout: float = option(
        0.5, "Dropout", "Share of hidden values zeroed in training.", ge=0, le=0.95
    )
    feature_dropout: float = option(
        0.0, "Feature dropout", "Share of the input features zeroed in training.", ge=0, le=0.95
    )
    activation: names.Activation = option("elu", "Activation", "Applied after each layer.")


class StrategyOptions(Options):
    """How one search moves through its space."""

    strategy: names.Strategy = option("egan", "Strategy", "The search algorithm.")
    epochs: int = option(
        200, "Search epochs", "Passes over the training data in each search.", ge=1, le=MAX_EPOCHS
    )
    temperature: float = option(
        1.0, "Temperature", "Gumbel-softmax temperature at the start (Eq. 5).", ge=0.01, le=100
    )
    final_temperature: float = option(
        0.1, "Final temperature", "The temperature is annealed to this value.", ge=0.01, le=100
    )
    warmup: float = option(
        0.1, "Warm-up", "Share of the epochs that train weights while α stays even.", ge=0, le=0.9
    )
    step: float = option(
        0.3,
        "Natural-gradient step",
        "First size of the adaptive step on α (Eq. 6). egan moves twice this, less often.",
        gt=0,
        le=2,
    )
    signal: Literal["train", "validation"] = option(
        "train", "Loss that guides α", "For the egan strategy. The paper uses the training loss."
    )
    gradient: Literal["natural", "plain"] = option(
        "natural", "Gradient", "For the egan strategy: plain leaves out the Fisher matrix of Eq. 6."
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


class RunOptions(Options):
    """What every run takes."""

    seed: int = option(0, "Seed", "Fixes weights, dropout and sampling.", ge=0, lt=2**31)
    split: Annotated[int | Literal["public"], BeforeValidator(_split)] = option(
        0, "Split", "Number of the split or fold, or public for Planetoid's own."
    )
    metric: names.Metric = option("accuracy", "Metric", "The score that guides every choice.")
    class_weights: bool = option(
        False, "Class weights", "Weigh the loss so that rare classes count as much as common ones."
    )
    batch_size: int = option(
        32, "Batch size", "Graphs in each step, for datasets of several graphs.", ge=1
    )
    device: str = option(
        "auto",
        "Device",
        "auto takes a GPU if there is one; or cpu, cuda, cuda:1, mps.",
        pattern=r"^(auto|cpu|(cuda|mps|xpu)(:\d+)?)$",
    )
    workers: int = option(
        0, "Workers", "Most trials at a time, up to the cores; 0 fills the machine.", ge=0
    )
    memory: float = option(
        0.0, "Memory limit (GB)", "Memory that the run may plan on; 0 is half the machine's.", ge=0
    )


class TrainingOptions(RunOptions, Hyperparameters):
    """What a run takes if the user says how its networks are trained."""

    patience: int = option(
        50, "Patience", "Stop training after this many epochs without gain; 0 never stops.", ge=0
    )
    repeats: int = option(
        3, "Final repeats", "Final trainings, each scored on the test set.", ge=0, le=100
    )


class TrainOptions(TrainingOptions):
    """Train one architecture from scratch."""

    arch: ModelText = option(
        ..., "Architecture", "Aggregators/skips/layer aggregator, as in gcn,gat,gin/1,0/concat."
    )
    epochs: int = option(300, "Epochs", "Most passes over the training data.", ge=1, le=MAX_EPOCHS)
    repeats: int = option(3, "Repeats", "Trainings, each scored on the test set.", ge=1, le=100)


class SearchOptions(TrainingOptions, StrategyOptions):
    """Search, retrain, tune and test."""

    preset: names.Preset = option(
        "quick",
        "Preset",
        "quick takes seconds on small graphs; paper follows the paper's protocol.",
    )
    space: Literal["paper", "wide", "graphnas", "design", "condensed"] = option(
        "paper",
        "Space",
        "wide adds depth, residuals and normalisation to the paper's; graphnas is GraphNAS's own; "
        "design and condensed are those of You et al. 2020.",
    )
    layers: int = option(
        3,
        "Layers (K)",
        "Rounds of message passing; in the wide space, the most.",
        ge=1,
        le=names.MAX_LAYERS,
    )
    aggregators: Choices[names.Aggregator] = option(
        names.PAPER_AGGREGATORS, "Node aggregators", "The candidates for each layer."
    )
    skips: Choices[names.Skip] = option(
        names.SKIPS, "Skips", "identity feeds a layer to the layer aggregator; zero leaves it out."
    )
    layer_aggregators: Choices[names.LayerAggregator] = option(
        names.PAPER_LAYER_AGGREGATORS,
        "Layer aggregators",
        "How the layers' outputs are combined; none uses the last layer alone.",
    )
    readouts: Choices[names.Readout] = option(
        ("sum",), "Readouts", "How nodes are pooled into a graph; give several to search them."
    )
    searches: int = option(
        4, "Searches", "Independent one-shot searches, each with its own seed.", ge=1, le=100
    )
    trials: int = option(
        20,
        "Architectures to try",
        "Trainings from scratch in a search by trial, such as random.",
        ge=1,
        le=10_000,
    )
    budget: float = option(
        0.0,
        "Budget (s)",
        "Seconds for searching and tuning, in place of the numbers of trials; 0 counts trials.",
        ge=0,
        le=MAX_SECONDS,
    )
    train_epochs: int = option(
        300, "Training epochs", "Most epochs of each training from scratch.", ge=1, le=MAX_EPOCHS
    )
    finalists: int = option(
        1, "Finalists", "How many of the best architectures are tuned.", ge=1, le=100
    )
    tune: int = option(
        4, "Tuning trials", "Optuna trials for each finalist; 0 skips tuning.", ge=0, le=1000
    )
    tune_hidden: int = option(
        64, "Widest tuned network", "Tuning tries widths up to this.", ge=16, le=MAX_WIDTH
    )
    proxy: float = option(
        1.0, "Proxy fraction", "Share of the nodes to search on; 1 is the whole graph.", gt=0, le=1
    )

    @property
    def schedule(self) -> dict[str, Any]:
        """How long each training from scratch goes on."""
        return {"epochs": self.train_epochs, "patience": self.patience}

    @property
    def search_space(self) -> Searchable:
        if self.space in ("design", "condensed"):
            return DesignSpace.general() if self.space == "design" else DesignSpace.condensed()
        if self.space == "graphnas":
            return MacroSpace.whole(self.layers)
        space = SearchSpace.uniform(
            self.layers, self.aggregators, self.skips, self.layer_aggregators, self.readouts
        )
        return space.widened() if self.space == "wide" else space


class AutoOptions(RunOptions):
    """Find the best model that a time budget allows."""

    budget: float = option(
        120.0, "Budget (s)", "Seconds that the whole run takes.", ge=1, le=MAX_SECONDS
    )


class PredictOptions(RunOptions):
    """Apply stored weights to the run's data."""

    source: str = option(..., "Run", "The run that trained the weights.")
    weights: tuple[str, ...] = option(..., "Weights", "The keys of its trials to apply.")
    mean_graph_size: float = option(..., "Mean graph size", "In the data that they learnt from.")
