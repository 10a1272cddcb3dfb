"""EGAN beside stock PyG, in one run on the same cores. Each ratio is PyG's time over EGAN's.

EGAN's epochs are timed through its background workers, with validation and recording on, as the
mean over a whole trial, the network's construction included.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from statistics import fmean, geometric_mean
from typing import Any

from benchmarks.generated import write_graph
from benchmarks.harness import PeakMemory, finish, fresh_workspace, table, warm
from egan_core import Workspace

GRAPHS = ("Cora", "CiteSeer", "CS", "Computers")
TRAINED = ("gcn", "gat", "sage_mean", "sage_max", "gin")
UNTUNED = {
    "500 nodes": (500, 2000, 16, 4),
    "30,000 nodes, 256 dense features": (30_000, 150_000, 256, 10),
    "a hub of 100,000": (110_000, 200_000, 16, 4, 100_000),
}


@dataclass(frozen=True)
class Pair:
    """Times one dataset on both sides."""

    workspace: Workspace
    dataset: str
    device: str

    def stock(self, job: str, width: int = 32) -> float:
        library = self.workspace.library
        folder = library.converted / library.prepare(self.dataset)
        command = [sys.executable, "-m", "benchmarks.stock", folder, job, str(width), self.device]
        return float(subprocess.check_output(command))

    def search(self, seed: int = 0, **options: Any) -> float:
        options = {"searches": 1, "repeats": 0, "proxy": 1, "device": self.device} | options
        run = finish(self.workspace, self.workspace.search(self.dataset, seed=seed, **options))
        return run.search_seconds / run.options["epochs"]

    def train(self, name: str, epochs: int, width: int = 32) -> float:
        options = {"epochs": epochs, "hidden": width, "patience": 0, "repeats": 1, "dropout": 0.5}
        run = self.workspace.train(
            self.dataset, f"{name},{name},{name}/1,1/concat", device=self.device, **options
        )
        (trial,) = self.workspace.trials(finish(self.workspace, run))
        return trial.outcome.seconds / trial.epoch


def cell(stock: float, ours: float) -> str:
    return f"{stock / ours:.1f}× ({1e3 * stock:.0f} / {1e3 * ours:.1f} ms)"


def ratios(header: Sequence[str], rows: Iterator[tuple[str, list[tuple[float, float]]]]) -> None:
    def lines() -> Iterator[list[str]]:
        seen = []
        for name, times in rows:
            seen.append([stock / ours for stock, ours in times])
            yield [name, *(cell(*pair) for pair in times)]
        yield [
            "Geometric mean",
            *(f"**{geometric_mean(each):.1f}×**" for each in zip(*seen, strict=True)),
        ]

    table(header, lines())


def search_times(pair: Pair, seeds: int = 3) -> list[tuple[float, float]]:
    ours = fmean(pair.search(seed) for seed in range(seeds))
    return [(pair.stock(job), ours) for job in ("mixture", "single_path")]


def train_times(pair: Pair, epochs: int, width: int = 32) -> list[tuple[float, float]]:
    return [(pair.stock(name, width), pair.train(name, epochs, width)) for name in TRAINED]


def measure(part: str, workspace: Workspace, device: str, names: Sequence[str]) -> None:
    pairs = {name: Pair(workspace, name, device) for name in names or GRAPHS}
    if part == "search":
        rows = ((name, search_times(pair)) for name, pair in pairs.items())
        ratios(["Search epoch", "mixture", "single_path"], rows)
    elif part in ("train", "wide"):
        epochs, width = (150, 32) if part == "train" else (15, 256)
        rows = ((name, train_times(pair, epochs, width)) for name, pair in pairs.items())
        ratios([f"Training epoch, width {width}", *TRAINED], rows)
    elif part == "batches":
        names = names or ("PROTEINS", "DD", "PPI_toy")
        rows = ((name, train_times(Pair(workspace, name, device), 20)) for name in names)
        ratios(["Epoch of mini-batches", *TRAINED], rows)
    elif part == "cores":
        table(["Cora", "One core", "Two cores", "Gain"], cores(workspace))


def cores(workspace: Workspace) -> Iterator[list[str]]:
    seconds: dict[str, list[float]] = {"Searching": [], "Tuning": []}
    everywhere = sorted(os.sched_getaffinity(0))
    for count in (1, 2):  # The same trials each time, which needs a workspace for each.
        os.sched_setaffinity(0, everywhere[:count])
        with fresh_workspace(workspace.library.raw) as own:
            warm(own)
            run = own.search("Cora", tune=12, repeats=1, device="cpu")
            seen = [(each.activity, time.perf_counter()) for each in own.watch(run)]
        for stage, times in seconds.items():
            times.append(
                sum(end - start for (at, start), (_, end) in pairwise(seen) if at == stage)
            )
    os.sched_setaffinity(0, everywhere)
    for stage, (one, two) in seconds.items():
        yield [stage, f"{one:.1f} s", f"{two:.1f} s", f"{one / two:.2f}×"]


def memory(device: str) -> Iterator[list[str]]:
    with fresh_workspace() as workspace:
        pair = Pair(workspace, "Computers", device)
        with PeakMemory() as stock:
            pair.stock("mixture")
        with PeakMemory() as ours:
            pair.search()
    sizes = (stock.largest, ours.largest, ours.total)
    yield [
        "Computers",
        *(f"{size / 1e9:.2f} GB" for size in sizes),
        f"{ours.total / stock.largest:.2f}",
    ]


def untuned(device: str) -> Iterator[tuple[str, list[tuple[float, float]]]]:
    for name, size in UNTUNED.items():
        with tempfile.TemporaryDirectory() as data, fresh_workspace(Path(data)) as workspace:
            pair = Pair(workspace, write_graph(Path(data), *size), device)
            warm(workspace)
            yield name, search_times(pair, seeds=1) + train_times(pair, 30)


def main() -> None:
    parts = ("search", "train", "wide", "batches", "cores", "memory", "untuned")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--datasets", nargs="+", default=())
    parser.add_argument("--device", default="cpu")
    arguments = parser.parse_args()
    for part in arguments.parts:
        if part == "memory":
            header = [
                "Peak memory of a search",
                "mixture",
                "EGAN's worker",
                "All EGAN's processes",
                "Share",
            ]
            table(header, memory(arguments.device))
        elif part == "untuned":
            ratios(
                ["Generated graph", "mixture", "single_path", *TRAINED], untuned(arguments.device)
            )
        else:
            with fresh_workspace() as workspace:
                warm(workspace)
                measure(part, workspace, arguments.device, arguments.datasets)


if __name__ == "__main__":
    main()
