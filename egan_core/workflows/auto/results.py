"""The end of a race: the best single architecture, the ensemble, and then their test scores."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np

from egan_core.data.dataset import TEST, VALIDATION, Array
from egan_core.data.metrics import score_probabilities
from egan_core.data.splits import split_roles
from egan_core.spec.errors import UserError
from egan_core.spec.findings import Scored
from egan_core.workflows.study import Candidate, Study
from egan_core.workflows.train import spread

_DESIGNS, _MEMBERS = 6, 12  # The most that an ensemble holds.


def conclude(study: Study, ranking: Sequence[Sequence[Candidate]]) -> None:
    """`ranking` holds each design's trainings, the best design first."""
    task, metric, runner = study.dataset.task, study.options.metric, study.runner
    chances: dict[str, Array] = {}
    kept: list[list[Candidate]] = []
    for results in ranking:
        if len(kept) < _DESIGNS:
            found = {each.trial.key: runner.outputs(each.trial.key) for each in results}
            chances |= {key: o.probabilities(task) for key, o in found.items() if o is not None}
            kept += filter(None, [[each for each in results if each.trial.key in chances]])
    if not kept:
        raise UserError("The race's weights are gone from the workspace. Run it with a new seed.")
    # A design that has been repeated is believed before one that was lucky once.
    best = next((results for results in kept if len(results) > 1), kept[0])
    turns = sorted(
        (turn, rank) for rank, results in enumerate(kept) for turn in range(len(results))
    )
    members = [kept[rank][turn].trial.key for turn, rank in turns[:_MEMBERS]]
    own = [each.trial.key for each in sorted(best, key=lambda each: each.merit, reverse=True)]
    roles = split_roles(study.dataset, study.options.split)

    def scored(keys: Sequence[str], role: int) -> float:
        mean = np.mean([chances[key][roles == role] for key in keys], 0)
        return score_probabilities(metric, mean, study.dataset.labels[roles == role])

    single = Scored(trials=own, validation=fmean(each.outcome.validation for each in best))
    ensemble = Scored(trials=members, validation=scored(members, VALIDATION))
    is_ensemble = len(members) > 1 and ensemble.validation >= single.validation
    # Everything has been chosen, so the test labels may now be read.
    tests = [scored([key], TEST) for key in own]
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
    for each in (each for results in ranking for each in results):
        if each.trial.key not in chances:
            runner.discard(each.trial.key)
