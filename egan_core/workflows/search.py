"""The paper's protocol: searches propose architectures, and training from scratch decides."""

import time

from egan_core.data.profile import profile
from egan_core.data.proxy import proxy_dataset, proxy_nodes, sealed
from egan_core.data.splits import split_roles
from egan_core.spec.options import Hyperparameters, SearchOptions
from egan_core.spec.space import Architecture
from egan_core.workflows.runner import Study
from egan_core.workflows.train import evaluate
from egan_core.workflows.tuning import Candidate, tune


def search(study: Study, options: SearchOptions) -> None:
    runner, share = study.runner, study.planner.estimate().share
    start = time.perf_counter()
    searched = _on_proxy(study, options) if options.proxy < 1 else study
    sampling = time.perf_counter() - start if options.proxy < 1 else 0
    jobs = [searched.search(options, index) for index in range(options.searches)]
    found = runner.run("search", jobs, share("search"))
    runner.record(search_seconds=sampling + sum(outcome.seconds for outcome in found))
    if options.repeats == 0:
        best = max(found, key=lambda outcome: outcome.merit)
        runner.record(architecture=best.architecture, validation=best.validation)
        return

    architectures = list(dict.fromkeys(Architecture.parse(each.architecture) for each in found))
    given = options.part(Hyperparameters)
    jobs = [study.training(each, given, options.train_epochs) for each in architectures]
    outcomes = runner.run("retrain", jobs, share("retrain"))
    candidates = [Candidate(a, given, o) for a, o in zip(architectures, outcomes, strict=True)]
    candidates.sort(key=lambda candidate: candidate.outcome.merit, reverse=True)

    finalists = candidates[: options.finalists]
    for finalist in finalists:
        candidates += tune(study, finalist.architecture, options, share("tune") / len(finalists))
    winner = max(candidates, key=lambda candidate: candidate.outcome.merit)
    evaluate(
        study, winner.architecture, winner.hyperparameters, options.train_epochs, share("final")
    )


def _on_proxy(study: Study, options: SearchOptions) -> Study:
    study.runner.record(activity="Sampling the proxy graph")
    whole = sealed(study.dataset, split_roles(study.dataset, options.split))
    proxy = proxy_dataset(whole, proxy_nodes(whole.adjacency, options.proxy, options.seed))
    study.runner.record(profiles={"original": profile(whole), "proxy": profile(proxy)})
    return study.on(proxy)
