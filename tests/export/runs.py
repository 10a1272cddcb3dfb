"""Graphs as a user would have them, and ways to run what an export holds."""

import subprocess
import sys

import numpy as np
import pandas as pd

from tests import samples

HOSTILE = ["=SUM(A1)", "</script><img src=/x.png>", '"""é![x](/x.png)']
IDS = ["007", "-5", "NA", "José", "7", "=1+1", "@cmd|x", "<b>a,b</b>"]
# A None in sys.modules makes the import fail.
_WITHOUT_EGAN = "import sys; sys.modules['egan_core'] = None\n"


def people(count=90, seed=0):
    """Nodes and edges. Every tenth node has no class."""
    x, edges, labels = samples.communities(count, features=3, seed=seed)
    ids = np.array([*IDS, *(f"n{i}" for i in range(count - len(IDS)))])
    nodes = pd.DataFrame(x.astype(float).round(3), columns=["a", "b", '""" + print(1)'])
    nodes.insert(0, "id", ids)
    nodes["city"] = np.random.default_rng(seed).choice(["Zürich", "Oslo", "Lima"], count)
    nodes["team"] = pd.Series(np.array(HOSTILE)[labels]).mask(np.arange(count) % 10 == 3)
    return nodes, pd.DataFrame(ids[edges.T], columns=["source", "target"])


def molecules(graphs=40, seed=0):
    """Nodes and edges of paths and cliques, whose ids start again in each graph."""
    kinds, edges, labels, offsets = samples.collection(graphs, seed)
    graph = np.repeat(np.arange(graphs), np.diff(offsets))
    local = 4 * (np.arange(len(graph)) - offsets[graph])
    nodes = {"graph": graph, "id": local, "atom": np.array([*"CNO"])[kinds]}
    nodes["label"] = np.array(["path", "clique"])[labels[graph]]
    links = {"graph": graph[edges[0]], "source": local[edges[0]], "target": local[edges[1]]}
    return pd.DataFrame(nodes), pd.DataFrame(links)


def saved(tables, folder):
    paths = [folder / "nodes.csv", folder / "edges.csv"]
    for table, path in zip(tables, paths, strict=True):
        table.to_csv(path, index=False)
    return paths


def read(path):
    return pd.read_csv(path, dtype={"id": str}, keep_default_na=False)


def chances(table):
    return table.filter(like="probability_").to_numpy()


def finished(workspace, run):
    run = workspace.wait(run)
    assert run.state == "done", run.error
    return run


def without_egan(script, *arguments):
    """Run Python source in a process that cannot import EGAN, and return what it prints."""
    command = [sys.executable, "-c", _WITHOUT_EGAN + script, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return done.stdout
