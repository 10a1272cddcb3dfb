"""Test scores and times of searches and comparisons with default options."""

import argparse
import time
from collections.abc import Iterator
from statistics import fmean, stdev
from typing import Any

from sklearn.metrics import f1_score
from sklearn.neural_network import MLPClassifier

from benchmarks.harness import finish, fresh_workspace, table
from egan_core import Run, Workspace
from egan_core.analysis.leaderboard import as_file
from egan_core.data.dataset import TEST, TRAIN, VALIDATION
from egan_core.spec.names import label
from egan_core.spec.text import percent

SPLITS = {"Cora": 3, "PROTEINS": 10, "PPI_toy": 1}


def cold_search(dataset: str, **options: Any) -> tuple[Run, float]:
    """A run and its seconds, the start of the service and the reading of the data included."""
    with fresh_workspace() as workspace:
        start = time.perf_counter()
        run = finish(workspace, workspace.search(dataset, **options))
        return run, time.perf_counter() - start


def mean_score(runs: list[Run]) -> str:
    tests = [run.test for run in runs]
    return percent(fmean(tests), stdev(tests) if len(tests) > 1 else None)


def defaults(datasets: list[str]) -> Iterator[list[object]]:
    for name in datasets:
        runs, seconds = zip(
            *(cold_search(name, split=i) for i in range(SPLITS.get(name, 3))), strict=True
        )
        yield [
            name,
            label(runs[0].metric),
            len(runs),
            mean_score(runs),
            f"{fmean(seconds):.0f} s",
            f"{max(seconds):.0f} s",
        ]


def without_edges(name: str) -> list[str]:
    """Micro-F1 of two models that see no edge, on a multi-label dataset."""
    dataset = Workspace().load(name)
    x, y, roles = dataset.features, dataset.labels, dataset.roles[0]
    mlp = MLPClassifier((256, 256), max_iter=100, random_state=0).fit(
        x[roles == TRAIN], y[roles == TRAIN]
    )

    def f1(role: int, threshold: float) -> float:
        return f1_score(
            y[roles == role], mlp.predict_proba(x[roles == role]) > threshold, average="micro"
        )

    tuned = max((i / 20 for i in range(20)), key=lambda threshold: f1(VALIDATION, threshold))
    return [name, percent(f1(TEST, 0.5)), percent(f1(TEST, tuned))]


def comparison(name: str) -> None:
    """The default comparison from a cold start, and then the plain baselines."""
    with fresh_workspace() as workspace:
        start, first = time.perf_counter(), None
        for run in workspace.watch(workspace.compare(name)):
            if first is None and run.results and all(row.splits for row in run.results):
                first = time.perf_counter() - start
            time.sleep(0.5)
        print(f"\nFirst split after {first:.0f} s, all after {time.perf_counter() - start:.0f} s.")
        print(finish(workspace, run).verdict, as_file(run, ".md"), sep="\n\n", flush=True)
        print(as_file(finish(workspace, workspace.compare(name, methods="gcn,sage,gat")), ".md"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["defaults", "no-edges", "compare"])
    parser.add_argument("datasets", nargs="*")
    part, datasets = vars(parser.parse_args()).values()
    if part == "defaults":
        header = ["Dataset", "Metric", "Splits", "Test score", "Mean time", "Longest"]
        table(header, defaults(datasets or list(SPLITS)))
    elif part == "compare":
        for name in datasets or ["Cora"]:
            comparison(name)
    else:
        header = ["Dataset", "MLP", "MLP with its threshold tuned on validation"]
        table(header, map(without_edges, datasets or ["PPI_toy"]))


if __name__ == "__main__":
    main()
