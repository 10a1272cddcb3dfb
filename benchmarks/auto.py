"""`auto` against the best baseline tuned for as long, and against searches given twice as long.

The baseline is whichever family does best on validation, untuned; that choice is not charged to
it, and neither are its four final trainings, whose mean probabilities are its ensemble. Runs are
kept in `--home`, so an interrupted benchmark carries on where it stopped.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from benchmarks.harness import finish, table, warm
from egan_core import Architecture, Run, Workspace
from egan_core.data.dataset import TEST
from egan_core.data.metrics import score_probabilities
from egan_core.data.outputs import Outputs
from egan_core.data.splits import split_roles
from egan_core.spec.comparisons import FAMILIES
from egan_core.spec.names import label

SMALL = ("Cora", "CiteSeer", "Texas", "Actor")
LARGE = ("CS", "Computers", "Minesweeper", "DD")
DATASETS = (*SMALL, "PROTEINS", *LARGE)


def once(workspace: Workspace, kind: str, dataset: str, **options: Any) -> Run:
    """The run with these options: an earlier one if there is one."""
    for run in workspace.runs(kinds=[kind]):
        if (run.dataset, run.state) == (dataset, "done") and options.items() <= run.options.items():
            return run
    return finish(workspace, getattr(workspace, kind)(dataset, **options))


def best_family(workspace: Workspace, dataset: str, split: int) -> str:
    usual = {f"{f}_jk": Architecture.stack(FAMILIES[f][0], 3, "concat") for f in list(FAMILIES)[:4]}
    usual["mlp"] = Architecture.stack("dense", 1)
    return max(
        usual,
        key=lambda name: (
            (
                once(workspace, "train", dataset, arch=str(usual[name]), split=split, repeats=1)
            ).validation
        ),
    )


def ensembled(workspace: Workspace, run: Run) -> float:
    dataset = workspace.library.load(run.fingerprint)
    tested = split_roles(dataset, run.options["split"]) == TEST
    keys = [each.key for each in workspace.trials(run) if each.stage == "final"]
    outputs = (Outputs.load(workspace.store.artifacts.outputs(key)) for key in keys)
    mean = np.mean([each.probabilities(dataset.task)[tested] for each in outputs], 0)
    return score_probabilities(run.metric, mean, dataset.labels[tested])


def against_baseline(workspace: Workspace, dataset: str, split: int, budget: float) -> list[Any]:
    ours = once(workspace, "auto", dataset, split=split, budget=budget)
    family = best_family(workspace, dataset, split)
    options = {"split": split, "splits": 1, "budget": budget, "repeats": 4}
    theirs = once(workspace, "compare", dataset, methods=[family], **options)
    scores = ours.test, ours.single.test, ours.ensemble.test, theirs.test
    return [*scores, ensembled(workspace, theirs), ours.seconds / budget, label(family)]


def against_searches(workspace: Workspace, dataset: str, split: int, budget: float) -> list[Any]:
    ours = once(workspace, "auto", dataset, split=split, budget=budget)
    rivals = (
        once(workspace, "search", dataset, strategy=name, split=split, budget=2 * budget)
        for name in ("random", "bayesian")
    )
    return [ours.test, *(run.test for run in rivals), ours.seconds / budget, ""]


def rows(workspace: Workspace, arguments: argparse.Namespace) -> Iterator[list[str]]:
    is_baseline, means = arguments.part == "baselines", []
    measure = against_baseline if is_baseline else against_searches
    for name in arguments.datasets or (DATASETS if is_baseline else SMALL):
        budget, splits = arguments.large if name in LARGE else arguments.small
        found = [measure(workspace, name, split, budget) for split in range(splits)]
        *scores, times, families = zip(*found, strict=True)
        means.append([100 * fmean(each) for each in scores])
        cells = [f"{mean:.1f}" for mean in means[-1]]
        yield [
            name,
            *cells,
            f"{splits} × {budget} s ({max(times):.0%})",
            ", ".join(sorted(set(families))),
        ]
    yield ["Mean", *(f"**{fmean(each):.1f}**" for each in zip(*means, strict=True)), "", ""]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["baselines", "searches"])
    parser.add_argument("datasets", nargs="*")
    parser.add_argument("--home", type=Path, required=True)
    pair = {"type": int, "nargs": 2, "metavar": ("SECONDS", "SPLITS")}
    parser.add_argument("--small", default=(90, 3), **pair)
    parser.add_argument("--large", default=(300, 3), help=f"For {', '.join(LARGE)}.", **pair)
    arguments = parser.parse_args()
    warm(workspace := Workspace(arguments.home, Workspace().library.raw))
    if arguments.part == "baselines":
        columns = [
            "Auto",
            "Its single",
            "Its ensemble",
            "Baseline",
            "Its ensemble",
            "Splits × budget (most used)",
            "Family",
        ]
    else:
        columns = [
            "Auto",
            "Random, twice the time",
            "Bayesian, twice the time",
            "Splits × budget (most used)",
            "",
        ]
    table(["Test score", *columns], rows(workspace, arguments))
    workspace.close()


if __name__ == "__main__":
    main()
