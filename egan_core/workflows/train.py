"""The final evaluation: train one architecture from scratch, several times, and test it."""

from statistics import fmean, stdev

from egan_core.spec.options import Hyperparameters, TrainOptions
from egan_core.spec.space import Architecture
from egan_core.workflows.runner import Study


def train(study: Study, options: TrainOptions) -> None:
    architecture = Architecture.parse(options.arch)
    evaluate(study, architecture, options.part(Hyperparameters), options.epochs, share=1)


def evaluate(
    study: Study, architecture: Architecture, chosen: Hyperparameters, epochs: int, share: float
) -> None:
    """The only step that reads test labels. Nothing is chosen after it."""
    study.runner.record(architecture=str(architecture), hyperparameters=chosen)
    jobs = [study.training(architecture, chosen, epochs, i) for i in range(study.options.repeats)]
    outcomes = study.runner.run("final", jobs, share)
    if any(outcome.diverged for outcome in outcomes):
        study.runner.note("A final training overflowed; its best epoch before that was tested.")
    tests = [outcome.test for outcome in outcomes if outcome.test is not None]
    study.runner.record(
        parameters=outcomes[0].parameters,
        validation=fmean(outcome.validation for outcome in outcomes),
        test=fmean(tests),
        test_std=stdev(tests) if len(tests) > 1 else None,
    )
