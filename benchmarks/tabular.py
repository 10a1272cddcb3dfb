"""The trial-based strategies on NAS-Bench-Graph's tables (Qin et al. 2022), without training."""

import argparse
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean, stdev

import pandas as pd

from benchmarks.harness import table
from egan_core.searchers import SEARCHERS
from egan_core.workflows.study import IN_FLIGHT

SLOTS = ["links", "op1", "op2", "op3", "op4"]


def best_scores(path: Path, strategy: str, seeds: int = 30, queries: int = 200) -> list[float]:
    """For each seed, the best validation score found. A repeated query counts again."""
    rows = pd.read_csv(path)
    codes = [pd.factorize(rows[slot], sort=True)[0].tolist() for slot in SLOTS]
    scores, found = dict(zip(zip(*codes, strict=True), rows["validation"], strict=True)), []
    for seed in range(seeds):
        searcher, out = SEARCHERS[strategy]([max(each) + 1 for each in codes], seed), deque()
        found.append(0.0)
        for _ in range(queries):
            out.append(searcher.ask())
            found[-1] = max(found[-1], scores.get(out[-1], 0))
            if len(out) == IN_FLIGHT:
                picks = out.popleft()
                searcher.tell(picks, scores.get(picks, 0))
    return found


def rows(folder: Path) -> Iterator[list[str]]:
    for path in sorted(folder.glob("nas_bench_graph_*.csv")):
        found = (best_scores(path, name) for name in SEARCHERS)
        cells = [f"{fmean(each):.4f} ± {stdev(each) / len(each) ** 0.5:.4f}" for each in found]
        yield [path.stem.rpartition("_")[2], *cells]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="Holds nas_bench_graph_NAME.csv.")
    table(["Best after 200 queries (± s.e.)", *SEARCHERS], rows(parser.parse_args().folder))
