"""Looks back on a finished search: what its earlier answers were worth, and whether to trust it."""

from bisect import bisect_right

import numpy as np

from egan_core.data.dataset import TEST
from egan_core.data.metrics import score_probabilities
from egan_core.data.splits import split_roles
from egan_core.spec.findings import Entry, Incumbent, Trust
from egan_core.spec.models import parse_model
from egan_core.spec.names import ONE_SHOT
from egan_core.spec.options import Hyperparameters, SearchOptions
from egan_core.workflows.proposals import Proposal, on_proxy, random_models
from egan_core.workflows.study import CHECK, FINAL, Study

POINTS, SAMPLE = 5, 20
_PARTS = 40


def incumbents(
    study: Study, options: SearchOptions, proposal: Proposal, winner: str
) -> list[Incumbent]:
    """Figures 3 and 5: the answers at even steps of log time, retrained untuned and tested."""
    times = [seconds for seconds, _ in proposal.incumbents]
    wanted = np.geomspace(max(times[0], 1e-3), max(times[-1], 1e-3), POINTS) * (1 + 1e-9)
    points = dict(proposal.incumbents[bisect_right(times, each) - 1] for each in wanted)
    points[proposal.seconds] = winner
    given = options.part(Hyperparameters)
    jobs = [
        study.training(parse_model(text), given, FINAL, **options.schedule, final=True)
        for text in points.values()
    ]
    return [
        Incumbent(
            seconds=seconds, architecture=o.architecture, validation=o.validation, test=o.test
        )
        for seconds, o in zip(points, study.run("check", jobs, 0), strict=True)
        if o.test is not None
    ]


def jackknife(study: Study, entry: Entry) -> list[float]:
    """An entry's test score with each of `_PARTS` fixed parts of the test set left out."""
    dataset, runner = study.dataset, study.runner
    if entry.single and entry.ensemble:
        is_single = entry.headline == "single"
        models = [[key] for key in entry.single.trials] if is_single else [entry.ensemble.trials]
    else:
        own = (each for each in runner.trials() if each.lane == study.lane.name)
        models = [[each.key] for each in own if each.stage == "final"]
    (tested,) = np.nonzero(split_roles(dataset, study.options.split) == TEST)
    part = np.random.RandomState(0).permutation(len(tested)) % _PARTS
    scores = []
    for keys in models:
        found = filter(None, map(runner.outputs, keys))
        chances = np.mean([each.probabilities(dataset.task)[tested] for each in found], 0)
        rests = (part != i for i in range(part.max() + 1) if len(tested) > 1)
        labels, metric = dataset.labels[tested], study.options.metric
        scores.append([score_probabilities(metric, chances[rest], labels[rest]) for rest in rests])
    return np.mean(scores, 0).tolist()


def trust(study: Study, options: SearchOptions, winner: str) -> Trust:
    """The winner beside random architectures. It gets a fresh seed, having been chosen on one."""
    # A search by trial may have chosen its winner from the sample that its own seed draws.
    drawing = options.model_copy(
        update={"seed": options.seed + 2 * (options.strategy not in ONE_SHOT)}
    )
    sample, given = (
        random_models(drawing, min(options.trials, SAMPLE)),
        options.part(Hyperparameters),
    )
    jobs = [study.training(parse_model(winner), given, CHECK, **options.schedule)]
    jobs += [study.training(model, given, **options.schedule) for model in sample]
    result, *scores = (outcome.validation for outcome in study.run("check", jobs, 0))
    if options.strategy not in ONE_SHOT:
        return Trust(result=result, sample=scores)
    searched = on_proxy(study, options) if options.proxy < 1 else study
    probing = searched.search(options, 0, probes=sample, seconds=options.budget / 2)
    return Trust(
        result=result, sample=scores, supernet=list(study.run("check", [probing], 0)[0].marks)
    )
