"""Reads the graph that the model learnt from, or new tables, as PyG data."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from safetensors.numpy import load_file
from scipy import sparse
from torch_geometric.data import Data

from egan_core.data.importing.encoding import encode, key

HERE = Path(__file__).parent
TRAIN, VALIDATION, TEST = 1, 2, 3  # The values of `role`; 0 is none of them.


def document(name: str) -> Any:
    return json.loads((HERE / f"{name}.json").read_text(encoding="utf-8"))


def exported() -> Data:
    """`y` (-1 if unknown) and `role` are of each node or graph; `batch` is each node's graph."""
    arrays = load_file(HERE / "graph.safetensors")
    if (x := arrays.pop("x", None)) is None:
        parts = tuple(arrays.pop(f"x.{part}") for part in ("data", "indices", "indptr"))
        x = sparse.csr_array(parts, shape=tuple(arrays.pop("x.shape")))
    return _data(x, **arrays)


def from_tables(nodes_file: Path, edges_file: Path) -> tuple[Data, list[str]]:
    """The graph in two clean CSV files, and the ids of its nodes or graphs. Raises ValueError."""
    encoding = document("encoding") if (HERE / "encoding.json").exists() else None
    if encoding is None or "matrix" in encoding:
        raise ValueError("This model learnt from arrays, not tables. Call it from Python.")
    roles = encoding["roles"]
    id_, graph = roles.get("id", "id"), [roles["graph"]] if "graph" in roles else []
    nodes = _table(nodes_file, [id_, *graph, *(column["name"] for column in encoding["columns"])])
    edges = _table(edges_file, ends := [roles["source"], roles["target"]])
    # EGAN's order, in which 9 precedes 10. An LSTM reads a node's neighbours in it.
    nodes = nodes.sort_values([*graph, id_], key=lambda ids: ids.str.rjust(99, "\0"))
    scope = [column for column in graph if column in edges]  # Then ids may repeat across graphs.
    index = pd.MultiIndex.from_frame(nodes[[*scope, id_]])
    if not index.is_unique:
        raise ValueError(f"{nodes_file} has two rows for one id. Remove one.")
    pairs = np.stack(
        [index.get_indexer(pd.MultiIndex.from_frame(edges[[*scope, e]])) for e in ends]
    )
    if (pairs < 0).any():
        raise ValueError(f"{edges_file} has ids that {nodes_file} lacks. Add rows for them.")
    links = sparse.csr_array((pairs[0] != pairs[1], tuple(pairs)), shape=(len(nodes),) * 2)
    x = encode(encoding, nodes.reset_index(drop=True), links + links.T)
    if not graph:
        return _data(x, edge_index=pairs), nodes[id_].tolist()
    batch, names = pd.factorize(nodes[graph[0]])
    return _data(x, edge_index=pairs, batch=batch), names.tolist()


def _table(path: Path, needed: list[str]) -> pd.DataFrame:
    table = pd.read_csv(path, dtype=str, keep_default_na=False, na_values=[""]).rename(columns=key)
    if lacking := [name for name in needed if name not in table]:
        raise ValueError(f"{path} lacks the columns {lacking}. Give the nodes, then the edges.")
    return table


def _data(x: Any, **arrays: np.ndarray) -> Data:
    if sparse.issparse(x) and "batch" not in arrays:
        x = x.tocoo()
        places = torch.tensor(np.stack(x.coords))
        x = torch.sparse_coo_tensor(places, x.data, x.shape, check_invariants=True).coalesce()
    else:
        x = torch.tensor(x.toarray() if sparse.issparse(x) else x)
    return Data(x.float(), **{name: torch.tensor(each).long() for name, each in arrays.items()})
