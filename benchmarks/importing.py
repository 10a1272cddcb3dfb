"""Time `egan import` on CSV files: python -m benchmarks.importing [NODES...]

Each graph has ten edges a node and 50 columns: 40 numbers, 5 of 0 and 1, and 5 categories.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv


def write(folder: Path, nodes: int) -> None:
    random = np.random.default_rng(0)
    ids = pa.array([f"user{number}" for number in random.permutation(nodes)])
    words = pa.array([f"kind {letter}" for letter in "abcdefgh"])
    columns = {"id": ids, "label": words.take(random.integers(8, size=nodes))}
    columns |= {f"number {i}": random.normal(size=nodes).round(4) for i in range(40)}
    columns |= {f"flag {i}": random.integers(2, size=nodes) for i in range(5)}
    columns |= {f"category {i}": words.take(random.integers(8, size=nodes)) for i in range(5)}
    ends = {end: ids.take(random.integers(nodes, size=10 * nodes)) for end in ("source", "target")}
    for name, table in [("nodes", columns), ("edges", ends)]:
        csv.write_csv(
            pa.table(table), folder / f"{name}.csv", csv.WriteOptions(quoting_style="none")
        )


def main() -> None:
    for nodes in map(int, sys.argv[1:] or ["100000", "1000000"]):
        with tempfile.TemporaryDirectory() as scratch:
            write(Path(scratch), nodes)
            command = [sys.executable, "-m", "egan_core", "import", "timed", scratch, "--json"]
            environment = os.environ | {"EGAN_HOME": f"{scratch}/home"}
            start = time.perf_counter()
            found = json.loads(subprocess.check_output(command, env=environment))
            seconds = time.perf_counter() - start
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6
        print(f"{found['nodes']:,} nodes, {found['edges']:,} edges: {seconds:.1f} s, {peak:.1f} GB")


if __name__ == "__main__":
    main()
