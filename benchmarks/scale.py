"""Time and memory on generated graphs of Arxiv's and Reddit's size, from the raw files on."""

import argparse
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.generated import write_graph
from benchmarks.harness import PeakMemory, finish, fresh_workspace, table

ARXIV = (169_343, 1_166_243, 128, 40)
REDDIT = (232_965, 62_800_000, 602, 41)  # 57 million once repeated edges are merged.


def transfer(
    name: str, size: tuple[int, ...], search_epochs: int, arch: str | None = None, **training: Any
) -> list[object]:
    """Search on a proxy, then train the result, or `arch`, on the whole graph."""
    with tempfile.TemporaryDirectory() as data, fresh_workspace(Path(data)) as workspace:
        dataset, start = write_graph(Path(data), *size), time.perf_counter()
        with PeakMemory() as peak:
            run = workspace.search(dataset, epochs=search_epochs, searches=1, repeats=0, proxy=0.15)
            found, searched = finish(workspace, run).architecture, time.perf_counter()
            run = workspace.train(dataset, arch or found, patience=0, repeats=1, **training)
            (trial,) = workspace.trials(run := finish(workspace, run))
        edges, end = workspace.library.info(dataset).size.edges, time.perf_counter()
    batches = f"{trial.trial.data.batch_size} nodes, sampled" if run.notes else "whole graph"
    seconds = (f"{each:.0f} s" for each in (searched - start, end - searched, end - start))
    return [name, f"{edges:,}", run.architecture, batches, *seconds, f"{peak.total / 1e9:.1f} GB"]


def rows(parts: list[str]) -> Iterator[list[object]]:
    if "arxiv" in parts:
        yield transfer("Arxiv's size", ARXIV, 600, hidden=128, epochs=100)
    if "reddit" in parts:
        yield transfer("Reddit's size", REDDIT, 20, epochs=1, memory=4)
    if "edges" in parts:
        for edges in (1_000_000, 10_000_000):
            size = (100_000, edges, 64, 10)
            yield transfer("100,000 nodes", size, 100, "gcn,gat,sage_max/1,1/concat", epochs=20)


def main() -> None:
    parts = ["arxiv", "reddit", "edges"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    header = [
        "Graph",
        "Edges",
        "Architecture",
        "Batches",
        "Load and search",
        "Training",
        "In all",
        "Peak memory",
    ]
    table(header, rows(parser.parse_args().parts))


if __name__ == "__main__":
    main()
