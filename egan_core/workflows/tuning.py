"""Hyperparameter tuning with Optuna's TPE, over ranges that cover the paper's Table 15."""

from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from typing import cast

import optuna

from egan_core.searchers.bayesian import tpe_study
from egan_core.spec.datasets import LARGE_GRAPH, Size
from egan_core.spec.macro import Macro
from egan_core.spec.models import Model
from egan_core.spec.options import Hyperparameters, SearchOptions
from egan_core.workflows.runner import Job
from egan_core.workflows.study import IN_FLIGHT, Candidate, Study

# The first trials spread over the ranges, which four random draws often fail to do. Their widths
# count down from the widest, and their dropouts are in tenths.
_OPENING = (
    {"width": 0, "rate": 2e-3, "decay": 1e-5, "dropout": 3, "words": 0, "activation": "relu"},
    {"width": 0, "rate": 5e-3, "decay": 1e-4, "dropout": 6, "words": 7, "activation": "elu"},
    {"width": 1, "rate": 1e-2, "decay": 1e-5, "dropout": 1, "words": 3, "activation": "elu"},
    {"width": 1, "rate": 2e-2, "decay": 1e-3, "dropout": 4, "words": 7, "activation": "relu"},
)


def has_words(size: Size) -> bool:
    """Dropping inputs helps with bags of words, but would destroy a handful of dense features."""
    return size.graphs == 1 and size.density < 1


class _Tuner:
    """Proposes the hyperparameters of one architecture."""

    def __init__(self, study: Study, model: Model, options: SearchOptions) -> None:
        self.study, self.model, self.options = study, model, options
        widths = sorted(study.planner.tuned_works(model.space, options), reverse=True)
        # GraphNAS's architectures bring their own widths.
        self.widths = [options.hidden] if isinstance(model, Macro) else widths
        self.tpe = tpe_study(options.seed, len(_OPENING))
        self.out: list[tuple[Hyperparameters, optuna.Trial]] = []
        for point in _OPENING:
            width = min(cast(int, point["width"]), len(self.widths) - 1)
            self.tpe.enqueue_trial(point | {"width": width})

    def ask(self) -> Job:
        trial, size, options = self.tpe.ask(), self.study.dataset.size, self.options
        slowest = 5e-5 if size.graphs == 1 and size.nodes >= LARGE_GRAPH else 1e-3
        chosen = Hyperparameters.checked(
            hidden=self.widths[trial.suggest_int("width", 0, len(self.widths) - 1)],
            learning_rate=float(f"{trial.suggest_float('rate', slowest, 4e-2, log=True):.3g}"),
            weight_decay=float(f"{trial.suggest_float('decay', 1e-6, 1e-3, log=True):.3g}"),
            dropout=trial.suggest_int("dropout", 0, 7) / 10,
            feature_dropout=trial.suggest_int("words", 0, 8) / 10
            if has_words(size)
            else options.feature_dropout,
            activation=trial.suggest_categorical("activation", ["elu", "relu"]),
        )
        self.out.append((chosen, trial))
        return self.study.training(self.model, chosen, **options.schedule)

    def tell(self, result: Candidate) -> None:
        place = [chosen for chosen, _ in self.out].index(result.trial.hyperparameters)
        self.tpe.tell(self.out.pop(place)[1], result.outcome.validation)


def tune(
    study: Study, models: Sequence[Model], options: SearchOptions, share: float
) -> Iterator[Candidate]:
    """Tune the models in turn, for as long as any budget lasts.

    Fewer models than `options.finalists` get more trials each, so that every method has the same.
    """
    count = options.finalists * options.tune
    if not count or study.clock.left() <= 0:
        return
    tuners = {model: _Tuner(study, model, options) for model in models}
    turns = islice(cycle(tuners.values()), None if study.clock.budget else count)
    jobs = (tuner.ask() for tuner in turns)
    for result in study.stream("tune", jobs, share / count, IN_FLIGHT * len(models)):
        tuners[result.trial.architecture].tell(result)
        yield result
