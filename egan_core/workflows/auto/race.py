"""One-shot searches and hand-made designs race from scratch, with successive halving, against
variations on whichever lead. The leaders are repeated with fresh seeds before they are believed."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from statistics import fmean, median
from typing import Any

from egan_core.spec import names
from egan_core.spec.datasets import PROXY_FRACTION
from egan_core.spec.errors import UserError
from egan_core.spec.options import AutoOptions, RunOptions, SearchOptions
from egan_core.spec.space import Architecture
from egan_core.spec.trials import TrainTrial
from egan_core.workflows.auto import designs
from egan_core.workflows.auto.designs import Design
from egan_core.workflows.auto.results import conclude
from egan_core.workflows.proposals import propose
from egan_core.workflows.runner import Job
from egan_core.workflows.study import FINAL, SELECTION, Candidate, Study

# Shares of the budget: the searches', where the race ends, and the most that one entrant takes.
_SEARCHING, _RACE_ENDS, _LONGEST = 0.08, 0.75, 0.2
_SCHEDULES = {"node": (1000, 100), "multilabel": (400, 40), "graph": (120, 25)}  # With patience.
_HURDLES = (0.03, 0.08, 0.2)  # Shares of the most epochs.
_LEADERS = 4


def auto(study: Study, options: AutoOptions) -> None:
    race = _Race(study)
    entrants = race.entrants(_shortlist(study, options) if not race.results else [])
    for result in study.stream("race", entrants, 0, until=_RACE_ENDS):
        race.add(result)
    if not race.ranking():
        raise UserError("Every training overflowed. Check the features for huge values.")
    for result in study.stream("confirm", race.repeats(), 0):
        race.add(result)
    conclude(study, [race.results[design] for design in race.ranking()])


def _shortlist(study: Study, options: AutoOptions) -> list[Architecture]:
    """What two one-shot searches of the wide space find, on a proxy if time is short."""
    size, task, seconds = study.dataset.size, study.dataset.task, _SEARCHING * options.budget
    search = SearchOptions.checked(
        **dict(options.part(RunOptions)) | dict(designs.usual(size, task)) | {"hidden": 32},
        space="wide",
        layers=4,
        aggregators=names.AGGREGATORS,
        layer_aggregators=("concat", "max", "none"),
        readouts=names.READOUTS if task == "graph" else ("sum",),
        signal="validation",
        searches=2,
        epochs=300 if task == "node" else 30,
        repeats=0,
        budget=2 * seconds,  # Of which a one-shot search takes half.
    )
    needed = study.planner.search(search).stages["search"] / search.searches
    if task == "node" and size.nodes >= 10_000 and needed > seconds:
        search = search.model_copy(update={"proxy": PROXY_FRACTION})
    proposal = propose(study, search, 0)
    study.record(search_seconds=proposal.seconds)
    return [model for model in proposal.models if isinstance(model, Architecture)]


class _Race:
    def __init__(self, study: Study) -> None:
        self.study, self.results = study, defaultdict[Design, list[Candidate]](list)
        self._epochs, self._patience = _SCHEDULES[study.dataset.task]
        self._marks: dict[int, list[float]] = {round(s * self._epochs): [] for s in _HURDLES}
        self._started: set[Design] = set()
        if not study.lane.name:  # A resumed run cannot retrace a race that timing has shaped.
            for each in study.runner.trials():
                if each.outcome:
                    study.clock.charge(each.key, each.outcome.seconds, study.allowance.slots)
                if each.outcome and isinstance(each.trial, TrainTrial):
                    self.add(Candidate(each.trial, each.outcome))

    def add(self, result: Candidate) -> None:
        trial, outcome = result
        assert isinstance(trial.architecture, Architecture)
        self._started.add(design := Design(trial.architecture, trial.hyperparameters))
        for marks, mark in zip(self._marks.values(), outcome.marks, strict=False):
            marks.append(mark)
        if outcome.epoch and not outcome.dropped:
            self.results[design].append(result)
        if best := self.ranking()[:1]:
            self.study.record(
                architecture=str(best[0].architecture),
                hyperparameters=best[0].hyperparameters,
                validation=self._merit(best[0])[0],
            )

    def _merit(self, design: Design) -> tuple[float, float]:
        scores, losses = zip(*(each.merit for each in self.results[design]), strict=True)
        return fmean(scores), fmean(losses)

    def ranking(self) -> list[Design]:
        """The designs that have finished a training, by their mean validation score."""
        return sorted(self.results, key=self._merit, reverse=True)

    def entrants(self, shortlist: list[Architecture]) -> Iterator[Job]:
        size, task = self.study.dataset.size, self.study.dataset.task
        opening = designs.hand_made(size, task)
        opening[3:3] = [Design(each, designs.usual(size, task)) for each in shortlist]
        for design in opening:
            yield from self._entrant(design)
        variations = designs.Variations(size, task, self.study.options.seed)
        for _ in range(100_000):
            parents = self.ranking() or opening
            parent = parents[min(variations.random.geometric(0.3), len(parents)) - 1]
            yield from self._entrant(variations.of(parent))

    def _entrant(self, design: Design) -> Iterator[Job]:
        """Its job, unless it has run, does not fit in memory, or would not get far in its time."""
        if design in self._started:
            return
        seconds = _LONGEST * self.study.clock.budget
        # The better half goes on at each hurdle, once there is a field to compare with.
        hurdles = [(epoch, median(m) if len(m) >= 4 else 0) for epoch, m in self._marks.items()]
        with suppress(UserError):
            job = self._job(design, SELECTION, hurdles=hurdles, seconds=seconds)
            is_slow = job.work.epoch_seconds() * hurdles[1][0] > seconds
            if not (is_slow and len(self._started) >= 4):
                self._started.add(design)
                yield job

    def repeats(self) -> Iterator[Job]:
        """Fresh seeds, each for the leader that has had the fewest, while one can still finish."""
        asked = {design: len(results) for design, results in self.results.items()}
        for _ in count():
            left = self.study.clock.left()
            timely = [
                design
                for design in self.ranking()[:_LEADERS]
                if self.results[design][0].outcome.seconds < 1.1 * left and asked[design] < 100
            ]
            if not timely:
                return
            design = min(timely, key=asked.__getitem__)
            asked[design] += 1
            yield self._job(design, FINAL + asked[design])

    def _job(self, design: Design, number: int, **settings: Any) -> Job:
        schedule = {"epochs": self._epochs, "patience": self._patience, "kept": True}
        architecture, chosen = design
        return self.study.training(architecture, chosen, number, **schedule | settings)
