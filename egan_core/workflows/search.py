"""The paper's protocol: searches propose architectures, and training from scratch decides."""

from collections.abc import Sequence

from egan_core.spec.models import Model
from egan_core.spec.options import Hyperparameters, SearchOptions
from egan_core.workflows.planner import Estimate
from egan_core.workflows.proposals import Proposal, propose
from egan_core.workflows.study import Candidate, Study
from egan_core.workflows.train import evaluate
from egan_core.workflows.tuning import tune


def search(study: Study, options: SearchOptions) -> Proposal:
    estimate = study.planner.search(options)
    proposal = propose(study, options, estimate.share("search"))
    study.record(search_seconds=proposal.seconds)
    if options.repeats == 0:
        best = max(proposal.found, key=lambda outcome: outcome.merit)
        study.record(architecture=best.architecture, validation=best.validation)
    else:
        trained = proposal.trained or _retrain(study, proposal.models, options, estimate)
        _finish(study, trained, options, estimate)
    return proposal


def select(study: Study, models: Sequence[Model], options: SearchOptions) -> None:
    """Treat a baseline's variants just as a search's proposals are."""
    estimate = study.planner.selection(models[0].space, len(models), options)
    _finish(study, _retrain(study, models, options, estimate), options, estimate)


def _retrain(
    study: Study, models: Sequence[Model], options: SearchOptions, estimate: Estimate
) -> list[Candidate]:
    given = options.part(Hyperparameters)
    jobs = (study.training(model, given, **options.schedule) for model in models)
    return list(study.stream("retrain", jobs, estimate.share("retrain") / len(models), len(models)))


def _finish(
    study: Study, trained: list[Candidate], options: SearchOptions, estimate: Estimate
) -> None:
    ranked = sorted(trained, key=lambda candidate: candidate.merit, reverse=True)
    finalists = [each.trial.architecture for each in ranked[: options.finalists]]
    ranked += tune(study, finalists, options, estimate.share("tune"))
    winner = max(ranked, key=lambda candidate: candidate.merit).trial
    chosen, share = winner.hyperparameters, estimate.share("final")
    evaluate(study, winner.architecture, chosen, options, options.train_epochs, share)
