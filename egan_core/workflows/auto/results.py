"""The end of a race: the best single architecture, the ensemble, and then their test scores."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain, islice, zip_longest
from statistics import fmean
from typing import Any, cast

import numpy as np

from egan_core.analysis.comparison import spread
from egan_core.data.dataset import TEST, VALIDATION, Array
from egan_core.data.metrics import score_probabilities
from egan_core.data.splits import split_roles
from egan_core.spec.errors import UserError
from egan_core.spec.findings import Scored
from egan_core.workflows.study import Candidate, Study

_RECIPES, _MEMBERS = 8, 12  # The most that an ensemble holds.


def noise(score: float, items: int) -> float:
    """About the standard error of a validation score."""
    return (score * (1 - score) / items) ** 0.5


def _validation(results: Sequence[Candidate]) -> float:
    return fmean(each.outcome.validation for each in results)


def _keys(results: Iterable[Candidate]) -> list[str]:
    return [each.trial.key for each in results]


def conclude(study: Study, ranking: Sequence[Sequence[Candidate]]) -> None:
    """`ranking` holds each recipe's trainings, the race's own first, and the best recipe first."""
    dataset, runner = study.dataset, study.runner
    roles = split_roles(dataset, study.options.split)

    @cache
    def chances(key: str) -> dict[int, Array] | None:
        if (outputs := runner.outputs(key)) is None:  # Another run of this race discarded them.
            return None
        values = outputs.probabilities(dataset.task)
        return {role: values[roles == role].astype(np.float32) for role in (VALIDATION, TEST)}

    def scored(members: Sequence[Candidate], role: int) -> float:
        mean = np.mean([cast(Any, chances(key))[role] for key in _keys(members)], 0, dtype=float)
        return score_probabilities(study.options.metric, mean, dataset.labels[roles == role])

    stored = ([each for each in results if chances(each.trial.key)] for results in ranking)
    if not (leaders := list(islice(filter(None, stored), _RECIPES))):
        raise UserError("The race's weights are gone from the workspace. Run it with a new seed.")
    top = _validation(leaders[0])
    margin = noise(top, int((roles == VALIDATION).sum()))
    close = [each for each in leaders if _validation(each) >= top - 1.5 * margin]
    # The race's own training of a leader was lucky, so its repeats speak for it, if it has any.
    best = next((results[1:] for results in close if results[1:]), leaders[0])
    best = sorted(best, key=lambda each: each.merit, reverse=True)
    in_turns = list(filter(None, chain(*zip_longest(*close if close[1:] else leaders[:2]))))
    members = max(
        (in_turns[:size] for size in range(_MEMBERS, 3, -2)),
        key=lambda members: scored(members, VALIDATION),
    )
    single = Scored(trials=_keys(best), validation=_validation(best))
    ensemble = Scored(trials=_keys(members), validation=scored(members, VALIDATION))
    is_ensemble = len(members) > 1 and ensemble.validation >= single.validation
    # Everything has been chosen, so the test labels may now be read.
    tests = [scored([each], TEST) for each in best]
    single.test, ensemble.test = fmean(tests), scored(members, TEST)
    headline = ensemble if is_ensemble else single
    study.record(
        architecture=best[0].outcome.architecture,
        hyperparameters=best[0].trial.hyperparameters,
        parameters=best[0].outcome.parameters,
        single=single,
        ensemble=ensemble,
        headline="ensemble" if is_ensemble else "single",
        validation=headline.validation,
        test=headline.test,
        test_std=None if is_ensemble else spread(tests),
    )
    for key in set(_keys(chain(*ranking))) - set(_keys(chain(*leaders))):
        runner.discard(key)
