"""One-shot searches and hand-made designs race from scratch, with successive halving, against
variations on whichever lead. The leaders are repeated with fresh seeds before they are believed."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from statistics import fmean, median
from typing import Any

from egan_core.data.dataset import VALIDATION
from egan_core.data.splits import split_roles
from egan_core.spec import names
from egan_core.spec.datasets import PROXY_FRACTION
from egan_core.spec.errors import UserError
from egan_core.spec.options import AutoOptions, RunOptions, SearchOptions
from egan_core.spec.space import Architecture
from egan_core.spec.trials import TrainTrial
from egan_core.workflows.auto import recipes
from egan_core.workflows.auto.recipes import Recipe
from egan_core.workflows.auto.results import conclude, noise
from egan_core.workflows.proposals import propose
from egan_core.workflows.runner import Job
from egan_core.workflows.study import FINAL, SELECTION, Candidate, Study

_SEARCHING, _LONGEST = 0.06, 0.13  # Shares of the budget: the searches', and an entrant's most.
# The share that is kept for repeats: the least, the most, and that if the leader ran out of time.
_LEAST_KEPT, _MOST_KEPT, _KEPT_IF_CUT = 0.04, 0.25, 0.4
_SCHEDULES = {"node": (1000, 60), "multilabel": (400, 30), "graph": (120, 20)}  # With patience.
_HURDLES = (0.03, 0.08, 0.2)  # Shares of the most epochs.
_LEADERS, _REPEATS, _MOST_REPEATS = 4, 5, 12
_MOST_MISSES = 500  # Draws in a row that give no entrant.
_SLOW = ("sage_lstm", "geniepath")  # Each takes as long as several others. Variations may try them.


def auto(study: Study, options: AutoOptions) -> None:
    race, shortlist = _Race(study), []
    try:
        shortlist = [] if race.results else _shortlist(study, options)
    except UserError:
        study.runner.note("The one-shot searches failed, so the race began without their results.")
    entrants = race.entrants(shortlist)
    for result in study.stream("race", entrants, 0, until=1 - _LEAST_KEPT, forgives=True):
        race.add(result)
    if not race.ranking():
        raise UserError("Every training failed or overflowed. Check the notes, and the features.")
    for result in study.stream("confirm", race.repeats(), 0, forgives=True):
        race.add(result)
    conclude(study, [race.results[recipe] for recipe in race.ranking()])


def _shortlist(study: Study, options: AutoOptions) -> list[Architecture]:
    """What two one-shot searches of the wide space find, on a proxy if time is short."""
    size, task, seconds = study.dataset.size, study.dataset.task, _SEARCHING * options.budget
    search = SearchOptions.checked(
        **dict(options.part(RunOptions)) | dict(recipes.usual(size, task)) | {"hidden": 32},
        space="wide",
        layers=4,
        aggregators=[name for name in names.AGGREGATORS if name not in _SLOW],
        layer_aggregators=("concat", "max", "none"),
        readouts=names.READOUTS if task == "graph" else ("sum",),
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
        self.study, self.results = study, defaultdict[Recipe, list[Candidate]](list)
        self._epochs, self._patience = _SCHEDULES[study.dataset.task]
        self._marks: dict[int, list[float]] = {round(s * self._epochs): [] for s in _HURDLES}
        self._started: set[Recipe] = set()
        self._validated = int((split_roles(study.dataset, study.options.split) == VALIDATION).sum())
        if not study.lane.name:  # A resumed run cannot retrace a race that timing has shaped.
            for each in study.runner.trials():
                if each.outcome:
                    study.clock.charge(each.key, each.outcome.seconds, study.allowance.slots)
                if each.outcome and isinstance(each.trial, TrainTrial):
                    self.add(Candidate(each.trial, each.outcome))

    def add(self, result: Candidate) -> None:
        trial, outcome = result
        assert isinstance(trial.architecture, Architecture)
        self._started.add(recipe := Recipe(trial.architecture, trial.hyperparameters))
        for marks, mark in zip(self._marks.values(), outcome.marks, strict=False):
            marks.append(mark)
        if outcome.epoch and not outcome.dropped:
            self.results[recipe].append(result)
        if best := self.ranking()[:1]:
            self.study.record(
                architecture=str(best[0].architecture),
                hyperparameters=best[0].hyperparameters,
                validation=self._merit(best[0])[0],
            )

    def _merit(self, recipe: Recipe) -> tuple[float, float]:
        scores, losses = zip(*(each.merit for each in self.results[recipe]), strict=True)
        return fmean(scores), fmean(losses)

    def ranking(self) -> list[Recipe]:
        """The recipes that have finished a training, by their mean validation score."""
        return sorted(self.results, key=self._merit, reverse=True)

    def entrants(self, shortlist: list[Architecture]) -> Iterator[Job]:
        size, task = self.study.dataset.size, self.study.dataset.task
        opening = recipes.hand_made(size, task)
        opening[6:6] = [Recipe(each, recipes.usual(size, task)) for each in shortlist]
        variations = recipes.Variations(size, task, self.study.options.seed)

        def variation() -> Recipe:
            parents = self.ranking() or opening
            return variations.of(parents[min(variations.random.geometric(0.3), len(parents)) - 1])

        misses = 0
        for recipe in chain(opening, iter(variation, None)):
            if misses == _MOST_MISSES or self.study.clock.left(1 - self._kept_share()) <= 0:
                return
            job = self._entrant(recipe)
            misses = 0 if job else misses + 1
            yield from filter(None, [job])

    def _kept_share(self) -> float:
        """What repeating the leaders needs of the budget."""
        leaders = [self.results[recipe][0] for recipe in self.ranking()[:_LEADERS]]
        if not leaders:
            return -math.inf  # There must be an answer, whatever the time.
        if leaders[0].outcome.seconds >= leaders[0].trial.seconds:
            return _KEPT_IF_CUT
        seconds = _REPEATS * sum(each.outcome.seconds for each in leaders)
        return min(seconds / self.study.allowance.slots / self.study.clock.budget, _MOST_KEPT)

    def _entrant(self, recipe: Recipe) -> Job | None:
        """Its job, unless it has run, does not fit in memory, or would not get far in its time."""
        if recipe in self._started:
            return None
        seconds = _LONGEST * self.study.clock.budget
        hurdles = [(epoch, self._hurdle(marks)) for epoch, marks in self._marks.items()]
        try:
            job = self._job(recipe, SELECTION, hurdles=hurdles, seconds=seconds)
        except UserError:
            return None
        is_slow = job.work.epoch_seconds() * hurdles[1][0] > seconds  # A forecast for CPUs.
        if is_slow and self.study.allowance.kind == "cpu" and len(self._started) >= 4:
            return None
        self._started.add(recipe)
        return job

    def _hurdle(self, marks: list[float]) -> float:
        """The better half goes on, and any that only noise may have put behind them."""
        if len(marks) < 2:
            return 0
        return median(marks) - noise(median(marks), self._validated) / 2

    def repeats(self) -> Iterator[Job]:
        """Fresh seeds, each for the leader that has had the fewest, while one can still finish."""
        asked = {
            recipe: max(0, *(each.trial.seed % 1000 - FINAL for each in results))
            for recipe, results in self.results.items()
        }
        while True:
            left = self.study.clock.left()
            timely = [
                recipe
                for recipe in self.ranking()[:_LEADERS]
                if self.results[recipe][0].outcome.seconds < 1.1 * left
                and asked[recipe] < _MOST_REPEATS
            ]
            if not timely:
                return
            recipe = min(timely, key=asked.__getitem__)
            asked[recipe] += 1
            yield self._job(recipe, FINAL + asked[recipe], seconds=0.97 * left)

    def _job(self, recipe: Recipe, number: int, **settings: Any) -> Job:
        schedule = {"epochs": self._epochs, "patience": self._patience, "kept": True}
        architecture, chosen = recipe
        return self.study.training(architecture, chosen, number, **schedule | settings)
