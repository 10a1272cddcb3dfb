"""Studies of the design space: controlled random search, task similarity and transfer."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from statistics import fmean

import pandas as pd

from egan_core.analysis import design_space, studies
from egan_core.analysis.comparison import spread
from egan_core.spec.design import Design
from egan_core.spec.errors import UserError
from egan_core.spec.findings import Standing
from egan_core.spec.options import Hyperparameters
from egan_core.spec.studies import (
    DesignsOptions,
    RecommendOptions,
    Setup,
    SimilarityOptions,
    StudyOptions,
    is_idle,
    library_designs,
    setup_lane,
)
from egan_core.workflows.study import FINAL, Lane, Study


def designs(study: Study, options: DesignsOptions) -> None:
    tasks = _tasks(study, options)
    for name in options.dimension:
        if idle := [each for each, own in tasks.items() if is_idle(name, own.dataset.task)]:
            study.runner.note(
                f"Batch size changes nothing on one whole graph, so all its values tie on "
                f"{', '.join(idle)}."
            )
    _train(tasks, options, options.draw(), 1)
    found = design_space.findings(
        studies.setups(options.dimension, study.runner.trials()), options.tie
    )
    results = [
        Standing(
            method=f"{each.dimension}={value}",
            title=value,
            kind=each.dimension,
            splits=len(each.ranks),
            rank=rank,
        )
        for each in found
        for value, rank in each.ranks.mean().items()
    ]
    study.record(results=results, verdict=" ".join(each.sentence for each in found))


def similarity(study: Study, options: SimilarityOptions) -> None:
    tried = library_designs() if options.all_designs else _anchors()
    _train(_tasks(study, options), options, _on_each(options.datasets, tried), 1)
    known = studies.beside(_known(study, options), study.runner.trials())
    taus = design_space.similarity(known[studies.anchors()])
    results = []
    for task in (task for task in options.datasets if task in known.index):
        others = taus[task].drop(task)
        like = {"like": others.idxmax(), "tau": others.max()} if len(others) else {}
        best = {"architecture": known.loc[task].idxmax(), "validation": known.loc[task].max()}
        results.append(Standing(method=task, title=task, kind="task", **like, **best))
    study.record(results=results)


def recommend(study: Study, options: RecommendOptions) -> None:
    """The dataset's own scores in the library, if it has any, play no part."""
    ((name, own),) = _tasks(study, options).items()
    others = _known(study, options).drop(name, errors="ignore")
    if others.empty:
        raise UserError(
            "No other task is known at this width and these epochs. Use the defaults, or run a "
            "similarity study of other datasets with the same budget first."
        )
    count = options.similar + 1
    share = len(_anchors()) / (len(_anchors()) + count * options.repeats)
    _train({name: own}, options, _on_each([name], _anchors()), share)
    ours = studies.scores(study.runner.trials()).loc[name]
    *liked, unlike = advised = design_space.advice(others, ours)
    picked = [(each, "recommended") for each in (liked or advised)[: options.similar]]
    picked += [(unlike, "least similar")] if liked else []
    chosen, repeats = Hyperparameters(hidden=options.hidden), range(options.repeats)
    jobs = [
        own.training(
            Design.parse(each.design), chosen, FINAL + i, epochs=options.epochs, final=True
        )
        for each, _ in picked
        for i in repeats
    ]
    outcomes, results = iter(own.run("final", jobs, 1 - share)), []
    for each, kind in picked:
        trained = [next(outcomes) for _ in repeats]
        tests = [outcome.test or 0 for outcome in trained]
        results.append(
            Standing(
                method=each.task,
                title=f"Best of {each.task}",
                kind=kind,
                like=each.task,
                tau=each.tau,
                architecture=each.design,
                parameters=trained[0].parameters,
                validation=fmean(outcome.validation for outcome in trained),
                test=fmean(tests),
                test_std=spread(tests),
            )
        )
    best = max((r for r in results if r.kind == "recommended"), key=lambda r: r.validation or 0)
    shared = {"architecture", "parameters", "validation", "test", "test_std"}
    study.record(results=results, **best.model_dump(include=shared))


def _anchors() -> list[Design]:
    return list(map(Design.parse, studies.anchors()))


def _known(study: Study, options: StudyOptions) -> pd.DataFrame:
    runs = study.runner.runs("similarity", "recommend")
    return studies.library(options.training_budget, runs, study.runner.trials)


def _on_each(datasets: Iterable[str], tried: list[Design]) -> list[Setup]:
    return [Setup("all", number, name, tried) for number, name in enumerate(datasets)]


def _tasks(study: Study, options: StudyOptions) -> dict[str, Study]:
    """A study of each dataset, with its own metric."""
    tasks = {}
    for name in options.datasets:
        info, fingerprint, dataset = study.runner.open(name, options.fingerprints.get(name))
        own = options.model_copy(update={"metric": info.metric})
        tasks[name] = replace(study, dataset=dataset, fingerprint=fingerprint, options=own)
    return tasks


def _train(
    tasks: dict[str, Study], options: StudyOptions, setups: Sequence[Setup], share: float
) -> None:
    """A setup that fails is left out. A training that overflows is not a failure."""
    chosen, runner = Hyperparameters(hidden=options.hidden), tasks[setups[0].dataset].runner

    def train(rank: int, setup: Setup) -> str | None:
        study = replace(
            tasks[setup.dataset], lane=Lane(setup_lane(setup), rank, share / len(setups))
        )
        try:
            jobs = [study.training(each, chosen, epochs=options.epochs) for each in setup.designs]
            study.run("study", jobs, 1)
        except UserError as error:
            runner.note(f"Some setups on {setup.dataset} failed and are left out. {error}")
            return str(error)
        return None

    with ThreadPoolExecutor(tasks[setups[0].dataset].allowance.slots + 1) as threads:
        errors = list(threads.map(train, range(len(setups)), setups))
    if all(errors):
        raise UserError(str(errors[0]))
