"""The design space: rebuild the shipped library, judge transfer, and time designs beside PyG."""

import argparse
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import pandas as pd
import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch_geometric import nn as pyg
from torch_geometric.data import Data

from benchmarks.harness import finish, fresh_workspace, table, warm
from benchmarks.speed import ratios
from benchmarks.stock import loaders
from egan_core import Workspace
from egan_core.analysis import design_space, studies
from egan_core.data.catalog import STUDY_TASKS
from egan_core.data.dataset import Dataset
from egan_core.spec.design import Design
from egan_core.spec.studies import library_designs

LIBRARY_TASKS = (
    *("Cora", "CiteSeer", "Texas", "Actor", "Digits", "MUTAG", "ENZYMES", "PROTEINS"),
    *STUDY_TASKS,
)
TIMED = (
    "design/mp=4/post=2/connectivity=skip_sum",
    "design/pre=2/mp=6/post=2/connectivity=skip_cat/aggregation=mean",
    "design/post=3/connectivity=skip_sum/aggregation=max",
)


def leave_one_out(scores: pd.DataFrame) -> pd.DataFrame:
    """For each task, the rank among all designs of each way to pick one from the other tasks."""
    rows = {}
    for task in scores.index:
        others, own = scores.drop(task), scores.loc[task]
        advised, place = (
            design_space.advice(others, own[design_space.anchors(others)]),
            own.rank(ascending=False),
        )
        rows[task] = {
            "Most similar task's best": place[advised[0].design],
            "Overall best": place[others.rank(axis=1).mean().idxmax()],
            "Random design": place.mean(),
            "Least similar task's best": place[advised[-1].design],
        }
    return pd.DataFrame(rows).T


def rebuild(home: Path) -> None:
    workspace = Workspace(home, Workspace().library.raw)
    run = finish(workspace, workspace.study("similarity", LIBRARY_TASKS, all_designs=True))
    scores = studies.scores(workspace.trials(run)).loc[list(LIBRARY_TASKS)]
    by_design = scores.T.loc[list(map(str, library_designs()))].round(4)
    by_design.to_csv(str(studies.LIBRARY), index_label="design")
    workspace.close()


def transfer() -> None:
    ranks = leave_one_out(studies.shipped())
    ranks.loc["Mean"] = ranks.mean()
    rows = ([task, *(f"{rank:.1f}" for rank in row)] for task, row in ranks.iterrows())
    table([f"Rank among {studies.shipped().shape[1]}", *ranks], rows)


class Stock(nn.Module):
    """The same design on PyG's SAGEConv, with batch norm and PReLU."""

    def __init__(self, design: Design, dataset: Dataset, reference: int) -> None:
        super().__init__()
        features, self.design = dataset.size.features, design
        *shapes, last = design.shapes(features, design.widths(features, dataset.classes, reference))
        self.stages = [stage for stage, _, _ in shapes]
        self.maps = nn.ModuleList(
            pyg.SAGEConv(i, o, design["aggregation"]) if stage == "mp" else nn.Linear(i, o)
            for stage, i, o in shapes
        )
        self.rest = nn.ModuleList(nn.Sequential(nn.BatchNorm1d(o), nn.PReLU()) for *_, o in shapes)
        self.last = nn.Linear(last[1], dataset.classes)

    def forward(self, data: Data) -> Tensor:
        x, is_pooled = data.x, False
        for stage, layer, rest in zip(self.stages, self.maps, self.rest, strict=True):
            if stage == "mp":
                y = rest(layer(x, data.edge_index))
                x = torch.cat([x, y], 1) if self.design["connectivity"] == "skip_cat" else x + y
                continue
            if stage == "post" and not is_pooled:
                x = x[data.rows] if "rows" in data else pyg.global_add_pool(x, data.batch)
                is_pooled = True
            x = rest(layer(x))
        return F.cross_entropy(self.last(x), data.y)


def stock_epoch(design: Design, dataset: Dataset, reference: int, csr: bool) -> float:
    (training, validation), times = loaders(dataset, csr, "cpu"), []
    network = Stock(design, dataset, reference)
    adam = torch.optim.Adam(network.parameters(), 0.01, weight_decay=5e-4)
    for _ in range(6):
        start = time.perf_counter()
        for batch in training:
            adam.zero_grad()
            network.train()(batch).backward()
            adam.step()
        with torch.no_grad():
            sum(map(network.eval(), validation))
        times.append(time.perf_counter() - start)
    return median(times[1:])


def speeds(workspace: Workspace, width: int) -> Iterator[tuple[str, list[tuple[float, float]]]]:
    for name in ("Cora", "smallworld-const-clustering", "smallworld-pagerank-path", "PROTEINS"):
        dataset, times = workspace.load(name), []
        for design in map(Design.parse, TIMED):
            # Where PyG also takes a CSR matrix, the faster form counts.
            forms = {False, dataset.task == "node" and design["aggregation"] != "max"}
            stock = min(stock_epoch(design, dataset, width, csr) for csr in forms)
            run = workspace.train(name, str(design), hidden=width, epochs=20, repeats=1)
            (trial,) = workspace.trials(finish(workspace, run))
            times.append((stock, trial.outcome.seconds / trial.epoch))
        yield name, times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["library", "transfer", "speed", "default"])
    parser.add_argument("--home", type=Path, help="Keeps the library's trials, to resume from.")
    parser.add_argument("--width", type=int, default=64)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")  # PyG's, on sparse tensors.
    if arguments.part == "transfer":
        return transfer()
    with fresh_workspace() as workspace:
        if arguments.part == "library":
            rebuild(arguments.home or workspace.home)
        elif arguments.part == "speed":
            warm(workspace)
            ratios(["Epoch of a design", *TIMED], speeds(workspace, arguments.width))
        else:
            run = finish(workspace, workspace.study("designs", STUDY_TASKS))
            print(f"{run.seconds:.0f} s. {run.verdict}")
            table(["Value", "Mean rank"], ([r.method, f"{r.rank:.2f}"] for r in run.results))


if __name__ == "__main__":
    main()
