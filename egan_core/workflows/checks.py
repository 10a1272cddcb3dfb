"""Looks back on a finished search: what its earlier answers were worth, and whether to trust it."""

from bisect import bisect_right

import numpy as np

from egan_core.spec.findings import Incumbent, Trust
from egan_core.spec.models import parse_model
from egan_core.spec.names import ONE_SHOT
from egan_core.spec.options import Hyperparameters, SearchOptions
from egan_core.workflows.proposals import Proposal, on_proxy, random_models
from egan_core.workflows.study import CHECK, FINAL, Study

POINTS, SAMPLE = 5, 20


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


def trust(study: Study, options: SearchOptions, winner: str) -> Trust:
    """The winner beside random architectures. It gets a fresh seed, having been chosen on one."""
    sample, given = (
        random_models(options, min(options.trials, SAMPLE)),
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
