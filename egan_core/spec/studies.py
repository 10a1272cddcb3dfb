"""Studies of the design space: their options, and the trials that they are made of."""

import random
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BeforeValidator, Field

from egan_core.spec.design import DIMENSIONS, Design, DesignSpace
from egan_core.spec.names import Task
from egan_core.spec.options import MAX_EPOCHS, MAX_WIDTH, Choices, RunOptions, option

DimensionName = Literal[
    "pre",
    "mp",
    "post",
    "connectivity",
    "aggregation",
    "batch_norm",
    "dropout",
    "activation",
    "batch_size",
    "learning_rate",
    "optimiser",
    "epochs",
]
STUDIES = ("designs", "similarity", "recommend")
ANCHORS, LIBRARY_DESIGNS = 12, 32
_SPELLINGS = {"bn": "batch_norm", "agg": "aggregation", "optimizer": "optimiser"}


def _spelled(value: Any) -> Any:
    names = value.split(",") if isinstance(value, str) else value
    tidy = (str(name).strip().lower().replace("-", "_").replace(" ", "_") for name in names)
    return [_SPELLINGS.get(name, name) for name in tidy]


class StudyOptions(RunOptions):
    """The tasks, and the budget of each training. Scores of different budgets are never compared.

    Each task has its own metric. `fingerprints` pins the data of the tasks that are imports.
    """

    datasets: Annotated[tuple[str, ...], Field(min_length=1, max_length=1000)] = option(
        ..., "Tasks", "The datasets to train on."
    )
    fingerprints: dict[str, str] = {}
    hidden: int = option(
        64,
        "Parameter budget (width)",
        "Every design gets as many parameters as a small stack this wide. The paper's is 256.",
        ge=16,
        le=MAX_WIDTH,
        multiple_of=2,
    )
    epochs: int = option(
        60,
        "Most epochs",
        "What the longest designs get; shorter ones keep their proportion. The paper's is 400.",
        ge=4,
        le=MAX_EPOCHS,
    )

    @property
    def training_budget(self) -> tuple[int, int]:
        return self.hidden, self.epochs


class Setup(NamedTuple):
    """One task, and designs that differ in one dimension only."""

    dimension: str
    number: int
    dataset: str
    designs: list[Design]


class DesignsOptions(StudyOptions):
    """Controlled random search."""

    dimension: Annotated[Choices[DimensionName], BeforeValidator(_spelled)] = option(
        ("batch_norm", "aggregation"), "Dimensions", "The design choices to study."
    )
    setups: int = option(
        24,
        "Setups",
        "Random designs and tasks for each dimension. The paper has 96.",
        ge=1,
        le=10_000,
    )
    tie: float = option(
        0.02, "Tie", "Scores that differ by no more than this share a rank.", ge=0, le=1
    )

    def draw(self) -> list[Setup]:
        """Fresh setups for each dimension, in turns. More setups only add to the end of each."""
        setups = []
        for number in range(self.setups):
            for name in self.dimension:
                draws = random.Random(f"{self.seed} {name} {number}")
                base = Design(tuple(draws.choice(each.values) for each in DIMENSIONS.values()))
                designs = [base.but(**{name: value}) for value in DIMENSIONS[name].values]
                setups.append(
                    Setup(name, number, self.datasets[number % len(self.datasets)], designs)
                )
        return setups


class SimilarityOptions(StudyOptions):
    """Rank the anchor designs on each task."""

    all_designs: bool = option(
        False,
        "All the library's designs",
        f"Train all {LIBRARY_DESIGNS}, not only the anchors, so that a task can recommend any.",
    )


class RecommendOptions(StudyOptions):
    """Train the best designs of the known tasks that are most like this one."""

    similar: int = option(3, "Similar tasks", "How many lend their best design.", ge=1, le=20)
    repeats: int = option(3, "Final repeats", "Trainings of each design.", ge=1, le=100)


def library_designs() -> list[Design]:
    """A fixed random third of the condensed space."""
    designs, draws = list(DesignSpace.condensed()), random.Random(0)
    return sorted(designs, key=lambda _: draws.random())[:LIBRARY_DESIGNS]


def is_idle(dimension: str, task: Task) -> bool:
    """Whether a dimension changes nothing on a task: one graph is always one batch."""
    return dimension == "batch_size" and task == "node"


def setup_lane(setup: Setup) -> str:
    return f"{setup.number} {setup.dimension} {setup.dataset}"
