"""Bayesian optimisation with Optuna's tree-structured Parzen estimator (Bergstra et al. 2011)."""

from collections import defaultdict
from collections.abc import Sequence

import optuna

from egan_core.searchers.base import Picks


def tpe_study(seed: int, random_trials: int = 10) -> optuna.Study:
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sampler = optuna.samplers.TPESampler(
        seed=seed % 2**32, n_startup_trials=random_trials, constant_liar=True
    )
    return optuna.create_study(direction="maximize", sampler=sampler)


class Bayesian:
    def __init__(self, sizes: Sequence[int], seed: int) -> None:
        self._sizes, self._study = sizes, tpe_study(seed)
        self._out = defaultdict[Picks, list[optuna.Trial]](list)

    def ask(self) -> Picks:
        trial, slots = self._study.ask(), enumerate(self._sizes)
        picks = tuple(trial.suggest_categorical(str(i), range(size)) for i, size in slots)
        self._out[picks].append(trial)
        return picks

    def tell(self, picks: Picks, score: float) -> None:
        self._study.tell(self._out[picks].pop(), score)
