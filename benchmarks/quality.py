"""How good is a one-shot search's answer? Its percentile among random architectures.

A fixed sample of the paper's space is trained from scratch, and so is each search's result, with
the same hyperparameters and another seed. The `paper` protocol is five searches of the paper's
length, of which a further training of each, on validation, picks one.

Tune a strategy on the `tuning` half, by its validation percentile, and report on the other.
Trials are cached in `--home`, by their keys and so by the engine's version.
"""

import argparse
import json
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from multiprocessing import get_context
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

import numpy as np

from benchmarks import generated
from benchmarks.harness import table
from egan_core import Workspace
from egan_core.data.dataset import Dataset
from egan_core.engine import devices
from egan_core.engine.trials import Bench
from egan_core.spec import machine, presets
from egan_core.spec.datasets import DatasetInfo
from egan_core.spec.models import parse_model
from egan_core.spec.options import Hyperparameters
from egan_core.spec.paths import Artifacts
from egan_core.spec.trials import Outcome, Trial
from egan_core.workflows.proposals import random_models
from egan_core.workflows.study import CHECK, FINAL, SELECTION, Study

HALVES = {
    "tuning": (
        "Counting",
        "Texas",
        "Actor",
        "composite",
        "peak",
        "diffuse",
        "scalefree-const-path",
    ),
    "report": ("Minesweeper", "ENZYMES", "extreme", "cyclic"),
}
SAMPLE = 40


@cache
def workers() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(machine.cores(), get_context("spawn"), devices.warm_up)


@cache
def load(name: str) -> tuple[DatasetInfo, Dataset]:
    if name in generated.PLANTED:
        dataset = generated.PLANTED[name]()
        return DatasetInfo(name=name, task="node", size=dataset.size, about="", credit=""), dataset
    return Workspace().library.info(name), Workspace().load(name)


def outcome(trial: Trial, home: Path) -> Outcome:
    if not (path := home / f"{trial.key}.json").exists():
        bench = Bench.build(load(trial.data.fingerprint)[1], trial.data, trial.space.layers, "cpu")
        path.write_text(bench.run(trial, lambda _: None, Artifacts(home)).model_dump_json())
    return Outcome.model_validate_json(path.read_text())


@dataclass
class Trials:
    """Makes and runs the trials of one dataset, with the quick preset's settings."""

    name: str
    home: Path

    def __post_init__(self) -> None:
        self.info, dataset = load(self.name)
        self.options = presets.search_options(self.info)
        allowance = machine.Allowance.of([machine.cpu()])
        self.study = Study(None, dataset, self.name, self.options, allowance)

    def run(self, trials: Sequence[Trial]) -> list[Outcome]:
        unique = {trial.key: trial for trial in trials}
        found = list(workers().map(partial(outcome, home=self.home), unique.values()))
        return [dict(zip(unique, found, strict=True))[trial.key] for trial in trials]

    def trained(self, texts: Sequence[str], number: int) -> list[Outcome]:
        given = self.options.part(Hyperparameters)
        settings = self.options.schedule | {"final": number != SELECTION}
        jobs = (self.study.training(parse_model(text), given, number, **settings) for text in texts)
        return self.run([job.trial for job in jobs])

    def searched(self, count: int, **changes: Any) -> list[str]:
        options = presets.search_options(self.info, **changes)
        trials = [self.study.search(options, number).trial for number in range(count)]
        return [each.architecture for each in self.run(trials)]

    def protocol(self, count: int, **changes: Any) -> list[str]:
        found = self.trained(self.searched(5 * count, preset="paper", **changes), SELECTION)
        groups = (found[i : i + 5] for i in range(0, len(found), 5))
        return [max(group, key=lambda each: each.merit).architecture for group in groups]


def percentiles(sample: Sequence[Outcome], results: Sequence[Outcome], part: str) -> list[float]:
    others = np.array([getattr(each, part) for each in sample])
    return [50 + 50 * np.sign(getattr(each, part) - others).mean() for each in results]


def rows(arguments: argparse.Namespace) -> Iterator[list[str]]:
    parts, means = ("validation",) if arguments.half == "tuning" else ("validation", "test"), []
    for name in HALVES[arguments.half]:
        trials = Trials(name, arguments.home)
        sample = trials.trained(list(map(str, random_models(trials.options, SAMPLE))), FINAL)
        answers = [trials.searched(arguments.searches, **arguments.options)]
        if arguments.protocols:
            answers.append(trials.protocol(arguments.protocols, **arguments.options))
        results = [trials.trained(texts, CHECK) for texts in answers]
        found = [percentiles(sample, each, part) for each in results for part in parts]
        means.append(list(map(fmean, found)))
        low, high = 100 * np.quantile([each.validation for each in sample], [0.1, 0.9])
        errors = (f" ± {stdev(each) / len(each) ** 0.5:.0f}" if each[1:] else "" for each in found)
        cells = [f"{mean:.0f}{error}" for mean, error in zip(means[-1], errors, strict=True)]
        yield [name, f"{low:.0f} to {high:.0f}", *cells]
    yield ["Mean", "", *(f"**{fmean(each):.0f}**" for each in zip(*means, strict=True))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("half", choices=HALVES)
    parser.add_argument("--home", type=Path, required=True)
    parser.add_argument("--searches", type=int, default=10)
    parser.add_argument("--protocols", type=int, default=2)
    parser.add_argument("--options", type=json.loads, default={}, help="Of the search, as JSON.")
    arguments = parser.parse_args()
    arguments.home.mkdir(parents=True, exist_ok=True)
    parts = ("validation",) if arguments.half == "tuning" else ("validation", "test")
    kinds = ["One search", "Paper protocol"][: 1 + bool(arguments.protocols)]
    columns = [f"{kind}, {part}" for kind in kinds for part in parts]
    table(["Percentile (± s.e.)", "Sample's 10th to 90th, %", *columns], rows(arguments))


if __name__ == "__main__":
    main()
