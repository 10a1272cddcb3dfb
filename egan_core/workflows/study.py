"""Makes and runs the trials of one selection, on one dataset and split."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

from egan_core.data.dataset import Dataset
from egan_core.spec.datasets import FANOUT
from egan_core.spec.design import Design
from egan_core.spec.errors import UserError
from egan_core.spec.machine import Allowance
from egan_core.spec.models import Model
from egan_core.spec.options import Hyperparameters, RunOptions, SearchOptions, StrategyOptions
from egan_core.spec.runs import Stage
from egan_core.spec.trials import DataSpec, Outcome, SearchTrial, TrainTrial
from egan_core.workflows.clock import Clock
from egan_core.workflows.cost import Work
from egan_core.workflows.planner import Planner
from egan_core.workflows.runner import Job, Runner

IN_FLIGHT = 4  # Proposals that are out at once: fixed, so that none depends on the workers.
# A trial's seed is 1000 times the run's, plus its number: searches from 0, then these.
SELECTION, CHECK, FINAL = 100, 101, 200


class Candidate(NamedTuple):
    """A finished training from scratch."""

    trial: TrainTrial
    outcome: Outcome

    @property
    def merit(self) -> tuple[float, float]:
        return self.outcome.merit


@dataclass(frozen=True)
class Lane:
    """One method on one split of a comparison, with its `weight` in the run's time."""

    name: str = ""
    rank: int = 0
    weight: float = 1
    findings: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Study:
    runner: Runner
    dataset: Dataset
    fingerprint: str
    options: RunOptions
    allowance: Allowance
    clock: Clock = field(default_factory=Clock)
    lane: Lane = field(default_factory=Lane)

    @property
    def planner(self) -> Planner:
        return Planner(self.dataset.size, self.dataset.task, self.options, self.allowance.memory)

    def on(self, dataset: Dataset) -> Self:
        """The same study on a derived dataset, which brings its one split with it."""
        options = self.options.model_copy(update={"split": 0})
        return replace(
            self, dataset=dataset, fingerprint=self.runner.keep(dataset), options=options
        )

    def record(self, **findings: Any) -> None:
        """Set findings of the run, or of its lane."""
        if self.lane.name:
            self.lane.findings.update(findings)
        else:
            self.runner.record(**findings)

    def search(self, options: SearchOptions, number: int, **settings: Any) -> Job:
        space, chosen = options.search_space, options.part(Hyperparameters)
        work = self.planner.work(space, chosen.hidden, options.strategy)
        fields = self.fields(work, chosen, number) | settings
        return Job(SearchTrial(**fields, space=space, options=options.part(StrategyOptions)), work)

    def training(
        self, model: Model, chosen: Hyperparameters, number: int = SELECTION, **settings: Any
    ) -> Job:
        """`settings` are further fields of the trial, such as its epochs and patience."""
        work = self.planner.work(model.space, chosen.hidden)
        fields = self.fields(work, chosen, number) | settings
        if isinstance(model, Design):  # Its schedule runs to the end.
            fields |= {"epochs": model.epochs(settings["epochs"]), "patience": 0}
        return Job(TrainTrial(**fields, architecture=model), work)

    def fields(self, work: Work, chosen: Hyperparameters, number: int) -> dict[str, Any]:
        """What every kind of trial has."""
        if work.is_sampled:
            self.runner.note(
                f"At width {work.hidden} the graph does not fit in "
                f"{self.allowance.memory / 1e9:.1f} GB as one batch. Training and prediction "
                f"sample up to {FANOUT} neighbours of each node, in batches of "
                f"{work.batch_size:,} nodes."
            )
        data = DataSpec(
            fingerprint=self.fingerprint,
            split=self.options.split,
            metric=self.options.metric,
            class_weights=self.options.class_weights,
            batch_size=work.batch_size,
        )
        seed, device = 1000 * self.options.seed + number, self.allowance.kind
        return {"data": data, "hyperparameters": chosen, "seed": seed, "device": device}

    def run(self, stage: Stage, jobs: Sequence[Job], share: float) -> list[Outcome]:
        """Run trials that make up `share` of the selection's time, side by side."""
        futures = [self._submit(job, stage, share / len(jobs), len(jobs)) for job in jobs]
        return [self._collect(*each) for each in zip(jobs, futures, strict=True)]

    def stream(
        self,
        stage: Stage,
        jobs: Iterable[Job],
        share_each: float,
        window: int = IN_FLIGHT,
        until: float = 1,
        forgives: bool = False,
    ) -> Iterator[Candidate]:
        """Run trainings, drawing the next from `jobs` only after yielding an earlier one.

        With a budget, it draws none but the first once the share `until` of that is spent.
        They are yielded in order, so that what is drawn never depends on timing, unless the
        wall clock counts: then a core must not wait for a slower one. If it `forgives`, a
        trial that fails is noted, charged its time limit and left out.
        """
        clock, pending, out = self.clock, iter(jobs), dict[Future[Outcome], Job]()
        window, is_first = self.allowance.slots if clock.budget else window, True
        while True:
            while len(out) < window and (is_first or clock.left(until) > 0):
                if (job := next(pending, None)) is None:
                    break
                limit = min(job.trial.seconds or clock.budget / 2, clock.left())
                job = replace(job, trial=job.trial.model_copy(update={"seconds": clock.cap(limit)}))
                out[self._submit(job, stage, share_each, window)], is_first = job, False
                if clock.budget:
                    window = self.allowance.side_by_side(job.work.peak_bytes())
            if not out:
                return
            is_timed = clock.budget and clock.start is not None
            future = next(iter(wait(out, return_when=FIRST_COMPLETED).done if is_timed else out))
            job = out.pop(future)
            assert isinstance(job.trial, TrainTrial)
            if forgives and isinstance(error := future.exception(), UserError):
                self.runner.note(f"A training failed and was left out. {error}")
                clock.charge(job.trial.key, job.trial.seconds, window)
            else:
                yield Candidate(job.trial, self._collect(job, future))

    def _submit(self, job: Job, stage: Stage, share: float, crowd: int) -> Future[Outcome]:
        lane = self.lane
        share = 0 if self.clock.budget else share * lane.weight
        crowd = self.allowance.slots if lane.name else crowd  # Other lanes fill the cores.
        return self.runner.submit(
            Job(job.trial, job.work, stage, share, crowd, lane.name, lane.rank)
        )

    def _collect(self, job: Job, future: Future[Outcome]) -> Outcome:
        outcome, clock = future.result(), self.clock
        before = clock.charged
        side_by_side = self.allowance.side_by_side(job.work.peak_bytes())
        clock.charge(job.trial.key, outcome.seconds, side_by_side)
        if clock.budget:
            spent = min(clock.charged, clock.budget) - min(before, clock.budget)
            self.runner.advance(0.98 * self.lane.weight * spent / clock.budget)
        return outcome
