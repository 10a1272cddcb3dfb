"""Sizes a run's trials, and says what the whole run will cost before it starts."""

from contextlib import suppress
from dataclasses import dataclass, replace
from math import ceil
from statistics import fmean

from egan_core.spec.datasets import Size
from egan_core.spec.errors import UserError
from egan_core.spec.names import Task
from egan_core.spec.options import RunOptions, SearchOptions, TrainOptions
from egan_core.spec.runs import Stage
from egan_core.spec.space import Architecture, SearchSpace
from egan_core.workflows.cost import Work


@dataclass(frozen=True)
class Estimate:
    """One core's seconds for each stage, and the peak bytes of the hungriest trial."""

    stages: dict[Stage, float]
    peak_bytes: float
    sampled: bool

    def seconds(self, cores: int) -> float:
        """The time on the clock. Cores are never all busy, and few runs have work for many."""
        return sum(self.stages.values()) / min(cores, 8) ** 0.8

    def share(self, stage: Stage) -> float:
        return self.stages[stage] / sum(self.stages.values())


@dataclass(frozen=True)
class Planner:
    """Sizes a run's trials for a dataset and for the bytes that they may use."""

    size: Size
    task: Task
    options: RunOptions
    memory: float

    def work(self, space: SearchSpace, hidden: int) -> Work:
        """A trial's work, in batches that fit. Refuses one that cannot fit."""
        batch_size = None if self.task == "node" else self.options.batch_size
        return Work(self.size, self.task, space, hidden, batch_size).fitted(self.memory)

    def tuned_works(self, space: SearchSpace, widest: int) -> list[Work]:
        """The work at each width that tuning may try: the run's own, and powers of 2 that fit."""
        works = []
        for width in sorted({self.options.hidden, *(2**i for i in range(4, widest.bit_length()))}):
            with suppress(UserError):
                works.append(self.work(space, width))
        return works

    def estimate(self) -> Estimate:
        options = self.options
        if isinstance(options, SearchOptions):
            return self._estimate_search(options)
        assert isinstance(options, TrainOptions)
        work = self.work(SearchSpace.of(Architecture.parse(options.arch)), options.hidden)
        seconds = options.repeats * options.epochs * work.epoch_seconds()
        return Estimate({"final": seconds}, work.peak_bytes(), work.is_sampled)

    def _estimate_search(self, options: SearchOptions) -> Estimate:
        space, fraction = options.search_space, options.proxy
        # PageRank favours nodes with many edges, so a proxy keeps more than its share squared.
        nodes, edges = ceil(self.size.nodes * fraction), ceil(self.size.edges * fraction**1.4)
        proxy = replace(self, size=replace(self.size, nodes=nodes, edges=edges))
        works = [proxy.work(space, options.hidden)]
        stages: dict[Stage, float] = {
            "search": options.searches * options.epochs * works[0].epoch_seconds()
        }
        if options.repeats:
            plain = self.work(space, options.hidden)
            tuned = self.tuned_works(space, options.tune_hidden) if options.tune else [plain]
            works += [plain, *tuned]
            epochs = options.train_epochs * (0.7 if options.patience else 1)
            typical = epochs * fmean(work.epoch_seconds() for work in tuned)
            stages["retrain"] = options.searches * epochs * plain.epoch_seconds()
            stages["tune"] = min(options.finalists, options.searches) * options.tune * typical
            stages["final"] = options.repeats * typical
        peak = max(work.peak_bytes() for work in works)
        return Estimate(stages, peak, any(work.is_sampled for work in works))
