"""What a workflow needs from whoever runs it, and the data that its trials share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol, Self

from egan_core.data.dataset import Dataset
from egan_core.spec.datasets import FANOUT
from egan_core.spec.options import Hyperparameters, RunOptions, SearchOptions, StrategyOptions
from egan_core.spec.runs import Stage
from egan_core.spec.space import Architecture, SearchSpace
from egan_core.spec.trials import DataSpec, Outcome, SearchTrial, TrainTrial, Trial
from egan_core.workflows.cost import Work
from egan_core.workflows.planner import Planner


class Job(NamedTuple):
    trial: Trial
    work: Work


class Runner(Protocol):
    def run(self, stage: Stage, jobs: Sequence[Job], share: float) -> list[Outcome]:
        """Run or recall trials that make up `share` of the whole run's time."""

    def record(self, **fields: Any) -> None:
        """Set fields of the run."""

    def note(self, text: str) -> None:
        """Tell the user something about the run, once."""

    def keep(self, dataset: Dataset) -> str:
        """Make a derived dataset available to trials, and return its fingerprint."""


@dataclass(frozen=True, eq=False)
class Study:
    """Makes the trials of one run on one dataset and split."""

    runner: Runner
    dataset: Dataset
    fingerprint: str
    options: RunOptions
    device: str
    memory: float

    @property
    def planner(self) -> Planner:
        return Planner(self.dataset.size, self.dataset.task, self.options, self.memory)

    def on(self, dataset: Dataset) -> Self:
        """The same study on a derived dataset, which brings its one split with it."""
        options = self.options.model_copy(update={"split": 0})
        return replace(
            self, dataset=dataset, fingerprint=self.runner.keep(dataset), options=options
        )

    def search(self, options: SearchOptions, index: int) -> Job:
        space, strategy = options.search_space, options.part(StrategyOptions)
        work, fields = self._common(space, options.part(Hyperparameters), index)
        return Job(SearchTrial(**fields, space=space, options=strategy), work)

    def training(
        self,
        architecture: Architecture,
        hyperparameters: Hyperparameters,
        epochs: int,
        repeat: int | None = None,
    ) -> Job:
        """A training for selection or, with `repeat`, a final one with a seed of its own."""
        final = repeat is not None
        index = 100 if repeat is None else 200 + repeat  # Searches take 0 to 99.
        work, fields = self._common(SearchSpace.of(architecture), hyperparameters, index)
        trial = TrainTrial(
            **fields,
            architecture=architecture,
            epochs=epochs,
            patience=self.options.patience,
            final=final,
        )
        return Job(trial, work)

    def _common(
        self, space: SearchSpace, hyperparameters: Hyperparameters, index: int
    ) -> tuple[Work, dict[str, Any]]:
        work, options = self.planner.work(space, hyperparameters.hidden), self.options
        if work.is_sampled:
            self.runner.note(
                f"At width {work.hidden} the graph does not fit in {self.memory / 1e9:.1f} GB as "
                f"one batch. Training and prediction sample up to {FANOUT} neighbours of each "
                f"node, in batches of {work.batch_size:,} nodes."
            )
        data = DataSpec(
            fingerprint=self.fingerprint,
            split=options.split,
            metric=options.metric,
            class_weights=options.class_weights,
            batch_size=work.batch_size,
        )
        seed = 1000 * options.seed + index
        return work, {
            "data": data,
            "hyperparameters": hyperparameters,
            "seed": seed,
            "device": self.device,
        }
