"""Sizes a run's trials, and says what the whole run will cost before it starts."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from math import ceil
from statistics import fmean
from typing import Self

from egan_core.spec.comparisons import Method, PairedOptions
from egan_core.spec.datasets import Size
from egan_core.spec.errors import UserError
from egan_core.spec.models import Space, parse_model
from egan_core.spec.names import MIXING, ONE_SHOT, Task
from egan_core.spec.options import AutoOptions, RunOptions, SearchOptions, TrainOptions
from egan_core.spec.runs import Stage
from egan_core.spec.studies import (
    ANCHORS,
    DesignsOptions,
    RecommendOptions,
    StudyOptions,
    library_designs,
)
from egan_core.workflows.cost import Work

_PASSES = {"asng": 1.5, "graphnas_ws": 1.3, "darts": 1.7}  # Of a step, beside a plain one's.


@dataclass(frozen=True)
class Estimate:
    """One core's seconds for each stage, and the peak bytes of the hungriest trial.

    Time budgets, in seconds on the clock, add up to `budget`. They replace all but the finals.
    """

    stages: dict[Stage, float]
    peak_bytes: float = 0
    sampled: bool = False
    budget: float = 0

    @classmethod
    def of(cls, stages: dict[Stage, float], works: list[Work]) -> Self:
        return cls(stages, max(w.peak_bytes() for w in works), any(w.is_sampled for w in works))

    @classmethod
    def total(cls, parts: Iterable["Estimate"]) -> Self:
        whole = cls({})
        for part in parts:
            stages = {s: whole.stages.get(s, 0) + seconds for s, seconds in part.stages.items()}
            peak, sampled = max(whole.peak_bytes, part.peak_bytes), whole.sampled or part.sampled
            whole = cls(whole.stages | stages, peak, sampled, whole.budget + part.budget)
        return whole

    def seconds(self, cores: int) -> float:
        """The time on the clock. Cores are never all busy, and few runs have work for many."""
        work = self.stages.get("final", 0) if self.budget else sum(self.stages.values())
        return self.budget + work / min(cores, 8) ** 0.8

    def share(self, stage: Stage) -> float:
        return self.stages[stage] / sum(self.stages.values())


@dataclass(frozen=True)
class Planner:
    """Sizes a run's trials for a dataset and for the bytes that they may use."""

    size: Size
    task: Task
    options: RunOptions
    memory: float

    def work(self, space: Space, hidden: int, strategy: str | None = None) -> Work:
        """A trial's work, in batches that fit. Refuses one that cannot fit."""
        batch_size = None if self.task == "node" else self.options.batch_size
        work = Work.of(self.size, self.task, space, hidden, batch_size)
        return replace(work, mixes=strategy in MIXING).fitted(self.memory)

    def tuned_works(self, space: Space, options: SearchOptions) -> dict[int, Work]:
        """The work at each width that tuning may try: the run's own, and powers of 2 that fit."""
        works, powers = {}, (2**i for i in range(4, options.tune_hidden.bit_length()))
        for width in sorted({options.hidden, *powers}):
            with suppress(UserError):
                works[width] = self.work(space, width)
        return works

    def estimate(self) -> Estimate:
        options = self.options
        if isinstance(options, PairedOptions):
            rows = [row for row in options.rows(self.task) if not row.misfit]
            return Estimate.total([self.method(row, options) for row in rows] * options.splits)
        if isinstance(options, SearchOptions):
            return self.search(options)
        if isinstance(options, TrainOptions):
            work = self.work(parse_model(options.arch).space, options.hidden)
            seconds = options.repeats * options.epochs * work.epoch_seconds()
            return Estimate.of({"final": seconds}, [work])
        return Estimate({}, budget=options.budget if isinstance(options, AutoOptions) else 0)

    def designs(self, dataset: str, options: StudyOptions) -> Estimate:
        """A study's work on one of its datasets, which has this planner's size."""
        if isinstance(options, DesignsOptions):
            tried = [d for each in options.draw() if each.dataset == dataset for d in each.designs]
        elif isinstance(options, RecommendOptions):
            finals = options.repeats * (options.similar + 1)
            tried = library_designs()[:ANCHORS] + library_designs()[:1] * finals
        else:
            tried = library_designs()[: None if getattr(options, "all_designs", 0) else ANCHORS]
        sample = tried[:50]
        works = [self.work(design.space, options.hidden) for design in sample]
        times = (
            w.epoch_seconds() * d.epochs(options.epochs) for w, d in zip(works, sample, strict=True)
        )
        return Estimate.of({"study": len(tried) * fmean(times)}, works) if tried else Estimate({})

    def method(self, row: Method, options: SearchOptions) -> Estimate:
        """One method on one split. One that cannot fit fails at once, and by itself."""
        with suppress(UserError):
            if row.kind != "auto":
                return (
                    self.search(options.model_copy(update=row.changes))
                    if row.kind == "search"
                    else self.selection(row.variants[0].space, len(row.variants), options)
                )
        return Estimate({"race": options.budget or 1e-9}, budget=options.budget)

    def search(self, options: SearchOptions) -> Estimate:
        space, fraction = options.search_space, options.proxy
        # PageRank favours nodes with many edges, so a proxy keeps more than its share squared.
        nodes, edges = ceil(self.size.nodes * fraction), ceil(self.size.edges * fraction**1.4)
        proxy = replace(self, size=replace(self.size, nodes=nodes, edges=edges))
        work = proxy.work(space, options.hidden, options.strategy)
        if is_one_shot := options.strategy in ONE_SHOT:
            epochs = options.searches * options.epochs * _PASSES.get(options.strategy, 1)
        else:
            epochs = options.trials * _trained_epochs(options)
        estimate = Estimate.of({"search": epochs * work.epoch_seconds()}, [work])
        if options.repeats:
            retrained = options.searches if is_one_shot or fraction < 1 else 0
            estimate = Estimate.total([estimate, self.selection(space, retrained, options)])
        return replace(estimate, budget=options.budget)

    def selection(self, space: Space, retrained: int, options: SearchOptions) -> Estimate:
        """Retraining some of a space's architectures, tuning the best, and the finals."""
        plain, epochs = self.work(space, options.hidden), _trained_epochs(options)
        tuned = [*self.tuned_works(space, options).values()] if options.tune else [plain]
        typical = epochs * fmean(work.epoch_seconds() for work in tuned)
        stages: dict[Stage, float] = {
            "retrain": retrained * epochs * plain.epoch_seconds(),
            "tune": options.finalists * options.tune * typical,
            "final": options.repeats * typical,
        }
        return replace(Estimate.of(stages, [plain, *tuned]), budget=options.budget)


def _trained_epochs(options: SearchOptions) -> float:
    return options.train_epochs * (0.7 if options.patience else 1)
