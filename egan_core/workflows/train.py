"""The final evaluation: train one architecture from scratch, several times, and test it."""

from statistics import fmean

from egan_core.analysis.comparison import spread
from egan_core.spec.models import Model, parse_model
from egan_core.spec.options import Hyperparameters, TrainingOptions, TrainOptions
from egan_core.workflows.study import FINAL, Study


def train(study: Study, options: TrainOptions) -> None:
    chosen = options.part(Hyperparameters)
    evaluate(study, parse_model(options.arch), chosen, options, options.epochs, share=1)


def evaluate(
    study: Study,
    model: Model,
    chosen: Hyperparameters,
    options: TrainingOptions,
    epochs: int,
    share: float,
) -> None:
    """The only step that reads test labels. Nothing is chosen after it."""
    study.record(architecture=str(model), hyperparameters=chosen)
    jobs = [
        study.training(
            model, chosen, FINAL + i, epochs=epochs, patience=options.patience, final=True
        )
        for i in range(options.repeats)
    ]
    outcomes = study.run("final", jobs, share)
    if any(outcome.diverged for outcome in outcomes):
        study.runner.note("A final training overflowed; its best epoch before that was tested.")
    tests = [outcome.test for outcome in outcomes if outcome.test is not None]
    study.record(
        parameters=outcomes[0].parameters,
        validation=fmean(outcome.validation for outcome in outcomes),
        test=fmean(tests),
        test_std=spread(tests),
    )
