"""Hyperparameter tuning with Optuna's TPE, over ranges that cover the paper's Table 15."""

from collections.abc import Iterator
from typing import NamedTuple, cast

import optuna

from egan_core.spec.datasets import LARGE_GRAPH
from egan_core.spec.options import Hyperparameters, SearchOptions
from egan_core.spec.space import Architecture, SearchSpace
from egan_core.spec.trials import Outcome
from egan_core.workflows.runner import Study

# The first round spreads over the ranges, which four random draws often fail to do. Its widths
# count down from the widest, and its dropouts are in tenths.
_OPENING = (
    {"width": 0, "rate": 2e-3, "decay": 1e-5, "dropout": 3, "words": 0, "activation": "relu"},
    {"width": 0, "rate": 5e-3, "decay": 1e-4, "dropout": 6, "words": 7, "activation": "elu"},
    {"width": 1, "rate": 1e-2, "decay": 1e-5, "dropout": 1, "words": 3, "activation": "elu"},
    {"width": 1, "rate": 2e-2, "decay": 1e-3, "dropout": 4, "words": 7, "activation": "relu"},
)
ROUND = len(_OPENING)  # Trials proposed at once: fixed, so that none depends on the workers.


class Candidate(NamedTuple):
    architecture: Architecture
    hyperparameters: Hyperparameters
    outcome: Outcome


def tune(
    study: Study, architecture: Architecture, options: SearchOptions, share: float
) -> Iterator[Candidate]:
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sampler = optuna.samplers.TPESampler(
        seed=options.seed, n_startup_trials=ROUND, constant_liar=True
    )
    tuner = optuna.create_study(direction="maximize", sampler=sampler)
    works = study.planner.tuned_works(SearchSpace.of(architecture), options.tune_hidden)[::-1]
    for point in _OPENING:
        tuner.enqueue_trial(point | {"width": min(cast(int, point["width"]), len(works) - 1)})
    size = study.dataset.size
    # Dropping inputs helps with bags of words, but would destroy a handful of dense features.
    has_words = size.graphs == 1 and size.density < 1
    slowest = 5e-5 if size.graphs == 1 and size.nodes >= LARGE_GRAPH else 1e-3

    def propose(trial: optuna.Trial) -> Hyperparameters:
        return Hyperparameters.checked(
            hidden=works[trial.suggest_int("width", 0, len(works) - 1)].hidden,
            learning_rate=float(f"{trial.suggest_float('rate', slowest, 4e-2, log=True):.3g}"),
            weight_decay=float(f"{trial.suggest_float('decay', 1e-6, 1e-3, log=True):.3g}"),
            dropout=trial.suggest_int("dropout", 0, 7) / 10,
            feature_dropout=trial.suggest_int("words", 0, 8) / 10
            if has_words
            else options.feature_dropout,
            activation=trial.suggest_categorical("activation", ["elu", "relu"]),
        )

    for done in range(0, options.tune, ROUND):
        asked = [tuner.ask() for _ in range(min(ROUND, options.tune - done))]
        proposals = [propose(trial) for trial in asked]
        jobs = [study.training(architecture, each, options.train_epochs) for each in proposals]
        outcomes = study.runner.run("tune", jobs, share * len(jobs) / options.tune)
        for trial, proposal, outcome in zip(asked, proposals, outcomes, strict=True):
            tuner.tell(trial, outcome.validation)
            yield Candidate(architecture, proposal, outcome)
